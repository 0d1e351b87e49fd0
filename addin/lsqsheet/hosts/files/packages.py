"""Zipped workbooks are looked over before they are parsed.

The parser is fast, but it shows a formula with no stored value as an empty cell, knows nothing of filters, and
allocates the whole rectangle up to the farthest cell. So a sheet's XML is searched for these first.
"""

import io
import re
import struct
import zipfile
from dataclasses import dataclass, field

from lsqsheet.errors import LsqError
from lsqsheet.grid import column_number

MOST_UNPACKED_BYTES = 600_000_000
MOST_SHEET_CELLS = 12_000_000

_SUM = re.compile(r"(?:SUM\(|AVERAGE\(|SUBTOTAL\(\d+[,;])([A-Z]{1,3})(\d+):\1(\d+)\)")


@dataclass(frozen=True)
class Survey:
    """What the parser cannot tell about a sheet. Rows and columns are numbered from 1, as on the sheet."""

    filtered: list[int] = field(default_factory=list)  # The rows that a filter hides.
    uncalculated: list[tuple[int, int]] = field(default_factory=list)  # The formulas that have no stored value.
    sums: list[tuple[int, int]] = field(default_factory=list)  # The formulas that sum or average the cells above them.
    has_errors: bool = True
    sparse: bool = False  # Whether a stray cell makes the rectangle too large for the parser.
    rows: list[int] = field(default_factory=list)  # If the parser gets it with empty rows left out: the ones that stay.


def sums_the_rows_above(formula: str, row: int, column: int) -> bool:
    """Whether a cell's formula, in Excel's or OpenDocument's spelling, is a total or a mean of its own column."""
    match = _SUM.fullmatch(re.sub(r"^\w+:=|[$\[\]]|\.(?=\$?[A-Z])", "", formula))
    return bool(match and column_number(match[1]) == column and int(match[2]) < int(match[3]) < row)


def open_package(data: bytes, name: str) -> zipfile.ZipFile:
    package = zipfile.ZipFile(io.BytesIO(data))
    if sum(part.file_size for part in package.infolist()) > MOST_UNPACKED_BYTES:
        limit = MOST_UNPACKED_BYTES // 10**6
        raise LsqError(f"{name} unpacks to more than the limit of {limit} MB: save the table alone, as CSV.")
    manifest = "META-INF/manifest.xml"
    if manifest in package.namelist() and b"encryption-data" in package.read(manifest):
        raise encrypted(name)
    for part in package.namelist():
        if part.startswith("xl/worksheets/") and part.endswith(".bin") and _stated_cells(package, part) > 4e7:
            raise too_many_cells()  # An xlsb sheet is not squeezed, and the parser would take gigabytes over it.
    return package


def _stated_cells(package: zipfile.ZipFile, part: str) -> int:
    """The size that an xlsb sheet gives itself, in the record BrtWsDim."""
    with package.open(part) as stream:
        _, found, rest = stream.read(500).partition(b"\x94\x01\x10")
    top, bottom, left, right = struct.unpack_from("<4I", rest) if found else (0, 0, 0, 0)
    return int((bottom - top + 1) * (right - left + 1))


def encrypted(name: str) -> LsqError:
    return LsqError(f"{name} is protected by a password: save a copy without one.")


def too_many_cells() -> LsqError:
    return LsqError(
        f"The sheet spans more than {MOST_SHEET_CELLS:,} cells, which is the limit for a workbook: delete any stray "
        "cells, or save the table alone, as CSV."
    )
