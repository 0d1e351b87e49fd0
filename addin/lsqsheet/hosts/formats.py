"""A spreadsheet keeps dates and times as plain numbers. Only a cell's format tells them apart."""

import re
from collections.abc import Iterable
from datetime import timedelta
from typing import Any

from lsqsheet.errors import LsqError
from lsqsheet.grid import Content, Grid, Rows
from lsqsheet.reading.cells.dates import EPOCH
from lsqsheet.reading.cells.spellings import spelling

# What its numbers stand for: "date", "time", "logical" or "" for themselves. Then its first row, the row after its
# last, and the same for its columns, all counted from 0.
FormattedPart = tuple[str, int, int, int, int]

# Quoted text, a character that is escaped or is used as padding, and any brackets but those of [h], [mm] and [ss].
_NOT_A_CODE = re.compile(r'"[^"]*"|[\\_*].|\[(?![hms]+\])[^\]]*\]')


def format_meaning(code: str) -> str:
    """What a number format of Excel's shows: "date", "time" or "". An m is a month unless it stands with a clock."""
    codes = _NOT_A_CODE.sub("", code.lower()).partition(";")[0]
    if re.search("[dy]", codes):
        return "date"
    if re.search(r"[hs]|\[m", codes):
        return "time"
    return "date" if "m" in codes else ""


def with_formats(rows: Rows, parts: Iterable[FormattedPart]) -> Rows:
    """Dates keep the workbook's own numbers, whichever day it counts from."""
    changed = list(rows)
    for meaning, top, bottom, left, right in parts:
        for row in range(top, bottom) if meaning else ():
            cells = changed[row] = list(changed[row])
            cells[left:right] = [_formatted(meaning, cell) for cell in cells[left:right]]
    return changed


def _formatted(meaning: str, cell: Content) -> Content:
    if not isinstance(cell, float):
        return cell
    if meaning == "logical":
        return bool(cell)
    try:
        since = timedelta(cell)
        if meaning == "time":
            return since if since.days else (EPOCH + since).time()
        return (EPOCH.date() if cell.is_integer() else EPOCH) + since
    except OverflowError:
        return cell


def is_text_date(cell: object) -> bool:
    return isinstance(cell, str) and spelling(re.sub("[1-9]", "0", cell)).forms[0].meaning == "date"


def refuse_text_dates(content: Any, first_year: int) -> None:
    """A date that is read from text is counted as usual, so it would be years out in a workbook that does otherwise."""
    if first_year == EPOCH.year:
        return
    if isinstance(content, Grid):
        refuse_text_dates(list(content.cells), first_year)
    elif isinstance(content, list | tuple):
        for part in content:
            refuse_text_dates(part, first_year)
    elif is_text_date(content):
        raise LsqError(
            f"'{content}' is text, and this workbook counts its dates from {first_year}; "
            "enter it as a real date, or with the DATE function."
        )
