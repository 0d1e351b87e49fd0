"""Which cells a command takes from the selection, in a live Calc."""

import statistics

import pytest
from pytest import approx

from tests.support.calc import filter_out, report, row_of, run_command, select
from tests.support.examples import SLOPE, TEXTBOOK


def fitted(book, sheet):
    first, last = row_of(book, sheet, "row 1"), row_of(book, sheet, "Totals") - 1
    return [row for row in book.values(f"{sheet}!B{first}:C{last}") if row != ["", ""]]


def words(book, sheet):
    return " ".join(cell for row in book.used(sheet) for cell in row if isinstance(cell, str))


@pytest.mark.parametrize(
    "places",
    [["C4"], ["B1"], ["D3"], ["B2:C6"], ["B1:C1048576"], ["B1:B6", "C1:C6"], ["B1:C3", "B4:C6"]],
    ids=" ".join,
)
def test_ways_to_select_one_table(book, places):
    book.set("B1", [["Hours", "Score"]])
    book.set("H20", [[1, 2], [3, 4]])
    assert fitted(book, report(book, places)) == TEXTBOOK


@pytest.mark.parametrize("rows", ["{0}2:{0}6", "{0}1:{0}1048576"])
def test_columns_apart(book, rows):
    book.set("D2", [[99, -y] for _, y in TEXTBOOK])
    sheet = report(book, [rows.format("B"), rows.format("E")])
    assert book.value(f"{sheet}!p_slope") == approx(-SLOPE)


def test_rows_apart(book):
    assert fitted(book, report(book, ["B2:C3", "B5:C6"])) == TEXTBOOK[:2] + TEXTBOOK[3:]


def test_a_merged_title_counts_as_one_cell(book):
    book.set("B1", "Results")
    book.range("B1:C1").merge(True)
    assert fitted(book, report(book, "B1:C1")) == TEXTBOOK


@pytest.mark.parametrize("places", [["B2"], ["B1:C6"], ["B1:C1048576"]], ids=" ".join)
def test_filtered_rows_are_left_out_and_the_sheet_says_so(book, places):
    book.set("B1", [["x", "y"]])
    filter_out(book, "B1:C6", 15)
    sheet = report(book, places)
    assert fitted(book, sheet) == TEXTBOOK[:2] + TEXTBOOK[3:]
    assert "Row 4 was left out: a filter hides it" in words(book, sheet)


def test_rows_hidden_by_hand_stay_in(book):
    book.range("B4").Rows.IsVisible = False
    assert fitted(book, report(book, "B2")) == TEXTBOOK


@pytest.mark.parametrize(
    "typed",
    [
        ["2026-01-01", "2026-02-01", "2026-03-01", "2026-04-01", "2026-05-01"],
        ["2026-01-01 06:00", "2026-01-01 18:30", "2026-01-02 07:00", "2026-01-03 00:00", "2026-01-04 12:00"],
        ["08:00", "09:15", "10:30", "11:45", "13:00"],
    ],
    ids=["dates", "moments", "times"],
)
def test_dates_and_times_stay_so(book, typed):
    for row, text in enumerate(typed, 2):
        book.range(f"B{row}").FormulaLocal = text
    sheet = report(book, "B2")
    assert typed[2] in book.text(f"{sheet}!B{row_of(book, sheet, 'row 3')}")
    expected = statistics.linear_regression(book.column("B2:B6"), book.column("C2:C6"))
    assert book.value(f"{sheet}!p_slope") == approx(expected.slope)


def test_selections_that_hold_no_table(book):
    select(book, "H20")
    assert run_command(book, "table").startswith("The selection is empty")
    select(book, "B2:B6", "E3:E5")
    assert "do not line up" in run_command(book, "table")
    book.set("XFD1048576", 1)
    select(book, "A1:XFD1048576")
    assert "select only the data" in run_command(book, "table")
    assert book.sheet_names == ["Sheet1"]


def test_a_selected_chart(book):
    sheet = report(book, "B2")
    book.document.CurrentController.select(book.sheet(sheet).DrawPage.getByIndex(0))
    assert run_command(book, "table").startswith("A chart or a drawing is selected")
