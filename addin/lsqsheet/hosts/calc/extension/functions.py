"""The worksheet functions: one method for each that the builder found in the registry."""

from __future__ import annotations

from typing import Any, Callable

import unohelper
from com.sun.star.lang import XServiceName
from org.lsqsheet import XFunctions

from . import FUNCTIONS_SERVICE
from .connection import Refusal, WorkerFailure
from .errors import ERROR_NUMBERS, error_value
from .new_values import RoundedBySetting, refuse_rounded, with_numbers
from .ranges import block, used_part
from .settings import SETTINGS, WORKER
from .window import show_banner

_SHEET_ROWS = 1_048_576


class Functions(unohelper.Base, XFunctions, XServiceName):
    def __init__(self, context: Any) -> None:
        self.context = context

    def getServiceName(self) -> str:
        return FUNCTIONS_SERVICE


def _method(name: str) -> Callable[..., Any]:
    def call(self: Functions, document: Any, *arguments: Any) -> Any:
        try:
            fetched = _fetched(document, arguments)
            if name in SETTINGS["take new values"]:
                refuse_rounded(self.context, document, name)
                fetched[0] = with_numbers(self.context, document, fetched[0])
            return WORKER.ask("function", name, fetched)
        except Refusal as refusal:
            if isinstance(refusal, (WorkerFailure, RoundedBySetting)):
                # Outside an array formula only the error shows, and the fault is not in this formula's cells.
                show_banner(self.context, document, str(refusal))
            return ((error_value(ERROR_NUMBERS["#VALUE!"]), str(refusal)),)

    return call


def _fetched(document: Any, arguments: tuple[Any, ...]) -> list[Any]:
    """Calc passes the data as a range, and other arguments as a number, text, rows or None."""
    fetched = [block(document, used_part(each)) if hasattr(each, "getDataArray") else each for each in arguments]
    height = max((len(each["rows"]) for each in fetched if isinstance(each, dict)), default=1)
    return [_shortened(each, height) if isinstance(each, tuple) else each for each in fetched]


def _shortened(rows: tuple[tuple[Any, ...], ...], shortest: int) -> tuple[tuple[Any, ...], ...]:
    """Whole columns without the million blank rows below their contents, yet no shorter than the data."""
    end, blank = len(rows), ("",) * len(rows[0])
    if end >= _SHEET_ROWS:
        while end > shortest and rows[end - 1] == blank:
            end -= 1
    return rows[:end]


for _name in SETTINGS["functions"]:
    setattr(Functions, _name, _method(_name))
