"""Looking over a sheet of an xlsx or xlsm workbook. `packages` says why."""

import posixpath
import re
import zipfile
from collections.abc import Iterator
from xml.etree import ElementTree

from lsqsheet.hosts.files.packages import MOST_SHEET_CELLS, Survey, repacked, too_many_cells
from lsqsheet.reading.grid import UNCALCULATED, column_letters, column_number

_PIECE = 1 << 20
_COLUMN = re.compile(rb' r="([A-Z]{1,3})')
_ROW = re.compile(rb' r="[A-Z]*(\d+)"')
_REFERENCE = re.compile(rb' r="([A-Z]{1,3})(\d+)"')
_EMPTY_CELL = re.compile(rb"<(?:\w+:)?c\b[^<>]*(?:/>|></(?:\w+:)?c>)")
_HIDDEN_ROW = re.compile(rb'row(?= )(?=[^<>]* hidden="(?:1|true)")[^<>]*? r="(\d+)"')


def survey_xlsx(package: zipfile.ZipFile, title: str) -> Survey:
    part = _sheet_part(package, title)
    if part is None:
        return Survey()
    letters: set[bytes] = set()
    hidden: list[int] = []
    height, prefix = 0, None
    has_errors = has_filter = has_blank_formulas = has_formulas = has_results = False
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
            has_blank_formulas = has_blank_formulas or any(map(_lacks_value, _formula(tag, b"").finditer(piece)))

    # Some libraries store 0 for every formula, and ask the spreadsheet to calculate when it opens the file.
    zeros = has_formulas and not has_results and b'fullCalcOnLoad="1"' in package.read("xl/workbook.xml")
    filtered = hidden if hidden and (has_filter or _table_is_filtered(package, part)) else []
    width = max((column_number(text.decode()) for text in letters), default=0)
    sparse = height * width > MOST_SHEET_CELLS
    if not (sparse or zeros or has_blank_formulas):
        return Survey(filtered=filtered, has_errors=has_errors)
    rows, columns = _occupied(package, part) if sparse else ([], [])
    pieces = _rewritten(_pieces(package, part), prefix or b"", zeros, rows, columns)
    return Survey(repacked(package, part, pieces), rows, columns, filtered, has_errors)


def _sheet_part(package: zipfile.ZipFile, title: str) -> str | None:
    if "xl/workbook.xml" not in package.namelist():
        return None
    targets = _relations(package, "xl/workbook.xml")
    for sheet in ElementTree.fromstring(package.read("xl/workbook.xml")).iterfind(".//{*}sheet"):
        if sheet.get("name") == title:
            return next(targets[value] for key, value in sheet.items() if key.endswith("}id"))
    return None


def _relations(package: zipfile.ZipFile, part: str) -> dict[str, str]:
    folder, name = posixpath.split(part)
    by_spelling = {known.casefold(): known for known in package.namelist()}
    listing = by_spelling.get(f"{folder}/_rels/{name}.rels".casefold())
    targets = {
        relation.attrib["Id"]: posixpath.normpath(posixpath.join(folder, relation.attrib["Target"])).lstrip("/")
        for relation in (ElementTree.fromstring(package.read(listing)) if listing else ())
    }
    return {key: by_spelling.get(target.casefold(), target) for key, target in targets.items()}


def _table_is_filtered(package: zipfile.ZipFile, part: str) -> bool:
    tables = [target for target in _relations(package, part).values() if target.startswith("xl/tables/")]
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


def _lacks_value(cell: re.Match[bytes]) -> bool:
    return not (cell[2] and b't="str"' in cell[1])  # That is a formula whose result is empty text.


def _occupied(package: zipfile.ZipFile, part: str) -> tuple[list[int], list[int]]:
    """The rows and columns that hold anything, and one empty one for each gap."""
    rows: set[int] = set()
    letters: set[bytes] = set()
    for piece in _pieces(package, part):
        found = _REFERENCE.findall(_EMPTY_CELL.sub(b"", piece))
        letters.update(letter for letter, _ in found)
        rows.update(map(int, {row for _, row in found}))
        if len(rows) * len(letters) > MOST_SHEET_CELLS:
            raise too_many_cells()
    columns = {column_number(text.decode()) for text in letters}
    spaced_rows, spaced_columns = (sorted(used | {n - 1 for n in used if n > 1}) for used in (rows, columns))
    if len(spaced_rows) * len(spaced_columns) > 1.2 * MOST_SHEET_CELLS:
        raise too_many_cells()
    return spaced_rows, spaced_columns


def _rewritten(
    pieces: Iterator[bytes], prefix: bytes, zeros: bool, rows: list[int], columns: list[int]
) -> Iterator[bytes]:
    new_row = {row: number for number, row in enumerate(rows, 1)}
    new_column = {column_letters(old).encode(): column_letters(new).encode() for new, old in enumerate(columns, 1)}
    mark = b' t="inlineStr"><~is><~t>%s</~t></~is></~c>'.replace(b"~", prefix) % UNCALCULATED.encode()

    def marked(cell: re.Match[bytes]) -> bytes:
        return b"<%sc" % prefix + re.sub(rb' t="\w+"', b"", cell[1]) + mark if _lacks_value(cell) else cell[0]

    for piece in pieces:
        for value in (b"", b"0") if zeros else (b"",):
            piece = _formula(prefix, value).sub(marked, piece)
        if rows:
            piece = _EMPTY_CELL.sub(b"", piece)
            piece = _REFERENCE.sub(lambda cell: b' r="%s%d"' % (new_column[cell[1]], new_row[int(cell[2])]), piece)
        yield piece
