"""Columns of labels, which name the points, sort them into groups, or are predictors."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from lsqsheet.arrays import Flags, Floats, Indexes
from lsqsheet.errors import LsqError, quoted
from lsqsheet.grid import CellError
from lsqsheet.reading.cells.forms import CellKind
from lsqsheet.reading.cells.numbers import complete
from lsqsheet.reading.columns.fields import Field, Fields, without
from lsqsheet.reading.columns.relations import helps
from lsqsheet.reading.observations import Category, Column, Grouping

_LABELLED_SHARE = 0.75  # Labels for groups are on nearly every row, and remarks are not.
_CROSSED = 0.9  # Groups that were measured alike have at least this share of the same x values.
_FEW_GROUPS = 12  # A longer count is as likely to be a scale by which the table was sorted.
_ODDS = 100  # Remarks sort the rows into groups only if these lie apart, at such odds against chance.
_BLANK = "(blank)"  # As in a pivot table.
MOST_LEVELS = 100  # Each level of a category is a term of the fit.


class Labels(NamedTuple):
    texts: list[str]
    codes: Indexes  # For each row, an index into `texts`, or -1 if it has no label.


def read_labels(field: Field) -> Labels:
    """A label that is written once above empty cells, as in a merged cell or a pivot table, holds for them too."""
    texts, codes = field.texts()
    written = np.array([text not in ("", CellError.NA) for text in texts])[codes]
    if written[0] and not written.all() and len(np.unique(codes[written])) == written.sum() <= len(codes) / 2:
        return Labels(texts, codes[written][written.cumsum() - 1])
    if not written.all() and written.any() and not np.ptp(codes[written]) and field.content == "labels":
        return Labels([*texts, _BLANK], np.where(written, codes, len(texts)))  # One mark, such as yes, and its absence.
    return Labels(texts, np.where(written, codes, -1))


def _codes(field: Field) -> Indexes:
    """A number for each row's label or value, or -1 if it has none."""
    if field.content != "numbers" and not (field.is_variable and (field.kinds == CellKind.VALUE).all()):
        return read_labels(field).codes
    return np.where(np.isnan(values := field.settled), -1, np.unique(values, return_inverse=True)[1])


def _combined(*columns: Floats | Indexes) -> Indexes:
    """A number for each different combination of values, counted from 0."""
    codes = np.zeros(len(columns[0]), np.intp)
    for column in columns:
        codes = np.unique(codes * len(codes) + np.unique(column, return_inverse=True)[1], return_inverse=True)[1]
    return codes


def is_constant(field: Field, by: Fields) -> bool:
    """Whether it has one value in the whole table, or in each group."""
    values, groups = field.values, list(map(_codes, by))
    if not groups:
        return bool(values[0] == values[-1] and (values == values[0]).all())
    return bool(_combined(*groups, values).max() == _combined(*groups).max() < len(values) - 1)


def grouping_columns(free: Fields, pool: Fields, x: Fields, y: Field, settled: Fields, by: Fields) -> Fields:
    """Those whose labels or codes repeat as groups do. Codes count only while the `pool` has two other variables."""
    spare = [field for field in without(pool, settled) if field.content == "numbers" and [field] != x and pool[2:]]
    coded = [field for field in spare if _may_be_codes(field, among_predictors=field in x and len(x) > 2)]
    coded.sort(key=lambda field: (not field.says("identifier"), len(np.unique(field.sample))))
    # A column of + and - has neither words nor numbers, and so counts as empty.
    worded = [each for each in without(free, settled) if each.content not in ("numbers", "times", "counter", "stray")]
    found: Fields = []
    for field in worded + coded:
        room = field not in pool or not found or (field.says("identifier") and len(set(pool) - set(found)) > 2)
        if room and (others := without(x, [field, *found])) and _forms_groups(field, others, ~np.isnan(y.settled), by):
            is_remark = field.says("remark") or (field.content == "labels" and _BLANK in read_labels(field).texts)
            found += [field] if not is_remark or _lie_apart(_codes(field), others, y) else []
    return found


def _may_be_codes(field: Field, *, among_predictors: bool) -> bool:
    """20, 30, 40 are likelier to be settings, and among several predictors a column of 0s and 1s is one more."""
    values = complete(field.sample)[0]
    is_whole = not ((values % 1 > 0) | (values < 0)).any() and not (among_predictors and set(values) == {0, 1})
    return is_whole and bool(field.says("identifier") or (values % 5).any())


def _lie_apart(codes: Indexes, x: Fields, y: Field) -> bool:
    """Whether each of a few labels is on enough rows for a fit, and shifts y."""
    levels, sizes = np.unique(codes, return_counts=True)
    if len(levels) > _FEW_GROUPS or sizes.min() < 3:
        return False
    trend = [(values - np.fmin.reduce(values)) ** power for values in (each.settled for each in x) for power in (1, 2)]
    return helps([1.0 * (codes == level) for level in levels[1:]], y.settled, trend, _ODDS)


def _forms_groups(field: Field, x: Fields, rows: Flags, by: Fields) -> bool:
    codes, count = _codes(field), rows.sum()
    codes = codes[rows := rows & (codes >= 0)]
    sizes = np.unique(codes, return_counts=True)[1]
    if np.count_nonzero(sizes > 1) < 2 or 2 * len(sizes) > len(codes) + 1 or len(codes) < _LABELLED_SHARE * count:
        return False
    chosen, values = _combined(0 * codes, *(_codes(each)[rows] for each in by)), [each.settled[rows] for each in x]
    # It must part the groups that are chosen. Where x is the same throughout each, they are repeats on one curve.
    parted = _combined(chosen, codes)
    if parted.max() == chosen.max() or all(_combined(parted, each).max() == parted.max() for each in values):
        return False
    if field.content != "numbers" or field.says("identifier"):
        return True
    # Plain numbers are codes if they come in blocks that count 1, 2, 3 or in each of which an x climbs.
    same = np.diff(codes) == 0
    counts = set(complete(field.sample)[0]) <= set(range(min(len(sizes), _FEW_GROUPS) + 1))
    climbs = same.any() and any(abs(np.sign(np.diff(each))[same].mean()) == 1 for each in values)
    if np.count_nonzero(~same) < len(sizes) and (counts or climbs):
        return True
    # Or if each has the same x values equally often, as in a planned experiment, which has few factors.
    cells = ((np.bincount(_combined(codes, each)), len(np.unique(each))) for each in values[:_FEW_GROUPS])
    return any(len(sizes) < xs <= len(each) / len(sizes) / _CROSSED and not np.ptp(each) for each, xs in cells)


def grouping(names: Sequence[str], columns: Sequence[Labels]) -> Grouping:
    """A group for each combination of labels that occurs."""
    codes = _combined(*(column.codes for column in columns))
    firsts = np.unique(codes, return_index=True)[1]
    labels = (tuple(column.texts[column.codes[first]] for column in columns) for first in np.sort(firsts))
    return Grouping(tuple(names), tuple(labels), firsts.argsort().argsort()[codes])


def indicators(name: str, labels: Labels, notes: list[str]) -> list[Column]:
    """A category as columns of 0s and 1s, one for each level but the first in sorted order."""
    used = sorted(np.unique(labels.codes).tolist(), key=lambda code: (labels.texts[code].casefold(), code))
    levels = tuple(labels.texts[code] for code in used)
    if len(levels) == 1:
        raise LsqError(f"{quoted(name)} is {quoted(levels[0])} in every row, so it predicts nothing: leave it out.")
    if len(levels) > min(MOST_LEVELS, len(labels.codes) - 1):
        problem = f"too many different labels ({len(levels):,}) to be a category: name a column of numbers as x"
        raise LsqError(f"{quoted(name)} holds text such as {quoted(levels[0])}, with {problem}.")
    notes.append(f"{name} is a category, and each of its terms is the difference from {quoted(levels[0])}.")
    category, masks = Category(name, levels), dict(zip(levels[1:], labels.codes == np.c_[used[1:]], strict=True))
    return [Column(f"{name}: {level}", 1.0 * mask, category=category) for level, mask in masks.items()]
