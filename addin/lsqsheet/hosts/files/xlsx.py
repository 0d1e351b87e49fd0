"""Looking over a sheet of an xlsx or xlsm workbook. `packages` says why."""

import io
import posixpath
import re
import zipfile
from collections.abc import Iterator
from typing import Any
from xml.etree import ElementTree

from lsqsheet.errors import LsqError
from lsqsheet.grid import column_number
from lsqsheet.hosts.files.packages import MOST_SHEET_CELLS, Survey, sums_the_rows_above, too_many_cells

_PIECE = 1 << 20
_COLUMN = re.compile(rb' r="([A-Z]{1,3})')
_ROW = re.compile(rb' r="[A-Z]*(\d+)"')
_REFERENCE = re.compile(rb' r="([A-Z]{1,3})(\d+)"')
_FILLED_CELL = re.compile(_REFERENCE.pattern + rb"[^<>]*(?<!/)>(?!</)")
_WITH_FORMULA = re.compile(_REFERENCE.pattern + rb"[^<>]*><(?:\w+:)?f\b[^<>]*>([A-Z]+\([^<]*)<")
_HIDDEN_ROW = re.compile(rb'row(?= )(?=[^<>]* hidden="(?:1|true)")[^<>]*? r="(\d+)"')


def survey_xlsx(package: zipfile.ZipFile, title: str) -> Survey:
    part = _sheet_part(package, title)
    if part is None:
        return Survey()
    letters: set[bytes] = set()
    hidden: list[int] = []
    blank: list[tuple[int, int]] = []
    sums: list[tuple[int, int]] = []
    height, prefix = 0, None
    has_errors = has_filter = has_formulas = has_results = False
    for piece in _pieces(package, part):
        if prefix is None:
            prefix = match[1] or b"" if (match := re.search(rb"<(\w+:)?sheetData", piece)) else None
        letters.update(_COLUMN.findall(piece))
        height = max([height, *map(int, _ROW.findall(piece, max(0, piece.rfind(b"row "))))])
        has_errors |= b't="e"' in piece
        has_filter |= b"filterColumn" in piece
        if b'hidden="1"' in piece or b'hidden="true"' in piece:
            hidden += map(int, _HIDDEN_ROW.findall(piece))
        if b"<%sf" % (tag := prefix or b"") in piece:
            has_formulas = has_formulas or bool(_formula(tag, b"0").search(piece))
            has_results = has_results or bool(re.search(rb"(?:f>|/>)<%sv>(?!0<|<)" % tag, piece))
            blank += _formulas_holding(piece, tag, b"")
            sums += _sums(piece) if re.search(rb">(?:SUM|AVERAGE|SUBTOTAL)\(", piece) else ()

    # Some libraries store 0 for every formula, and ask the spreadsheet to calculate when it opens the file.
    if has_formulas and not has_results and b'fullCalcOnLoad="1"' in package.read("xl/workbook.xml"):
        blank += [cell for piece in _pieces(package, part) for cell in _formulas_holding(piece, prefix or b"", b"0")]
    filtered = hidden if hidden and (has_filter or _table_is_filtered(package, part)) else []
    width = max((column_number(text.decode()) for text in letters), default=0)
    if sparse := height * width > MOST_SHEET_CELLS:
        _check_occupied(package, part)
    return Survey(filtered, blank, sums, has_errors, sparse)


def sparse_rows(data: bytes, title: str) -> list[Any]:
    """A sheet's rows from A1, each only as long as its last value. openpyxl is slow, but allocates no rectangle."""
    import openpyxl

    sheet: Any = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True, keep_links=False)[title]
    sheet.reset_dimensions()
    rows, size = [], 0
    for row in sheet.values:
        length = len(row)
        while length and row[length - 1] is None:
            length -= 1
        rows.append(row[:length] or ())
        if (size := size + length) > MOST_SHEET_CELLS:
            raise too_many_cells()
    return rows


def _sheet_part(package: zipfile.ZipFile, title: str) -> str | None:
    if "xl/workbook.xml" not in package.namelist():
        return None
    targets = relations(package, "xl/workbook.xml")
    for sheet in ElementTree.fromstring(package.read("xl/workbook.xml")).iterfind(".//{*}sheet"):
        if sheet.get("name") == title:
            return next(targets[value] for key, value in sheet.items() if key.endswith("}id"))
    return None


def relations(package: zipfile.ZipFile, part: str) -> dict[str, str]:
    folder, name = posixpath.split(part)
    by_spelling = {known.casefold(): known for known in package.namelist()}
    listing = by_spelling.get(f"{folder}/_rels/{name}.rels".casefold())
    targets = {
        relation.attrib["Id"]: posixpath.normpath(posixpath.join(folder, relation.attrib["Target"])).lstrip("/")
        for relation in (ElementTree.fromstring(package.read(listing)) if listing else ())
    }
    return {key: by_spelling.get(target.casefold(), target) for key, target in targets.items()}


def _table_is_filtered(package: zipfile.ZipFile, part: str) -> bool:
    tables = [target for target in relations(package, part).values() if target.startswith("xl/tables/")]
    return any(b"filterColumn" in package.read(table) for table in tables)


def _pieces(package: zipfile.ZipFile, part: str) -> Iterator[bytes]:
    """The sheet's XML, cut after the ends of rows."""
    waiting: list[bytes] = []
    with package.open(part) as stream:
        while piece := stream.read(_PIECE):
            if (cut := piece.rfind(b"row>") + 4) > 3:
                yield b"".join([*waiting, piece[:cut]])
                waiting = [piece[cut:]]
            else:
                waiting.append(piece)
    yield b"".join(waiting)


def _formula(prefix: bytes, value: bytes) -> re.Pattern[bytes]:
    """A cell that has a formula and this stored value, or none."""
    stored = rb"<~v>%s</~v>" % value if value else rb"<~v ?/>|<~v></~v>|"
    pattern = rb"<~c\b([^<>]*)>\s*<~f\b[^<>]*(?:/>|>[^<]*</~f>)\s*(%s)\s*</~c>" % stored
    return re.compile(pattern.replace(b"~", prefix))


def _formulas_holding(piece: bytes, prefix: bytes, value: bytes) -> Iterator[tuple[int, int]]:
    """The row and column of each formula with this stored value, or with none."""
    for attributes, stored in _formula(prefix, value).findall(piece):
        if stored and b't="str"' in attributes:
            continue  # Its result is empty text.
        if not (place := _REFERENCE.search(attributes)):
            raise LsqError("The sheet's formulas have no stored values: open the workbook, and save it again.")
        yield int(place[2]), column_number(place[1].decode())


def _sums(piece: bytes) -> Iterator[tuple[int, int]]:
    for letters, row, formula in _WITH_FORMULA.findall(piece):
        if sums_the_rows_above(formula.decode(), int(row), column := column_number(letters.decode())):
            yield int(row), column


def _check_occupied(package: zipfile.ZipFile, part: str) -> None:
    """Refuse a sheet that is too large even without its empty rows and columns."""
    rows: set[bytes] = set()
    letters: set[bytes] = set()
    for piece in _pieces(package, part):
        found = _FILLED_CELL.findall(piece)
        letters.update(letter for letter, _ in found)
        rows.update(row for _, row in found)
        if len(rows) * len(letters) > MOST_SHEET_CELLS:
            raise too_many_cells()
