"""Rows of totals, means and the like, which are never data. They are known by their label or by their numbers."""

import re
from collections.abc import Sequence

import numpy as np

from lsqsheet.arrays import Flags, Floats, Indexes
from lsqsheet.errors import LsqError
from lsqsheet.reading.cells.forms import STATISTIC, SUMMARY, TEXT, TOTAL, CellKind
from lsqsheet.reading.cells.scan import Scan
from lsqsheet.reading.places import cell_refusal, row_place, sentence

SUMMARY_REASON = "totals and other summaries are not data"
_MOST_SUMMARY_ROWS = 8  # Sum, mean, SD, n and a few more. Any longer run of rows is data.
_ROUNDING = 0.005  # A total of rounded numbers may be this far, in proportion, from their sum.
_AGREEING_GROUPS = 0.6  # If fewer of the rows so labelled sum up their group, the label is only a category.


def labelled_summaries(scan: Scan, columns: list[int], main: list[int], numbered: Flags) -> Indexes:
    """The rows whose label leaves no doubt. `numbered` flags the rows that have a number in a main column."""
    if not main or not {TOTAL, SUMMARY, STATISTIC}.intersection(scan.forms):
        return np.empty(0, np.intp)
    # Further right, a label is likelier to belong to a result that was typed beside the table.
    labels = [column for column in columns if column <= main[0] or column < main[-1]]
    codes, is_main = scan.codes[labels], np.isin(labels, main)
    totals, probable, possible = (
        scan.marked(codes, form.__eq__).any(axis=0) & numbered for form in (TOTAL, SUMMARY, STATISTIC)
    )
    in_numbers = (scan.kinds[labels][is_main] == CellKind.TEXT).any(axis=0)
    certain = totals | (probable & in_numbers)
    data = (numbered & ~(totals | probable | possible) & ~in_numbers).nonzero()[0]
    if not len(data):
        return np.empty(0, np.intp)
    certain[: data[0]] &= totals[: data[0]] & (np.arange(data[0]) > 0)  # Above the data, "Mean" may be a header.
    tail = ((totals | probable | possible)[data[-1] :]).nonzero()[0] + data[-1]
    if len(tail):
        apart = scan.rows[tail] - scan.rows[data[-1]] > tail - data[-1]
        begun = certain[tail] | in_numbers[tail] | apart
        begun[:-1] |= probable[tail[:-1]] & possible[tail[1:]]  # Mean, and then SD.
        certain[tail] |= np.logical_or.accumulate(begun)
    return np.flatnonzero(certain)


def refuse_rows_after_total(scan: Scan, columns: list[int], summaries: Indexes, rows: Indexes) -> None:
    """A few labelled rows under a table's one Total are likelier to be `Target` or `Last year` than late additions."""
    labels = scan.marked(scan.codes[np.ix_(np.array(columns), summaries)], TOTAL.__eq__)
    totals = [(columns[at], int(summaries[row])) for at, row in np.argwhere(labels)]
    # "Q1 total" and "Subtotal" close only a group.
    overall = [(at, row) for at, row in totals if not re.match(r"(?i)sub|(?!grand )\S+ +\w", scan.text(at, row))]
    if len(overall) != 1:
        return
    column, total = overall[0]
    after = rows[rows > total]
    if 0 < len(after) <= min(_MOST_SUMMARY_ROWS, len(rows) / 3) and scan.form(column, after[0]) == TEXT:
        problem = "and its row comes after the total, so it may not be data: leave it out, or move it above the total"
        raise cell_refusal(scan, column, after[0], "", problem)


def computed_summaries(scan: Scan, rows: Indexes, labels: list[int], columns: Sequence[Floats]) -> list[int]:
    """Positions among `rows` whose numbers sum up the rows above them. `columns` hold the values in those rows."""
    label_forms = {SUMMARY, STATISTIC, TOTAL}.intersection(scan.forms)
    named = np.zeros(len(rows), np.bool_)
    found: list[int] = []
    if labels and label_forms:
        marks = scan.marked(scan.codes[labels][:, rows], label_forms.__contains__)
        named[:] = marks.any(axis=0)
        found = _group_summaries(named.nonzero()[0], columns)
    for position in range(max(2, len(rows) - _MOST_SUMMARY_ROWS), len(rows)):
        hinted = bool(named[position]) or scan.rows[rows[position]] - scan.rows[rows[position - 1]] > 1
        above = [
            np.delete(column[:position], [at for at in found if at < position]) if found else column[:position]
            for column in columns
        ]
        last = [float(column[position]) for column in columns]
        starts = _starts_summary(above, last, hinted)
        if starts is None and position == len(rows) - 1:
            place = row_place(scan, rows[position])
            raise LsqError(sentence(f"{place} equals the mean of the rest: label it Mean, or move it up if it is data"))
        if starts is not False and all(
            _is_statistic(above, [float(column[later]) for column in columns]) or named[later]
            for later in range(position + 1, len(rows))
        ):
            return sorted({*found, *range(position, len(rows))})
    if named[-1] and len(rows) - 1 not in found:
        column = labels[int(marks[:, -1].argmax())]
        if _is_statistic([values[:-1] for values in columns], [float(values[-1]) for values in columns]):
            return [*found, len(rows) - 1]
        if scan.form(column, rows[-1]) != STATISTIC and named.sum() == 1:
            problem = "so its row may be a summary, but the numbers do not add up: remove the row, or rename it"
            raise cell_refusal(scan, column, rows[-1], "", problem)
    return found


def _group_summaries(named: Indexes, columns: Sequence[Floats]) -> list[int]:
    """Labelled rows that hold the sum or mean of the group above. Most must, or the label is only a category."""
    if not len(named):
        return []
    starts = np.append(0, named[:-1] + 1)
    agreeing = np.zeros(len(named), np.intp)
    for column in columns:
        sums, counts = (np.append(0, np.cumsum(part)) for part in (np.nan_to_num(column), ~np.isnan(column)))
        total, count = sums[named] - sums[starts], counts[named] - counts[starts]
        close = [
            np.isclose(column[named], value, rtol=_ROUNDING, atol=0) for value in (total, total / np.maximum(count, 1))
        ]
        agreeing += (count > 1) & (close[0] | close[1])
    agree = agreeing >= min(2, len(columns))
    return named.tolist() if agree.mean() >= _AGREEING_GROUPS else []


def _starts_summary(above: list[Floats], row: list[float], hinted: bool) -> bool | None:
    """Whether the row holds every column's sum or mean, and that can hardly be chance. None if it well might be.

    It is `hinted` at by a label, or by an empty row above it.
    """
    sums, means = [], []
    for column, value in zip(above, row, strict=True):
        total = float(column.sum())
        if total != total:
            column = column[~np.isnan(column)]
            total = float(column.sum())
        if value != value or not len(column):
            continue
        if abs(value - total) <= 1e-3 * abs(total):
            sums.append((column, value))
        elif _rounds_to(total / len(column), value):
            means.append((column, value))
        else:
            return False
    height = len(above[0])
    if len(sums) + len(means) < 2 or not any(value for _, value in sums + means):
        return False
    if hinted and not means:
        return True
    # The middle of a designed experiment is also a mean, but has no more decimals than the other rows.
    finer = [_decimals(value) - max(map(_decimals, column[-50:].tolist())) for column, value in means]
    if means and not (hinted and all(column.mean() == value or value % 1 for column, value in means)):
        exactly_linear = abs(np.corrcoef(above[0], above[-1])[0, 1]) > 1 - 1e-12  # Then any middle point is the mean.
        if height < 3 or exactly_linear or (finer[-1] < 1 and max(finer) < 2):
            return False
        return True if min(finer) > 0 or max(finer) > 1 else None
    if any(_continues(column, value) for column, value in sums if value):
        return False
    if height == 3 and not means:  # 1, 2, 3, 6 ends in its own sum, and so does anything in proportion to it.
        (first, first_total), (last, last_total) = sums[0], sums[-1]
        return len(first) == len(last) and not np.allclose(first * last_total, last * first_total, 0.01, 0)
    return height > 2


def _continues(column: Floats, value: float) -> bool:
    """0, 1, 2, 3 and 0, 0, 5, 5 end in their own sums, and so, very nearly, does any series that doubles."""
    if len(column) < 2 or value in column[-50:]:
        return len(column) > 1
    series = np.append(column[-3:], value)
    return bool(
        np.allclose(np.diff(series, 2), 0, atol=1e-9 * abs(value))
        or np.allclose(series[-2:], 2 * series[-3:-1], 0.05, 0)
    )


def _is_statistic(above: list[Floats], row: list[float]) -> bool:
    for column, value in zip(above, row, strict=True):
        known = column[~np.isnan(column)]
        if value != value or len(known) < 2:
            continue
        spreads = known.std(), known.std(ddof=1), known.var(ddof=1), known.std(ddof=1) / np.sqrt(len(known))
        statistics = known.sum(), known.mean(), np.median(known), known.min(), known.max(), len(known), *spreads
        if not any(_rounds_to(float(statistic), value) for statistic in statistics):
            return False
    return True


def _rounds_to(exact: float, shown: float) -> bool:
    return abs(exact - shown) <= 0.51 * 10.0 ** -_decimals(shown) + 1e-12 * abs(exact)


def _decimals(value: float) -> int:
    digits, _, exponent = f"{value:.12g}".partition("e")
    return max(0, len(digits.partition(".")[2]) - int(exponent or 0))
