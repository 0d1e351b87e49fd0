"""The table's columns from J on: what the user said of each point's uncertainty, and the weights that came of it.

Column J is always what the squares are weighted by. As a rule that is the user's own weights or sigma. A robust fit,
or one with errors in x, arrives at weights of its own. Those are then stored in J, and the user's follow.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

import numpy as np

from lsqsheet.expression import cell_formula
from lsqsheet.fitting import Fit
from lsqsheet.fitting.weighting.scheme import FITTED, OBSERVED
from lsqsheet.reading.observations import Column, Observations
from lsqsheet.sheets.addresses import letter
from lsqsheet.sheets.pieces.table import EMPTY_APART, DataTable, Given
from lsqsheet.sheets.reports.record import STORED, Record
from lsqsheet.sheets.styles import data_format, result_format

ROBUST_FORMAT = "0.000"

# The option that each typed column stands for, by the defined name of its range.
_OPTIONS = {"weights": "weights", "given_weights": "weights", "sigmas": "sigma", "sigmas_x": "sigma_x"}


@dataclass(frozen=True)
class WeightColumns:
    """As `DataTable` takes them."""

    weights: Given | None = None
    sigma: bool = False
    others: Mapping[str, Given] = field(default_factory=dict)


def weight_columns(
    observations: Observations, fit: Fit, expected: str, given: Callable[[Column], Given]
) -> WeightColumns:
    """`expected` is the formula of the fitted y in {row}, and `given` makes the table's column from the source's."""
    x_cells = {symbol: f"{letter(2 + index)}{{row}}" for index, symbol in enumerate(fit.model.predictors)}
    y_cell = f"{letter(2 + len(x_cells))}{{row}}"

    def in_complete_rows(name: str, values: np.ndarray, formula: str, totalled: bool = True) -> Given:
        formula = f"IF(COUNT(B{{row}}:{y_cell})={len(x_cells) + 1},{formula},{EMPTY_APART})"
        return Given(name, values, data_format(values), formula, totalled)

    def deviations(
        name: str, asked: Column | str | None, values: np.ndarray | None, of: tuple[str, np.ndarray]
    ) -> Given | None:
        """One number for all is typed in each row, and a percentage stays a formula."""
        if isinstance(asked, Column):
            return Given(given(asked).name, asked.values, data_format(asked.values), totalled=False)
        if asked is None or values is None:
            return None
        if asked.strip().endswith("%"):
            share = values.max() / np.abs(of[1]).max()
            return in_complete_rows(f"{name}, {asked.strip()}", values, f"{share:.12G}*ABS({of[0]})", totalled=False)
        values = np.full(len(values), float(f"{values[0]:.14g}"))
        return Given(name, values, data_format(values), totalled=False)

    sigma = deviations("sigma", observations.sigma, fit.sigma, (y_cell, fit.y))
    sigma_x = deviations("sigma x", observations.sigma_x, fit.sigma_x, ("B{row}", fit.x))
    weights = given(observations.weights) if isinstance(observations.weights, Column) else None
    if isinstance(observations.weights, str) and fit.weight_formula and fit.reading_weights is not None:
        cells = x_cells | {OBSERVED: y_cell, FITTED: f"({expected})"}
        formula = cell_formula(fit.weight_formula, cells, fit.columns)
        weights = in_complete_rows(f"weight, {observations.weights}", fit.reading_weights, formula)

    own = sigma.values**-2.0 if sigma else weights.values if weights else 1.0
    arrived_at = fit.robust_weights is not None or fit.job.weighting.has_errors_in_x
    if fit.weights is None or (not arrived_at and np.allclose(own, fit.weights, rtol=1e-9, atol=0)):
        return WeightColumns(sigma or weights, sigma is not None)
    others = {"sigmas": sigma, "given_weights": weights, "sigmas_x": sigma_x}
    final = Given("weight in the fit", fit.weights, result_format(fit.weights), stored=True)
    if fit.robust_weights is not None:
        robust = Given("robust weight", fit.robust_weights, ROBUST_FORMAT, totalled=False, stored=True)
        if fit.reading_weights is None or not (sigma or weights or fit.job.weighting.has_errors_in_x):
            return WeightColumns(robust)
        others["robust_weights"] = robust
    return WeightColumns(final, others={name: column for name, column in others.items() if column})


def keep_weights(table: DataTable, observations: Observations, record: Record) -> dict[str, str | None]:
    """Tag the columns for Refit. Returns `Settings.uncertainties`."""
    asked = {"weights": observations.weights, "sigma": observations.sigma, "sigma_x": observations.sigma_x}
    found: dict[str, str | None] = {option: text for option, text in asked.items() if isinstance(text, str)}
    for name, (column, given) in table.sources.items():
        if given.stored:
            record.tag_column(column, STORED + name, given.values)
        elif given.typed and name in _OPTIONS:
            record.tag_column(column, _OPTIONS[name])
            found[_OPTIONS[name]] = None
    return found
