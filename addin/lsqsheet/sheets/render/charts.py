"""Native scatter charts.

Where an element is missing Excel assumes the worst: no axes, a title over the plot, a colour for each point, smoothed
lines and round corners. LibreOffice forgives all of that, so each is set here and the tests read the XML.
"""

import math
import re
from collections.abc import Mapping, Sequence
from html import unescape
from typing import Any

from openpyxl import descriptors
from openpyxl.chart import ScatterChart
from openpyxl.chart.axis import ChartLines
from openpyxl.chart.data_source import (
    AxDataSource,
    NumDataSource,
    NumFmt,
    NumRef,
    StrData,
    StrRef,
    StrVal,
)
from openpyxl.chart.error_bar import ErrorBars
from openpyxl.chart.legend import Legend, LegendEntry
from openpyxl.chart.marker import Marker
from openpyxl.chart.series import SeriesLabel, XYSeries
from openpyxl.chart.shapes import GraphicalProperties
from openpyxl.chart.text import RichText, Text
from openpyxl.chart.title import Title
from openpyxl.drawing.line import LineProperties
from openpyxl.drawing.spreadsheet_drawing import AnchorMarker, OneCellAnchor, TwoCellAnchor
from openpyxl.drawing.text import CharacterProperties, Font, Paragraph, ParagraphProperties, RegularTextRun
from openpyxl.drawing.xdr import XDRPositiveSize2D

from lsqsheet.sheets.addresses import absolute, position
from lsqsheet.sheets.description import USUAL_ROW, Axis, CellValue, Chart, Mark, Series, Sheet
from lsqsheet.sheets.render.texts import printable
from lsqsheet.sheets.styles import FONT, GREY, INK, RULE

POINT, CENTIMETRE = 12_700, 360_000  # In the drawing's own units.
LONGEST_TITLE = 255
TEXT_SIZE = 10  # As in the cells, so that a page that is shrunk to fit shrinks neither below 8 points.
MARKER_SIZES = ((20, 7), (100, 5), (300, 3))  # The most points for each size. Any more get the smallest there is.


def drawn(chart: Chart, home: str, sheets: Mapping[str, Sheet]) -> ScatterChart:
    scatter: Any = ScatterChart(scatterStyle="lineMarker", varyColors=False)
    scatter.roundedCorners = False
    scatter.visible_cells_only = False  # Curves come from hidden columns.
    scatter.graphical_properties = GraphicalProperties(solidFill="FFFFFF", ln=_line(RULE))
    scatter.title = _title(chart.title, 11, bold=True) if chart.title else None
    listed = len(chart.series) > 1 and any(series.in_legend for series in chart.series)
    unlisted = [LegendEntry(index, delete=True) for index, series in enumerate(chart.series) if not series.in_legend]
    scatter.legend = Legend("b", unlisted, overlay=False, txPr=_text_style()) if listed else None
    _set_axis(scatter.x_axis, chart.x, "b")
    _set_axis(scatter.y_axis, chart.y, "l")
    scatter.y_axis.crosses = "min"
    scatter.series = [
        _series(series, index, sheets[series.sheet or home], home) for index, series in enumerate(chart.series)
    ]
    scatter.anchor = _anchor(chart, sheets[home])
    return scatter  # type: ignore[no-any-return]


def _anchor(chart: Chart, sheet: Sheet) -> OneCellAnchor | TwoCellAnchor:
    """Either kind keeps the chart's size when rows beside it are deleted."""
    top, left = position(chart.at)

    def corner(column: int, centimetres: float) -> AnchorMarker:
        row, down = top, round(centimetres * CENTIMETRE)
        while down >= (height := round(sheet.heights.get(row, USUAL_ROW) * POINT)):
            row, down = row + 1, down - height
        return AnchorMarker(col=column - 1, row=row - 1, rowOff=down)

    start = corner(left, chart.drop)
    if chart.columns is None:
        return OneCellAnchor(
            start, XDRPositiveSize2D(round(chart.width * CENTIMETRE), round(chart.height * CENTIMETRE))
        )
    start.colOff = 6 * POINT  # Clear of the cells to its left.
    return TwoCellAnchor("oneCell", start, corner(left + chart.columns, chart.drop + chart.height))


def completed(chart: bytes, sheets: Mapping[str, Sheet], from_1904: bool) -> bytes:
    """A chart's XML with what openpyxl cannot write, or is slow at: the numbers that previews draw."""

    def cached(reference: re.Match[str]) -> str:
        values = sheets[unescape(reference[1]).replace("''", "'")].values(reference[2])
        points = "".join(f'<pt idx="{index}"><v>{value!r}</v></pt>' for index, value in _points(values))
        count = f'<formatCode>General</formatCode><ptCount val="{len(values)}"/>'
        return f"{reference[0]}<numCache>{count}{points}</numCache>"

    text = re.sub("<numRef><f>'([^<]*)'!([^<]*)</f>", cached, chart.decode())
    # A chart has its own calendar, and does not take that of the workbook that it is copied to.
    text = text.replace("<roundedCorners", f'<date1904 val="{int(from_1904)}"/><roundedCorners', 1)
    # Without a title of its own, a chart of one series would be given that series' name.
    text = text.replace("<chart><plotArea>", '<chart><autoTitleDeleted val="1"/><plotArea>', 1)
    return text.encode()


def _points(values: Sequence[CellValue]) -> list[tuple[int, float]]:
    numbers = ((index, float(value)) for index, value in enumerate(values) if isinstance(value, int | float))
    return [(index, value) for index, value in numbers if math.isfinite(value)]


def _set_axis(target: Any, axis: Axis, side: str) -> None:
    target.delete = False
    target.axPos = side
    if axis.title_cell:
        target.title = Title(Text(strRef=_text_in(axis.title_cell, axis.title)), overlay=False, txPr=_text_style())
    elif axis.title:
        target.title = _title(axis.title, TEXT_SIZE)
    target.numFmt = NumFmt(axis.number_format, sourceLinked=False)
    target.majorTickMark = target.minorTickMark = "none"
    target.majorUnit = axis.step
    target.tickLblPos = "low"
    target.crosses = "autoZero"
    target.crossBetween = "midCat"
    target.scaling.logBase = 10 if axis.logarithmic else None
    target.majorGridlines = ChartLines(GraphicalProperties(ln=_line("ECEFF3")))
    target.spPr = GraphicalProperties(ln=_line(GREY))
    target.txPr = _text_style()


class _OrderedBars(ErrorBars):
    """openpyxl writes minus before plus, which the schema forbids."""

    __elements__ = ("errDir", "errBarType", "errValType", "noEndCap", "plus", "minus", "spPr")
    __nested__ = ErrorBars.__nested__


class _Series(XYSeries):
    """openpyxl's has room for error bars in one direction only."""

    __elements__ = ("idx", "order", "tx", "spPr", "marker", "errBars", "xVal", "yVal", "smooth")
    __nested__ = XYSeries.__nested__
    errBars: Any = descriptors.Sequence(expected_type=ErrorBars)


def _series(series: Series, index: int, sheet: Sheet, home: str) -> XYSeries:
    def cells(area: str) -> NumRef:
        return NumRef(absolute(area, sheet.name))

    name = printable(series.name)[:LONGEST_TITLE]
    label = SeriesLabel(_text_in(absolute(series.name_cell, home), name)) if series.name_cell else None
    count = len(_points(sheet.values(series.y)))
    bars: Any = [
        _OrderedBars(
            direction,  # type: ignore[arg-type]
            "both",
            "cust",
            noEndCap=count > MARKER_SIZES[1][0],
            plus=NumDataSource(cells(area)),
            minus=NumDataSource(cells(area)),
            spPr=GraphicalProperties(ln=_line(series.colour)),
        )
        for direction, area in (("x", series.x_error), ("y", series.y_error))
        if area
    ]
    return _Series(
        idx=index,
        order=index,
        tx=label or SeriesLabel(v=name),
        spPr=GraphicalProperties(ln=_stroke(series)),
        marker=_marker(series, count),
        errBars=bars,
        xVal=AxDataSource(numRef=cells(series.x)),
        yVal=NumDataSource(cells(series.y)),
        smooth=False,
    )


def _marker(series: Series, count: int) -> Marker:
    size = next((size for most, size in MARKER_SIZES if count <= most), 2)
    if series.x_error or series.y_error:
        size = min(size, 4)  # Short bars must show.
    filled = GraphicalProperties(solidFill=series.colour, ln=LineProperties(noFill=True))
    markers: dict[Mark, Marker] = {
        "points": Marker("circle", size, filled),
        "diamonds": Marker("diamond", size + 2, filled),
        "specks": Marker("circle", min(size, 3), filled),
        "rings": Marker("square", 11, filled),
    }
    return markers.get(series.mark, Marker("none"))


def _stroke(series: Series) -> LineProperties:
    strokes: dict[Mark, tuple[float, Any]] = {
        "line": (1.75, "solid"),
        "dashes": (1.75, "dash"),
        "dots": (1, "sysDash"),
        "hairs": (0.5, "solid"),
    }
    if series.mark not in strokes:
        return LineProperties(noFill=True)
    points, pattern = strokes[series.mark]
    line = _line(series.colour, points)
    line.prstDash = pattern
    return line


def _line(colour: str, points: float = 0.75) -> LineProperties:
    return LineProperties(w=round(points * POINT), solidFill=colour)


def _characters(size: int, bold: bool = False) -> CharacterProperties:
    return CharacterProperties(sz=size * 100, b=bold, solidFill=INK, latin=Font(typeface=FONT))


def _text_style() -> RichText:
    paragraph = Paragraph(ParagraphProperties(defRPr=_characters(TEXT_SIZE)), endParaRPr=_characters(TEXT_SIZE))
    paragraph.r = []  # openpyxl adds an empty run, which does not belong in a style.
    return RichText(p=[paragraph])


def _title(text: str, size: int, bold: bool = False) -> Title:
    """Rich text, which is never read as a formula."""
    run = RegularTextRun(_characters(size, bold), " ".join(printable(text).split())[:LONGEST_TITLE])
    paragraph = Paragraph(ParagraphProperties(defRPr=_characters(size, bold)), r=[run])
    return Title(Text(rich=RichText(p=[paragraph])), overlay=False)


def _text_in(cell: str, text: str) -> StrRef:
    return StrRef(cell, strCache=StrData(1, [StrVal(0, printable(text))]))
