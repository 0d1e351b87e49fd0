"""What Excel would refuse to open, found before anything is written."""

import re
from collections.abc import Sequence
from itertools import accumulate

from lsqsheet.errors import LsqError
from lsqsheet.grid import SHEET_ROWS
from lsqsheet.sheets.addresses import position
from lsqsheet.sheets.description import Sheet

LONGEST_FORMULA = 8192
DEEPEST_FORMULA = 64
LONGEST_LITERAL = 255

_LITERAL = re.compile(r'"(?:[^"]|"")*"')
_BRACKET = re.compile(r"\w?\(|\)")
_SHEET_NAME = re.compile(r"(?!')[^\\/?*\[\]:]{1,31}(?<!')")


def check_limits(sheets: Sequence[Sheet]) -> None:
    names = [sheet.name.casefold() for sheet in sheets]
    for sheet in sheets:
        if not _SHEET_NAME.fullmatch(sheet.name) or names.count(sheet.name.casefold()) > 1:
            raise LsqError(f"'{sheet.name}' is taken or is not a legal name for a sheet; choose another.")
        check_sheet(sheet)


def check_sheet(sheet: Sheet) -> None:
    runs = list(sheet.runs())
    excess = max((position(run.at)[0] + run.count - 1 for run in runs), default=0) - SHEET_ROWS
    if excess > 0:
        rows = max(run.count for run in runs)
        raise LsqError(
            f"A table of {rows:,} rows is too long for the {sheet.name} sheet, which has room for {rows - excess:,}; "
            "use fewer rows, or take the result without a sheet."
        )
    for run in runs:
        if run.formula and (fault := _fault(run.formula)):
            raise LsqError(
                f"The formula for {sheet.name}!{run.at} {fault}; use a shorter model, or take the result without "
                "a sheet."
            )


def _fault(formula: str) -> str | None:
    length = len(formula.replace("{row}", str(SHEET_ROWS))) + 1
    if length > LONGEST_FORMULA:
        return f"would have {length:,} characters, and a cell holds {LONGEST_FORMULA:,}"
    if any(len(literal) - 2 > LONGEST_LITERAL for literal in _LITERAL.findall(formula)):
        return f"would quote more than the {LONGEST_LITERAL} characters that a cell allows"
    if formula.count("(") > DEEPEST_FORMULA and _depth(_LITERAL.sub("", formula)) > DEEPEST_FORMULA:
        return f"would nest more than the {DEEPEST_FORMULA} functions that a cell allows"
    return None


def _depth(formula: str) -> int:
    """The deepest nesting of function calls. Plain brackets do not count."""
    opened: list[int] = []
    changes = []
    for bracket in _BRACKET.findall(formula):
        if bracket == ")":
            changes.append(-opened.pop())
        else:
            opened.append(len(bracket) - 1)
            changes.append(opened[-1])
    return max(accumulate(changes))
