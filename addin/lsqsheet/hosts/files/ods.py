"""Looking over an OpenDocument spreadsheet. `packages` says why. The parser loads all its sheets at once."""

import html
import re
import zipfile

from lsqsheet.hosts.files.packages import MOST_SHEET_CELLS, Survey, repacked, too_many_cells
from lsqsheet.reading.grid import UNCALCULATED

_TABLE = re.compile(rb'<table:table [^<>]*?table:name="([^"]*)"')
_ROW = re.compile(rb"<table:table-row\b([^<>]*)>")
_CELL = re.compile(rb"<table:(?:covered-)?table-cell\b([^<>]*)>")
_ROWS_REPEATED = re.compile(rb' table:number-rows-repeated="(\d+)"')
_COLUMNS_REPEATED = re.compile(rb'number-columns-repeated="(\d+)"')
_BARE_FORMULA = re.compile(
    rb"<table:table-cell\b(?![^<>]*value-type)[^<>]*table:formula=[^<>]*(?:/>|></table:table-cell>)"
)
_MARK = b'<table:table-cell office:value-type="string"><text:p>%s</text:p></table:table-cell>' % UNCALCULATED.encode()


def survey_ods(package: zipfile.ZipFile) -> tuple[bytes, dict[str, Survey]]:
    """The workbook to parse instead, if any, and the survey of each sheet."""
    content = package.read("content.xml")
    marked = _BARE_FORMULA.sub(_MARK, content) if b"table:formula" in content else content
    tables = list(_TABLE.finditer(marked))
    surveys, cuts = {}, []
    for table, end in zip(tables, [*(table.start() for table in tables[1:]), len(marked)], strict=False):
        surveys[html.unescape(table[1].decode())], more = _survey(marked, table.end(), end)
        cuts += more
    if not cuts and marked == content:
        return b"", surveys
    starts, stops = [0, *(stop for _, stop in cuts)], [*(start for start, _ in cuts), len(marked)]
    return repacked(package, "content.xml", (marked[a:b] for a, b in zip(starts, stops, strict=True))), surveys


def _survey(content: bytes, start: int, end: int) -> tuple[Survey, list[tuple[int, int]]]:
    """A sheet's survey, and the spans to cut so that each run of empty rows before a filled one counts once."""
    tags = list(_ROW.finditer(content, start, end))
    numbers: list[int] = []
    filtered: list[int] = []
    cuts: list[tuple[int, int]] = []
    number, height, width, needed = 1, 0, 1, 0
    for tag, stop in zip(tags, [*(tag.start() for tag in tags[1:]), end], strict=False):
        repeat = _ROWS_REPEATED.search(content, *tag.span(1))
        count = int(repeat[1]) if repeat else 1
        if (last := content.rfind(b"office:value-type", tag.end(), stop)) < 0:
            numbers.append(number)
            cuts += [repeat.span()] if repeat else []
        else:
            if not height or content.find(b"columns-repeated", tag.end(), last + 200) >= 0:
                cells = _CELL.findall(content, tag.end(), content.find(b">", last) + 1)
                width = max(
                    width, sum(int(many[1]) if (many := _COLUMNS_REPEATED.search(cell)) else 1 for cell in cells)
                )
            height, needed = len(numbers) + count, len(cuts)
            if height * width > MOST_SHEET_CELLS:
                raise too_many_cells()
            numbers += range(number, number + count)
            if b'visibility="filter"' in tag[1]:
                filtered += range(number, number + count)
        number += count
    return Survey(rows=numbers, filtered=filtered), cuts[:needed]
