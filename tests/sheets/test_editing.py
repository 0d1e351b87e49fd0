"""What a reader does to a report in a live spreadsheet: no number may go wrong in silence."""

import re

import numpy as np
import pytest

from lsqsheet.analysis.fits import compare
from lsqsheet.analysis.request import Request
from lsqsheet.grid import Grid
from lsqsheet.sheets.calibration import calibration_sheets
from lsqsheet.sheets.examples import EXAMPLES
from lsqsheet.sheets.reports import compare_sheet, report_sheets, residuals_sheet, working_sheet
from tests.support.libreoffice import ErrorValue
from tests.support.shared import ROOT
from tests.support.sheets.reports import (
    CASES,
    TEXTBOOK,
    analysed,
    copy_row,
    find,
    first_row,
    opened,
    preset_rows,
    table_rows,
)
from tests.support.sheets.user import User
from tests.support.workbooks import saved

STALE = "no longer match"


def line_through(points):
    x, y, *weights = np.array(points, dtype=float).T
    slope, intercept = np.polyfit(x, y, 1, w=np.sqrt(weights[0]) if weights else None)
    return slope, intercept, float(((weights[0] if weights else 1) * (y - slope * x - intercept) ** 2).sum())


def change(book, sheet, first, points):
    book.set(f"{sheet}!C{first + 1}", 9.5)
    return [points[0], (points[1][0], 9.5, *points[1][2:]), *points[2:]]


def clear_y(book, sheet, first, points):
    book.clear(f"{sheet}!C{first + 2}")
    return points[:2] + points[3:]


def clear_x(book, sheet, first, points):
    book.clear(f"{sheet}!B{first}")
    return points[1:]


def delete_first(book, sheet, first, points):
    book.delete_rows(sheet, first)
    return points[1:]


def delete_last(book, sheet, first, points):
    book.delete_rows(sheet, first + len(points) - 1)
    return points[:-1]


def insert_first(book, sheet, first, points):
    book.insert_rows(sheet, first)
    copy_row(book, sheet, first + 1, first)
    book.set(f"{sheet}!B{first}", [[2, 5]])
    return [(2, 5, *points[0][2:]), *points]


def append(book, sheet, first, points):
    row = first + len(points)
    book.insert_rows(sheet, row)
    copy_row(book, sheet, first, row)
    book.set(f"{sheet}!B{row}", [[30, 24]])
    return [*points, (30, 24, *points[0][2:])]


def insert_blank(book, sheet, first, points):
    book.insert_rows(sheet, first + 1, 2)
    return points


@pytest.mark.parametrize(
    "edit", [change, clear_y, clear_x, delete_first, delete_last, insert_first, append, insert_blank]
)
@pytest.mark.parametrize("case", [{"rows": TEXTBOOK}, CASES["weighted line"]], ids=["plain", "weighted"])
def test_a_line_refits_by_itself(edit, case, libreoffice, tmp_path):
    sheets = [make(analysed(**case)) for make in (residuals_sheet, working_sheet)]
    with libreoffice.open(saved(sheets, tmp_path / "report.xlsx")) as book:
        for sheet, squares in (("Residuals", 5), ("Working", 7)):
            points = edit(book, sheet, find(book.used(sheet), "row 1"), list(case["rows"][1:]))
            rows = book.used(sheet)
            totals = table_rows(rows)[1]
            found = book.value(f"{sheet}!p_slope"), book.value(f"{sheet}!p_intercept"), totals[squares]
            assert found == pytest.approx(line_through(points), rel=1e-11)
            assert totals[1:3] == pytest.approx(np.sum(points, axis=0)[:2])
            assert book.value(f"{sheet}!fit_status") == "OK"
            assert not [cell for row in rows for cell in row[:10] if isinstance(cell, ErrorValue)]


@pytest.mark.parametrize("case", ["line", "origin", "line weighted by formula", "line with sigma"])
def test_errors_tests_and_limits_follow_a_dropped_point(case, libreoffice, tmp_path):
    remaining = CASES[case] | {"rows": CASES[case]["rows"][:-1]}
    fit = analysed(**remaining).fit
    with opened(libreoffice, tmp_path, CASES[case]) as book:
        book.clear(f"C{find(book.used(), 'row 14')}")
        rows = book.used()
    term = fit.terms[0]
    expected = [term.estimate, term.standard_error, term.lower, term.upper, term.t, term.p]
    assert rows[find(rows, "slope") - 1][1:7] == pytest.approx(expected, rel=1e-8)
    adjusted = 1 - (1 - fit.centred_r_squared) * 12 / fit.df
    expected = [fit.rss, fit.root_rss, fit.rmse, fit.residual_sd, fit.centred_r_squared, adjusted, 13, fit.df]
    assert rows[find(rows, "How well")][1:7] + rows[find(rows, "Checks")][1:3] == pytest.approx(expected)
    assert rows[find(rows, "regression") - 1][4:6] == pytest.approx([fit.anova.f, fit.anova.p])
    _, y, x, lower, upper, remark = rows[find(rows, "x for y") - 1][:6]
    limits = fit.inverse_limits([y])
    assert x == pytest.approx(limits.value[0])
    if case in ("line", "line weighted by formula"):
        assert [lower, upper] == pytest.approx([limits.lower[0], limits.upper[0]])
    else:
        assert (lower, upper, remark) == ("", "", "Refit gives the limits.")


@pytest.mark.parametrize("edit", [change, clear_y, delete_last, append])
@pytest.mark.parametrize("case", ["exponential", "weighted curve"])
def test_stored_estimates_say_when_the_data_have_changed(edit, case, libreoffice, tmp_path):
    with opened(libreoffice, tmp_path, CASES[case]) as book:
        edit(book, "Residuals", find(book.used(), "row 1"), list(CASES[case]["rows"][1:]))
        rows = book.used()
        assert STALE in book.value("fit_status")
    assert "no longer apply" in rows[find(rows, "Notes") - 1][1]
    assert rows[find(rows, "y for x") - 1][3:5] == ["", ""]


@pytest.mark.parametrize("case", ["weighted curve", "three predictors", "growth in dates"])
def test_even_edits_that_keep_the_totals_are_noticed_and_sorting_is_not_one(case, libreoffice, tmp_path):
    with opened(libreoffice, tmp_path, CASES[case]) as book:
        rows = book.used()
        first, last, estimate = find(rows, "row 1"), find(rows, "Totals") - 2, find(rows, "The model") + 1
        places = [f"B{first + 3}", f"C{first + 3}", f"B{estimate}", *[f"J{first}"] * ("weighted" in case)]
        for place in places:
            value = book.value(place)
            book.set(place, value * (1 + 1e-8))
            assert STALE in book.value("fit_status"), place
            book.set(place, value)
            assert book.value("fit_status") == "OK"
        pair = book.values(f"C{first}:C{first + 1}")
        book.set(f"C{first}", pair[::-1])
        assert STALE in book.value("fit_status")
        book.set(f"C{first}", pair)
        book.sort(f"A{first}:Z{last}", column=1, ascending=False)
        assert book.value("fit_status") == "OK"
        for suffix in ("xlsx", "ods"):
            with libreoffice.open(book.save(tmp_path / f"again.{suffix}"), recalculate=True) as again:
                assert again.value("fit_status") == "OK"


def test_the_status_names_what_is_wrong(libreoffice, tmp_path):
    def status_after(edit):
        with opened(libreoffice, tmp_path, CASES["weighted line"]) as book:
            edit(book, find(book.used(), "row 1"))
            return book.value("fit_status")

    def typed_without_formulas(offset):
        def edit(book, first):
            book.insert_rows("Residuals", first + offset)
            book.set(f"B{first + offset}", [[4, 9, *[None] * 6, 1]])

        return edit

    assert "text or an error" in status_after(lambda book, first: book.set(f"C{first}", "7,5"))
    assert "text or an error" in status_after(lambda book, first: book.enter(f"B{first}", "=1/0"))
    assert "not above zero" in status_after(lambda book, first: book.set(f"J{first}", -1))
    assert "Too few" in status_after(lambda book, first: book.clear(f"C{first + 1}:C{first + 13}"))
    assert "Too few" in status_after(lambda book, first: book.set(f"B{first}", [[0.1]] * 14))
    assert "Type both" in status_after(lambda book, first: book.clear("versus_slope"))
    for offset in (0, 5, 14, 15):
        assert "no result" in status_after(typed_without_formulas(offset))


@pytest.mark.parametrize(
    "preset", ["exponential-offset", "logarithmic", "michaelis-menten", "4pl", "gaussian", "cubic"]
)
def test_x_for_any_y_matches_python(preset, libreoffice, tmp_path):
    fit = analysed(**CASES[preset]).fit
    with opened(libreoffice, tmp_path, CASES[preset]) as book:
        row = find(book.used(), "x for y")
        for y in (fit.y.min() + np.ptp(fit.y) * np.array([-0.9, -0.1, 0.03, 0.3, 0.77, 0.99, 1.1, 1.9])).tolist():
            book.set(f"B{row}", y)
            (x,), (found, _, _, remark) = fit.inverse([y]), book.values(f"C{row}:F{row}")[0]
            if np.isnan(x):
                assert (found, remark[-12:]) in [("", "ives this y."), ("", "give this y.")], y
            else:
                assert found == pytest.approx(x, rel=1e-9), y
                assert ("Outside" in remark) == (not fit.x.min() <= x <= fit.x.max())


@pytest.mark.parametrize("preset", ["line", "power"])
def test_a_copied_question_is_answered_rightly_or_not_at_all(preset, libreoffice, tmp_path):
    fit = analysed(**CASES[preset]).fit
    with opened(libreoffice, tmp_path, CASES[preset]) as book:
        for label in ("y for x", "x for y"):
            row = find(book.used(), label) + 1
            book.insert_rows("Residuals", row)
            copy_row(book, "Residuals", row - 1, row)
            book.set(f"B{row}", 2.5)
            found = book.values(f"C{row}:D{row}")[0]
            limits = fit.predict_limits([2.5]) if label == "y for x" else fit.inverse_limits([2.5])
            if preset == "line":
                assert found == pytest.approx([limits.value[0], limits.lower[0]])
            else:
                assert found == [pytest.approx(limits.value[0]) if label == "y for x" else "", ""]


def test_the_ranking_says_when_the_data_have_changed(libreoffice, tmp_path):
    sheet = compare_sheet(compare(Grid.from_rows(preset_rows("exponential")), Request()))
    path, place = saved([sheet], tmp_path / "compare.xlsx"), f"C{first_row(sheet) + 2}"
    for copy in ("saved.xlsx", "saved again.xlsx"):
        with libreoffice.open(path) as book:
            book.set(place, 1)
            assert STALE in book.value("fit_status")
            book.recalculate()
            assert STALE in book.value("fit_status")
            book.set(place, preset_rows("exponential")[3][1])
            assert book.value("fit_status") == "OK"
            path = book.save(tmp_path / copy)


def test_students_try_their_own_lines(libreoffice, tmp_path):
    points = [(1, 52), (2, 55), (3, 61), (4, 60), (5, 68), (6, 74), (7, 73), (8, 82)]
    slope, intercept, rss = line_through(points)
    with opened(libreoffice, tmp_path, {"rows": [("Hours of study", "Mark"), *points]}) as book:
        verdict = f"B{find(book.used(), 'Verdict')}"
        book.set("versus_slope", [[4], [47]])
        theirs = sum((y - 4 * x - 47) ** 2 for x, y in points)
        assert book.value(verdict) == f"The best line is better: its squares total {rss:.6g}, against {theirs}."
        assert book.value(f"B{find(book.used(), 'Its equation')}") == "Mark = 4*[Hours of study] + 47"
        book.set("versus_slope", [[slope], [intercept]])
        assert book.value(verdict).startswith("Neither")
        book.clear("versus_intercept")
        assert book.value(verdict) == ""
        assert {cell for row in table_rows(book.used())[0] for cell in row[6:9]} == {""}


@pytest.mark.parametrize("edit", [change, clear_y, delete_first, append])
def test_working_follows_residuals_or_says_that_it_cannot(edit, libreoffice, tmp_path):
    sheets = report_sheets(analysed(**CASES["weighted line"]))
    with libreoffice.open(saved(sheets, tmp_path / "report.xlsx")) as book:
        points = edit(book, "Residuals", first_row(sheets[0]), list(CASES["weighted line"]["rows"][1:]))
        first = first_row(sheets[1])
        if edit is append:
            assert "copy of another" in book.value("Working!fit_status")
            book.insert_rows("Working", first)
            copy_row(book, "Working", first + 1, first)
        assert book.value("Working!fit_status") == "OK"
        assert book.value("Working!p_slope") == pytest.approx(line_through(points)[0], rel=1e-12)
        book.set(f"Working!C{first}", 99)
        assert "typed over" in book.value("Working!fit_status")


def test_the_shipped_pasta_curve_notices_the_first_edit_after_opening(libreoffice):
    first = first_row(next(sheet for sheet in EXAMPLES["pasta"]() if sheet.name == "Curve"))
    with libreoffice.open(ROOT / "workbooks" / "pasta.xlsx") as book:
        book.set(f"Curve!C{first + 2}", 99)
        assert STALE in book.value("Curve!fit_status")


@pytest.mark.parametrize("with_gap", [False, True])
def test_a_long_workbook_survives_a_hard_recalculation(with_gap, libreoffice, tmp_path):
    """From 100 rows on, LibreOffice works out neighbouring columns together."""
    points = [(x, 3 + 2 * x + x % 7) for x in range(1, 151)]
    sheets = report_sheets(analysed([("x", "y"), *points], weights="1/x"))
    with libreoffice.open(saved(sheets, tmp_path / "report.xlsx")) as book:
        for sheet in sheets * with_gap:
            book.insert_rows(sheet.name, first_row(sheet) + 120)
        book.recalculate()
        for sheet in book.sheet_names:
            assert book.value(f"{sheet}!fit_status") == "OK"
            assert book.value(f"{sheet}!p_slope") == pytest.approx(line_through([(*p, 1 / p[0]) for p in points])[0])


@pytest.mark.parametrize("case", ["weighted line", "4pl"])
def test_a_report_survives_saving_after_a_deleted_row_is_put_back(case, libreoffice, tmp_path):
    """LibreOffice then saves each array formula as a plain one."""
    sheet = residuals_sheet(analysed(**CASES[case]))
    with libreoffice.open(saved([sheet], tmp_path / "report.xlsx")) as book:
        book.delete_rows("", first_row(sheet))
        book.document.UndoManager.undo()
        path, rows = book.save(tmp_path / "again.xlsx"), book.values(f"A1:I{first_row(sheet)}")
    with libreoffice.open(path, recalculate=True) as book:
        for before, after in zip(rows, book.values(f"A1:I{first_row(sheet)}"), strict=True):
            assert after == [cell if isinstance(cell, str) else pytest.approx(cell) for cell in before]


@pytest.mark.parametrize(
    ("make", "case"),
    [
        (residuals_sheet, "pendulum"),
        (residuals_sheet, "half-life"),
        (working_sheet, "line"),
        (lambda analysis: calibration_sheets(analysis)[0], "origin"),
    ],
)
def test_typing_over_any_figure_of_the_summary_is_noticed(make, case, libreoffice, tmp_path):
    sheet = make(analysed(**CASES[case]))
    with libreoffice.open(saved([sheet], tmp_path / "report.xlsx")) as book:
        for place in User(sheet, 0).summary:
            book.set(place, 0.4321)
            assert re.search(f"typed over|{STALE}", book.value("fit_status")), place
            book.document.UndoManager.undo()
            assert book.value("fit_status") == "OK", place
