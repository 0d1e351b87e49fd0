"""Whatever is done to the Data sheet, the result is the fit of what it then holds, or a sentence."""

import numpy as np
import pytest

import lsqsheet
from lsqsheet.sheets.templates import TEMPLATES
from tests.support.sheets.templates import ROWS, assert_agrees, paste, paste_rows

POINTS = [(1, 2.3), (2, 2.9), (3, 4.4), (5, 8.1), (6, 12.2), (8, 23.9), (9, 35.0)]


def assert_fits(book, name, points):
    model = "exponential-offset" if name == "curve" else "line"
    assert_agrees(book, lsqsheet.fit(*np.transpose(points), model))


@pytest.mark.parametrize("name", TEMPLATES)
def test_rows_can_be_sorted_deleted_inserted_and_moved(in_calc, name):
    book = in_calc(name)
    paste(book, *np.transpose(POINTS))
    book.sort("Data!B2:C8", ascending=False)
    assert_fits(book, name, POINTS)
    book.delete_rows("Data", 2)
    assert_fits(book, name, POINTS[:-1])
    book.insert_rows("Data", 2, 3)
    book.set("Data!B2", [[4, 6.0]])
    points = [*POINTS[:-1], (4, 6.0)]
    assert_fits(book, name, points)
    for source, target in ("B2:C6", "B20"), ("B20:C24", "B2"):
        corner = book.range(f"Data!{target}").getCellByPosition(0, 0).CellAddress
        book.sheet("Data").moveRange(corner, book.range(f"Data!{source}").RangeAddress)
        assert_fits(book, name, points)
    book.recalculate()
    assert_fits(book, name, points)


@pytest.mark.parametrize("name", TEMPLATES)
def test_data_can_be_cleared_by_deleting_their_rows_or_columns(in_calc, name):
    book = in_calc(name)
    book.set("Data!B2", POINTS)
    for delete in (lambda: book.delete_rows("Data", 2, 2000), lambda: book.sheet("Data").Columns.removeByIndex(1, 2)):
        delete()
        assert "sample data" in book.value("A2")
        book.set("Data!B2", POINTS)
        assert_fits(book, name, POINTS)


@pytest.mark.parametrize("name", TEMPLATES)
def test_gaps_and_half_filled_rows_are_left_out_with_a_note(opened, name):
    book = opened(name)
    gaps = [(None, None), (7, None), (None, 50), (4, " "), ("NA", 3), (4, "#N/A")]
    paste_rows(book, [*POINTS[:2], *gaps, *POINTS[2:-1], ("9", " 35.00")])
    assert_fits(book, name, POINTS)
    assert book.value("remarks").startswith("5 rows of Data lack a number and are left out, from row 5.")


@pytest.mark.parametrize("name", TEMPLATES)
def test_the_last_row_counts_and_one_more_is_too_many(opened, name):
    book, x = opened(name), np.arange(1.0, ROWS + 1)
    points = np.column_stack([x, 1.05**x + np.cos(x)])
    paste(book, *points.T)
    assert_fits(book, name, points)
    for row, extra in (ROWS + 2, 1), (5000, "1.5"):
        book.set(f"Data!B{row}", [[extra, extra]])
        assert f"Too many rows: this workbook reads Data down to row {ROWS + 1}" in book.value("fit_status")
        book.clear(f"Data!B{row}:C{row}")


@pytest.mark.parametrize(
    ("place", "content", "words"),
    [
        ("C4", "approx 2.6", "Data!C4 holds “approx 2.6”"),
        ("B5", "1,234", "Data!B5 holds “1,234”"),
        ("B5", "1-2", "Data!B5 holds “1-2”"),
        ("B5", "500 ml", "Data!B5 holds “500 ml”"),
        ("B20", "bad", "Data!B20 holds “bad”"),
        ("B2", [["time", "height"]], "move it to row 1"),
        ("B1", [[0, 1]], "Row 1 of Data holds numbers"),
        ("B1", [["y", "x"]], "Column B of Data is headed y"),
        ("A10", [["Total", 34, 88.8]], "Row 10 of Data is labelled as a total"),
        ("B2", [[0.3]] * 6 + [[0.1 + 0.2]], "Every x on Data is the same"),
        ("B2", [[1, 2]] + [[None, None]] * 6, "Too few rows"),
        ("C2", 1e200, "too large or too small"),
        ("B2", [[x * 1e-160] for x, _ in POINTS], "too large or too small"),
    ],
)
def test_bad_cells_get_a_sentence_and_no_figures(opened, place, content, words):
    book = opened("line")
    paste_rows(book, POINTS)
    book.set(f"Data!{place}", content)
    assert words in book.value("fit_status")
    assert [book.value(name) for name in ("p_slope", "p_intercept", "fit_rss", "Residuals!B4")] == [""] * 4


@pytest.mark.parametrize("name", TEMPLATES)
def test_errors_and_truth_values_are_never_fitted(in_calc, name):
    book = in_calc(name)
    paste_rows(book, POINTS)
    for formula, shown in ("=1/0", "an error"), ("=TRUE()", "“TRUE”"):
        book.enter("Data!C3", formula)
        assert f"Data!C3 holds {shown}" in book.value("fit_status")
        visible = [sheet for sheet in book.sheet_names if sheet != "Data" and book.sheet(sheet).IsVisible]
        assert not [cell for sheet in visible for row in book.used(sheet) for cell in row if str(cell).startswith("#")]
    book.enter(f"Data!C{ROWS + 9}", '=""')
    for formula in "=NA()", '=""':
        book.enter("Data!C3", formula)
        assert_fits(book, name, [POINTS[0], *POINTS[2:]])


@pytest.mark.parametrize(
    "place", ["Residuals!C20", "Residuals!B40", "Residuals!F19", "Residuals!B9", "Working!B21", "Predict!B7"]
)
def test_typing_over_a_formula_is_noticed(opened, place):
    book = opened("line")
    book.set(place, 99)
    sheet, cell = place.split("!")
    assert book.value("fit_status").startswith((f"{place} has been typed", f"Row {cell[1:]} of {sheet} has been typed"))


@pytest.mark.parametrize("name", TEMPLATES)
def test_a_table_pasted_over_the_labels_is_fitted_or_asked_about(in_calc, name):
    book = in_calc(name)
    book.set("Data!A1", [("t", "h"), *POINTS])
    assert_fits(book, name, POINTS)
    book.set("Data!A1", [("t", "y", None), *((x, y, y + 0.5) for x, y in POINTS)])
    assert book.value("fit_status").startswith("Column A of Data is for labels but holds numbers")
    book.sheet("Data").Columns.insertByIndex(0, 1)
    assert [book.value("fit_status"), book.value("x_greatest")] == ["OK", 9]
    book.set("Data!C4", "bad")
    assert book.value("fit_status").startswith("Data!C4 holds “bad”")


@pytest.mark.parametrize("heading", ["#", "Sample ID", "label (optional)"])
def test_numbers_are_labels_under_a_heading_that_says_so(opened, heading):
    book = opened("line")
    book.set("Data!A1", [[heading, "t", "h"], *([100 + index, *point] for index, point in enumerate(POINTS))])
    assert_fits(book, "line", POINTS)
    assert book.value("Residuals!A18") == "100"


@pytest.mark.parametrize(("name", "suffix"), [("curve", ".xlsx"), ("multiple", ".ods")])
def test_a_copy_saved_by_libreoffice_still_refits(libreoffice, in_calc, tmp_path, name, suffix):
    with libreoffice.open(in_calc(name).save(tmp_path / f"handout{suffix}")) as book:
        book.delete_rows("Data", 2, 20)
        book.set("Data!B2", POINTS)
        assert_fits(book, name, POINTS)
