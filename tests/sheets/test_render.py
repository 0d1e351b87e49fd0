import io
import time
import tracemalloc
import zipfile
from xml.etree import ElementTree

import numpy as np
import openpyxl
import pytest

from lsqsheet.errors import LsqError
from lsqsheet.grid import CellError
from lsqsheet.sheets.description import (
    Axis,
    Cell,
    Chart,
    DefinedName,
    Height,
    Highlight,
    Page,
    Run,
    Series,
    Sheet,
    Validation,
    Width,
)
from lsqsheet.sheets.render import render
from lsqsheet.sheets.styles import HEADER, INPUT, WARNING
from tests.support.workbooks import recalculated, saved, structural_faults

CHART = {"c": "http://schemas.openxmlformats.org/drawingml/2006/chart"}


def two_sheets():
    data = Sheet(
        "Bob's <data>",
        (
            Cell("A1", "x & y", HEADER, span=2),
            Run("A2", 4, np.array([1.0, 2.0, np.nan, 0.1 + 0.2]), INPUT),
            Run("B2", 4, [2, 4, CellError.NA, 0.6], formula='IF(A{row}="",NA(),2*A{row})'),
            DefinedName("inputs", "A2:A5", workbook=True),
            Width("A", 20, style=INPUT),
            Width("B", hidden=True),
            Height(9, 30),
            Highlight("A2:A5", "A2>1", WARNING),
            Validation("A2:A5", "Type a number."),
            Validation("C1", "Pick one.", choices=("1", "1/x")),
        ),
        frozen_at="A2",
    )
    series = [Series("=1+1", "A2:A5", "B2:B5", mark, sheet=data.name) for mark in ("points", "line")]
    chart = Chart("C1", "=2+2", Axis("x", logarithmic=True), Axis("y", title_cell="Result!$B$1"), tuple(series))
    sums = (Cell("A1", 3.3, formula="SUM(inputs)"), Run("A2", 2, [4.3, 5.3], formula="A{row-1}+1"), Cell("B1", "y"))
    return [data, Sheet("Result", (*sums, DefinedName("total", "A1"), chart), Page("A1:K20"))]


def test_constants_formulas_and_cached_values_arrive_exactly(tmp_path):
    path = saved(two_sheets(), tmp_path / "book.xlsx")
    data, result = openpyxl.load_workbook(path, data_only=True).worksheets
    assert list(data.values)[:5] == [("x & y", None), (1, 2), (2, 4), (None, "#N/A"), (0.30000000000000004, 0.6)]
    assert [cell.value for cell in result["A"][:3]] == [3.3, 4.3, 5.3]
    assert [cell.value for cell in openpyxl.load_workbook(path)["Result"]["A"][:3]] == [
        "=SUM(inputs)",
        "=A1+1",
        "=A2+1",
    ]
    assert recalculated(path).get_cell_value(1, 3, 1) == pytest.approx(5.3)
    assert structural_faults(path) == []


def test_names_keep_their_scope(tmp_path):
    book = openpyxl.load_workbook(saved(two_sheets(), tmp_path / "book.xlsx"))
    assert book.defined_names["inputs"].attr_text == "'Bob''s <data>'!$A$2:$A$5"
    assert list(book["Result"].defined_names) == ["total"]


def test_charts_say_all_that_excel_would_otherwise_get_wrong(tmp_path):
    chart = ElementTree.fromstring(
        zipfile.ZipFile(saved(two_sheets(), tmp_path / "book.xlsx")).read("xl/charts/chart1.xml")
    )

    def settings(path):
        return [element.get("val") for element in chart.iterfind(f".//{path}", CHART)]

    assert settings("c:valAx/c:delete") == ["0", "0"]
    assert settings("c:title/c:overlay") == ["0"] * 3
    assert settings("c:legend/c:overlay") == settings("c:varyColors") == settings("c:roundedCorners") == ["0"]
    assert settings("c:plotVisOnly") == ["0"]
    assert settings("c:scatterStyle") == ["lineMarker"]
    assert settings("c:smooth") == ["0", "0"]
    assert settings("c:marker/c:symbol") == ["circle", "none"]
    cache = chart.find(".//c:yVal/c:numRef/c:numCache", CHART)
    assert [(point.get("idx"), float(point[0].text)) for point in cache.iterfind("c:pt", CHART)] == [
        ("0", 2),
        ("1", 4),
        ("3", 0.6),
    ]
    assert not [formula.text for formula in chart.iterfind(".//c:f", CHART) if "+" in formula.text]


def test_the_same_sheets_give_the_same_bytes_on_another_day(monkeypatch):
    first, second = io.BytesIO(), io.BytesIO()
    render(two_sheets(), first)
    tomorrow = time.time() + 86_400
    monkeypatch.setattr(time, "time", lambda: tomorrow)
    render(two_sheets(), second)
    assert first.getvalue() == second.getvalue()
    assert b"2000-01-01T00:00:00Z</dcterms:modified>" in zipfile.ZipFile(first).read("docProps/core.xml")


@pytest.mark.parametrize(
    "text", ["=1+1", "1-2", "+A1", "@x", "#N/A", "{row}", " a <b> & 'c' \"d\" ", "_x0041_", "µ\n€"]
)
def test_text_stays_text(text, libreoffice, tmp_path):
    path = saved([Sheet("Text", (Cell("A1", text),))], tmp_path / "text.xlsx")
    with libreoffice.open(path, recalculate=True) as book:
        assert type(book.value("A1")) is str
        assert book.value("A1") == text
    assert openpyxl.load_workbook(path).active["A1"].quotePrefix == (text != "µ\n€")


def test_characters_that_xml_cannot_hold_become_spaces(tmp_path):
    path = saved([Sheet("Text", (Cell("A1", "a\x00b\x1bc\ud800d"),))], tmp_path / "text.xlsx")
    assert openpyxl.load_workbook(path).active["A1"].value == "a b c d"


@pytest.mark.parametrize(
    ("sheet", "words"),
    [
        (Sheet("Long", (Run("A3", 1_048_575, numbered="row "),)), "1,048,575 rows is too long .* room for 1,048,574"),
        (Sheet("Wide", (Cell("B2", formula="1+" * 4096 + "1"),)), "Wide!B2 would have 8,194 characters"),
        (Sheet("Deep", (Cell("A1", formula="ABS(" * 65 + "1" + ")" * 65),)), "nest more than the 64"),
        (Sheet("Quote", (Cell("A1", formula='"' + "a" * 256 + '"'),)), "255 characters"),
        (Sheet("a/b", ()), "not a legal name"),
        (Sheet("s" * 32, ()), "not a legal name"),
    ],
)
def test_what_excel_cannot_hold_is_refused_before_the_first_byte(sheet, words):
    stream = io.BytesIO()
    with pytest.raises(LsqError, match=words):
        render([sheet], stream)
    assert stream.getvalue() == b""


def test_what_just_fits_is_written(tmp_path):
    nested = "(" * 10 + "ABS(" * 64 + "-1" + ")" * 74
    cells = (Cell("A1", formula="1+" * 4095 + "1"), Cell("A2", formula=nested), Cell("A1048576", "last"))
    assert (
        openpyxl.load_workbook(saved([Sheet("Full", cells)], tmp_path / "full.xlsx")).active["A1048576"].value == "last"
    )


def test_a_cell_described_twice_is_a_mistake():
    with pytest.raises(ValueError, match="Twice!A2 is described twice"):
        render([Sheet("Twice", (Run("A1", 3), Cell("A2", 1)))], io.BytesIO())


def test_long_sheets_stream_in_flat_memory_and_report_progress(tmp_path):
    def peak(count):
        values = np.arange(count) / 7
        runs = (Run("A1", count, numbered="row "), Run("B1", count, values, formula="(ROW()-1)/7"))
        steps = []
        with (tmp_path / "long.xlsx").open("wb") as stream:
            tracemalloc.start()
            render([Sheet("Long", runs)], stream, lambda done, total: steps.append((done, total)))
            used = tracemalloc.get_traced_memory()[1]
            tracemalloc.stop()
        assert len(steps) > 2
        assert steps == sorted(set(steps))
        assert steps[-1] == (count, count)
        return used

    peak(10_000)
    assert peak(60_000) < 1.3 * peak(10_000)
    rows = list(openpyxl.load_workbook(tmp_path / "long.xlsx", data_only=True).active.values)
    assert rows == [(f"row {index + 1}", index / 7) for index in range(10_000)]


def test_computed_values_reach_cells_and_charts(tmp_path):
    chart = Chart("D1", "Squares", Axis("x"), Axis("y"), (Series("y", "A1:A3", "B1:B3"),))
    bare = Sheet("Squares", (Run("A1", 3, [1, 2, 3]), Run("B1", 3, formula="A{row}^2"), chart))
    model = recalculated(saved([bare], tmp_path / "bare.xlsx"))
    path = saved([bare.with_values(lambda row, column: model.get_cell_value(0, row, column))], tmp_path / "full.xlsx")
    assert list(openpyxl.load_workbook(path, data_only=True).active.values) == [(1, 1), (2, 4), (3, 9)]
    assert b'<pt idx="2"><v>9.0</v>' in zipfile.ZipFile(path).read("xl/charts/chart1.xml")


def test_a_shared_formula_is_stored_once_and_works_in_every_row(libreoffice, tmp_path):
    runs = (
        Run("A1", 5, [1, 2, 3, 4, 5]),
        Run("B2", 4, formula="A{row}*A{row-1}+$A$5", shared=True),
        Run("C3", 2, formula="-B{row}", shared=True),
    )
    path = saved([Sheet("Shared", runs)], tmp_path / "shared.xlsx")
    assert zipfile.ZipFile(path).read("xl/worksheets/sheet1.xml").count(b"$A$5") == 1
    assert structural_faults(path) == []
    assert recalculated(path).get_cell_value(0, 4, 3) == -17
    with libreoffice.open(path, recalculate=True) as book:
        assert book.values("B2:C5") == [[7, ""], [11, -11], [17, -17], [25, ""]]


def test_every_cell_format_sets_its_own_font_so_that_a_copy_keeps_it(tmp_path):
    styles = ElementTree.fromstring(zipfile.ZipFile(saved(two_sheets(), tmp_path / "book.xlsx")).read("xl/styles.xml"))
    sheet = ElementTree.fromstring(zipfile.ZipFile(tmp_path / "book.xlsx").read("xl/worksheets/sheet2.xml"))
    formats, parents = (
        styles.find("{*}cellXfs"),
        {each.get("xfId"): each.get("name") for each in styles.find("{*}cellStyles")},
    )
    used = [formats[int(cell.get("s"))] for cell in sheet.iterfind(".//{*}c")]
    assert {(each.get("applyFont"), parents[each.get("xfId")]) for each in used} == {("1", "lsqsheet")}


def test_a_legend_survives_a_new_sheet(libreoffice, tmp_path):
    with libreoffice.open(saved(two_sheets(), tmp_path / "book.xlsx")) as book:
        book.document.Sheets.insertNewByName("New", 0)
        diagram = book.sheet("Result").Charts.getByIndex(0).EmbeddedObject.FirstDiagram
        series = diagram.CoordinateSystems[0].ChartTypes[0].DataSeries[0]
        assert [data.Label.TextualData for data in series.DataSequences if data.Label] == [["=1+1"]]
