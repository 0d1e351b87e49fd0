"""Choosing columns in the ribbon before fitting, and what becomes of a choice afterwards."""

import statistics

import pytest
from pyopenvba.interpreter._values import VBAInt

from tests.support.examples import SLOPE, TEXTBOOK
from tests.support.excel import Excel

CANCEL, YES, NO = (VBAInt(number, "Integer") for number in (2, 6, 7))
HEADERS = ["Dose", "Größe", "Mass"]
MASSES = [21.0, 29.0, 52.0, 58.0, 93.0]
TABLE = [HEADERS, *([x, y, mass] for (x, y), mass in zip(TEXTBOOK, MASSES, strict=True))]
X, Y = zip(*TEXTBOOK, strict=True)


def slope(excel):
    return excel.api.Range("p_slope").Value2


def on_the_table(excel):
    excel.put("H1", TABLE)
    excel.select("I3")
    return excel


def test_the_pickers_list_the_headers_and_show_the_choice(either):
    ribbon = on_the_table(either).other_window
    for label in ("Y", "X", "Uncertainty"):
        assert ribbon.entries(label) == ["(automatic)", *HEADERS]
    assert ribbon.entries("Groups") == ["(automatic)", *HEADERS, "columns"]
    assert [ribbon.shown(label) for label in ("Y", "X", "Uncertainty")] == ["(Mass)", "(Dose; Größe)", ""]


def test_the_choice_that_is_shown_follows_the_selection_the_cells_and_the_other_boxes(excel):
    ribbon = on_the_table(excel).other_window
    assert ribbon.shown("Y") == "(Mass)"
    excel.select("H1:I6")
    assert ribbon.shown("Y") == "(Größe)"
    excel.type_in("Y", "Dose")
    assert (ribbon.shown("Y"), ribbon.shown("X")) == ("Dose", "(Größe)")
    excel.type_in("Y", "(automatic)")
    assert ribbon.shown("Y") == "(Größe)"
    excel.put("I2", [[None]] * 5, select=False)
    excel.run("ThisWorkbook.watchedExcel_SheetChange", excel.api.ActiveSheet.target, excel.api.Range("I2:I6").target)
    assert ribbon.shown("Y") != "(Größe)"


def test_python_is_asked_once_for_a_table_and_only_when_the_tab_is_drawn(excel):
    ribbon = on_the_table(excel).other_window
    assert excel.commands == []
    for cell in ("H2", "J4"):
        excel.select(cell)
        assert ribbon.shown("Y") and ribbon.shown("X")
    assert len(excel.commands) == 1


def test_a_large_table_waits_until_a_list_is_opened(excel):
    on_the_table(excel).put("J7000", [[1.0]])
    excel.select("H:J")
    assert (excel.other_window.shown("Y"), excel.commands) == ("", [])
    assert "Mass" in excel.other_window.entries("Y")


def test_the_pickers_stay_quiet_without_a_workbook_or_python(addin, excel):
    excel.python_starts = False
    for each in (Excel(addin), excel):
        assert (each.other_window.shown("Y"), each.other_window.entries("Y"), each.messages) == ("", [], [])


def test_what_is_picked_is_fitted(either):
    on_the_table(either).type_in("Y", "Größe")
    either.type_in("X", "Dose")
    assert "Dose; Mass" in either.other_window.entries("X")
    either.click("Residual table")
    assert (either.messages, slope(either)) == ([], pytest.approx(SLOPE))


def test_when_the_reader_has_to_ask_the_picker_is_the_answer(excel):
    excel.put("H1", [["Dose", "Response", "Spread"], *([x, y, 0.05 * y + x % 2 / 10] for x, y in TEXTBOOK)])
    excel.select("H2")
    assert excel.other_window.shown("Y") == "(choose)"
    excel.click("Residual table")
    assert '"Response" in Y' in excel.messages.pop()
    excel.type_in("Y", "Response")
    excel.type_in("X", "Dose")
    excel.click("Residual table")
    assert slope(excel) == pytest.approx(SLOPE)


def weighted_then_moved(excel):
    """Weights were chosen for the textbook's table, and now a copy of it is selected."""
    excel.type_in("Model", "line")
    excel.type_in("Weights", "1/x")
    excel.put("H2", TEXTBOOK)


def weighted_slope():
    weights = [1 / x for x in X]
    x, y = (statistics.fmean(column, weights) for column in (X, Y))
    return sum((a - x) * (b - y) / a for a, b in TEXTBOOK) / sum((a - x) ** 2 / a for a in X)


@pytest.mark.parametrize(("reply", "expected", "left"), [(YES, weighted_slope(), "1/x"), (NO, SLOPE, "")])
def test_a_choice_for_one_table_is_used_for_another_only_if_the_user_says_so(excel, reply, expected, left):
    weighted_then_moved(excel)
    excel.interpreter.answers.append(reply)
    for _ in range(2):
        excel.api.Worksheets("Sheet1").Activate()
        excel.click("Residual table")
        assert slope(excel) == pytest.approx(expected)
    (question,) = excel.messages
    assert question.endswith("?\n\nWeights: 1/x")
    assert (excel.other_window.shown("Weights"), excel.other_window.shown("Model")) == (left, "line")


def test_cancelling_that_question_changes_nothing(excel):
    weighted_then_moved(excel)
    excel.interpreter.answers.append(CANCEL)
    excel.click("Residual table")
    assert (excel.sheet_names, excel.other_window.shown("Weights"), excel.api.StatusBar) == (["Sheet1"], "1/x", False)


def test_a_table_may_grow_but_another_pasted_over_it_is_asked_about(excel):
    on_the_table(excel).type_in("Y", "I")
    excel.type_in("X", "H")
    excel.put("H7", [[30.0, 25.0, 1.0]], select=False)
    excel.click("Show working")
    assert excel.messages == []
    excel.api.Worksheets("Sheet1").Activate()
    excel.put("H1", [["Time", "Height", "Width"]], select=False)
    excel.click("Show working")
    assert excel.messages[0].endswith("X: H\nY: I")
