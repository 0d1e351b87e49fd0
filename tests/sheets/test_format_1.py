"""Reports that the first release saved still refit. Its own code made these files, and they are never remade."""

import json
from pathlib import Path

import numpy as np
import openpyxl
import pytest
from scipy.optimize import curve_fit

from lsqsheet.analysis.fits import compare
from lsqsheet.analysis.request import Request
from lsqsheet.errors import LsqError
from lsqsheet.grid import Grid
from lsqsheet.sheets.refit import Formula, refit
from lsqsheet.sheets.reports import compare_sheet, working_sheet
from tests.support.sheets.reports import TEXTBOOK, analysed, find, press_refit

FILES = Path(__file__).with_name("format_1")


def table_of(name, columns):
    """The first row's number, and the numbers in some columns."""
    rows = list(openpyxl.load_workbook(FILES / name, data_only=True).active.values)
    first, totals = find(rows, "row 1"), find(rows, "Totals")
    return first, np.array([[row[column] for column in columns] for row in rows[first - 1 : totals - 2]], float).T


def test_a_sheet_saved_by_the_first_release_still_refits():
    """It holds a report of a*EXP(b*x), whose data were then replaced by 2*EXP(x/2)."""
    rows = json.loads((FILES / "exponential.json").read_text(encoding="utf-8"))
    changes = {
        (row, column): value for row, column, value in refit(Grid.from_rows(rows)) if not isinstance(value, Formula)
    }
    assert [changes[find(rows, term), 2] for term in "ab"] == pytest.approx([2, 0.5])
    assert changes[find(rows, "The model"), 2] == "y = 2*EXP(0.5*x)"
    hidden = {rows[row - 1][column - 2] for row, column in changes if column > 9}
    assert hidden == {
        *("centre 1", "rate 1", "centre 2", "rate 2", "hash", "hash tolerance", "p_copy 1", "p_copy 2", "notes"),
        *("predict 1, given 1", "predict 1, margin", "inverse 1, given 1", "inverse 1, margin"),
    }
    # The old sheet's own formula must come to the hash that is written for it.
    kept = {rows[row - 1][column - 2]: value for (row, column), value in changes.items() if column > 9}
    x, y = np.array([row[1:3] for row in rows[find(rows, "Totals") - 7 : find(rows, "Totals") - 2]]).T
    angles = 1 + (x - kept["centre 1"]) * kept["rate 1"] + (y - kept["centre 2"]) * kept["rate 2"]
    assert np.sin(angles).sum() == pytest.approx(kept["hash"], abs=kept["hash tolerance"])


def test_weights_of_1_over_y_squared_stay_those_of_the_readings(libreoffice):
    first, (x, y) = table_of("curve_by_1_over_y_squared.xlsx", (1, 2))
    y[10] = 0.7
    with libreoffice.open(FILES / "curve_by_1_over_y_squared.xlsx") as book:
        book.set(f"C{first + 10}", 0.7)
        press_refit(book)
        rows = book.used()
        found = [book.value(name) for name in ("fit_status", "p_a", "p_b")]
    (a, b), covariance = curve_fit(lambda x, a, b: a * np.exp(b * x), x, y, (40, -0.3), y, xtol=1e-14, ftol=1e-14)
    assert found == ["OK", pytest.approx(a, rel=1e-6), pytest.approx(b, rel=1e-6)]
    assert rows[find(rows, "b") - 1][2] == pytest.approx(covariance[1, 1] ** 0.5, rel=1e-4)
    asked, value, lower, upper = rows[find(rows, "x for y") - 1][1:5]
    slopes = np.array([asked / a, asked * value])
    margin = 2.178812830 * np.sqrt(slopes @ covariance @ slopes + rows[find(rows, "How well")][4] ** 2 * asked**2)
    assert [value - lower, upper - value] == pytest.approx([margin / abs(b * asked)] * 2, rel=1e-4)


@pytest.mark.parametrize("name", ["curve_by_1_over_y_squared.xlsx", "three_predictors.xlsx"])
def test_refit_mends_the_check_of_the_data(name, libreoffice, tmp_path):
    first, _ = table_of(name, ())
    with libreoffice.open(FILES / name) as book:
        changes = press_refit(book)
        assert book.value("fit_status") == "OK"
        assert all(
            not book.sheet().Columns.getByIndex(at - 1).IsVisible for _, at, to in changes if type(to) is Formula
        )
        path = book.save(tmp_path / "mended.xlsx")
    with libreoffice.open(path) as book:
        book.set(f"C{first}", 99)
        assert "no longer match" in book.value("fit_status")


def test_refit_mends_a_weighted_line_too(libreoffice, tmp_path):
    first, (x, y, weights) = table_of("weighted_line.xlsx", (1, 2, 9))
    with libreoffice.open(FILES / "weighted_line.xlsx") as book:
        press_refit(book)
        press_refit(book)
        path = book.save(tmp_path / "mended.xlsx")
    y[0] = 99
    with libreoffice.open(path) as book:
        book.set(f"C{first}", 99)
        assert [book.value("p_slope"), book.value("p_intercept")] == pytest.approx(np.polyfit(x, y, 1, w=weights**0.5))


def edited_after_refit(office, folder, name, sheet):
    """The book, saved after Refit and opened again, with 99 typed over its first y before anything is read."""
    with office.open(FILES / name) as book:
        first = find(book.used(sheet), "row 1")
        for _, at, _ in press_refit(book, sheet):
            assert not book.sheet(sheet).Columns.getByIndex(at - 1).IsVisible
        assert book.value(f"{sheet}!fit_status") == "OK"
        path = book.save(folder / "mended.xlsx")
    book = office.open(path)
    book.set(f"{sheet}!C{first}", 99)
    return book


def test_refit_mends_compare(libreoffice, tmp_path):
    with edited_after_refit(libreoffice, tmp_path, "compare.xlsx", "Compare") as book:
        assert "no longer match" in book.value("fit_status")


def test_refit_mends_working(libreoffice, tmp_path):
    _, (x, y, sigma) = table_of("line_with_working.xlsx", (1, 2, 9))
    with edited_after_refit(libreoffice, tmp_path, "line_with_working.xlsx", "Working") as book:
        found = [book.value("Working!p_slope"), book.value("Working!p_intercept")]
    assert found == pytest.approx(np.polyfit(x, [99, *y[1:]], 1, w=1 / sigma))


def test_today_s_working_and_compare_need_no_mending():
    analysis, ranking = analysed(TEXTBOOK), compare(Grid.from_rows(TEXTBOOK), Request(), ["line", "origin"])
    for sheet in working_sheet(analysis), compare_sheet(ranking):
        cells = sheet.values("A1:Z300")
        with pytest.raises(LsqError, match="Refit works on"):
            refit(Grid.from_rows([cells[start : start + 26] for start in range(0, len(cells), 26)]))
