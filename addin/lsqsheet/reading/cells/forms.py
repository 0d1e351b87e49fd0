"""The form of a cell: what sort of thing it holds, apart from its value.

Text is recognised by its *shape*, which is the text with every digit turned to 0. A column of a million cells such
as `500 ml` has a handful of shapes, so each is parsed once and its cells are then converted together.
"""

from collections.abc import Callable, Sequence
from enum import IntEnum
from typing import Literal, NamedTuple, TypeAlias

from lsqsheet.arrays import Floats, Indexes


class CellKind(IntEnum):
    """As much of a form as it takes to find the table. The order matters: code compares kinds."""

    BLANK = 0
    GAP = 1  # A value that is marked as missing: #N/A, NA, NaN.
    RULE = 2  # Dashes.
    TEXT = 3
    FAULTY = 4  # Stands where a number should, and is not one: #DIV/0!, "<0.1", 31 February.
    VALUE = 5  # A number, a date or a time.


# What a cell's spelling says about its column's convention. "either" is a cell such as 1,234 or 01/02/2024.
Reading: TypeAlias = Literal["", "either", "point", "comma", "day first", "month first", "short year", "zoned"]


class Form(NamedTuple):
    kind: CellKind
    meaning: str = ""  # For a value: number, date or time. For a fault: what is wrong and what to do.
    unit: str = ""
    reading: Reading = ""
    plus_minus: bool = False  # The value is followed by its uncertainty: 0.905 ± 0.010.


REMEDY = "correct it, or clear it to leave the row out"
PLAIN = Form(CellKind.VALUE, "number")
BLANK = Form(CellKind.BLANK)
GAP = Form(CellKind.GAP)
TEXT = Form(CellKind.TEXT)
FAULTY = Form(CellKind.FAULTY)
MONTH = Form(CellKind.TEXT, "month")  # A label, until it is needed as x.
LOGICAL = Form(CellKind.TEXT, "which is not a number: type 1 for TRUE and 0 for FALSE")
COMMENT = Form(CellKind.TEXT, "comment")
TOTAL = Form(CellKind.TEXT, "total")  # "Total", "Q1 total": certainly not data.
SUMMARY = Form(CellKind.TEXT, "summary")  # "Average" and "Total sales", but a grade and "Total protein" look the same.
STATISTIC = Form(CellKind.TEXT, "statistic")  # "SD" and "Max", which may also be a state and a name.


class Spelling(NamedTuple):
    """How to read texts of one shape. `read` gives their values and, for each, an index into `forms`."""

    forms: tuple[Form, ...]
    read: Callable[[Sequence[str]], tuple[Floats | float, Indexes | int]] | None = None
