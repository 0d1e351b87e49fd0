"""What test_new_option.py runs against its copy of the package, which has the options "start at" and "unit slope"."""

import pytest
from pytest import approx

from lsqsheet.functions import LSQ_STAT
from tests.support import calc
from tests.support.calc import window
from tests.support.command import run, run_json
from tests.support.examples import TEXTBOOK
from tests.support.excel import addin, reports, scratch, started  # noqa: F401

EDITED = [*TEXTBOOK[:4], [25, 40]]


def slope_from_2(points):
    return sum(x * (y - 2) for x, y in points) / sum(x * x for x, _ in points)


def intercept_of_unit_slope(points):
    return sum(y - x for x, y in points) / len(points)


# The box's label, what goes in it, the parameter that is then left to fit, and its value.
IN_A_BOX = pytest.mark.parametrize(
    ("label", "given", "free", "expected"),
    [("Start at", "2", "p_slope", slope_from_2), ("Unit slope", True, "p_intercept", intercept_of_unit_slope)],
)


def test_fit_and_compare(tmp_path):
    path = tmp_path / "points.csv"
    path.write_text("".join(f"{x},{y}\n" for x, y in TEXTBOOK))
    rss = approx(sum((y - 2 - slope_from_2(TEXTBOOK) * x) ** 2 for x, y in TEXTBOOK))
    assert run_json("fit", path, "--start-at", "2")["rss"] == rss
    assert run_json("compare", path, "--models", "line", "--start-at", "2")[0]["rss"] == rss
    assert "Holds the slope at 1." in run("compare", "--help").output


def test_a_cell():
    assert LSQ_STAT("slope", TEXTBOOK, "line", "start at", 2) == approx(slope_from_2(TEXTBOOK))


@IN_A_BOX
@pytest.mark.parametrize("platform", ["windows", "mac"])
def test_the_ribbon_and_refit(addin, scratch, platform, label, given, free, expected):  # noqa: F811
    excel = started(addin, platform)
    (excel.tick if given is True else excel.type_in)(label, given)
    excel.click("Residual table")
    assert excel.api.Range(free).Value2 == approx(expected(TEXTBOOK))
    excel.put(f"B{reports.row_of(excel, 'row 1')}", EDITED)
    excel.click("Refit")
    assert excel.messages == []
    assert excel.api.Range(free).Value2 == approx(expected(EDITED))


def test_a_formula_in_excel(addin, scratch):  # noqa: F811
    assert started(addin).calculate('=LSQ_STAT("slope",B2:C6,,"start at",2)') == approx(slope_from_2(TEXTBOOK))


@pytest.fixture(scope="module")
def office():
    with calc.profile_with_extension() as profile, calc.office_with_windows(profile) as office:
        yield office


@IN_A_BOX
def test_calcs_formula_dialog_and_refit(office, label, given, free, expected):
    with office.new() as book:
        book.set("B2", TEXTBOOK)
        book.enter("F1", f'=LSQ_STAT("{free[2:]}";B2:C6;"line";"{label}";"{given}")')
        assert book.value("F1") == approx(expected(TEXTBOOK))
        calc.select(book, "B2:C6")
        window.click(window.toolbar(book)["Residual table…"])
        window.answer(office, "OK", **{"Start at": "", label: given})
        window.wait_for_sheet(book, "Residuals")
        assert book.value(f"Residuals!{free}") == approx(expected(TEXTBOOK))
        book.set(f"Residuals!B{calc.row_of(book, 'Residuals', 'row 1')}", EDITED)
        assert calc.run_command(book, "refit") == ""
        assert book.value(f"Residuals!{free}") == approx(expected(EDITED))
