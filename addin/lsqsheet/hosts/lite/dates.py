"""Lite does not say whether a workbook counts its dates from 1900 or from 1904, and a date in text counts from 1900.

That is harmless until such a date meets one of the workbook's own, which arrive and go back as bare numbers.
"""

from collections.abc import Sequence
from itertools import dropwhile

import numpy as np

from lsqsheet.grid import Content, Rows
from lsqsheet.hosts.formats import is_text_date
from lsqsheet.reading.columns.values import are_serials

MIXED = (
    "Some dates are text and some are real, and Lite cannot tell whether this workbook counts from 1900 or 1904; "
    "enter them all as real dates, or with the DATE function."
)


def mixes_dates(data: Rows, new_x: Rows) -> bool:
    """`new_x` are those to predict at, or those that were read back."""
    # A header may be a date too.
    columns = [list(dropwhile(lambda cell: cell is None, column))[1:] for column in zip(*data, strict=False)]
    written = [column for column in columns if any(map(is_text_date, column))]
    new = [cell for row in new_x for cell in row]
    return any(map(_has_serial, [*written, new])) if written else any(map(is_text_date, new))


def _has_serial(cells: Sequence[Content]) -> bool:
    return any(isinstance(cell, float | int) and are_serials(np.array(cell)) for cell in cells)
