"""The ribbon, from its callbacks in the built add-in, through real xlwings objects, to the user's workbook."""

import io
import itertools
import random
import re
import zipfile
from pathlib import Path
from urllib.parse import urlparse
from urllib.request import url2pathname

import numpy as np
import pytest

from lsqsheet.hosts import commands
from lsqsheet.hosts.excel import buttons
from lsqsheet.sheets.templates import TEMPLATES
from tests.support.examples import RSS, SLOPE, TEXTBOOK
from tests.support.excel import Excel, assert_tidy
from tests.support.excel.reports import row_of, values
from tests.support.shared import ROOT


def texts(excel):
    return " ".join(cell for row in excel.api.ActiveSheet.UsedRange.Value2 for cell in row if isinstance(cell, str))


def test_residual_table_adds_the_formulas_and_leaves_the_users_cells(either, scratch):
    before = either.api.ActiveSheet.UsedRange.Formula
    either.click("Residual table")
    assert either.messages == []
    assert_tidy(either, scratch, ["Sheet1", "Residuals"])
    assert either.api.Worksheets("Sheet1").UsedRange.Formula == before
    first, totals = row_of(either, "row 1"), row_of(either, "Totals")
    assert either.api.Range(f"B{first}:C{first + 4}").Value2 == tuple(map(tuple, TEXTBOOK))
    for address in (f"D{first}:I{first + 4}", f"B{totals}:I{totals}"):
        assert all(cell.startswith("=") for row in either.api.Range(address).Formula for cell in row)
    assert values(either, "Totals", "B:F") == pytest.approx([72, 62, 62, 0, RSS], abs=1e-9)


def test_the_boxes_give_the_textbooks_two_lines(either):
    either.type_in("Model", "y=.5x + 4.5")
    either.type_in("Versus", "y=x – 3")
    either.click("Residual table")
    assert values(either, "Totals") == [72, 62, 58.5, 3.5, 32.25, 57, 5, 41]


def test_every_window_shows_what_was_typed(excel):
    typed = {"Model": "power", "Versus": "x", "Weights": "1/y"}
    for box, text in typed.items():
        excel.type_in(box, text)
    assert {box: excel.other_window.shown(box) for box in typed} == typed


def test_the_weights_box_fills_column_j(either):
    either.type_in("Weights", "1/x^2")
    either.click("Residual table")
    assert values(either, "row 2", "I:J")[1] == pytest.approx(0.01)


def test_show_working(either):
    either.click("Show working")
    assert values(either, "Totals", "B:H") == pytest.approx([72, 62, 1320, 1099, 62, 0, RSS], abs=1e-9)


def test_compare_models(either, scratch):
    either.click("Compare models")
    assert_tidy(either, scratch, ["Sheet1", "Compare"])
    assert pytest.approx(RSS) in [cell for row in either.api.ActiveSheet.UsedRange.Value2 for cell in row]


@pytest.mark.parametrize(
    ("label", "model"),
    [
        ("Residual table", "line"),
        ("Residual table", "exponential"),
        ("Show working", ""),
        ("Compare models", ""),
        ("Calibration", ""),
    ],
)
def test_nothing_on_the_sheet_can_link_back_to_the_temporary_file(excel, label, model):
    """A copy keeps a link for each reference to another sheet, each workbook-wide name, and each name in a chart."""
    excel.type_in("Model", model)
    excel.click(label)
    own = excel.api.ActiveSheet.Name
    with zipfile.ZipFile(io.BytesIO(excel.opened[0])) as package:
        parts = {name: package.read(name).decode() for name in package.namelist() if name.endswith(".xml")}
    assert parts["xl/workbook.xml"].count("<sheet ") == 1
    assert all("localSheetId" in tag for tag in re.findall("<definedName [^>]*>", parts["xl/workbook.xml"]))
    references = [f for name in parts if "charts/" in name for f in re.findall(r"<(?:c:)?f>([^<]*)<", parts[name])]
    assert references or label == "Compare models"
    assert [f for f in references if not re.fullmatch(rf"'?{own}'?!\$[A-Z]+\$\d+(:\$[A-Z]+\$\d+)?", f)] == []
    assert not any("[" in name.RefersTo for name in excel.api.ActiveWorkbook.Names)


def test_a_second_report_takes_a_free_name_and_its_own_estimates(either, scratch):
    either.click("Residual table")
    either.api.Worksheets("Sheet1").Activate()
    either.put("B2", [[x, 2 * y] for x, y in TEXTBOOK])
    either.click("Residual table")
    assert_tidy(either, scratch, ["Sheet1", "Residuals (2)", "Residuals"])
    assert values(either, "Totals")[4] == pytest.approx(4 * RSS)
    either.api.Worksheets("Residuals").Activate()
    assert values(either, "Totals")[4] == pytest.approx(RSS)


@pytest.mark.parametrize("selection", ["C4", "B:C", "2:6", "A:XFD", "B2:B6,C2:C6", "C:C,B:B", "B2:C3,B4:C6"])
def test_ways_of_selecting(either, selection):
    either.api.Range(selection).Select()
    either.click("Residual table")
    assert values(either, "Totals")[4] == pytest.approx(RSS)


def as_table(excel):
    excel.put("B1", [["dose", "response"]])
    return excel.api.ActiveSheet.ListObjects.Add(1, excel.api.Range("B1:C6"), None, 1)


@pytest.mark.parametrize("selection", ["C4", "B1:C7", "B:C"])
def test_a_tables_totals_row_is_no_point(either, selection):
    table = as_table(either)
    table.ShowTotals = True
    table.ListColumns(1).TotalsCalculation = 2  # An average, in place of the label
    either.put("H12", [["A note, so that the totals are not the last row in use"]])
    either.api.Range(selection).Select()
    either.click("Residual table")
    assert values(either, "Totals")[:2] == [72, 62]


def test_one_cell_of_a_table_means_the_table_and_not_its_neighbours(excel):
    excel.put("D1", [["cost"], *[[1.0 + row] for row in range(5)]])
    as_table(excel)
    excel.api.Range("B3").Select()
    excel.click("Residual table")
    assert values(excel, "Totals")[:2] == [72, 62]


def test_filtered_rows_are_left_out_and_the_sheet_says_so(either):
    either.put("B1", [["dose", "response"]])
    either.api.Range("B1:C6").AutoFilter(1, "<>10")
    either.api.Range("B1:C6").Select()
    either.click("Residual table")
    assert values(either, "Totals")[:2] == [62, 55]
    assert "Row 3 was left out" in texts(either)


@pytest.mark.parametrize(("filtering", "total"), [(True, 62), (False, 72), (None, 72)])
def test_hidden_rows_of_a_table_are_left_out_only_by_its_filter(excel, filtering, total):
    as_table(excel)
    excel.api.Range("3:3").Hidden = True
    excel.table_filtering = filtering
    excel.api.Range("B:C").Select()
    excel.click("Residual table")
    assert values(excel, "Totals")[0] == total


def test_every_digit_and_date_reaches_the_report(either):
    generator = random.Random(3)
    points = [[46000.5 + day, generator.gauss(0, 1) * 10 ** generator.randint(-9, 9)] for day in range(12)]
    either.put("B2", points)
    either.api.Range("B2:B13").NumberFormat = "yyyy-mm-dd hh:mm"
    either.click("Residual table")
    first = row_of(either, "row 1")
    assert either.api.Range(f"B{first}:C{first + 11}").Value2 == tuple(map(tuple, points))
    assert "yy" in either.api.Range(f"B{first}").NumberFormat


def test_what_the_user_types_arrives_intact_and_on_no_command_line(either, monkeypatch):
    typed = "a*\"é\" & 'Łτ' %PATH% $(id) `id` | ^ \\ – 日本"
    arrived = []
    write_report = commands.write_report
    monkeypatch.setattr(commands, "write_report", lambda *a, **k: (arrived.append(a[3]), write_report(*a, **k)))
    for box in ("Model", "Versus", "Weights"):
        either.type_in(box, box + typed)
    either.click("Residual table")
    assert [arrived[0][box.lower()] for box in ("Model", "Versus", "Weights")] == [
        box + typed for box in ("Model", "Versus", "Weights")
    ]
    assert "%PATH%" not in str(either.commands)
    assert len(either.messages) == 1


def test_a_model_and_headers_beyond_ascii_are_fitted(either):
    either.put("B1", [["Größe", '\'=yield "A" & 5%']])
    either.api.Range("B1:C6").Select()
    either.type_in("Model", "α*Größe + β")
    either.click("Residual table")
    assert values(either, "Totals")[4] == pytest.approx(RSS)
    assert '=yield "A" & 5%' in texts(either)


def test_refit_refreshes_a_curves_estimates(either, scratch):
    either.put("B2", [[float(x), 3 * 2.0**x + 1] for x in range(5)])
    either.type_in("Model", "a*b^x + c")
    either.click("Residual table")
    either.put(f"C{row_of(either, 'row 1')}", [[5 * 1.5**x - 2] for x in range(5)])
    assert values(either, "Totals")[4] > 100
    either.type_in("Model", "line")
    either.click("Refit")
    assert either.messages == []
    assert [either.api.Range(f"p_{name}").Value2 for name in "abc"] == pytest.approx([5, 1.5, -2])
    assert values(either, "Totals")[4] == pytest.approx(0, abs=1e-12)
    assert_tidy(either, scratch, ["Sheet1", "Residuals"])


def test_refit_mends_a_report_of_format_1(either):
    sheet = either.api.Workbooks.Open(str(ROOT / "tests/sheets/format_1/weighted_line.xlsx")).ActiveSheet
    for _ in range(2):
        either.click("Refit")
    assert either.messages == []
    first, last = row_of(either, "row 1"), row_of(either, "Totals") - 2
    either.put(f"C{first}", [[99.0]])
    x, y, weights = (np.ravel(sheet.Range(f"{column}{first}:{column}{last}").Value2) for column in "BCJ")
    assert sheet.Range("p_slope").Value2 == pytest.approx(np.polyfit(x, y, 1, w=weights**0.5)[0])
    assert any("0*COUNT(" in cell for row in sheet.UsedRange.Formula for cell in row)


def test_the_worksheet_shows_and_not_its_key(either, scratch):
    either.click("Worksheet")
    assert_tidy(either, scratch, ["Sheet1", "Worksheet", "Key"])
    assert either.api.ActiveSheet.Name == "Worksheet"


def test_with_groups_the_table_is_the_groups_sheet(either, scratch):
    rows = ([batch, x, size * y] for batch, size in (("A", 1), ("B", 3)) for x, y in TEXTBOOK)
    either.put("E1", [["Batch", "x", "y"], *rows])
    either.type_in("Groups", "Batch")
    either.click("Residual table")
    either.click("Refit")
    assert either.messages == []
    assert_tidy(either, scratch, ["Sheet1", "Groups"])
    assert pytest.approx(3 * SLOPE) in [cell for row in either.api.ActiveSheet.UsedRange.Value2 for cell in row]


def test_calibration(either, scratch):
    either.click("Calibration")
    assert_tidy(either, scratch, ["Sheet1", "Calibration"])
    assert either.api.Range("p_slope").Value2 == pytest.approx(SLOPE)


def test_refit_writes_text_as_text(excel, monkeypatch):
    written = [(1, 1, "=1+1"), (2, 1, "1/2"), (3, 1, 0.5), (2, 2, None)]
    monkeypatch.setattr("lsqsheet.hosts.commands.refit", lambda grid: written)
    excel.click("Refit")
    assert excel.api.Range("A1:B3").Value2 == (("=1+1", None), ("1/2", None), (0.5, 10.0))


@pytest.mark.parametrize("name", TEMPLATES)
def test_a_template_opens_as_an_unsaved_copy_even_with_no_workbook(addin, scratch, name):
    excel = Excel(addin, "mac" if name == "line" else "windows")
    excel.click(TEMPLATES[name].title, inside="menu")
    assert excel.messages == []
    assert (excel.api.ActiveWorkbook.Name, excel.api.ActiveWorkbook.Path) == (f"{name}1", "")
    assert "Data" in excel.sheet_names
    assert (scratch(), excel.api.StatusBar) == ([], False)


def test_help_opens_the_manual(either, monkeypatch):
    shown = []
    monkeypatch.setattr("webbrowser.open", shown.append)
    either.click("Help")
    assert "LSQ_FIT" in Path(url2pathname(urlparse(*shown).path)).read_text("utf-8")


def test_long_work_shows_in_the_status_bar_which_is_then_put_back(either, monkeypatch):
    shown = []
    member = type(either.application)._vba_members["statusbar"]
    either.api.StatusBar = "Another macro's text"
    monkeypatch.setattr(member, "setter", lambda self, text: (shown.append(text), setattr(self, "status_bar", text)))
    monkeypatch.setattr(buttons, "monotonic", itertools.count().__next__)
    either.click("Residual table")
    assert "lsqsheet: fitting..." in shown
    assert any(text.endswith("%") for text in shown)
    assert either.api.StatusBar == "Another macro's text"
