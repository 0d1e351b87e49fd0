"""Results as rows of cells.

Saved workbooks point at these cells by position, so rows and columns are only ever added at the end of their block.
"""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from datetime import timedelta

import numpy as np

from lsqsheet.analysis.fits import Analysis, Comparison
from lsqsheet.arrays import Floats
from lsqsheet.fitting import Fit
from lsqsheet.fitting.points import BLOCK
from lsqsheet.reading.cells.dates import EPOCH
from lsqsheet.reading.observations import Column

Result = float | int | str  # A value that does not exist is NaN, and an empty cell is "".
ResultRows = list[list[Result]]

_DATE_FORMATS = {"date": "%Y-%m-%d", "datetime": "%Y-%m-%d %H:%M:%S", "time": "%H:%M:%S"}
_LAST_DAY = 2_958_465  # 31 December 9999.


@dataclass(frozen=True)
class Statistic:
    label: str
    meaning: str
    of: Callable[[Fit], float]


STATISTICS = {
    "n": Statistic("n", "Points fitted", lambda fit: fit.n),
    "df": Statistic("df", "Degrees of freedom: points less parameters", lambda fit: fit.df),
    "rss": Statistic("RSS", "Sum of squared residuals, each times its weight", lambda fit: fit.rss),
    "root_rss": Statistic("root RSS", "√RSS", lambda fit: fit.root_rss),
    "rmse": Statistic("RMSE", "√(RSS/n)", lambda fit: fit.rmse),
    "residual_sd": Statistic("residual SD", "√(RSS/df), LINEST's standard error of y", lambda fit: fit.residual_sd),
    "r_squared": Statistic("R²", "Share of y's variation that the model explains", lambda fit: fit.r_squared),
    "adjusted_r_squared": Statistic("adjusted R²", "R², allowing for the terms", lambda fit: fit.adjusted_r_squared),
    "aicc": Statistic("AICc", "Lower is better, among models of the same data", lambda fit: fit.aicc),
    "f": Statistic("F", "Of a linear model against the mean", lambda fit: fit.anova.f if fit.anova else math.nan),
    "f_p": Statistic("p of F", "Chance of such an F by luck", lambda fit: fit.anova.p if fit.anova else math.nan),
}


def shown(value: float, column: Column) -> Result:
    """A value of this column for reading: a date as a date."""
    if math.isnan(value):
        return "none"
    if column.kind == "number" or not 0 <= value < (1 if column.kind == "time" else _LAST_DAY):
        return value
    return (EPOCH + timedelta(seconds=round(value * 86400))).strftime(_DATE_FORMATS[column.kind])


def limit_labels(level: float) -> list[str]:
    return [f"{end} {100 * level:g}%" for end in ("lower", "upper")]


def term_rows(fit: Fit) -> ResultRows:
    rows: ResultRows = [
        [each.name, each.estimate, each.standard_error, each.lower, each.upper, each.t, each.p] for each in fit.terms
    ]
    return [["term", "estimate", "standard error", *limit_labels(fit.level), "t", "p"], *rows]


def statistic_rows(fit: Fit) -> ResultRows:
    return [[statistic.label, statistic.of(fit)] for statistic in STATISTICS.values()]


def anova_rows(fit: Fit) -> ResultRows:
    if not (anova := fit.anova):
        return []
    return [
        ["source", "df", "sum of squares", "mean square", "F", "p"],
        ["regression", anova.regression_df, anova.regression_ss, anova.regression_ms, anova.f, anova.p],
        ["residual", anova.residual_df, anova.residual_ss, anova.residual_ms, "", ""],
        ["total", anova.total_df, anova.total_ss, "", "", ""],
    ]


def note_rows(notes: Iterable[str]) -> ResultRows:
    return [[note] for note in notes]


def fit_rows(analysis: Analysis) -> ResultRows:
    """The equation, the terms, the statistics, the columns used, any analysis of variance, and the notes."""
    fit, observations = analysis.fit, analysis.observations
    return [
        [fit.equation],
        *term_rows(fit),
        *statistic_rows(fit),
        ["x column", ", ".join(column.name for column in observations.x)],
        ["y column", observations.y.name],
        *anova_rows(fit),
        *note_rows(analysis.notes),
    ]


def residual_rows(analysis: Analysis, most: int | None = None) -> ResultRows:
    """The textbook's table: a label, then columns B to I, then any weights. The totals are of every row."""
    fit, observations = analysis.fit, analysis.observations
    headers: list[Result] = [""]
    for letter, column in (*(("x", each) for each in observations.x), ("y", observations.y)):
        headers.append(f"observed {letter}" if column.name == letter else column.name)
    for side in (fit, analysis.versus):
        squared = "squared" if fit.weights is None else "weight × squared"
        headers += [f"expected, {side.equation}", "observed − expected", squared]
    if fit.weights is not None:
        headers.append("weight")
    blocks = (slice(start, start + BLOCK) for start in range(0, fit.n, BLOCK))
    totals = np.sum([_residual_columns(analysis, block).sum(axis=1) for block in blocks], axis=0)
    rows = enumerate(_residual_columns(analysis, slice(most)).T.tolist(), 1)
    return [headers, *([f"row {row}", *values] for row, values in rows), ["Totals", *totals.tolist()]]


@np.errstate(over="ignore")
def _residual_columns(analysis: Analysis, rows: slice) -> Floats:
    fit = analysis.fit
    x, y = {symbol: column[rows] for symbol, column in fit.columns.items()}, fit.y[rows]
    weights = [] if fit.weights is None else [fit.weights[rows]]
    columns = [*x.values(), y]
    for side in (fit, analysis.versus):
        expected = side.at(x)
        residuals = y - expected
        columns += [expected, residuals, math.prod(weights, start=residuals * residuals)]
    return np.array([*columns, *weights])


def comparison_rows(comparison: Comparison) -> ResultRows:
    best = comparison.fits[0].aicc
    rows: ResultRows = [
        [fit.model.name, fit.equation, fit.rss, fit.aicc, fit.aicc - best, share, fit.r_squared, fit.n - fit.df]
        for fit, share in zip(comparison.fits, comparison.shares, strict=True)
    ]
    return [["model", "equation", "RSS", "AICc", "ΔAICc", "share of evidence", "R²", "parameters"], *rows]
