"""The values to predict at or to read back, which Calc passes as rows of text.

Of its types of argument, only that one takes a number, a range or an array and still tells one blank cell from 0. A
number is written as in the input line, whatever its cell's format: to 15 digits, with the locale's decimal separator.
The numbers of a computed array are written in the General format instead, which one of Calc's settings can round.
"""

from __future__ import annotations

import contextlib
import re
from typing import Any

import unohelper
from com.sun.star.sheet.CellFlags import FORMULA
from com.sun.star.util import XModifyListener

from .connection import Refusal
from .window import later, service

_GENERAL = 0  # The key of that format.
_CELLS = r"(?:\$?(?:'(?:[^']|'')+'|\w+)\.)?(?:\$?[A-Z]{1,3}\$?[0-9]+|[$A-Z0-9]+:[$A-Z0-9]+)"
_NOT_AN_ARRAY = rf'\s*(?:{_CELLS}|[-+.0-9E]+|"[^"]*")\s*;'


class RoundedBySetting(Refusal):
    """The remedy lies elsewhere than in the cell that shows the error."""


def with_numbers(context: Any, document: Any, rows: tuple[tuple[str, ...], ...]) -> list[list[float | str]]:
    """Only what Calc could have written for a number becomes one. So a label such as 01 or 1.50 stays text."""
    formatter = service(context, "util.NumberFormatter")
    formatter.attachNumberFormatsSupplier(document)
    point = formatter.getInputString(_GENERAL, 0.5)[1]
    number = re.compile(rf"-?(?:0|[1-9][0-9]{{0,15}})(?:[{point}][0-9]*[1-9])?(?:E[-+][0-9]+)?")
    return [[float(text.replace(point, ".")) if number.fullmatch(text) else text for text in row] for row in rows]


def refuse_rounded(context: Any, document: Any, function: str) -> None:
    """Calc does not say which cell is calling, so one formula that may pass an array stops them all."""
    if document.StandardDecimals < 0:
        return
    key = document.RuntimeUID, function
    if key not in _surveys:
        _surveys[key] = _Survey(context, document, key)
    if _surveys[key].may_pass_array:
        raise RoundedBySetting(
            f"Calc may have rounded the values that a formula computes for {function}: put them in cells, or untick "
            '"Limit decimals for general number format" in Tools > Options > Calculate. Then press Ctrl+Shift+F9.'
        )


class _Survey(unohelper.Base, XModifyListener):
    """What a document gives one function. It is kept for one recalculation, which may hold hundreds of calls."""

    def __init__(self, context: Any, document: Any, key: tuple[str, str]) -> None:
        self._document, self._key = document, key
        call = re.compile(rf"{key[1]}\((?!{_NOT_AN_ARRAY})", re.IGNORECASE)
        blocks = (cells for sheet in document.Sheets for cells in sheet.queryContentCells(FORMULA))
        self.may_pass_array = any(call.search(each) for cells in blocks for row in cells.FormulaArray for each in row)
        # A user's next edit comes through the event loop, and a macro's does not.
        later(context, lambda: self.modified(None))
        document.addModifyListener(self)

    def modified(self, _: Any) -> None:
        if _surveys.get(self._key) is self:
            del _surveys[self._key]
            with contextlib.suppress(Exception):  # The document may be closed.
                self._document.removeModifyListener(self)

    disposing = modified


_surveys: dict[tuple[str, str], _Survey] = {}
