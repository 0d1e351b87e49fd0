"""Native scatter charts.

Where an element is missing Excel assumes the worst: no axes, a title over the plot, a colour for each point, smoothed
lines and round corners. LibreOffice forgives all of that, so each is set here and the tests read the XML.
"""

import math
import re
from collections.abc import Mapping, Sequence
from html import unescape
from typing import Any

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
from openpyxl.chart.legend import Legend, LegendEntry
from openpyxl.chart.marker import Marker
from openpyxl.chart.series import SeriesLabel, XYSeries
from openpyxl.chart.shapes import GraphicalProperties
from openpyxl.chart.text import RichText, Text
from openpyxl.chart.title import Title
from openpyxl.drawing.line import LineProperties
from openpyxl.drawing.spreadsheet_drawing import AnchorMarker, OneCellAnchor
from openpyxl.drawing.text import CharacterProperties, Font, Paragraph, ParagraphProperties, RegularTextRun
from openpyxl.drawing.xdr import XDRPositiveSize2D

from lsqsheet.sheets.addresses import absolute, position
from lsqsheet.sheets.description import Axis, CellValue, Chart, Series, Sheet
from lsqsheet.sheets.render.texts import printable
from lsqsheet.sheets.styles import FONT, GREY, INK, RULE

POINT, CENTIMETRE = 12_700, 360_000  # In the drawing's own units.
LONGEST_TITLE = 255


def drawn(chart: Chart, home: str, sheets: Mapping[str, Sheet]) -> ScatterChart:
    scatter: Any = ScatterChart(scatterStyle="lineMarker", varyColors=False)
    scatter.roundedCorners = False
    scatter.visible_cells_only = False  # Curves come from hidden columns.
    scatter.graphical_properties = GraphicalProperties(solidFill="FFFFFF", ln=_line(RULE))
    scatter.title = _title(chart.title, 11, bold=True)
    unlisted = [LegendEntry(index, delete=True) for index, series in enumerate(chart.series) if not series.in_legend]
    scatter.legend = Legend("b", unlisted, overlay=False, txPr=_text_style()) if len(chart.series) > 1 else None
    _set_axis(scatter.x_axis, chart.x, "b")
    _set_axis(scatter.y_axis, chart.y, "l")
    scatter.y_axis.crosses = "min"
    scatter.series = [_series(series, index, sheets[series.sheet or home]) for index, series in enumerate(chart.series)]
    # Anchored by one corner, a chart keeps its size when rows beside it are deleted.
    row, column = position(chart.at)
    scatter.anchor = OneCellAnchor(
        AnchorMarker(col=column - 1, row=row - 1),
        XDRPositiveSize2D(round(chart.width * CENTIMETRE), round(chart.height * CENTIMETRE)),
    )
    return scatter  # type: ignore[no-any-return]


def with_caches(chart: bytes, sheets: Mapping[str, Sheet]) -> bytes:
    """A chart's XML with the numbers that previews and Protected View draw. openpyxl is slow at this."""

    def cached(reference: re.Match[str]) -> str:
        values = sheets[unescape(reference[1]).replace("''", "'")].values(reference[2])
        points = "".join(f'<pt idx="{index}"><v>{value!r}</v></pt>' for index, value in _points(values))
        count = f'<formatCode>General</formatCode><ptCount val="{len(values)}"/>'
        return f"{reference[0]}<numCache>{count}{points}</numCache>"

    return re.sub("<numRef><f>'([^<]*)'!([^<]*)</f>", cached, chart.decode()).encode()


def _points(values: Sequence[CellValue]) -> list[tuple[int, float]]:
    numbers = ((index, float(value)) for index, value in enumerate(values) if isinstance(value, int | float))
    return [(index, value) for index, value in numbers if math.isfinite(value)]


def _set_axis(target: Any, axis: Axis, side: str) -> None:
    target.delete = False
    target.axPos = side
    target.title = _title(axis.title, 9) if axis.title_cell is None else _linked_title(axis.title, axis.title_cell)
    target.numFmt = NumFmt(axis.number_format, sourceLinked=False)
    target.majorTickMark = target.minorTickMark = "none"
    target.tickLblPos = "low"
    target.crosses = "autoZero"
    target.crossBetween = "midCat"
    target.scaling.logBase = 10 if axis.logarithmic else None
    target.majorGridlines = ChartLines(GraphicalProperties(ln=_line("ECEFF3")))
    target.spPr = GraphicalProperties(ln=_line(GREY))
    target.txPr = _text_style()


def _series(series: Series, index: int, sheet: Sheet) -> XYSeries:
    x, y = (NumRef(absolute(area, sheet.name)) for area in (series.x, series.y))
    if series.mark in ("points", "diamonds"):
        count = len(_points(sheet.values(series.y)))
        size = 7 if count <= 60 else 5 if count <= 500 else 3
        shape: Any = "circle" if series.mark == "points" else "diamond"
        marker = Marker(
            shape,
            size + (shape == "diamond"),
            GraphicalProperties(solidFill=series.colour, ln=LineProperties(noFill=True)),
        )
        line = LineProperties(noFill=True)
    else:
        marker = Marker("none")
        line = _line(series.colour, 1.75)
        line.prstDash = "dash" if series.mark == "dashes" else "solid"
    return XYSeries(
        idx=index,
        order=index,
        tx=SeriesLabel(v=printable(series.name)[:LONGEST_TITLE]),
        spPr=GraphicalProperties(ln=line),
        marker=marker,
        xVal=AxDataSource(numRef=x),
        yVal=NumDataSource(numRef=y),
        smooth=False,
    )


def _line(colour: str, points: float = 0.75) -> LineProperties:
    return LineProperties(w=round(points * POINT), solidFill=colour)


def _characters(size: int, bold: bool = False) -> CharacterProperties:
    return CharacterProperties(sz=size * 100, b=bold, solidFill=INK, latin=Font(typeface=FONT))


def _text_style() -> RichText:
    paragraph = Paragraph(ParagraphProperties(defRPr=_characters(9)), endParaRPr=_characters(9))
    paragraph.r = []  # openpyxl adds an empty run, which does not belong in a style.
    return RichText(p=[paragraph])


def _title(text: str, size: int, bold: bool = False) -> Title:
    """Rich text, which is never read as a formula."""
    run = RegularTextRun(_characters(size, bold), " ".join(printable(text).split())[:LONGEST_TITLE])
    paragraph = Paragraph(ParagraphProperties(defRPr=_characters(size, bold)), r=[run])
    return Title(Text(rich=RichText(p=[paragraph])), overlay=False)


def _linked_title(text: str, cell: str) -> Title:
    cache = StrData(1, [StrVal(0, printable(text))])
    return Title(Text(strRef=StrRef(cell, strCache=cache)), overlay=False, txPr=_text_style())
