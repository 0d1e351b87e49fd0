"""Looking over an OpenDocument spreadsheet. `packages` says why. The parser loads all its sheets at once."""

import io
import shutil
import zipfile
from typing import IO
from xml.parsers import expat
from xml.sax.saxutils import XMLGenerator
from xml.sax.xmlreader import AttributesImpl

from lsqsheet.hosts.files.packages import MOST_SHEET_CELLS, Survey, sums_the_rows_above, too_many_cells

_CONTENT = "content.xml"
_ROW = "table:table-row"
_CELLS = ("table:table-cell", "table:covered-table-cell")
_ROWS_REPEATED = "table:number-rows-repeated"
_LONG_GAP = 1000  # So many empty rows before a filled one are worth writing a copy of the workbook without them.


def survey_ods(package: zipfile.ZipFile) -> tuple[bytes, dict[str, Survey]]:
    """The workbook to parse instead, if any, and the survey of each sheet."""
    surveyor = _Surveyor()
    parser = expat.ParserCreate()
    parser.StartElementHandler = surveyor.start
    with package.open(_CONTENT) as content:
        parser.ParseFile(content)
    surveyor.start("", {})
    return _shortened(package, surveyor.gaps) if surveyor.gaps else b"", surveyor.surveys


class _Surveyor:
    """Follows the rows and cells, each of which may stand for many. A long run of empty rows is counted as one."""

    def __init__(self) -> None:
        self.surveys: dict[str, Survey] = {}
        self.gaps: set[int] = set()  # Which of the document's row elements are such runs, counted from 1.
        self._elements = 0
        self._bare: tuple[int, int] | None = None  # The cell just begun, if it has a formula and no type of value.
        self._begin_sheet()

    def _begin_sheet(self) -> None:
        self._survey = Survey()
        self._rows = range(1, 1)  # Those that the current element stands for.
        self._empty: list[tuple[int, range]] = []  # The elements since the last that held anything.
        self._filtered, self._column, self._width = False, 1, 1

    def start(self, tag: str, attributes: dict[str, str]) -> None:
        if self._bare and tag != "text:p":  # A formula whose result is empty text has no type, but has a paragraph.
            self._survey.uncalculated.append(self._bare)
        self._bare = None
        if tag in _CELLS:
            first = self._column
            self._column += int(attributes.get("table:number-columns-repeated", 1))
            if "office:value-type" in attributes:
                self._fill()
                formula = attributes.get("table:formula")
                if formula and sums_the_rows_above(formula, self._rows.start, first):
                    self._survey.sums.append((self._rows.start, first))
            elif "table:formula" in attributes:
                self._fill()
                self._bare = self._rows.start, first
        elif tag == _ROW:
            self._elements += 1
            self._rows = range(self._rows.stop, self._rows.stop + int(attributes.get(_ROWS_REPEATED, 1)))
            self._empty.append((self._elements, self._rows))
            self._filtered, self._column = attributes.get("table:visibility") == "filter", 1
        elif tag == "table:table":
            self._begin_sheet()
            self.surveys[attributes["table:name"]] = self._survey

    def _fill(self) -> None:
        """The current cell holds something, so the parser will allocate everything before it."""
        kept = self._survey.rows
        self._width = max(self._width, self._column - 1)
        for element, rows in self._empty:
            if len(rows) > _LONG_GAP and element < self._elements:
                self.gaps.add(element)
                rows = rows[:1]
            if len(kept) + len(rows) > MOST_SHEET_CELLS:
                raise too_many_cells()
            kept.extend(rows)
        if len(kept) * self._width > MOST_SHEET_CELLS:
            raise too_many_cells()
        if self._empty and self._filtered:
            self._survey.filtered.extend(self._rows)
        self._empty.clear()


def _shortened(package: zipfile.ZipFile, gaps: set[int]) -> bytes:
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as copy:
        for name in dict.fromkeys(package.namelist()):
            with package.open(name) as source, copy.open(name, "w") as target:
                if name == _CONTENT:
                    _copy_without_gaps(source, target, gaps)
                else:
                    shutil.copyfileobj(source, target)
    return stream.getvalue()


def _copy_without_gaps(source: IO[bytes], target: IO[bytes], gaps: set[int]) -> None:
    text = io.TextIOWrapper(target, "utf-8")
    writer, elements = XMLGenerator(text), 0

    def start(tag: str, attributes: dict[str, str]) -> None:
        nonlocal elements
        if tag == _ROW and (elements := elements + 1) in gaps:
            del attributes[_ROWS_REPEATED]
        writer.startElement(tag, AttributesImpl(attributes))

    parser = expat.ParserCreate()
    parser.StartElementHandler, parser.EndElementHandler = start, writer.endElement
    parser.CharacterDataHandler = writer.characters
    parser.ParseFile(source)
    text.flush()
    text.detach()
