"""Excel as people have it: calculating by hand, counting dates from 1904, and with its VBA reset."""

import datetime
import io
import zipfile

import pytest
from pyopenvba.apps.excel._model import Range

from tests.support.examples import INTERCEPT, SLOPE, TEXTBOOK
from tests.support.excel import Excel, ShownError, assert_tidy
from tests.support.excel.reports import row_of, values

MANUAL = -4135
NEW_YEAR_FROM_1904 = (datetime.date(2027, 1, 1) - datetime.date(1904, 1, 1)).days


def test_under_manual_calculation_refit_reads_and_leaves_a_fresh_sheet(either):
    either.put("B2", [[float(x), 3 * 2.0**x + 1] for x in range(5)])
    either.type_in("Model", "a*b^x + c")
    either.click("Residual table")
    first, sheet = row_of(either, "row 1"), either.api.ActiveSheet
    for row in range(first, first + 5):
        sheet.Range(f"C{row}").Formula = f"=$Z$1*1.5^B{row}-2"
    sheet.Range("Z1").Value2 = 9.0
    assert values(either, "row 1")[1] == 7
    either.api.Calculation = MANUAL
    sheet.Range("Z1").Value2 = 5.0
    either.click("Refit")
    assert either.messages == []
    assert [either.api.Range(f"p_{name}").Value2 for name in "abc"] == pytest.approx([5, 1.5, -2])
    assert values(either, "Totals")[4] == pytest.approx(0, abs=1e-12)
    assert either.api.Calculation == MANUAL


@pytest.mark.parametrize("model", ["y=.5x + 4.5", "=.5x + 4.5"])
def test_after_a_reset_of_vba_the_buttons_still_use_what_the_boxes_show(excel, model):
    excel.type_in("Model", model)
    excel.type_in("Versus", "x - 3")
    excel.type_in("Weights", "1/2")
    excel.type_in("Weights", "")
    excel.reset_vba()
    excel.click("Residual table")
    assert excel.messages == []
    assert values(excel, "Totals") == [72, 62, 58.5, 3.5, 32.25, 57, 5, 41]
    assert excel.addin_book.vba_get("Saved") is True


def test_two_excels_keep_their_own_boxes_through_a_reset_and_leave_nothing_when_they_close(addin, excel):
    excel.type_in("Model", "origin")
    other = Excel(addin, settings=excel.settings)
    other.type_in("Model", "power")
    other.run("ThisWorkbook.Workbook_BeforeClose", False)
    excel.reset_vba()
    assert excel.other_window.shown("Model") == "origin"
    excel.run("ThisWorkbook.Workbook_BeforeClose", False)
    assert excel.settings == {}


def test_typing_in_a_box_writes_to_no_cell_as_that_would_clear_undo(either, monkeypatch):
    written = []
    for name in ("value", "value2", "formula"):
        monkeypatch.setattr(Range._vba_members[name], "setter", lambda *cells: written.append(cells))
    either.type_in("Model", "power")
    either.type_in("Weights", "1/x")
    assert written == []


def from_1904(excel):
    excel.api.ActiveWorkbook.Date1904 = True
    excel.put("B2", [[float(NEW_YEAR_FROM_1904 + x), y] for x, y in TEXTBOOK])
    excel.api.Range("B2:B6").NumberFormat = "yyyy-mm-dd"


def test_real_dates_from_1904_keep_the_workbooks_own_numbers(excel):
    from_1904(excel)
    assert excel.calculate(f"=LSQ_PREDICT({NEW_YEAR_FROM_1904},B2:C6)") == pytest.approx(INTERCEPT)
    assert excel.calculate("=LSQ_INVERSE(10,B2:C6)") - NEW_YEAR_FROM_1904 == pytest.approx((10 - INTERCEPT) / SLOPE)
    excel.click("Residual table")
    assert values(excel, "row 1")[0] == NEW_YEAR_FROM_1904 + 3
    with zipfile.ZipFile(io.BytesIO(excel.opened[0])) as report:
        assert b'date1904 val="1"' in report.read("xl/charts/chart1.xml")
        assert b'date1904="1"' in report.read("xl/workbook.xml")


@pytest.mark.parametrize("new_x", ['"2027-01-01"', "E1", '{"1 Jan 2027","2 Jan 2027"}'])
def test_a_function_refuses_a_date_in_text_that_would_be_four_years_out(excel, new_x):
    from_1904(excel)
    excel.put("E1", [["'2027-01-01 12:00"]])
    assert isinstance(excel.calculate(f"=LSQ_PREDICT({new_x},B2:C6)"), ShownError)


def test_a_button_refuses_a_date_in_text_that_would_be_four_years_out(either, scratch):
    from_1904(either)
    either.put("B4", [["'2027-01-16"]], select=False)
    either.click("Residual table")
    (sentence,) = either.messages
    assert "'2027-01-16'" in sentence
    assert "from 1904" in sentence
    assert_tidy(either, scratch, ["Sheet1"])
