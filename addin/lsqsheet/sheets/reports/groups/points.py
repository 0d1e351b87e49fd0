"""The points of a Groups sheet, in the order of their groups, and the models that its formulas apply to them.

Each row has its group's number, and a model's formula picks that group's estimates from hidden lists. Matching the
labels instead would take "a" for "A", and a * for any text.
"""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from lsqsheet import fitting
from lsqsheet.analysis.fits import fit_arguments
from lsqsheet.analysis.groups import GroupAnalysis, GroupLabel
from lsqsheet.errors import LsqError
from lsqsheet.expression import cell_formula
from lsqsheet.fitting import Fit
from lsqsheet.fitting.models.model import Model, read_model
from lsqsheet.fitting.solve import with_weights_of
from lsqsheet.reading.observations import Column
from lsqsheet.sheets.addresses import defined_names
from lsqsheet.sheets.description import DefinedName
from lsqsheet.sheets.pieces.residuals import Expected
from lsqsheet.sheets.pieces.table import DataTable, Given
from lsqsheet.sheets.reports import observed
from lsqsheet.sheets.reports.blocks import ReportParts
from lsqsheet.sheets.styles import result_format

NUMBERS = "group_numbers"  # The name of the table's column, and its tag.
_LEAST_WEIGHT = 1e-12  # Of the greatest. It stands for a robust weight of zero, which no fit can be given.


@dataclass(frozen=True, eq=False)
class GroupedPoints:
    """`labels` are the sheet's groups, of which some may have lost all their points since it was made."""

    found: GroupAnalysis
    labels: Sequence[GroupLabel]

    @cached_property
    def fits(self) -> list[Fit | None]:
        return [self.found.groups.fits.get(label) for label in self.labels]

    @cached_property
    def counts(self) -> np.ndarray:
        return np.array([len(self.found.groups.rows.get(label, ())) for label in self.labels])

    @cached_property
    def starts(self) -> np.ndarray:
        """Where each group's points start, and last of all where they end."""
        return np.append(0, np.cumsum(self.counts))

    @cached_property
    def order(self) -> np.ndarray:
        rows = self.found.groups.rows
        return np.concatenate([rows[label] for label in self.labels if label in rows])

    def flag(self, index: int) -> str:
        return self.found.flag(self.labels[index]) if self.counts[index] else "no points"

    def of_each(
        self, fits: Sequence[Fit | None], values: Callable[[Fit], np.ndarray | None], otherwise: float
    ) -> np.ndarray:
        """One value for each point, from its group's fit."""
        found = np.full(len(self.order), otherwise)
        for fit, start, end in zip(fits, self.starts, self.starts[1:], strict=False):
            if fit and (each := values(fit)) is not None:
                found[start:end] = each
        return found

    def table(self, header: int, titles: Sequence[str]) -> DataTable:
        observations = self.found.observations.take(self.order)
        numbers = np.repeat(np.arange(1.0, len(self.labels) + 1), self.counts)
        weights, sigma, others = self._weights(observations.weights, observations.sigma, observations.sigma_x)
        table = DataTable(
            header,
            len(numbers),
            observed.predictors(observations, self.found.groups.model),
            observed.given(observations.y),
            weights,
            sigma,
            labels=np.repeat(np.array(titles, dtype=object), self.counts).tolist(),
            others=others | {NUMBERS: Given("group", numbers, totalled=False)},
            scored=np.repeat([fit is not None for fit in self.fits], self.counts),
        )
        return replace(
            table, label=f'IFERROR(IF({number_cell(table)}>=1,INDEX(group_names,{number_cell(table)}),""),"")'
        )

    def _weights(self, *asked: Column | str | None) -> tuple[Given | None, bool, dict[str, Given]]:
        """Column J, whether it holds sigmas, and the user's columns that follow it. What is not typed is stored."""
        names = ("given_weights", "sigmas", "sigmas_x")
        typed = {
            name: replace(observed.given(column), totalled=name == names[0])
            for name, column in zip(names, asked, strict=True)
            if isinstance(column, Column)
        }
        first = next(fit for fit in self.fits if fit)
        if first.weights is None:
            return None, False, {}
        if not first.reweighted and len(typed) == 1:
            return *typed.values(), "sigmas" in typed, {}  # type: ignore[return-value]
        if not first.reweighted and first.known_sigma:
            sigmas = self.of_each(self.fits, lambda fit: fit.sigma, 1.0)
            return Given("sigma", sigmas, result_format(sigmas), totalled=False, stored=True), True, {}
        weights = self.of_each(self.fits, lambda fit: fit.weights, 0.0)
        return Given("weight in the fit", weights, result_format(weights), stored=True), False, typed

    def rival(self, table: DataTable, versus: str | None) -> "GroupedModel":
        """The second model that was asked for, in each group. Or else one curve for all or, failing that, the mean.

        Refit gives `versus`, which is whichever of those the sheet has.
        """
        request, headers = self.found.request, self.found.groups.model.headers
        if request.versus:
            fits = [fit and _attempt(with_weights_of, fit, request.versus, 0.0) for fit in self.fits]
            return GroupedModel(self, "The other model", "versus_", read_model(request.versus, headers), fits)
        assert table.scored is not None
        arguments = fit_arguments(self.found.observations.take(self.order[table.scored]), request)
        kept = {name: arguments[name] for name in ("x", "y", "names")}
        weights = np.maximum(table.weight_values[table.scored], _LEAST_WEIGHT * table.weight_values.max())
        constraints = {name: arguments[name] for name in ("start", "fixed", "bounds") if name in arguments}
        name = versus or request.model
        pooled = _attempt(fitting.fit, model=name, weights=weights, **kept, **constraints) if name != "mean" else None
        if pooled is None and versus in (None, "mean"):
            name, pooled = "mean", fitting.fit(model="mean", weights=weights, **kept)
        title = "One mean for all" if name == "mean" else "One curve for all"
        return GroupedModel(
            self, title, "versus_", read_model(name, headers), [fit and pooled for fit in self.fits], name
        )


@dataclass(frozen=True, eq=False)
class GroupedModel:
    """One model, with a fit or none for each group."""

    points: GroupedPoints
    title: str
    prefix: str  # Of its defined names.
    model: Model
    fits: Sequence[Fit | None]
    name: str | None = None  # As Refit must ask for it.

    @cached_property
    def names(self) -> dict[str, str]:
        return defined_names(self.prefix, self.model.parameters)

    def keep(self, parts: ReportParts) -> None:
        """Lay out a list for each parameter, and one of the origins. They are blank for a group with no fit."""
        lists = {self.names[term]: [fit and fit.parameters[term] for fit in self.fits] for term in self.names}
        lists[self._origins] = [fit and fit.model.origin for fit in self.fits]
        for name, values in lists.items():
            top = parts.record.kept_run(name, np.array(values, dtype=float))
            column = parts.hidden_cells.column(1)
            parts.hidden_cells.add(DefinedName(name, f"{column}{top}:{column}{top + len(values) - 1}"))

    def formula(self, x: Sequence[str], number: str, moved: bool) -> str:
        """For predictors in these cells, and the group of this number. `moved` is whether x may have an origin."""
        cells = {term: f"INDEX({name},{number})" for term, name in self.names.items()}
        x = [f"({x[0]}-INDEX({self._origins},{number}))"] if moved else x
        example = next((fit for fit in self.fits if fit), None)
        values = example.parameters | self.points.found.groups.job.problem.points.columns if example else None
        return cell_formula(self.model.expression, cells | dict(zip(self.model.predictors, x, strict=True)), values)

    def expected(self, table: DataTable, moved: bool) -> Expected:
        number, x = number_cell(table), np.column_stack([column.values for column in table.x])
        values, starts = np.full(table.count, np.nan), self.points.starts
        for fit, start, end in zip(self.fits, starts, starts[1:], strict=False):
            values[start:end] = fit.predict(x[start:end]) if fit else np.nan
        formula = self.formula([f"{column}{{row}}" for column in table.x_columns], number, moved)
        return Expected(self.title, formula, values, inputs=(f"INDEX({self._origins},MAX(1,{number}))",))

    @property
    def _origins(self) -> str:
        return "origins" if self.prefix == "p_" else "other_origins"


def number_cell(table: DataTable) -> str:
    return table.sources[NUMBERS][0] + "{row}"


def _attempt(fit: Callable[..., Fit], *arguments: object, **keywords: object) -> Fit | None:
    with suppress(LsqError):
        return fit(*arguments, **keywords)
    return None
