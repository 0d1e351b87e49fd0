"""Rows of totals, means and the like.

One is left out if it is labelled so, or is a SUM formula, or could not be a point. One whose numbers might well have
come about by chance is data, and about any other the user is asked.
"""

import re
from collections import Counter
from collections.abc import Iterable
from functools import partial
from math import comb
from typing import Any

import numpy as np

from lsqsheet.arrays import Flags, Floats, Indexes
from lsqsheet.errors import Question
from lsqsheet.reading.cells.forms import STATISTIC, SUMMARY, TOTAL, CellKind
from lsqsheet.reading.cells.numbers import common_step, complete, last_digit
from lsqsheet.reading.cells.scan import Scan

_DOUBT = "may only sum up the rest, as a total or a mean does"
_MISMATCH = "may be data though labelled like a summary, as the numbers do not add up"
_STATISTIC, _TOTAL = 1, 3
_RANKS = {STATISTIC: _STATISTIC, SUMMARY: 2, TOTAL: _TOTAL}
_SPREADS = (len, np.std, partial(np.std, ddof=1), partial(np.var, ddof=1), lambda a: a.std(ddof=1) / len(a) ** 0.5)
_MEMBERS = (np.median, np.min, np.max, np.ptp)  # A point may well equal these, so they count only under a label.
_MOST_SUMMARY_ROWS = 8  # Sum, mean, SD, n and a few more. Any longer run of rows is data.
_MOST_FOOTNOTES = 100  # Rows with one number or none, which may follow them.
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


def plain_summaries(scan: Scan, columns: list[int], main: list[int], numbered: Flags, clean: Flags) -> Flags:
    """The rows with a SUM formula, or a label such as Mean where a number should be, or from a closing Total on."""
    across = scan.columns[main].tolist()
    summed = [row for row, column in scan.grid.sums if column in across and not scan.turned]
    is_rare = 0 < len(summed) < len(scan.rows) * len(main) / 2  # A running total in every row is data.
    found = np.isin(scan.rows, summed) if is_rare else np.zeros(len(numbered), np.bool_)
    if main and set(_RANKS) & set(scan.forms):
        rank, in_numbers = (_ranks(scan, each).max(axis=0) * numbered for each in (columns, main))
        above = np.cumsum(clean & (rank == 0))  # How many rows of data there are.
        found |= (in_numbers > 0) & ((above > 0) | ((in_numbers == _TOTAL) & (scan.rows > scan.rows[0])))  # No header.
        closing = (rank == _TOTAL) & (above == above[-1]) & (above > 0)
        found |= closing | ((rank > 0) & (closing.cumsum() == max(1, closing.sum())))
    return found


def _ranks(scan: Scan, columns: list[int], *, anywhere: bool = False) -> Indexes:
    """How sure a label each cell is. After a number, a word is likelier a value, like `average` under Health."""
    leading = anywhere | ~np.logical_or.accumulate(scan.kinds[columns] >= CellKind.FAULTY)
    return np.where(leading, np.array([_RANKS.get(form, 0) for form in scan.forms], np.int8)[scan.codes[columns]], 0)


def summaries(scan: Scan, columns: list[int], values: list[Floats]) -> Flags:
    """Which rows of a table's scan sum up others. `values` are its columns of numbers."""
    varied = [each for each in values if len(np.unique(each[-_MOST_FOOTNOTES:])) > _FEW_VALUES]
    found, values = np.zeros(len(scan.rows), np.bool_), varied if len(varied) > 1 else values
    if (has_names := bool((scan.kinds[columns] == CellKind.TEXT).any())) and set(_RANKS) & set(scan.forms):
        found = _labelled(scan, columns, np.array(values))
        values = [np.where(found, np.nan, each) for each in values]
    for step in (1, -1) if has_names and len(found) <= _MOST_SUBTOTALLED else ():  # Some totals head their parts.
        rows = np.flatnonzero(~found)[::step][_subtotals(np.array(values)[:, ~found][:, ::step])]
        ask_about(scan, np.sort(rows), "may be subtotals, since each is the sum of the rows beside it")
    if len(found) > 3 and _ends_in_summary([each[::-1] for each in values], alone=True) is not False:
        ask_about(scan, np.array([0]), _DOUBT)
    last = np.arange(max(2, len(found) - _MOST_FOOTNOTES), len(found))
    last = last[np.isfinite([each[last] for each in values]).sum(axis=0) > 1][-_MOST_SUMMARY_ROWS:]
    for rows in (last[start:] for start in range(len(last))):
        alone = len(rows) == 1 or values[0][rows[0]] == values[0][rows[-1]]
        verdict = _ends_in_summary([each[: rows[0] + 1] for each in values], alone=alone, named=has_names)
        if verdict is not False and all(_is_statistic(values, row, slice(rows[0]), _SPREADS) for row in rows[1:]):
            ask_about(scan, rows[:0] if verdict else rows, _DOUBT)
            found[rows] = bool(verdict)
            break
    return found


def _labelled(scan: Scan, columns: list[int], values: Floats) -> Flags:
    """A label needs its numbers or its place to bear it out. If neither does, it is a name, or it is asked about."""
    rank, anywhere = _ranks(scan, columns).max(axis=0), _ranks(scan, columns, anywhere=True)
    numbered, (found, summed) = np.isfinite(values).any(axis=0), np.zeros((2, len(rank)), np.bool_)
    words = _label_words(scan, columns, anywhere * numbered)
    if not len(data := np.setdiff1d(np.flatnonzero(numbered), rows := list(words), assume_unique=True)):
        return found
    foot, start, section = [row for row in rows[-_MOST_SUMMARY_ROWS:] if row > data[-1]], 0, data[:0]
    for before, row, after in zip([-1, *rows], rows, [*rows[1:], len(rank)], strict=False):
        start = before + 1 if found[before] else start
        if not (follows := found[row - 1]):  # The rows since the last summary, among which may be a Max or an N.
            section = np.arange(max(start, row - _MOST_SUBTOTALLED), row)
        parts = [data] if row == 0 else [np.flatnonzero(~found[:row])] if row in foot else []
        if is_sum := anywhere[:, row].max() > _STATISTIC:
            beside = section, np.arange(before + 1, row), np.arange(row + 1, after)
            parts += [each for each in beside if len(each) > 1 or rank[row] == _TOTAL]
        else:  # A code such as N or SD is a statistic only under another, or at the foot.
            parts = [*parts, section] if follows else parts if rank[row] or (row and len(words[row]) > 1) else []
        kinds = [np.median] * ("median" in words[row].lower()) if is_sum else _SPREADS + _MEMBERS
        for each in (each for each in parts if not found[row] and _is_statistic(values, row, each, kinds)):
            found[row], summed[each] = True, summed[each] | is_sum | (not follows)
        if row in foot:  # There summaries come in runs, and an empty row may set them apart.
            found[row] |= follows or (rank[row] and scan.rows[row] - scan.rows[data[-1]] > row - data[-1])
    doubted = np.append(False, found[:-1]) | ((rank > 0) & (np.diff(scan.rows, prepend=scan.rows[0]) > 1))
    is_grade = [words[row].lower() for row in foot] == ["average"] and Counter(words.values())[words[foot[0]]] > 1
    doubted |= (rank > _STATISTIC) & (found.any() or (not is_grade and rank[foot].max(initial=0) > _STATISTIC))
    doubted = ((doubted & ~summed) | (rank == _TOTAL)) & ~found  # What a summary has counted is data.
    for row in rows:  # A run of labels is doubted as a whole.
        doubted[row] |= row - 1 in words and doubted[row - 1] and not found[row]
    ask_about(scan, np.array([row for row in rows if doubted[row]]), _MISMATCH)
    return found


def _label_words(scan: Scan, columns: list[int], ranks: Indexes) -> dict[int, str]:
    """Each labelled row's word. One that is common, and is on two rows running, is a grade or a code instead."""
    least = _STATISTIC if np.count_nonzero(rank := ranks.max(axis=0)) <= _MOST_SUBTOTALLED else _TOTAL
    words = {row: scan.text(columns[ranks[:, row].argmax()], row) for row in np.flatnonzero(rank >= least).tolist()}
    uses = Counter(words.values())
    grades = {word for row, word in words.items() if uses[word] > 2 and words.get(row + 1) == word}
    return {row: word for row, word in words.items() if word not in grades or rank[row] == _TOTAL}


def ask_about_late_rows(scan: Scan, totals: Indexes, data: Indexes) -> None:
    """A few rows under a table's one total are likelier `Target` than late additions. A `Subtotal` closes less."""
    label = scan.text(int((scan.kinds[:, totals[0]] == CellKind.TEXT).argmax()), totals[0])
    is_overall = np.ptp(totals) < len(totals) and not re.match(r"(?i)sub|(?!grand )\S+ +\w", label)
    if is_overall and len(late := data[data > totals[0]]) <= min(_MOST_SUMMARY_ROWS, len(data) / 3):
        ask_about(scan, late[np.isfinite(scan.values[:, late]).sum(0) > 1], "may not be data, coming after the total")


def _subtotals(values: Floats) -> list[int]:
    """Rows that hold, in a third of their columns, the sums since the last such row, if there are several."""
    found = [-1]
    while (rest := values[:, found[-1] + 1 :]).shape[1] > 2:
        sums, own = np.nancumsum(rest, axis=1)[:, 1:-1], rest[:, 2:]
        agreeing = (abs(own - sums) < _ROUNDING * abs(sums)).sum(axis=0)
        if not (agree := (agreeing > 1) & (3 * agreeing > np.isfinite(own).sum(axis=0))).any():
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
    matched = complete(*sums, *means) if len(sums + means) > 1 else np.empty((2, 0))
    if matched.shape[1] < 3:  # Beside a name even one sum is odd enough, as the rest may be weighted means.
        return None if named and alone and any(len(each) > 4 and not _is_round(each) for each in sums[:1]) else False
    # How each column lies about its line against the first.
    centred = matched - matched[:, :-1].mean(axis=1, keepdims=True)
    dx = centred[0, :-1]
    misses = centred - np.nan_to_num(centred[:, :-1] @ dx / (dx @ dx))[:, None] * centred[0]
    scatters = np.append(dx.std(), misses[1:, :-1].std(axis=1))
    if len(sums) < 2:  # The middle of a designed experiment is also a mean, but of round numbers.
        leeway = [max(common_step(each), last_digit(each[-1:])) for each in matched]
        chance = np.fmin(leeway / scatters, 1).prod() * comb(len(filled), len(matched))
        return None if len(dx) > 2 and chance < _BY_CHANCE else False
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


def _is_statistic(values: Iterable[Floats], row: int, parts: Indexes | slice, kinds: Iterable[Any]) -> bool:
    """Whether two of a row's numbers are sums of the parts, or most are sums or means, or one of these `kinds`."""
    pairs = [(complete(each[parts])[0], each[row]) for each in values if np.isfinite(each[row])]
    pairs = [(each, value) for each, value in pairs if len(each) > bool(kinds)]
    sums = np.array([_is_sum(np.append(each, value), each.sum()) for each, value in pairs], np.bool_)
    fits = np.array([[_rounds_to(kind(each), value) for each, value in pairs] for kind in (np.mean, *kinds)], np.bool_)
    return bool(sums.sum() > 1 or 2 * max((fits[0] | sums).sum(), *fits.sum(axis=1)) > len(pairs))


def _rounds_to(exact: float, shown: float) -> bool:
    return (miss := abs(exact - shown) - 1e-12 * abs(exact)) < 1 and miss <= 0.51 * last_digit(np.array([shown]))
