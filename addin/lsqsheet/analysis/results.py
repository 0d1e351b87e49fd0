"""Results as rows of cells.

Saved workbooks point at these cells by position, so rows and columns are only ever added at the end of their block.
"""

import math
from collections.abc import Iterable, Sequence
from datetime import timedelta
from itertools import zip_longest

import numpy as np

from lsqsheet.analysis.fits import Analysis, Comparison
from lsqsheet.analysis.new_values import variable_names
from lsqsheet.analysis.statistics import FURTHER_STATISTICS, STATISTICS
from lsqsheet.arrays import Floats
from lsqsheet.fitting import Fit
from lsqsheet.fitting.points import BLOCK
from lsqsheet.reading.cells.dates import EPOCH
from lsqsheet.reading.observations import Category, Column

Result = float | int | str  # A value that does not exist is NaN, and an empty cell is "".
ResultRows = list[list[Result]]

OPEN = "none"  # In a table, a limit that the data leave open.

_DATE_FORMATS = {"date": "%Y-%m-%d", "datetime": "%Y-%m-%d %H:%M:%S", "time": "%H:%M:%S"}
_LAST_DAY = 2_958_465  # 31 December 9999.


def shown(value: float, column: Column) -> Result:
    """A value of this column for reading: a date as a date."""
    if not math.isfinite(value):
        return OPEN
    if column.kind == "number" or not 0 <= value < (1 if column.kind == "time" else _LAST_DAY):
        return value
    return (EPOCH + timedelta(seconds=round(value * 86400))).strftime(_DATE_FORMATS[column.kind])


def as_given(values: Sequence[Result], x: Sequence[Column]) -> list[Result]:
    """A point's x as its user wrote it: a date as a date, and a category's 0s and 1s as its label."""
    given: dict[Category | Column, Result] = {}
    for value, column in zip(values, x, strict=True):
        if not (category := column.category):
            given[column] = shown(float(value), column)
        elif value:
            given[category] = column.name.removeprefix(f"{category.name}: ")
        else:
            given.setdefault(category, category.levels[0])
    return list(given.values())


def limit_labels(level: float) -> list[str]:
    return [f"{end} {100 * level:g}%" for end in ("lower", "upper")]


def shown_limit(value: float) -> Result:
    return OPEN if math.isinf(value) else value


def term_rows(fit: Fit) -> ResultRows:
    """The parameters, and then any derived quantities."""
    rows: ResultRows = [["term", "estimate", "standard error", *limit_labels(fit.level), "t", "p"]]
    for each in (*fit.terms, *fit.derived):
        limits = map(shown_limit, (each.lower, each.upper))
        rows.append([each.name, fit.shown_estimate(each), each.standard_error, *limits, each.t, each.p])
    return rows


def statistic_rows(fit: Fit) -> ResultRows:
    return [[statistic.label, statistic.of(fit)] for statistic in STATISTICS.values()]


def further_rows(fit: Fit) -> ResultRows:
    """Those further statistics that this fit has."""
    figures = ((statistic.label, statistic.of(fit)) for statistic in FURTHER_STATISTICS.values())
    return [[label, value] for label, value in figures if not math.isnan(value)]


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
    """The equation, the terms, the statistics, the columns used, any analysis of variance, and the notes.

    Saved workbooks have cells below this, which more rows would run into. So the further statistics and the diagnostic
    notes stand beside the statistics.
    """
    fit, observations = analysis.fit, analysis.observations
    notes = [(note.worded(analysis.name_of_point), note.diagnostic) for note in fit.findings]
    further = further_rows(fit)
    if len(observations.x) > 1 and fit.vif:
        further.append(["greatest VIF", max(fit.vif.values())])
    statistics = statistic_rows(fit)
    for row, (label, value) in zip_longest(statistics, further, fillvalue=["", ""]):
        row += ["", label, value, ""]
    for row, text in zip(statistics, (text for text, is_diagnostic in notes if is_diagnostic), strict=False):
        row.append(text)
    return [
        [fit.equation],
        *term_rows(fit),
        *statistics,
        ["x column", ", ".join(variable_names(observations.x))],
        ["y column", observations.y.name],
        *anova_rows(fit),
        *note_rows([*observations.notes, *(text for text, is_diagnostic in notes if not is_diagnostic)]),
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
        [fit.model.name, fit.equation, fit.rss, fit.aicc, fit.aicc - best, share, fit.centred_r_squared, fit.n - fit.df]
        for fit, share in zip(comparison.fits, comparison.shares, strict=True)
    ]
    return [["model", "equation", "RSS", "AICc", "ΔAICc", "share of evidence", "R²", "parameters"], *rows]
