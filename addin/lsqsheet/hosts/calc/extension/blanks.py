"""Telling a blank cell from 0 as the value to predict at or to read back.

Calc passes a reference to one blank cell as 0 to every type of argument that also takes numbers and ranges, and does
not say which cell is calling. So the document's own formulas are consulted. If none gives the function one blank
cell, 0 is 0. If some do, and no other could be giving it 0, it is blank. Otherwise the call is refused.
"""

from __future__ import annotations

import contextlib
import re
from typing import Any, Iterator

import unohelper
from com.sun.star.sheet.CellFlags import FORMULA
from com.sun.star.util import XModifyListener

from . import FUNCTIONS_SERVICE
from .connection import Refusal
from .window import later

_SHEET = r"\$?(?:'(?P<quoted>(?:[^']|'')+)'|(?P<plain>\w+))\."
_ONE_CELL = re.compile(rf"(?:{_SHEET})?(?P<cell>\$?[A-Z]+\$?[0-9]+)")
_SEVERAL_CELLS = re.compile(rf"(?:{_SHEET})?[$A-Z0-9]+:[$A-Z0-9]+|\{{.*")


class BlankOrZero(Refusal):
    """The remedy lies in other cells than the one that shows the error."""


def is_blank(context: Any, document: Any, function: str) -> bool:
    """For a call whose first argument has arrived as 0."""
    key = document.RuntimeUID, function
    if key not in _surveys:
        _surveys[key] = _Survey(context, document, key)
    survey = _surveys[key]
    if survey.blank and survey.may_be_zero:
        cell = survey.blank
        raise BlankOrZero(
            f"Calc passes a blank cell, such as {cell}, as 0, so {function} cannot tell it from a true 0: "
            f"write {cell}:{cell} for {cell} in each such formula, then press Ctrl+Shift+F9."
        )
    return bool(survey.blank)


class _Survey(unohelper.Base, XModifyListener):
    """What a document gives one function. It is kept for one recalculation, which may hold hundreds of calls."""

    def __init__(self, context: Any, document: Any, key: tuple[str, str]) -> None:
        self._document, self._key = document, key
        self.blank, self.may_be_zero = "", False
        for sheet in document.Sheets:
            for argument in _first_arguments(sheet, key[1]):
                self._note(sheet, argument)
        # A user's next edit comes through the event loop, and a macro's does not.
        later(context, lambda: self.modified(None))
        document.addModifyListener(self)

    def _note(self, sheet: Any, argument: str) -> None:
        if reference := _ONE_CELL.fullmatch(argument):
            if name := reference["plain"] or (reference["quoted"] or "").replace("''", "'"):
                sheet = self._document.Sheets.getByName(name)
            # What was typed, as reading a formula's value now could make a false circular reference.
            argument = sheet.getCellRangeByName(reference["cell"]).Formula
            if not argument:
                self.blank = self.blank or reference["cell"].replace("$", "")
            elif argument.startswith("=") or _is_zero(argument):
                self.may_be_zero = True
        elif not _SEVERAL_CELLS.fullmatch(argument) and not argument.startswith('"'):
            self.may_be_zero |= _is_zero(argument, otherwise=True)

    def modified(self, _: Any) -> None:
        if _surveys.get(self._key) is self:
            del _surveys[self._key]
            with contextlib.suppress(Exception):  # The document may be closed.
                self._document.removeModifyListener(self)

    disposing = modified


_surveys: dict[tuple[str, str], _Survey] = {}


def _is_zero(text: str, otherwise: bool = False) -> bool:
    try:
        return float(text) == 0
    except ValueError:
        return otherwise


def _first_arguments(sheet: Any, function: str) -> set[str]:
    search = sheet.createSearchDescriptor()
    search.SearchString = f"{function}("
    found = [*(sheet.findAll(search) or ()), *_formulas_in_hidden_rows(sheet)]
    call = re.compile(rf"(?:{re.escape(FUNCTIONS_SERVICE)}\.)?{function}\(([^;]*);", re.IGNORECASE)
    formulas = (formula for cells in found for row in cells.getFormulaArray() for formula in row)
    return {argument.strip() for formula in formulas for argument in call.findall(formula)}


def _formulas_in_hidden_rows(sheet: Any) -> Iterator[Any]:
    """A search passes over the rows that a filter hides."""
    visible = sorted({(piece.StartRow, piece.EndRow) for piece in sheet.queryVisibleCells().RangeAddresses})
    whole, top = sheet.RangeAddress, 0
    for first, last in [*visible, (whole.EndRow + 1, whole.EndRow)]:
        if first > top:
            yield from sheet.getCellRangeByPosition(0, top, whole.EndColumn, first - 1).queryContentCells(FORMULA)
        top = last + 1
