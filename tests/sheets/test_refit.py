from datetime import datetime, timedelta

import numpy as np
import pytest
from scipy.optimize import curve_fit

from lsqsheet.errors import LsqError
from lsqsheet.grid import Grid
from lsqsheet.sheets.pieces.table import LONG_TABLE
from lsqsheet.sheets.refit import refit
from lsqsheet.sheets.reports import residuals_sheet
from tests.support.sheets.reports import (
    CASES,
    TEXTBOOK,
    analysed,
    copy_row,
    find,
    first_row,
    opened,
    press_refit,
    scattered,
)
from tests.support.workbooks import saved


def values_of(case):
    sheet = residuals_sheet(analysed(**case))
    cells = [cell.item() if isinstance(cell, np.generic) else cell for cell in sheet.values("A1:Z999")]
    return [cells[start : start + 26] for start in range(0, len(cells), 26)]


def test_refit_survives_a_rearranged_and_renamed_sheet(libreoffice, tmp_path):
    points = [list(row) for row in CASES["weighted curve"]["rows"][1:]]
    with opened(libreoffice, tmp_path, CASES["weighted curve"]) as book:
        first = find(book.used(), "row 1")
        book.insert_rows("Residuals", first + 14)
        copy_row(book, "Residuals", first, first + 14)
        book.set(f"B{first + 14}", [[14, 1.5]])
        book.clear(f"C{first + 7}")
        book.set(f"C{first + 1}", 17)
        book.delete_rows("Residuals", first)
        book.set(f"B{first - 1}", "A new header")
        book.delete_rows("Residuals", find(book.used(), "y for x"))
        book.set(f"B{find(book.used(), 'x for y')}", 12)
        book.insert_rows("Residuals", 1, 3)
        book.sheet().Columns.insertByIndex(2, 1)
        book.sheet().Name = "Mine"
        assert "no longer match" in book.value("fit_status")

        press_refit(book, "Mine")

        points[1][1] = 17
        x, y, weights = np.array([*points[1:7], *points[8:], [14, 1.5, points[0][2]]]).T
        (a, b), covariance = curve_fit(lambda x, a, b: a * np.exp(b * x), x, y, (30, -0.2), weights**-0.5, xtol=1e-14)
        rows = book.used()
        assert book.value("fit_status") == "OK"
        assert [book.value("p_a"), book.value("p_b")] == pytest.approx([a, b], rel=1e-6)
        assert rows[find(rows, "b") - 1][3] == pytest.approx(covariance[1, 1] ** 0.5, rel=1e-4)
        assert rows[find(rows, "In full") - 1][1].startswith(f"y = {a:.9g}"[:9])
        found, lower, upper = rows[find(rows, "x for y") - 1][3:6]
        assert lower < found == pytest.approx(np.log(12 / a) / b, rel=1e-6)
        assert found < upper


def test_refit_writes_no_formula_or_input_of_the_reader():
    rows = values_of(CASES["two proposed lines"])
    (column,) = {column for _, column, _ in refit(Grid.from_rows(rows))}
    assert "kept" in [row[column - 1] for row in rows]


def test_dates_may_arrive_as_dates():
    rows = values_of(CASES["growth in dates"])
    expected = refit(Grid.from_rows(rows))
    for row in rows[find(rows, "Totals") - 16 : find(rows, "Totals") - 2]:
        row[1] = datetime(1899, 12, 30) + timedelta(row[1])
    assert refit(Grid.from_rows(rows)) == expected


def test_each_refusal_is_a_sentence():
    def refusal(edit):
        rows = values_of(CASES["power"])
        edit(rows, find(rows, "Totals") - 3)
        with pytest.raises(LsqError) as refused:
            refit(Grid.from_rows(rows))
        return str(refused.value).replace(str(find(values_of(CASES["power"]), "Totals") - 2), "#")

    def later_release(rows, _):
        row = next(row for row in rows if "settings" in row)
        at = row.index("settings") + 1
        row[at] = row[at].replace('"format": 2', '"format": 3')

    assert refusal(lambda rows, last: rows[last].__setitem__(2, "n/a")).startswith("Cell C# holds 'n/a'")
    assert "row #" in refusal(lambda rows, last: rows[last].__setitem__(1, -3))
    assert "has been deleted" in refusal(lambda rows, last: rows.pop(last + 2))
    assert "has been deleted" in refusal(lambda rows, _: [row.pop(1) for row in rows])
    assert "No row" in refusal(lambda rows, last: rows.__delitem__(slice(last - 13, last + 1)))
    assert "later release" in refusal(later_release)
    with pytest.raises(LsqError, match="this is not one"):
        refit(Grid.from_rows(TEXTBOOK))


def test_refit_removes_a_note_that_no_longer_holds(libreoffice, tmp_path):
    with opened(libreoffice, tmp_path, CASES["an outlier"]) as book:
        notes = f"B{find(book.used(), 'Notes')}"
        assert "outlier in row 4" in book.value(notes)
        book.clear(f"C{find(book.used(), 'row 4')}")
        press_refit(book)
        assert book.value(notes) == "None."


def test_a_table_may_grow_or_shrink_past_the_length_that_changes_its_layout(libreoffice, tmp_path):
    x = np.linspace(1, 9, LONG_TABLE + 1)
    rows = [("x", "y"), *zip(x.tolist(), scattered(x, np.square).tolist(), strict=True)]
    sheet = residuals_sheet(analysed(rows, "quadratic"))
    with libreoffice.open(saved([sheet], tmp_path / "long.xlsx")) as book:
        book.delete_rows("Residuals", first_row(sheet), 2)
        assert "no longer match" in book.value("fit_status")
        press_refit(book)
        assert book.value("fit_status") == "OK"
        assert book.value("fit_rss") == pytest.approx(np.polyfit(*np.array(rows[3:]).T, 2, full=True)[1][0])


def test_stored_diagnostics_may_be_deleted_but_not_parted_from_their_rows(libreoffice, tmp_path):
    with opened(libreoffice, tmp_path, CASES["power"]) as book:
        first = find(book.used(), "row 1")
        book.sort(f"B{first}:C{first + 13}", ascending=False)
        assert "no longer match" in book.value("fit_status")
        press_refit(book)
        assert book.value("fit_status") == "OK"
        assert book.value(f"J{first}") == pytest.approx(analysed(**CASES["power"]).fit.leverage[-1])
        book.sheet().Columns.removeByIndex(9, 4)
        press_refit(book)
        assert book.value("fit_status") == "OK"
