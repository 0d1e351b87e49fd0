"""Cells in which an x gives a y, and a y gives an x.

The answers are always live. So are the limits of the best line. Other limits need Python: they are shown only while
the data and the question are those they were worked out for.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from lsqsheet.analysis.fits import Analysis
from lsqsheet.analysis.results import limit_labels, shown_limit
from lsqsheet.fitting import Fit, Limits
from lsqsheet.sheets.addresses import letter
from lsqsheet.sheets.description import Cell, Height, Item, Validation
from lsqsheet.sheets.pieces.sentences import Phrase, quoted
from lsqsheet.sheets.pieces.table import Given, row_points
from lsqsheet.sheets.reports.blocks import ReportParts, block_header, figure, kept_figure
from lsqsheet.sheets.reports.charts.axes import is_dilution_series
from lsqsheet.sheets.reports.charts.curves import Plotted
from lsqsheet.sheets.reports.shown import ShownFit
from lsqsheet.sheets.reports.summary.bisection import x_for_y
from lsqsheet.sheets.styles import DATE_FORMATS, INPUT, QUIET, result_format


@dataclass(frozen=True, eq=False)
class Questions:
    x: np.ndarray  # A row of predictors for each.
    y: np.ndarray
    mean: bool = False  # The limits are for the mean, and not for a new reading.
    readings: int = 1  # Each y is the mean of so many.

    @property
    def rows(self) -> int:
        return 1 + len(self.x) + len(self.y)


@dataclass(frozen=True)
class _Question:
    tag: str
    inputs: dict[str, float]  # By their addresses.
    formula: str
    value: float
    limits: Limits
    margin: str | None  # Half the width of the limits, if a formula gives it.
    x: dict[str, float]  # The point on the curve, whichever way it was reached.
    reason: Phrase  # Why there is no answer, when there is none.


def questions(
    analysis: Analysis, fit: Fit, predict: Sequence[object] | np.ndarray, inverse: Sequence[float] | np.ndarray
) -> Questions:
    """Where none is asked, a round number from the middle of the data shows how the cells work."""
    count = fit.x.shape[1]
    middle = [_round_within(column, float(column.mean())) for column in fit.x.T]
    x = np.asarray(predict if len(predict) else [middle], dtype=float).reshape(-1, count)
    if len(inverse):
        fit.inverse(inverse)  # Refuses several predictors.
    y = inverse if len(inverse) or count > 1 else [_round_within(fit.fitted, (fit.fitted.min() + fit.fitted.max()) / 2)]
    return Questions(
        x, np.asarray(y, dtype=float).ravel(), analysis.request.value("limits") == "mean", analysis.fit.job.readings
    )


def predictions_items(
    parts: ReportParts, top: int, shown: ShownFit, asked: Questions, curve: tuple[Plotted, Plotted] | None
) -> Iterator[Item]:
    """`curve` has the x and y of the chart's grid, if there is one x."""
    table, fit = parts.table, shown.fit
    labels = ["given", "result"] if curve else [*(x.name for x in table.x), table.y.name]
    limits_of = [] if fit.scored else [*limit_labels(fit.level), "(the mean)" if asked.mean else "(one reading)"]
    yield from block_header(parts.frame, top, "Read off", labels + limits_of)
    result = table.column("C")
    for index, point in enumerate(asked.x):
        row = top + 1 + index
        inputs = {f"{column}{row}": float(value) for column, value in zip(table.x_columns, point, strict=True)}
        limits = fit.predict_limits(point[None, :], asked.mean)
        formula, reason = shown.formula(list(inputs)), quoted("The model has no value there.")
        value = float(limits.value[0]) if np.isfinite(point).all() else math.nan
        margin = shown.live_margin(f"B{row}", f"{result}{row}", asked.mean)
        question = _Question(f"predict {index + 1}", inputs, formula, value, limits, margin, inputs, reason)
        yield Cell(f"A{row}", "y for x")
        yield from _row(parts, row, shown, question, table.x, table.y)
    for index, y in enumerate(asked.y.tolist() if curve else []):
        assert curve
        row = top + 1 + len(asked.x) + index
        at, limits, margin = f"B{row}", fit.inverse_limits([y], asked.mean, readings=asked.readings), None
        if shown.line:
            formula, value, reason = (
                shown.line.inverse_formula(at),
                float(limits.value[0]),
                quoted("The line is level."),
            )
            margin = shown.live_margin(f"C{row}", at, asked.mean, asked.readings)
            margin = margin and f"{margin}/ABS({shown.line.names[0]})"
        else:
            formula, value, reason = x_for_y(shown, *curve, at, 0.0 if math.isnan(y) else y, parts.hidden_cells)
        question = _Question(
            f"inverse {index + 1}", {at: y}, formula, value, limits, margin, {f"C{row}": value}, reason
        )
        yield Cell(f"A{row}", "x for y" + f", mean of {asked.readings}" * (asked.readings > 1))
        yield from _row(parts, row, shown, question, [table.y], table.x[0])
    if shown.goes_stale:
        yield parts.struck_when_stale(f"{result}{top + 1}:{result}{top + asked.rows - 1}")


def _row(
    parts: ReportParts, row: int, shown: ShownFit, question: _Question, given: Sequence[Given], found: Given
) -> Iterator[Item]:
    record = parts.record
    record.tag(row, question.tag)
    for (at, value), column in zip(question.inputs.items(), given, strict=True):
        yield Cell(at, value, INPUT.showing(_date_format(column) or "General"))
        yield Validation(at, "Type a date." if _date_format(column) else "Type a number.")
    result, lower, upper, remark = (f"{letter(len(given) + offset)}{row}" for offset in range(2, 6))
    typed = [*question.inputs, *(shown.names.values() if shown.kind == "typed" else ())]
    asked = f"COUNT({','.join(typed)})={len(typed)}"
    number_format, answered = _answer_format(found, question.value), math.isfinite(question.value)
    yield figure(result, question.value, f'IF({asked},{question.formula},"")', number_format)

    said = quoted("")
    sides = ((lower, "-", "lower", question.limits.lower[0]), (upper, "+", "upper", question.limits.upper[0]))
    if question.margin:
        for at, sign, _, value in sides:
            yield figure(at, value, f"{result}{sign}{question.margin}", number_format, needs=result)
    elif not shown.fit.scored:
        numbered = enumerate(question.inputs.items(), 1)
        same = [f"{at}={record.kept(f'{question.tag}, given {number}', value)}" for number, (at, value) in numbered]
        current = f"up_to_date=1,{','.join(same)}"
        for at, _, side, value in sides:
            kept = shown_limit(value) if answered else None
            yield kept_figure(
                parts, at, f"{question.tag}, {side}", kept, number_format, f"ISNUMBER({result}),{current}"
            )
        said = said.when(f"AND({current})", True, quoted("Refit gives the limits."))
    said = quoted("Outside the data. ").when(*_outside(parts, question), quoted("")) + said
    said = said.when(f"ISNUMBER({result})", answered, question.reason)
    yield said.when(asked, True, quoted("")).cell(remark, replace(QUIET.aligned("left", indent=1), wrap=True), span=2)
    yield Height(row, row_points(1 if question.margin or shown.fit.scored else 2))


def _outside(parts: ReportParts, question: _Question) -> tuple[str, bool]:
    table = parts.table
    ends = (
        [("x_low", "x_high")]
        if len(table.x) == 1
        else [(f"MIN({n})", f"MAX({n})") for n in list(table.sources)[: len(table.x)]]
    )
    tests = [f"{at}<{low},{at}>{high}" for at, (low, high) in zip(question.x, ends, strict=True)]
    pairs = zip(question.x.values(), table.x, strict=True)
    return f"OR({','.join(tests)})", any(not x.values.min() <= value <= x.values.max() for value, x in pairs)


def _date_format(column: Given) -> str | None:
    return column.number_format if column.number_format in DATE_FORMATS.values() else None


def _answer_format(column: Given, value: float) -> str:
    if dated := _date_format(column):
        if dated == DATE_FORMATS["datetime"]:  # In full it needs a wider column.
            dated = "hh:mm:ss" if np.ptp(column.values) < 0.5 else "d mmm hh:mm"
        return dated + ";-0.0###"  # Excel shows a negative date as ####.
    if is_dilution_series(column.values[:10_000], column.name):
        return "[<0.01]0.000E+00;[<10]0.0000;#,##0.00"
    return result_format([value, column.values.min(), column.values.max()], 6)


def _round_within(values: np.ndarray, near: float) -> float:
    if np.isin(values[:10_000], (0, 1)).all():  # A category, of which 0 is the base level.
        return 0.0
    spread = float(np.ptp(values)) or abs(near) or 1.0
    return round(float(near), -math.floor(math.log10(min(spread / 5, abs(near) or spread))))
