"""Everything in a workbook but its cells, written by openpyxl."""

import io
import re
import zipfile
from collections.abc import Iterator, Sequence
from datetime import datetime
from typing import Any

from openpyxl import Workbook
from openpyxl.cell.cell import Cell as StyledCell
from openpyxl.formatting.rule import Rule
from openpyxl.styles import Alignment, Border, Font, NamedStyle, PatternFill, Side
from openpyxl.styles.differential import DifferentialStyle
from openpyxl.styles.numbers import NumberFormat
from openpyxl.utils.datetime import CALENDAR_MAC_1904
from openpyxl.utils.indexed_list import IndexedList
from openpyxl.workbook import defined_name
from openpyxl.worksheet.cell_range import CellRange
from openpyxl.worksheet.datavalidation import DataValidation
from openpyxl.worksheet.page import PageMargins
from openpyxl.worksheet.properties import PageSetupProperties
from openpyxl.worksheet.worksheet import Worksheet
from openpyxl.writer.excel import ExcelWriter

from lsqsheet.sheets.addresses import absolute, letter, position
from lsqsheet.sheets.description import Cell, Chart, DefinedName, Filter, Highlight, Page, Sheet, Validation, Width
from lsqsheet.sheets.render.charts import completed, drawn
from lsqsheet.sheets.styles import ACCENT, FONT, RULE, TEXT, Style

FIRST_CUSTOM_FORMAT = 164
MARGIN = 0.4  # Inches.

# A sheet that is copied to another workbook takes that one's Normal style. So our cells have a style of their own,
# which goes with them, and each says that it sets its own font.
CELL_STYLE = "lsqsheet"
_CELL_FORMAT = re.compile(rb"<xf (?![^>]*applyFont)")


class _OrderedFont(Font):
    """openpyxl writes a font's elements in an order that the schema forbids."""

    __elements__ = ("b", "i", "strike", "sz", "color", "name", "family")
    __nested__ = Font.__nested__


class Skeleton:
    def __init__(self, sheets: Sequence[Sheet], from_1904: bool = False) -> None:
        self._book = book = Workbook()
        self._from_1904 = from_1904
        self._numbers: dict[tuple[Style, bool], int] = {}
        book.remove(book.worksheets[0])
        _set_default_font(book)
        book.add_named_style(NamedStyle(CELL_STYLE, _font(TEXT)))
        if from_1904:
            book.epoch = CALENDAR_MAC_1904
        book.properties.creator = "lsqsheet"
        book.properties.created = book.properties.modified = datetime(2000, 1, 1)  # Any fixed date is reproducible.
        self._sheets = {sheet.name: sheet for sheet in sheets}
        for sheet in sheets:
            worksheet = book.create_sheet(sheet.name)
            _lay_out(worksheet, sheet)
            _set_page(worksheet, sheet.page)
            for name in sheet.each(DefinedName):
                scope = book if name.workbook else worksheet
                scope.defined_names[name.name] = defined_name.DefinedName(
                    name.name, attr_text=absolute(name.area, sheet.name)
                )
            for highlight in sheet.each(Highlight):
                worksheet.conditional_formatting.add(highlight.area, self._rule(highlight))
            for validation in sheet.each(Validation):
                worksheet.add_data_validation(_validation(validation))
            for chart in sheet.each(Chart):
                worksheet.add_chart(drawn(chart, sheet.name, self._sheets))

    def style_number(self, style: Style, quoted: bool) -> int:
        """What a cell's `s` attribute must be. Ask for every style before the parts."""
        if (style, quoted) not in self._numbers:
            cell = StyledCell(self._book.worksheets[0], 1, 1)
            cell.style = CELL_STYLE
            _apply(style, cell)
            cell.quotePrefix = quoted
            self._numbers[style, quoted] = cell.style_id
        return self._numbers[style, quoted]

    def _rule(self, highlight: Highlight) -> Rule:
        style, change = highlight.style, DifferentialStyle()
        if style.bold or style.strike or style.colour != TEXT.colour:
            change.font = _OrderedFont(b=style.bold or None, strike=style.strike or None, color="FF" + style.colour)
        if style.fill:
            change.fill = PatternFill("solid", "FF" + style.fill, "FF" + style.fill)
        if style.number_format != TEXT.number_format:
            # Listed with the cells' own formats, so that no two get the same number.
            number = FIRST_CUSTOM_FORMAT + self._book._number_formats.add(style.number_format)  # type: ignore[attr-defined]
            change.numFmt = NumberFormat(number, style.number_format)
        return Rule("expression", formula=[highlight.condition], dxf=change)

    def parts(self) -> Iterator[tuple[str, bytes]]:
        """The files of the package, by name."""
        stream = io.BytesIO()
        ExcelWriter(self._book, zipfile.ZipFile(stream, "w")).save()  # Workbook.save would stamp the time.
        with zipfile.ZipFile(stream) as package:
            for name in sorted(package.namelist()):
                part = package.read(name)
                if name.startswith("xl/charts/"):
                    part = completed(part, self._sheets, self._from_1904)
                elif name == "xl/styles.xml":
                    part = _CELL_FORMAT.sub(b'<xf applyFont="1" ', part)
                yield name, part


def _set_default_font(book: Any) -> None:
    """Empty cells and column widths follow the first font, for which openpyxl has no public setting."""
    book._fonts = IndexedList([_font(TEXT)])
    book._named_styles["Normal"].font = _font(TEXT)


def _font(style: Style) -> Font:
    colour = "FF" + style.colour
    return _OrderedFont(FONT, style.size, style.bold, strike=style.strike or None, color=colour, family=2)


def _apply(style: Style, target: Any) -> None:
    target.font = _font(style)
    target.number_format = style.number_format
    target.alignment = Alignment(
        style.align, "top" if style.top else "center", indent=style.indent, wrap_text=style.wrap or None
    )
    if style.fill:
        target.fill = PatternFill("solid", "FF" + style.fill)
    if style.border == "box":
        side = Side("thin", "FF" + RULE)
        target.border = Border(side, side, side, side)
    elif style.border:
        target.border = Border(top=Side("thin", "FF" + ACCENT))


def _lay_out(worksheet: Worksheet, sheet: Sheet) -> None:
    worksheet.sheet_view.showGridLines = False
    worksheet.sheet_format.customHeight = True  # Fitting each row to its contents is most of the time to open a sheet.
    worksheet.freeze_panes = sheet.frozen_at
    worksheet.sheet_state = "hidden" if sheet.hidden else "visible"
    for width in sheet.each(Width):
        column = worksheet.column_dimensions[width.column]
        column.width, column.hidden = width.digits, width.hidden
        if width.style:
            _apply(width.style, column)
    for each in sheet.each(Filter):
        worksheet.auto_filter.ref = each.area
    for cell in sheet.each(Cell):
        if cell.span > 1:
            row, left = position(cell.at)
            # `merged_cells.add` would first look through all the others.
            worksheet.merged_cells.ranges.add(CellRange(f"{cell.at}:{letter(left + cell.span - 1)}{row}"))


def _set_page(worksheet: Worksheet, page: Page) -> None:
    worksheet.sheet_properties.pageSetUpPr = PageSetupProperties(fitToPage=page.scale is None)
    worksheet.page_setup.orientation = "landscape" if page.landscape else "portrait"
    if page.scale:
        worksheet.page_setup.scale, worksheet.page_setup.pageOrder = page.scale, "overThenDown"
        worksheet.print_title_cols = "A:A"
    else:
        worksheet.page_setup.fitToWidth = 1
        worksheet.page_setup.fitToHeight = int(page.one_page)
    worksheet.page_margins = PageMargins(MARGIN, MARGIN, MARGIN, MARGIN, 0.2, 0.2)
    if page.area:
        worksheet.print_area = page.area
    if page.repeated_row:
        worksheet.print_title_rows = f"{page.repeated_row}:{page.repeated_row}"


def _validation(validation: Validation) -> DataValidation:
    rule = DataValidation(sqref=validation.area, allow_blank=True, error=validation.message)
    rule.showErrorMessage = validation.strict
    if validation.source:
        rule.type, rule.formula1 = "list", validation.source
    elif validation.choices:
        rule.type, rule.formula1 = "list", '"' + ",".join(validation.choices) + '"'
    else:
        rule.type, rule.operator = "decimal", "between"
        rule.formula1, rule.formula2 = (f"{limit:.15G}" for limit in validation.between)
    return rule
