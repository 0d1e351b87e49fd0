"""Workbooks: xlsx, xlsm, xls, xlsb and ods."""

import io
from bisect import bisect_left
from dataclasses import replace
from typing import Any

import python_calamine as calamine

from lsqsheet.errors import LsqError, nearest, quoted, some
from lsqsheet.grid import UNCALCULATED, CellError, Grid
from lsqsheet.hosts.files.binary import survey_xls, survey_xlsb
from lsqsheet.hosts.files.ods import survey_ods
from lsqsheet.hosts.files.packages import MOST_SHEET_CELLS, Survey, encrypted, open_package, too_many_cells
from lsqsheet.hosts.files.xlsx import sparse_rows, survey_xlsx
from lsqsheet.reading.cells.conversion import scan
from lsqsheet.reading.cells.forms import MONTH, CellKind

_ENCRYPTED = "EncryptedPackage".encode("utf-16-le")


def workbook_grid(data: bytes, name: str, sheet: str | None) -> Grid:
    """The named sheet, or else the first visible one that holds a table. One that is called Data goes first."""
    try:
        book = _Book(data, name)
        return book.first_table() if sheet is None else book.read(_find_sheet(book.titles, sheet, name))
    except (LsqError, KeyboardInterrupt, SystemExit, MemoryError):
        raise
    except BaseException as error:  # A damaged file can make the parser panic, and that is no Exception.
        if isinstance(error, calamine.PasswordError) or _ENCRYPTED in data:
            raise encrypted(name) from error
        if "Cell limit exceeded" in str(error):
            raise too_many_cells() from error
        raise LsqError(f"{name} is damaged, or is not a workbook: open it and save it again as xlsx.") from error


def _find_sheet(titles: list[str], wanted: str, name: str) -> str:
    found = [title for title in titles if title == wanted]
    found = found or [title for title in titles if title.strip().casefold() == wanted.strip().casefold()]
    found = found or [title for number, title in enumerate(titles, 1) if str(number) == wanted]
    if found:
        return found[0]
    guess = nearest(wanted, titles)
    advice = f"did you mean {quoted(guess)}?" if guess else f"choose {some([quoted(title) for title in titles], 'or')}."
    raise LsqError(f"{name} has no sheet {quoted(wanted)}: {advice}")


def _holds_a_table(grid: Grid) -> bool:
    """Whether the first rows have at least three points' worth of numbers, side by side."""
    top = scan(Grid.from_rows(grid.cells[:200]))
    numeric = (top.kinds >= CellKind.FAULTY) | top.marked(top.codes, MONTH.__eq__)
    across, down = numeric.sum(axis=0), numeric.sum(axis=1)
    return bool(min((across > 1).sum(), (down > 1).sum()) > 1 and numeric.sum() >= 6)


def _parsed(data: bytes) -> calamine.CalamineWorkbook:
    return calamine.CalamineWorkbook.from_filelike(io.BytesIO(data))


class _Book:
    def __init__(self, data: bytes, name: str) -> None:
        self._data = data
        self._package = open_package(data, name) if data.startswith(b"PK") else None
        self._surveys: dict[str, Survey] = {}
        copy = b""
        if self._package and "content.xml" in self._package.namelist():
            copy, self._surveys = survey_ods(self._package)
        elif not self._package:
            self._surveys = survey_xls(data, name)
        self._book = _parsed(copy or data)
        sheets = [sheet for sheet in self._book.sheets_metadata if sheet.typ == calamine.SheetTypeEnum.WorkSheet]
        self.titles = [sheet.name for sheet in sheets]
        self._visible = [sheet.name for sheet in sheets if sheet.visible == calamine.SheetVisibleEnum.Visible]

    def first_table(self) -> Grid:
        titles = sorted(self._visible or self.titles, key=lambda title: title.casefold() not in ("data", "raw data"))
        if len(titles) == 1:
            return self.read(titles[0])
        heights = {}
        for title in titles:
            grid = self.read(title)
            if _holds_a_table(grid):
                break
            heights[title] = len(grid.cells)
        else:
            title = max(heights, key=heights.__getitem__)
            grid = self.read(title)
        others = some([quoted(other) for other in titles if other != title])
        return replace(grid, notes=(f"The sheet {quoted(title)} was read, and not {others}.",))

    def read(self, title: str) -> Grid:
        survey = self._survey(title)
        rows, top, left = (sparse_rows(self._data, title), 0, 0) if survey.sparse else self._rectangle(title, survey)
        kept = survey.rows

        def index(row: int) -> int:
            return (bisect_left(kept, row) if kept else row - 1) - top

        def locate(row: int, column: int) -> tuple[int, int]:
            known = min(top + row, len(kept) - 1)
            return kept[known] + top + row - known if kept else top + row + 1, left + column + 1

        for row, column in survey.uncalculated:
            _put(rows, index(row), column - 1 - left, UNCALCULATED)
        sums = [(index(row), column - 1 - left) for row, column in survey.sums]
        return Grid(rows, locate, True, set(map(index, survey.filtered)), sums=sums)

    def _survey(self, title: str) -> Survey:
        if title in self._surveys or not self._package:
            return self._surveys.get(title, Survey())
        is_binary = "xl/workbook.bin" in self._package.namelist()
        return (survey_xlsb if is_binary else survey_xlsx)(self._package, title)

    def _rectangle(self, title: str, survey: Survey) -> tuple[list[Any], int, int]:
        """The cells, and how many rows and columns come before them."""
        sheet = self._book.get_sheet_by_name(title, load_merged_cells=False)
        if sheet.height * sheet.width > 1.5 * MOST_SHEET_CELLS:
            raise too_many_cells()
        from_a1 = bool(survey.uncalculated)  # The parser takes them for empty, so they may lie outside its rectangle.
        rows: list[list[Any]] = sheet.to_python(not from_a1, preserve_errors=True, empty_as_none=True)
        if survey.has_errors:
            for row in rows:
                if calamine.CellError in map(type, row):
                    row[:] = [_error(cell.value) if isinstance(cell, calamine.CellError) else cell for cell in row]
        top, left = (0, 0) if from_a1 else sheet.start or (0, 0)
        return rows, top, left


def _put(rows: list[Any], row: int, column: int, cell: str) -> None:
    rows += [()] * (row + 1 - len(rows))
    cells = rows[row]
    rows[row] = [*cells[:column], *[None] * (column - len(cells)), cell, *cells[column + 1 :]]


def _error(text: str) -> CellError:
    return next((error for error in CellError if error == text), CellError.UNKNOWN)
