"""Rows of totals, means and the like.

One is left out if it is labelled so, or is a SUM formula, or could not be a point. One whose numbers might well have
come about by chance is data, and about any other the user is asked.
"""

import re
from collections.abc import Iterable
from functools import partial
from typing import Any

import numpy as np

from lsqsheet.arrays import Flags, Floats, Indexes
from lsqsheet.errors import Question
from lsqsheet.reading.cells.forms import STATISTIC, SUMMARY, TOTAL, CellKind
from lsqsheet.reading.cells.numbers import common_step, complete, last_digit
from lsqsheet.reading.cells.scan import Scan

SUMMARY_REASON = "totals and other summaries are not data"
_DOUBT = "may only sum up the rest, as a total or a mean does"
_LABELS = (TOTAL, SUMMARY, STATISTIC)
_SPREADS = (len, np.std, partial(np.std, ddof=1), partial(np.var, ddof=1), lambda a: a.std(ddof=1) / len(a) ** 0.5)
_MEMBERS = (np.median, np.min, np.max)  # Any point may repeat these, so they count only under a label.
_MOST_SUMMARY_ROWS = 8  # Sum, mean, SD, n and a few more. Any longer run of rows is data.
_MOST_FOOTNOTES = 100  # Rows with one number or none, which may follow them.
_MOST_COLUMNS = 30  # So many show whether a row is a summary.
_FEW_VALUES = 3  # A column with no more, such as one of 0s and 1s, matches any statistic by chance.
_ROUNDING = 0.005  # A total of rounded numbers may be this far, in proportion, from their sum.
_BY_CHANCE = 0.005  # A point that would so seldom equal the means of the columns is asked about.
_NEXT_STEP = 2.5  # The top standard may be this many times the one before: 0, 10, 20, 30, 60 ends in its own sum.
_ROUND = 20  # Such a coincidence is likely only among round numbers, whose sum is at most this many of their unit.
_CALIBRATION = 0.1  # And with so small a share of scatter that a y in proportion to x cannot help doing the same.
_OFF_LINE = 0.25  # A total misses the line of the rest by more than this share, unless that line passes near zero.
_BEYOND_REACH = 5  # No next x is this many times the largest.
_MOST_SUBTOTALLED = 5000  # A longer table is an export, and has no subtotals typed into it.


def ask_about(scan: Scan, rows: Indexes, doubt: str) -> None:
    """If there are any, and unless the user has said that no other row is to be skipped."""
    if len(rows) and range(0) not in scan.told.skip:
        numbers = ",".join(str(scan.row_number(row)) for row in rows.tolist())
        raise Question(f"{scan.rows_place(rows)} {doubt}", [("skip", numbers)], [("skip", "none")])


def plain_summaries(scan: Scan, main: list[int], numbered: Flags) -> Flags:
    """The rows that sum those above by formula, or have a label such as Mean where a number should be."""
    across = scan.columns[main].tolist()
    summed = [row for row, column in scan.grid.sums if column in across and not scan.turned]
    is_rare = 0 < len(summed) < len(scan.rows) * len(main) / 2  # A running total in every row is data.
    found = np.isin(scan.rows, summed) if is_rare else np.zeros(len(numbered), np.bool_)
    if main and set(_LABELS) & set(scan.forms):
        total, *others = (each & numbered for each in _labels(scan, main))
        data = numbered & (scan.kinds[main] != CellKind.TEXT).all(axis=0)
        found |= (total & (scan.rows > scan.rows[0])) | (np.any(others, axis=0) & (data.cumsum() > 0))  # Not a header.
    return found


def _labels(scan: Scan, columns: list[int], *, anywhere: bool = False) -> Flags:
    """The rows with each of the labels. After a number, a word is likelier a value, like `average` under Health."""
    leading = anywhere | ~np.logical_or.accumulate(scan.kinds[columns] >= CellKind.FAULTY)
    return np.array([(scan.marked(scan.codes[columns], form.__eq__) & leading).any(axis=0) for form in _LABELS])


def summaries(scan: Scan, columns: list[int], values: list[Floats], *, has_names: bool) -> Flags:
    """Which rows of a table's scan sum up others. `values` are its columns of numbers."""
    varied = [each for each in values[:_MOST_COLUMNS] if len(np.unique(each[-_MOST_FOOTNOTES:])) > _FEW_VALUES]
    found, values = np.zeros(len(scan.rows), np.bool_), varied if len(varied) > 1 else values[:_MOST_COLUMNS]
    if has_names and set(_LABELS) & set(scan.forms):
        found = _labelled(scan, columns, np.array(values))
        values = [np.where(found, np.nan, each) for each in values]
    for step in (1, -1) if has_names and len(found) <= _MOST_SUBTOTALLED else ():  # Some totals head their parts.
        rows = np.arange(len(found))[::step][_subtotals(np.array(values)[:, ::step])]
        ask_about(scan, np.sort(rows), "may be subtotals, since each is the sum of the rows beside it")
    if len(found) > 3 and _ends_in_summary([each[::-1] for each in values], alone=True) is not False:
        ask_about(scan, np.array([0]), _DOUBT)
    last = np.arange(max(2, len(found) - _MOST_FOOTNOTES), len(found))
    last = last[np.isfinite([each[last] for each in values]).sum(axis=0) > 1][-_MOST_SUMMARY_ROWS:]
    for rows in (last[start:] for start in range(len(last))):
        alone = len(rows) == 1 or values[0][rows[0]] == values[0][rows[-1]]
        verdict = _ends_in_summary([each[: rows[0] + 1] for each in values], alone=alone, named=has_names)
        above, later = [each[: rows[0]] for each in values], ([each[row] for each in values] for row in rows[1:])
        if verdict is not False and all(_is_statistic(above, row, _SPREADS) for row in later):
            ask_about(scan, rows[:0] if verdict else rows, _DOUBT)
            found[rows] = bool(verdict)
            break
    return found


def _labelled(scan: Scan, columns: list[int], values: Floats) -> Flags:
    """`Total` is believed at the foot. Any other label needs its place or its numbers to bear it out."""
    (total, summary, statistic), anywhere = _labels(scan, columns), _labels(scan, columns, anywhere=True)
    labelled = anywhere.any(axis=0) if anywhere[1:].sum() <= _MOST_SUBTOTALLED else total
    telling, found = statistic | anywhere[0] | anywhere[1], np.zeros(len(total), np.bool_)
    if not len(data := np.flatnonzero((numbered := np.isfinite(values).any(axis=0)) & ~labelled)):
        return found
    rows = np.flatnonzero(labelled)
    for before, row, after in zip([-1, *rows], rows, [*rows[1:], len(total)], strict=False):
        if at_foot := 0 < row - data[-1] <= _MOST_SUMMARY_ROWS:
            apart = scan.rows[row] - scan.rows[data[-1]] > row - data[-1]
            found[row] = total[row] or (apart and statistic[row]) or (summary[row] and (apart or statistic[row:].any()))
        parts = [] if statistic[row] else [np.arange(before + 1, row), np.arange(row + 1, after)]
        parts = [each for each in parts if len(each) > 1 or total[row]] + ([data] if at_foot or row == 0 else [])
        kinds = _SPREADS + _MEMBERS if statistic[row] else () if total[row] else (np.median,)
        adds_up = telling[row] and any(_is_statistic(values[:, each], values[:, row], kinds) for each in parts)
        found[row] |= adds_up or found[row - 1]  # Summaries come in runs, and the first vouches for the rest.
    if np.count_nonzero(telling & ~found) > max(1, found.sum()):  # A word that is mostly on data is a grade or a code.
        found &= total
    doubted = (total | (summary & (found.any() or list(rows) == [len(total) - 1]))) & numbered & ~found
    ask_about(scan, np.flatnonzero(doubted), "may be data though labelled like a summary, as the numbers do not add up")
    # A few rows under a table's one total are likelier to be `Target` than late additions. A `Subtotal` closes less.
    if found.any() and np.ptp(found.nonzero()) < found.sum():
        first, late = int(found.argmax()), data[data > found.argmax()]
        label = scan.text(int((scan.kinds[:, first] == CellKind.TEXT).argmax()), first)
        if len(late) <= min(_MOST_SUMMARY_ROWS, len(data) / 3) and not re.match(r"(?i)sub|(?!grand )\S+ +\w", label):
            ask_about(scan, late, "may not be data, coming after the total")
    return found


def _subtotals(values: Floats) -> list[int]:
    """Rows that mostly hold the sums of those since the last such row, if there are several."""
    found = [-1]
    while (rest := values[:, found[-1] + 1 :]).shape[1] > 2:
        sums, own = np.nancumsum(rest, axis=1)[:, 1:-1], rest[:, 2:]
        agreeing = (abs(own - sums) < _ROUNDING * abs(sums)).sum(axis=0)
        if not (agree := (agreeing > 1) & (2 * agreeing > np.isfinite(own).sum(axis=0))).any():
            break
        found.append(found[-1] + 3 + int(agree.argmax()))
    return found[1:] if len(found) > 2 else []


def _ends_in_summary(columns: list[Floats], *, alone: bool, named: bool = False) -> bool | None:
    """Whether the last row holds the sums or means of the rest, and could not be a point. None if it could be."""
    filled = [each for each in columns if np.isfinite(each[-1])]
    sums, means = [], []
    for each in filled:
        total, count = each[:-1].sum(), len(each) - 1
        if np.isnan(total):
            total, count = np.nansum(each[:-1]), np.isfinite(each[:-1]).sum()
        if _is_sum(each, total):
            sums.append(each)
        elif _rounds_to(total / count, each[-1]):
            means.append(each)
    matched = complete(*sums, *means) if len(sums + means) >= max(2, len(filled) * 2 / 3) else np.empty((2, 0))
    if matched.shape[1] < 3:  # Beside a name even one sum is odd enough, as the rest may be weighted means.
        return None if named and alone and any(len(each) > 4 and not _is_round(each) for each in sums[:1]) else False
    # How each column lies about its line against the first.
    centred = matched - matched[:, :-1].mean(axis=1, keepdims=True)
    dx = centred[0, :-1]
    misses = centred - np.nan_to_num(centred[:, :-1] @ dx / (dx @ dx))[:, None] * centred[0]
    scatters = np.append(dx.std(), misses[1:, :-1].std(axis=1))
    if len(sums) < 2:  # The middle of a designed experiment is also a mean, but of round numbers.
        leeway = [max(common_step(each), last_digit(each[-1:])) for each in matched]
        return None if len(dx) > 2 and np.fmin(leeway / scatters, 1).prod() < _BY_CHANCE else False
    x, y = matched[0], matched[last := len(sums) - 1]
    leap, off_line = abs(x[-1]) / abs(x[:-1]).max(), abs(misses[last, -1] / y[-1]) > _OFF_LINE
    calibrates = np.count_nonzero(x) < 5 or x[-1] == 2 * x[-2] or scatters[last] < _CALIBRATION * y[:-1].std()
    if alone and leap <= _NEXT_STEP and _is_round(x) and ((calibrates and not off_line) or _is_round(y)):
        return False
    return True if leap > _BEYOND_REACH or (leap > _NEXT_STEP and off_line) else None


def _is_sum(column: Floats, total: float) -> bool:
    """Whether the last is the total, to within the parts' rounding, or its own if it keeps a decimal or many digits."""
    if not (miss := abs(column[-1] - total)) < _ROUNDING * abs(total):
        return False
    is_rounded = _rounds_to(total, column[-1]) and (column[-1] % 1 > 0 or abs(total) > 1 / _ROUNDING)
    return bool(is_rounded or miss <= last_digit(column[-50:-1]) * np.sqrt(len(column) - 1))


def _is_round(column: Floats) -> bool:
    """Whether the last could easily be the next value: the numbers are round, or they double."""
    return bool(abs(column[-1]) <= _ROUND * common_step(column) or np.isclose(column[-1], 2 * column[-2], _ROUNDING, 0))


def _is_statistic(parts: Iterable[Floats], row: Iterable[float], kinds: Iterable[Any]) -> bool:
    """Whether most of the numbers are sums or means of their columns, or all are the same one of these `kinds`."""
    pairs = [(each[~np.isnan(each)], value) for each, value in zip(parts, row, strict=True) if value == value]
    if not (pairs := [(each, value) for each, value in pairs if len(each) > bool(kinds)]):
        return False
    totals = sum(_is_sum(np.append(each, value), each.sum()) or _rounds_to(each.mean(), value) for each, value in pairs)
    return 2 * totals > len(pairs) or any(all(_rounds_to(kind(each), value) for each, value in pairs) for kind in kinds)


def _rounds_to(exact: float, shown: float) -> bool:
    return (miss := abs(exact - shown) - 1e-12 * abs(exact)) < 1 and miss <= 0.51 * last_digit(np.array([shown]))
