import json
from datetime import datetime, timedelta
from pathlib import Path

import numpy as np
import pytest
from scipy.optimize import curve_fit

from lsqsheet.errors import LsqError
from lsqsheet.reading.grid import Grid
from lsqsheet.sheets.refit import refit
from lsqsheet.sheets.reports import residuals_sheet
from tests.support.reports import CASES, TEXTBOOK, analysed, copy_row, find, opened


def press_refit(book, sheet=""):
    changes = refit(Grid.from_rows(book.used(sheet), top=1, left=1))
    for row, column, value in changes:
        book.set(f"{sheet}!{chr(64 + column)}{row}", value)
    return changes


def values_of(case):
    sheet = residuals_sheet(analysed(**case))
    cells = [cell.item() if isinstance(cell, np.generic) else cell for cell in sheet.values("A1:T500")]
    return [cells[start : start + 20] for start in range(0, len(cells), 20)]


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
        assert rows[find(rows, "The model") - 1][1].startswith(f"y = {a:.9g}"[:9])
        found, lower, upper = rows[find(rows, "x for y") - 1][3:6]
        assert lower < found == pytest.approx(np.log(12 / a) / b, rel=1e-6)
        assert upper - found == pytest.approx(found - lower)


@pytest.mark.parametrize(
    "case",
    ["two curves", "fixed term", "bounded line", "weighted predictors", "growth in dates", "line with sigma", "4pl"],
)
def test_after_refit_a_sheet_is_as_if_newly_made(case, libreoffice, tmp_path):
    rows = [list(row) for row in CASES[case]["rows"]]
    y = analysed(**CASES[case]).fit.x.shape[1]
    rows[3][y] *= 1.2
    with opened(libreoffice, tmp_path, CASES[case]) as book:
        book.set(f"{chr(66 + y)}{find(book.used(), 'row 3')}", rows[3][y])
        press_refit(book)
        refitted = book.used()
    asked = {"predict": [refitted[find(refitted, "y for x") - 1][1 : 1 + y]]}
    asked["inverse"] = [refitted[find(refitted, "x for y") - 1][1]] if y == 1 else []
    with opened(libreoffice, tmp_path, CASES[case] | {"rows": rows}, **asked) as book:
        fresh = book.used()
    assert refitted[find(refitted, "Status") - 1][1] == "OK"
    for ours, theirs in zip(refitted, fresh[: find(fresh, "y for x") + (y == 1)], strict=False):
        assert ours[:9] == [cell if isinstance(cell, str) else pytest.approx(cell, rel=1e-9) for cell in theirs[:9]]


def test_refit_writes_no_formula_or_input_of_the_reader():
    case = CASES["two proposed lines"]
    assert {column for _, column, _ in refit(Grid.from_rows(values_of(case)))} == {13}  # The hidden record alone.


def test_dates_may_arrive_as_dates():
    rows = values_of(CASES["growth in dates"])
    expected = refit(Grid.from_rows(rows))
    for row in rows[find(rows, "Totals") - 16 : find(rows, "Totals") - 2]:
        row[1] = datetime(1899, 12, 30) + timedelta(row[1])
    assert refit(Grid.from_rows(rows)) == expected


def test_a_sheet_saved_by_the_first_release_still_refits():
    """The file is never remade. It holds a report of a*EXP(b*x), whose data were then replaced by 2*EXP(x/2)."""
    rows = json.loads(Path(__file__).with_name("format_1").joinpath("exponential.json").read_text(encoding="utf-8"))
    changes = {(row, column): value for row, column, value in refit(Grid.from_rows(rows))}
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


def test_each_refusal_is_a_sentence():
    def refusal(edit):
        rows = values_of(CASES["power"])
        edit(rows, find(rows, "Totals") - 3)
        with pytest.raises(LsqError) as refused:
            refit(Grid.from_rows(rows))
        return str(refused.value).replace(str(find(values_of(CASES["power"]), "Totals") - 2), "#")

    def later_release(rows, _):
        row = rows[find(rows, "settings", 11) - 1]
        row[12] = row[12].replace('"format": 1', '"format": 2')

    assert refusal(lambda rows, last: rows[last].__setitem__(2, "n/a")).startswith("Cell C# holds 'n/a'")
    assert "row #" in refusal(lambda rows, last: rows[last].__setitem__(1, -3))
    assert "has been deleted" in refusal(lambda rows, last: rows.pop(last + 2))
    assert "has been deleted" in refusal(lambda rows, _: [row.pop(1) for row in rows])
    assert "No row" in refusal(lambda rows, last: rows.__delitem__(slice(last - 13, last + 1)))
    assert "later release" in refusal(later_release)
    with pytest.raises(LsqError, match="this is not one"):
        refit(Grid.from_rows(TEXTBOOK))
