"""Cells in which an x gives a y, and a y gives an x.

The answers are always live. So are the limits of the best line. Other limits need Python: they are shown only while
the data and the question are those they were worked out for.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from lsqsheet.analysis.results import limit_labels
from lsqsheet.expression import cell_formula
from lsqsheet.fitting import Fit, Limits
from lsqsheet.sheets.addresses import letter
from lsqsheet.sheets.description import Cell, Item, Validation
from lsqsheet.sheets.pieces.sentences import Phrase, quoted
from lsqsheet.sheets.pieces.table import Given
from lsqsheet.sheets.reports.bisection import x_for_y
from lsqsheet.sheets.reports.blocks import ReportParts, block_header, figure
from lsqsheet.sheets.reports.curves import Curve, spaced_by_ratios
from lsqsheet.sheets.reports.shown import ShownFit
from lsqsheet.sheets.styles import DATE_FORMATS, HINT, INPUT, result_format


@dataclass(frozen=True, eq=False)
class Questions:
    x: np.ndarray  # A row of predictors for each.
    y: np.ndarray

    @property
    def height(self) -> int:
        return 1 + len(self.x) + len(self.y)


@dataclass(frozen=True)
class _Answer:
    tag: str
    inputs: dict[str, float]  # By their addresses.
    formula: str
    value: float
    limits: Limits
    x: dict[str, float]  # The point on the curve, whichever way it was reached.
    y: str
    reason: Phrase  # Why there is no answer, when there is none.
    inverse: bool = False


def questions(fit: Fit, predict: Sequence[object] | np.ndarray, inverse: Sequence[float] | np.ndarray) -> Questions:
    """Where none is asked, a round number from the middle of the data shows how the cells work."""
    count = fit.x.shape[1]
    middle = [_round_within(column, float(column.mean())) for column in fit.x.T]
    x = np.asarray(predict if len(predict) else [middle], dtype=float).reshape(-1, count)
    if len(inverse):
        fit.inverse(inverse)  # Refuses several predictors.
    y = inverse if len(inverse) or count > 1 else [_round_within(fit.fitted, float(np.median(fit.fitted[:10_000])))]
    return Questions(x, np.asarray(y, dtype=float).ravel())


def predictions_block(
    parts: ReportParts, top: int, shown: ShownFit, asked: Questions, curve: Curve | None
) -> Iterator[Item]:
    table, fit = parts.table, shown.fit
    labels = ["given", "result"] if curve else [*(x.name for x in table.x), table.y.name]
    limits_of = [] if fit.scored else [*limit_labels(fit.level), "(one reading)"]
    yield from block_header(top, "Read off", labels + limits_of)
    result = table.column("C")
    for index, point in enumerate(asked.x):
        row = top + 1 + index
        inputs = {f"{column}{row}": float(value) for column, value in zip(table.x_columns, point, strict=True)}
        limits = fit.predict_limits(point[None, :])
        formula, reason = shown.formula(list(inputs)), quoted("The model has no value there.")
        value = float(limits.value[0]) if np.isfinite(point).all() else math.nan
        answer = _Answer(f"predict {index + 1}", inputs, formula, value, limits, inputs, f"{result}{row}", reason)
        yield from _row(parts, row, shown, answer, table.x, table.y)
    for index, y in enumerate(asked.y.tolist() if curve else []):
        assert curve
        row = top + 1 + len(asked.x) + index
        at, limits = f"B{row}", fit.inverse_limits([y])
        if shown.line:
            formula, value, reason = (
                shown.line.inverse_formula(at),
                float(limits.value[0]),
                quoted("The line is level."),
            )
        else:
            formula, value, reason = x_for_y(shown, curve, at, 0.0 if math.isnan(y) else y, parts.hidden_cells)
        answer = _Answer(f"inverse {index + 1}", {at: y}, formula, value, limits, {f"C{row}": value}, at, reason, True)
        yield from _row(parts, row, shown, answer, [table.y], table.x[0])


def _row(
    parts: ReportParts, row: int, shown: ShownFit, answer: _Answer, given: Sequence[Given], found: Given
) -> Iterator[Item]:
    parts.record.tag(row, answer.tag)
    yield Cell(f"A{row}", "x for y" if answer.inverse else "y for x")
    for (at, value), column in zip(answer.inputs.items(), given, strict=True):
        yield Cell(at, value, INPUT.showing(_date_format(column) or "General"))
        yield Validation(at, "Type a date." if _date_format(column) else "Type a number.")
    result, lower, upper, remark = (f"{letter(len(given) + offset)}{row}" for offset in range(2, 6))
    typed = [*answer.inputs, *(shown.names.values() if shown.kind == "typed" else ())]
    asked = f"COUNT({','.join(typed)})={len(typed)}"
    number_format = _answer_format(found, answer.value)
    yield figure(result, answer.value, f'IF({asked},{answer.formula},"")', number_format)

    said = quoted("")
    if not shown.fit.scored:
        margin = _live_margin(shown, answer)
        width = float(answer.limits.upper[0] - answer.limits.value[0])
        if margin is None:
            kept = [
                f"{at}={parts.record.kept(f'{answer.tag}, given {n}', value)}"
                for n, (at, value) in enumerate(answer.inputs.items(), 1)
            ]
            current = f"AND(up_to_date=1,{','.join(kept)})"
            stored = parts.record.kept(f"{answer.tag}, margin", width)
            margin = f"IF(AND({current},ISNUMBER({stored})),{stored},NA())"
            said = said.when(current, True, quoted("Refit gives the limits."))
        for at, sign in ((lower, -1), (upper, 1)):
            yield figure(
                at, answer.value + sign * width, f"{result}{'-+'[sign > 0]}{margin}", number_format, needs=result
            )
    said = quoted("Outside the data. ").when(*_outside(parts, answer), quoted("")) + said
    said = said.when(f"ISNUMBER({result})", not math.isnan(answer.value), answer.reason)
    yield said.when(asked, True, quoted("")).cell(remark, HINT.aligned("left", indent=1))


def _live_margin(shown: ShownFit, answer: _Answer) -> str | None:
    fit, (x, *_) = shown.fit, answer.x
    if shown.kind != "line" or shown.line is None or (fit.weights is not None and fit.weight_formula is None):
        return None
    reading = "1"
    if fit.weight_formula is not None:
        weight = cell_formula(fit.weight_formula, {"x": x, "y": answer.y, "observed": answer.y})
        reading = f"1/MAX(0,{weight})"
    margin = f"multiplier*unit_sd*SQRT({reading}+1/weight_total+({x}-mean_x)^2/spread_x)"
    return f"{margin}/ABS({shown.line.names[0]})" if answer.inverse else margin


def _outside(parts: ReportParts, answer: _Answer) -> tuple[str, bool]:
    table = parts.table
    ends = (
        [("x_low", "x_high")]
        if len(table.x) == 1
        else [(f"MIN({n})", f"MAX({n})") for n in list(table.sources)[: len(table.x)]]
    )
    tests = [f"{at}<{low},{at}>{high}" for at, (low, high) in zip(answer.x, ends, strict=True)]
    pairs = zip(answer.x.values(), table.x, strict=True)
    return f"OR({','.join(tests)})", any(not x.values.min() <= value <= x.values.max() for value, x in pairs)


def _date_format(column: Given) -> str | None:
    return column.number_format if column.number_format in DATE_FORMATS.values() else None


def _answer_format(column: Given, value: float) -> str:
    if dated := _date_format(column):
        return dated + ";-0.0###"  # Excel shows a negative date as ####.
    if spaced_by_ratios(column.values[:10_000]):
        return "General"
    return result_format([value, column.values.min(), column.values.max()], 6)


def _round_within(values: np.ndarray, near: float) -> float:
    spread = float(np.ptp(values)) or abs(near) or 1.0
    return round(near, -math.floor(math.log10(min(spread / 5, abs(near) or spread))))
