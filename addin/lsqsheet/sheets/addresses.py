"""A1 addresses and defined names. Nothing here imports openpyxl, which is slow to load and needed only to render."""

import re
from collections.abc import Iterable
from functools import lru_cache

from lsqsheet.grid import column_letters as letter
from lsqsheet.grid import column_number

__all__ = ["absolute", "corners", "defined_names", "letter", "position"]

_ADDRESS = re.compile(r"\$?([A-Z]{1,3})\$?(\d+)")


@lru_cache(maxsize=4096)
def position(address: str) -> tuple[int, int]:
    """The row and column of an address, from 1."""
    match = _ADDRESS.fullmatch(address)
    if match is None:
        raise ValueError(f"{address!r} is not a cell's address")
    return int(match[2]), column_number(match[1])


def corners(area: str) -> tuple[int, int, int, int]:
    """Top, left, bottom and right."""
    first, _, last = area.partition(":")
    return (*position(first), *position(last or first))


def absolute(area: str, sheet: str | None = None) -> str:
    """B3:B9 as $B$3:$B$9, after the sheet's name if one is given."""
    prefix = "" if sheet is None else "'" + sheet.replace("'", "''") + "'!"
    return prefix + _ADDRESS.sub(r"$\1$\2", area)


def defined_names(prefix: str, words: Iterable[str]) -> dict[str, str]:
    """A legal name for each word. The prefix rescues `c` and `b1`; a number parts `a` from `A`, as Excel does not."""
    names: dict[str, str] = {}
    taken: set[str] = set()
    for word in words:
        name = stem = prefix + (re.sub(r"[^A-Za-z0-9]+", "_", word).strip("_")[:40] or "term")
        copies = 1
        while name.lower() in taken:
            copies += 1
            name = f"{stem}_{copies}"
        taken.add(name.lower())
        names[word] = name
    return names
