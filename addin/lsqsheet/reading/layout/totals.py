"""Rows of totals, means and the like.

One is left out if it is labelled so, or is a SUM formula, or could not be a point. One whose numbers might well have
come about by chance is data, and about any other the user is asked.
"""

import re
from collections.abc import Sequence

import numpy as np

from lsqsheet.arrays import Flags, Floats, Indexes
from lsqsheet.errors import Question
from lsqsheet.reading.cells.forms import STATISTIC, SUMMARY, TOTAL, CellKind
from lsqsheet.reading.cells.numbers import common_step, last_digit
from lsqsheet.reading.cells.scan import Scan
from lsqsheet.reading.places import row_number, rows_place, sentence

SUMMARY_REASON = "totals and other summaries are not data"
_LABELS = {TOTAL, SUMMARY, STATISTIC}
_MOST_SUMMARY_ROWS = 8  # Sum, mean, SD, n and a few more. Any longer run of rows is data.
_ROUNDING = 0.005  # A total of rounded numbers may be this far, in proportion, from their sum.
_BY_CHANCE = 0.005  # A point that would so seldom equal the means of x and y is asked about.
_NEXT_STEP = 2.5  # The top standard may be this many times the one before: 0, 10, 20, 30, 60 ends in its own sum.
_ROUND = 20  # Such a coincidence is likely only among round numbers, whose sum is at most this many of their unit.
_CALIBRATION = 0.99  # And with an R² so high that y, if it is in proportion to x, cannot help doing the same.
_OFF_LINE = 0.25  # A total misses the line of the rest by more than this share, unless that line passes near zero.
_BEYOND_REACH = 5  # No next x is this many times the largest.
_MOST_SUBTOTALLED = 5000  # A longer table is an export, and has no subtotals typed into it.


def labelled_summaries(scan: Scan, columns: list[int], main: list[int], numbered: Flags) -> Indexes:
    """The rows whose label or formula leaves no doubt. `numbered` flags the rows with a number in a main column."""
    formulas = _summed(scan, main)
    if not main or not _LABELS.intersection(scan.forms):
        return formulas
    codes, leading = scan.codes[columns], _leading(scan, columns)
    totals, probable, possible = (
        (scan.marked(codes, form.__eq__) & leading).any(axis=0) & numbered for form in (TOTAL, SUMMARY, STATISTIC)
    )
    in_numbers = (scan.kinds[main] == CellKind.TEXT).any(axis=0)
    certain = totals | (probable & in_numbers)
    certain[formulas] = True
    data = (numbered & ~(certain | probable | possible) & ~in_numbers).nonzero()[0]
    if not len(data):
        return formulas
    certain[: data[0]] &= totals[: data[0]] & (np.arange(data[0]) > 0)  # Above the data, "Mean" may be a header.
    # Summaries come in runs. One begins for certain, or with Mean and then SD, or set apart at the foot of the table.
    places, labelled = np.arange(len(certain)), certain | probable | possible
    apart = scan.rows - scan.rows[data[-1]] > places - data[-1]
    begun = certain | (probable & np.roll(possible, -1) & (places > data[0]))
    begun |= labelled & (in_numbers | apart) & (places > data[-1])
    last_begun, last_data = (np.maximum.accumulate(np.where(each, places, -1)) for each in (begun, ~labelled))
    return np.flatnonzero(labelled & (last_begun > last_data))


def _leading(scan: Scan, columns: list[int] | slice) -> Flags:
    """The cells before each row's first number. After it, a word is a value of its column: `average` under Health."""
    return ~np.logical_or.accumulate(scan.kinds[columns] >= CellKind.FAULTY)


def _summed(scan: Scan, main: list[int]) -> Indexes:
    """The rows with a formula that sums those above. A running total in every row is data."""
    across = scan.columns[main].tolist()
    summed = [row for row, column in scan.grid.sums if column in across and not scan.turned]
    is_rare = 0 < len(summed) < len(scan.rows) * len(main) / 2
    return np.isin(scan.rows, summed).nonzero()[0] if is_rare else np.empty(0, np.intp)


def ask_about(scan: Scan, rows: Indexes, doubt: str) -> None:
    """Unless the user has said that no other row is to be skipped."""
    if not scan.keeps_the_rest:
        numbers = ",".join(str(row_number(scan, row)) for row in rows.tolist())
        raise Question(sentence(f"{rows_place(scan, rows)} {doubt}")[:-1], [("skip", numbers)], [("skip", "none")])


def false_totals(scan: Scan, main: list[int], summaries: Indexes, rows: Indexes) -> Indexes:
    """Of the labelled rows among the data, those that add up nothing beside them, such as a firm called Total."""
    inner = summaries[(summaries < rows[-1]) & (scan.kinds[:, summaries][main] != CellKind.TEXT).all(axis=0)]
    if not len(inner := np.setdiff1d(inner, _summed(scan, main))):
        return inner
    values = np.where(scan.kinds[main] == CellKind.VALUE, scan.values[main], 0)
    running = np.insert(values[:, rows], 0, 0, axis=1).cumsum(axis=1)[:, [0, *rows.searchsorted(inner), -1]]
    sums = np.diff(running)[:, :-1], np.diff(running)[:, 1:], running[:, 1:-1], running[:, -1:]
    matches = np.any([np.isclose(values[:, inner], each, _ROUNDING, 0) & (each != 0) for each in sums], axis=0)
    adds_up = 2 * matches.sum(axis=0) > np.count_nonzero(values[:, inner], axis=0)
    if not adds_up.all():
        ask_about(scan, inner[~adds_up], "may be data in spite of the label, since the numbers are no total")
    # A few rows under a table's one total are likelier to be `Target` than late additions. A `Subtotal` closes less.
    after, label = rows[rows > inner[0]], scan.text(int((scan.kinds[:, inner[0]] == CellKind.TEXT).argmax()), inner[0])
    is_overall = len(inner) == 1 and adds_up[0] and not re.match(r"(?i)sub|(?!grand )\S+ +\w", label)
    if is_overall and len(after) <= min(_MOST_SUMMARY_ROWS, len(rows) / 3):
        ask_about(scan, after, "may not be data, coming after the total")
    return np.compress(~adds_up, inner)


def computed_summaries(scan: Scan, rows: Indexes, labels: list[int], columns: Sequence[Floats]) -> list[int]:
    """Positions among `rows` whose numbers sum up the rows above them. `columns` hold the values in those rows."""
    named: Flags = np.zeros(len(rows), np.bool_)
    totalled = named
    if labels and _LABELS.intersection(scan.forms):
        codes, leading = scan.codes[labels][:, rows], _leading(scan, slice(None))[labels][:, rows]
        totalled = np.any(scan.marked(codes, {TOTAL, SUMMARY}.__contains__), axis=0)
        named = totalled | (scan.marked(codes, STATISTIC.__eq__) & leading).any(axis=0)
    may_have_subtotals = (labels and len(rows) <= _MOST_SUBTOTALLED) or totalled.any()
    found = _subtotals(np.array(columns), totalled) if may_have_subtotals else []
    if len(unnamed := [at for at in found if not totalled[at]]) > 1:
        ask_about(scan, rows[unnamed], "may be subtotals, since each is the sum of the rows above it")
    found = [at for at in found if totalled[at]]
    first_of_tail = max(2, len(rows) - _MOST_SUMMARY_ROWS)
    if np.count_nonzero(named[:first_of_tail]) > max(1, 2 * len(found)):
        found, named[:] = [], False  # A word that is mostly on rows of data is a grade or a code: `average`, `N`.
    _ask_about_totals_above(scan, rows, columns, labelled=bool(labels))
    for start in range(first_of_tail, len(rows)):
        kept = np.setdiff1d(np.arange(start), found) if found else slice(start)
        above, tail = [column[kept] for column in columns], np.array([each[start:] for each in columns]).T.tolist()
        first, *rest = tail
        alone = tail[-1][0] == first[0]
        verdict = _is_statistic(above, first, labelled=True) if named[start] else _sums_up(above, first, alone=alone)
        later = (named[at] or _is_statistic(above, row, labelled=False) for at, row in enumerate(rest, start + 1))
        if verdict is not False and all(later):
            if verdict:
                return sorted({*found, *range(start, len(rows))})
            ask_about(scan, rows[start:], "may only sum up the rest, as a total or a mean does")
            break
    else:
        x = columns[0]  # Beside a label, a last x that is the sum of the rest is odd enough, whatever y is.
        if labels and len(x) > 4 and np.isclose(np.nansum(x[:-1]), x[-1], 1e-9, 0) and not _is_round(x[:-1], x[-1]):
            ask_about(scan, rows[-1:], "may only sum up the rest, as a total or a mean does")
    if named[-1] and named.sum() == 1 and not found and SUMMARY in (scan.form(column, rows[-1]) for column in labels):
        ask_about(scan, rows[-1:], "is labelled like a summary, but its numbers do not add up")
    return found


def _ask_about_totals_above(scan: Scan, rows: Indexes, columns: Sequence[Floats], *, labelled: bool) -> None:
    """A total may head its parts, as `World` does its countries, and as each group's does in a pivot table."""
    upwards = [column[::-1] for column in columns]
    if labelled and len(rows) <= _MOST_SUBTOTALLED:
        found = _subtotals(np.array(upwards), np.zeros(len(rows), np.bool_))
        if len(found) > 1:
            ask_about(scan, rows[::-1][found][::-1], "may be subtotals, since each is the sum of the rows below it")
    if (
        len(rows) > 3
        and _sums_up([each[:-1] for each in upwards], [each[0] for each in columns], alone=True) is not False
    ):
        ask_about(scan, rows[:1], "may only sum up the rest, as a total or a mean does")


def _subtotals(values: Floats, named: Flags) -> list[int]:
    """Rows that hold the sum of those since the last such row or, if they are labelled like one, the mean."""
    found, start = [], 0
    while start < values.shape[1] - 2:
        rest = values[:, start : start + _MOST_SUBTOTALLED]
        sums, counts = np.nancumsum(rest, axis=1)[:, 1:-1], np.isfinite(rest).cumsum(axis=1)[:, 1:-1]
        is_sum, is_mean = (abs(rest[:, 2:] - each) <= _ROUNDING * abs(each) for each in (sums, sums / counts))
        matches = (is_sum | (is_mean & named[start + 2 : start + rest.shape[1]])) & (sums != 0)
        agree = matches.sum(axis=0) >= min(2, len(values))
        if not agree.any():
            break
        found.append(start + 2 + int(agree.argmax()))
        start = found[-1] + 1
    return found


def _sums_up(above: list[Floats], row: list[float], *, alone: bool) -> bool | None:
    """Whether a row with no label holds every column's sum or mean, and could not be a point. None if it could be."""
    are_sums = []
    for column, value in ((column, value) for column, value in zip(above, row, strict=True) if value == value):
        if (total := float(column.sum())) != total:
            total = float((column := column[~np.isnan(column)]).sum())
        are_sums.append(_is_sum(column, total, value))
        if not are_sums[-1] and not (len(column) and _rounds_to(total / len(column), value)):
            return False
    x, y = np.array([above[0], above[-1]]).compress(np.isfinite(above[0] + above[-1]), axis=1)
    if len(are_sums) < 2 or not any(row) or np.isnan(row[0] + row[-1]) or not len(x):
        return False
    dx, dy = x - x.mean(), y - y.mean()
    slope = dx @ dy / (dx @ dx)
    if not all(are_sums):  # The middle of a designed experiment is also a mean, but of round numbers.
        leeway = [
            max(common_step(np.append(each, value)), last_digit(np.array([value])))
            for each, value in ((x, row[0]), (y, row[-1]))
        ]
        chances = np.divide(leeway, [x.std(), (dy - slope * dx).std()])
        return None if len(x) > 2 and np.fmin(chances, 1).prod() < _BY_CHANCE else False
    leap, off_line = abs(row[0]) / abs(x).max(), abs(1 - (y.mean() + slope * (row[0] - x.mean())) / row[-1]) > _OFF_LINE
    proportional = not off_line and (
        np.count_nonzero(x) < 4 or row[0] == 2 * x[-1] or slope * (dx @ dy) / (dy @ dy) > _CALIBRATION
    )
    if alone and not leap > _NEXT_STEP and _is_round(x, row[0]) and (proportional or _is_round(y, row[-1])):
        return False
    return True if leap > _BEYOND_REACH or (leap > _NEXT_STEP and off_line) else None


def _is_sum(column: Floats, total: float, value: float) -> bool:
    """To within the rounding of the parts, or of the value if that keeps a decimal or several digits."""
    if not (miss := abs(value - total)) <= _ROUNDING * abs(total):
        return False
    is_rounded = _rounds_to(total, value) and (value % 1 > 0 or abs(value) > 1 / _ROUNDING)
    return is_rounded or bool(miss <= last_digit(column[-50:]) * np.sqrt(len(column)))


def _is_round(column: Floats, total: float) -> bool:
    """Whether a next value could easily be this total: the numbers are round, or they double."""
    return abs(total) <= _ROUND * common_step(np.append(column, total)) or bool(
        abs(total - 2 * column[-1]) <= _ROUNDING * abs(total)
    )


def _is_statistic(above: list[Floats], row: list[float], *, labelled: bool) -> bool:
    """Whether each number is the same statistic of its column, though sums may stand beside means."""
    matches = []
    for column, value in zip(above, row, strict=True):
        if value == value and len(known := column[~np.isnan(column)]) > 1:
            spreads = known.std(), known.std(ddof=1), known.var(ddof=1), known.std(ddof=1) / np.sqrt(len(known))
            members = (np.median(known), known.min(), known.max()) if labelled else ()  # Any point may repeat these.
            total, *rest = (
                _rounds_to(each, value) for each in (known.sum(), known.mean(), len(known), *spreads, *members)
            )
            matches.append([total or rest[0], *rest])
    return not matches or bool(np.all(matches, axis=0).any())


def _rounds_to(exact: float, shown: float) -> bool:
    return (miss := abs(exact - shown) - 1e-12 * abs(exact)) < 1 and miss <= 0.51 * last_digit(np.array([shown]))
