"""The figures of the two teaching texts, in the committed workbooks: as cached, and as each engine works them out."""

import math
import zipfile
from pathlib import Path

import openpyxl
import pytest
from pytest import approx

from tests.support.sheets.reports import find, table_rows
from tests.support.workbooks import recalculated, stale_cells, structural_faults

WORKBOOKS = Path(__file__).parents[2] / "workbooks"


def cached(path, _):
    return {sheet.title: [list(row) for row in sheet.values] for sheet in openpyxl.load_workbook(path, data_only=True)}


def by_ironcalc(path, _):
    model = recalculated(path)
    return {
        name: [[model.get_cell_value(index, row, column) for column in range(1, 10)] for row in range(1, 70)]
        for index, name in enumerate(openpyxl.load_workbook(path).sheetnames)
    }


def by_libreoffice(path, request):
    with request.getfixturevalue("libreoffice").open(path, recalculate=True) as book:
        return {name: book.used(name) for name in book.sheet_names}


@pytest.fixture(params=[cached, by_ironcalc, by_libreoffice])
def read(request):
    return lambda path: request.param(path, request)


def texts(rows):
    return {cell for row in rows for cell in row if isinstance(cell, str)}


def test_textbook(read):
    sheets = read(WORKBOOKS / "textbook.xlsx")
    assert list(sheets) == ["Data", "Residuals", "Working"]
    assert [row[1:3] for row in sheets["Data"][1:6]] == [[3, 6], [10, 7], [15, 13], [19, 14], [25, 22]]

    body, totals = table_rows(sheets["Residuals"])
    assert [row[:9] for row in (*body, totals)] == [
        ["row 1", 3, 6, 6, 0, 0, 0, 6, 36],
        ["row 2", 10, 7, 9.5, -2.5, 6.25, 7, 0, 0],
        ["row 3", 15, 13, 12, 1, 1, 12, 1, 1],
        ["row 4", 19, 14, 14, 0, 0, 16, -2, 4],
        ["row 5", 25, 22, 17, 5, 25, 22, 0, 0],
        ["Totals", 72, 62, 58.5, 3.5, 32.25, 57, 5, 41],
    ]
    assert "The first line is better: its squares total 32.25, against 41." in texts(sheets["Residuals"])

    working = sheets["Working"]
    assert table_rows(working)[1][1:8] == approx([72, 62, 1320, 1099, 62, 0, 15.0642655367], abs=1e-10)
    assert [working[find(working, term) - 1][1] for term in ("slope", "intercept")] == approx(
        [1031 / 1416, 113 / 59], rel=1e-13
    )
    assert {"5b + 72m = 62", "72b + 1320m = 1099", "m = 1031 / 1416 = 0.7281073446"} <= texts(working)


def test_pasta(read):
    sheets = read(WORKBOOKS / "pasta.xlsx")

    def figures(name):
        """RSS, root RSS, RMSE, the ratings at 2300 and 2400, and the water for 100."""
        rows = sheets[name]
        first = find(rows, "y for x") - 1
        return [*rows[find(rows, "How well")][1:4], *(row[2] for row in rows[first : first + 3])]

    def term(name, label, which=0):
        """The model's, or with -1 its rival's."""
        return [row[1] for row in sheets[name] if row[0] == label][which]

    assert figures("By hand") == approx([7475, 86.46, 20.38, 88.4, 93.2, 2541.67], abs=0.005)
    assert [term("By hand", "slope", -1), term("By hand", "intercept", -1)] == approx([81 / 1700, -21.8235], rel=2e-6)
    assert figures("Rounded line") == approx([1612.4, 40.15, 9.46, 65.6, 69.8, 3119.05], abs=0.005)
    assert [term("Best line", "slope"), term("Best line", "intercept")] == approx(
        [0.04151702786, -30.99243206], rel=1e-9
    )
    assert figures("Best line")[::5] == [approx(1603.79428965, rel=1e-11), approx(3155.15, abs=0.005)]
    assert table_rows(sheets["Working"])[1][1:5] == [24_300, 451, 37_650_000, 810_000]
    assert [term("Curve", name) for name in "abc"] == approx(
        [1.0676235610369, 1.001982191057276, 0.037545575399], rel=1e-9
    )
    assert figures("Curve")[::5] == [approx(41.4732568552554, rel=1e-11), approx(2292.34, abs=0.005)]
    assert sheets["Compare"][find(sheets["Compare"], "model")][0].startswith("exponential")


def test_a_trendline_fits_logarithms_and_so_fits_the_ratings_less_well(libreoffice):
    with libreoffice.open(WORKBOOKS / "pasta.xlsx") as book:
        book.enter("Data!G2:H2", "=LOGEST(C2:C19;B2:B19)", array=True)
        book.enter("Data!G3", "=SUMPRODUCT((C2:C19-H2*G2^B2:B19)^2)")
        book.enter("Data!H3", "=H2*G2^2300")
        (growth, a), (rss, at_2300) = book.values("Data!G2:H3")
    assert [a, math.log(growth), rss, at_2300] == approx([0.95334, 0.0020520, 67.446, 106.88], rel=5e-5)


@pytest.mark.parametrize("name", ["textbook", "pasta"])
def test_the_workbooks_are_valid_and_no_cached_value_is_stale(name):
    path = WORKBOOKS / f"{name}.xlsx"
    assert structural_faults(path) == []
    assert stale_cells(path, recalculated(path).get_cell_value) == []


def test_the_tables_are_values_in_b_and_c_and_readable_formulas_elsewhere():
    book = openpyxl.load_workbook(WORKBOOKS / "textbook.xlsx")
    for sheet, last in ((book["Residuals"], 9), (book["Working"], 8)):
        body, totals = table_rows(list(sheet.values))
        assert all(isinstance(cell, int | float) for row in body for cell in row[1:3]) == (
            last == 9
        )  # Working follows.
        assert all(cell.startswith("=") for cell in [*totals[1:last], *(cell for row in body for cell in row[3:last])])
    rows = list(book["Residuals"].values)
    n = find(rows, "row 1")
    expected = [f"p_slope*B{n}+p_intercept", f"C{n}-D{n}", f"E{n}^2"]
    assert [formula.split("=4,")[1] for formula in rows[n - 1][3:6]] == [f'{formula},"")' for formula in expected]


@pytest.mark.parametrize("engine", [by_ironcalc, by_libreoffice])
def test_recalculation_replaces_a_planted_wrong_value(engine, request, tmp_path):
    path = tmp_path / "planted.xlsx"
    with zipfile.ZipFile(WORKBOOKS / "textbook.xlsx") as source, zipfile.ZipFile(path, "w") as planted:
        for name in source.namelist():
            planted.writestr(name, source.read(name).replace(b"<v>32.25</v>", b"<v>99</v>"))
    assert table_rows(cached(path, request)["Residuals"])[1][5] == 99
    assert table_rows(engine(path, request)["Residuals"])[1][5] == 32.25
    assert stale_cells(path, recalculated(path).get_cell_value)
