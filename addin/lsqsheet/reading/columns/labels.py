"""Columns of labels, which name the points, sort them into groups, or are predictors."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from lsqsheet.arrays import Indexes
from lsqsheet.errors import LsqError
from lsqsheet.reading.cells.scan import Scan
from lsqsheet.reading.grid import CellError
from lsqsheet.reading.observations import Category, Column, Grouping
from lsqsheet.reading.places import quoted

MOST_LEVELS = 100  # Each level of a category is a term of the fit.


class Labels(NamedTuple):
    texts: list[str]
    codes: Indexes  # For each row, an index into `texts`, or -1 if it has no label.

    def take(self, indexes: Indexes | slice) -> "Labels":
        return Labels(self.texts, self.codes[indexes])


def read_labels(scan: Scan, column: int, rows: Indexes) -> Labels:
    """A label that is written once above empty cells, as in a merged cell or a pivot table, holds for them too."""
    texts, codes = scan.texts(column, rows)
    written = np.array([text not in ("", CellError.NA) for text in texts])[codes]
    if written[0] and not written.all() and len(np.unique(codes[written])) == written.sum() <= len(rows) / 2:
        return Labels(texts, codes[written][written.cumsum() - 1])
    return Labels(texts, np.where(written, codes, -1))


def grouping(names: Sequence[str], columns: Sequence[Labels]) -> Grouping:
    """A group for each combination of labels that occurs."""
    codes = np.zeros(len(columns[0].codes), np.intp)
    for column in columns:
        _, firsts, codes = np.unique(codes * len(column.texts) + column.codes, return_index=True, return_inverse=True)
    labels = (tuple(column.texts[column.codes[first]] for column in columns) for first in np.sort(firsts))
    return Grouping(tuple(names), tuple(labels), firsts.argsort().argsort()[codes])


def indicators(name: str, labels: Labels, notes: list[str]) -> list[Column]:
    """A category as columns of 0s and 1s, one for each level but the first in sorted order."""
    used = sorted(np.unique(labels.codes).tolist(), key=lambda code: (labels.texts[code].casefold(), code))
    levels = tuple(labels.texts[code] for code in used)
    if len(levels) == 1:
        raise LsqError(f"{quoted(name)} is {quoted(levels[0])} in every row, so it predicts nothing: leave it out.")
    if len(levels) > min(MOST_LEVELS, len(labels.codes) - 1):
        raise LsqError(
            f"{quoted(name)} holds text such as {quoted(levels[0])}, with too many different labels ({len(levels):,}) "
            "to be a category: name a column of numbers as x."
        )
    notes.append(f"{name} is a category, and each of its terms is the difference from {quoted(levels[0])}.")
    category = Category(name, levels)
    return [
        Column(f"{name}: {labels.texts[code]}", 1.0 * (labels.codes == code), category=category) for code in used[1:]
    ]
