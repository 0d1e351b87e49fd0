"""The Groups sheet, against R's figures, two engines, and each group fitted alone."""

import re

import numpy as np
import openpyxl
import pytest
from scipy.optimize import curve_fit

from lsqsheet.analysis.groups import read_groups
from lsqsheet.analysis.request import Request
from lsqsheet.errors import LsqError
from lsqsheet.grid import Grid
from lsqsheet.sheets.description import Chart, Filter
from lsqsheet.sheets.reports import groups_sheets
from tests.support.sheets.reports import PUROMYCIN, copy_row, find, first_row, press_refit, screen_rows, table_rows
from tests.support.workbooks import recalculated, saved, stale_cells, structural_faults

_GENERATOR = np.random.default_rng(5)
_LINES = [
    ("Batch", "x", "z", "y", "s"),
    *(
        (name, x, x * x % 5, round(level + 2 * x + _GENERATOR.normal(0, 0.3), 3), 0.2 + x % 3 / 10)
        for x in range(1, 9)
        for name, level in (("a", 1), ("A", 4), ("*", 9))
    ),
]
_ONE_X = {"by": "Batch", "x": "x", "y": "y"}
_YEARS = [("Shop", "Year", "Sales"), *((row[0], row[1] + 2015, round(row[3] ** 2 + 30, 1)) for row in _LINES[1:])]
CASES = {
    "shared": (PUROMYCIN, "michaelis-menten", {"by": "state", "shared": "Km", "derive": "Vmax/Km"}),
    "shuffled lines": (_LINES, "line", _ONE_X),
    "sigma": (_LINES, "line", _ONE_X | {"sigma": "s"}),
    "one sigma": (_LINES, "line", _ONE_X | {"sigma": "2%"}),
    "weights from the fit": (_LINES, "line", _ONE_X | {"weights": "1/y"}),
    "robust": (_LINES, "line", _ONE_X | {"weights": "s", "robust": "TRUE"}),
    "two predictors": (_LINES, "line", _ONE_X | {"x": ["x", "z"]}),
    "a group with no fit": ([*PUROMYCIN, ("lost", 0.5, 80)], "michaelis-menten", {"by": "state"}),
    "origins": (_YEARS, "exponential", {"by": "Shop"}),
    "many": (screen_rows(10), "dose-response", {"by": "Compound"}),
}


def sheet_of(rows, model, options, versus=None, **asked):
    (sheet,) = groups_sheets(read_groups(Grid.from_rows(rows), Request(model, versus, options)), **asked)
    return sheet


def michaelis_menten(x, top, half):
    return top * x / (half + x)


@pytest.mark.parametrize("case", CASES)
def test_every_formula_gives_its_cached_value_and_refit_changes_nothing(case, libreoffice, tmp_path):
    sheet = sheet_of(*CASES[case])
    path = saved([sheet], tmp_path / "groups.xlsx")
    assert stale_cells(path, recalculated(path).get_cell_value) == []
    with libreoffice.open(path, recalculate=True) as book:
        rows = book.used()
        assert stale_cells(path, lambda _, row, column: rows[row - 1][column - 1]) == []
        assert book.value("fit_status") == "OK"
        press_refit(book)
        assert book.value("fit_status") == "OK"
        for before, after in zip(rows, book.values(f"A1:I{find(rows, 'Totals')}"), strict=False):
            assert after == [cell if isinstance(cell, str) else pytest.approx(cell, 1e-6, 1e-7) for cell in before[:9]]


def test_puromycin_has_r_s_figures(tmp_path):
    path = saved([sheet_of(*CASES["shared"], predict=[0.5])], tmp_path / "groups.xlsx")
    rows = list(openpyxl.load_workbook(path, data_only=True).active.values)
    assert rows[1][0].startswith("The values of Km do not clearly differ")
    assert rows[2][0] == "In common: Km = 0.0580 ± 0.0059"
    assert rows[find(rows, "shared against separate") - 1][1:5] == pytest.approx((1.7182, 1, 19, 0.2056), abs=1e-4)
    header, treated, untreated = rows[find(rows, "state") - 1 :][:3]
    assert [
        treated[header.index("Vmax")],
        untreated[header.index("Vmax")],
        treated[header.index("Km")],
    ] == pytest.approx([208.630, 166.604, 0.057972], rel=1e-5)
    assert treated[header.index("y at 0.5")] == pytest.approx(michaelis_menten(0.5, 208.630, 0.057972), rel=1e-5)
    assert table_rows(rows)[1][5:9:3] == pytest.approx((2240.891, 7276.547), rel=1e-6)
    assert structural_faults(path) == []


def test_a_sheet_of_small_charts_and_a_filter_is_valid(tmp_path):
    assert structural_faults(saved([sheet_of(*CASES["many"])], tmp_path / "groups.xlsx")) == []


def test_a_few_groups_have_a_colour_each_and_many_a_small_chart_each():
    sheet = sheet_of(*CASES["shuffled lines"])
    main, residuals = sheet.each(Chart)
    points = [series for series in main.series if series.in_legend]
    assert [series.name for series in points] == ["a", "A", "*"]
    assert len({series.colour for series in points}) == len(residuals.series) == 3
    for series in points:
        assert sheet.values(series.y) == [row[3] for row in _LINES if row[0] == series.name]
    overview, *small = sheet_of(*CASES["many"]).each(Chart)
    assert [chart.title for chart in small] == [f"Cpd-{number:03}" for number in range(1, 11)]
    assert overview.x.logarithmic


def test_a_long_table_charts_each_group_s_own_points():
    x = np.arange(2500.0)
    rows = [
        ("Probe", "x", "y"),
        *((name, t, level + t % 7) for t in x.tolist() for name, level in (("p", 0), ("q", 99))),
    ]
    sheet = sheet_of(rows, "line", {"by": "Probe"})
    main, _ = sheet.each(Chart)
    low, high = (np.array(sheet.values(series.y), float) for series in main.series if series.in_legend)
    assert (len(low), low.min(), low.max(), high.min(), high.max()) == (1000, 0, 6, 99, 105)
    assert "sample" in main.title


@pytest.mark.parametrize("seed", range(4))
def test_any_first_edit_is_noticed_and_refit_fits_each_group_as_if_alone(seed, libreoffice, tmp_path):
    sheet = sheet_of(PUROMYCIN, "michaelis-menten", {"by": "state"}, versus="power" if seed % 2 else None)
    first, generator = first_row(sheet), np.random.default_rng(seed)
    row = first + int(generator.integers(1, 10))
    edits = [
        lambda book: book.set(f"C{row}", 150),
        lambda book: book.set(f"J{row}", 2),
        lambda book: book.delete_rows("Groups", row),
        lambda book: (book.insert_rows("Groups", row), copy_row(book, "Groups", row + 1, row)),
    ]
    with libreoffice.open(saved([sheet], tmp_path / "groups.xlsx")) as book:
        edits[seed](book)
        assert "no longer match" in book.value("fit_status")
        press_refit(book)
        assert book.value("fit_status") == "OK" or (seed == 1 and "a chart lacks" in book.value("fit_status"))
        rows, path = book.used(), book.save(tmp_path / "again.xlsx")
    body, totals = table_rows(rows)
    squares = 0
    for number, name in enumerate(("treated", "untreated"), 1):
        x, y = np.array([each[1:3] for each in body if (each[0], each[9]) == (name, number)]).T
        estimates, _ = curve_fit(michaelis_menten, x, y, (200, 0.05), xtol=1e-14, ftol=1e-14)
        assert rows[find(rows, "state") - 1 + number][2:6:3] == pytest.approx(estimates, rel=1e-6)
        squares += np.square(y - michaelis_menten(x, *estimates)).sum()
    assert totals[5] == pytest.approx(squares)
    with libreoffice.open(path) as book:
        book.set(f"C{find(rows, 'state') + 1}", 1)
        assert "typed over" in book.value("fit_status")


def test_refit_copes_with_a_group_that_has_gone_and_refuses_a_new_one(libreoffice, tmp_path):
    sheet = sheet_of(PUROMYCIN, "michaelis-menten", {"by": "state"})
    first = first_row(sheet)
    with libreoffice.open(saved([sheet], tmp_path / "groups.xlsx")) as book:
        book.set(f"J{first}", 3)
        with pytest.raises(LsqError, match=f"Cell J{first} is not the number of a group"):
            press_refit(book)
        book.delete_rows("Groups", first, 12)
        press_refit(book)
        rows = book.used()
        assert book.value("fit_status") == "OK"
    treated, untreated = rows[find(rows, "state") :][:2]
    assert (treated[1], treated[2], treated[10]) == ("no points", "", "This group has no points.")
    assert untreated[2] == pytest.approx(160.28, abs=0.01)
    assert rows[find(rows, "one curve") - 1][1:5] == [""] * 4


def test_a_screen_leads_with_flags_and_ec50_and_prints_without_its_points():
    rows = screen_rows(70)
    rows[1:9] = [(name, dose, 100 - 3 * dose + index % 2) for index, (name, dose, _) in enumerate(rows[1:9])]
    sheet = sheet_of(rows, "dose-response", {"by": "Compound", "fixed": "bottom=0"})
    top = sheet.values("A1:A99").index("Compound") + 1
    assert sheet.values(f"A{top}:C{top + 1}") == ["Compound", "flag", "ec50", "Cpd-001", "beyond doses", "> 10"]
    assert sheet.values("B6:B6") == ["ec50 > 10   [beyond doses]"]
    assert int(re.findall(r"\d+", sheet.page.area)[-1]) < first_row(sheet)
    assert [area.split(":")[1][0] for area in sheet.page.area.split(",")[1:3]] == [
        "K",
        "Q",
    ]  # Three terms, then the rest.
    assert [each.area[:3] for each in sheet.each(Filter)] == [f"A{top}"]


def test_a_few_groups_have_their_notes_and_answers_on_the_first_screen():
    rows = [(*row[:3], row[3] + 9 * (row[:2] == ("A", 4))) for row in _LINES[1:]]
    sheet = sheet_of([_LINES[0][:4], *rows], "line", _ONE_X, predict=[10])
    slope, intercept = np.polyfit(*np.array([(row[1], row[3]) for row in rows if row[0] == "A"]).T, 1)
    answer, note = sheet.values("B7:B7")[0].split("\n")
    assert answer == f"y at 10 = {10 * slope + intercept:.4g}"
    assert "outlier in row 12 of the source" in note
