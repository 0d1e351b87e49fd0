"""What a report says first, whether it fits a small window, and how large it prints."""

import re
import zlib

import numpy as np
import pytest
from scipy import stats

from lsqsheet.analysis.fits import compare
from lsqsheet.analysis.groups import read_groups
from lsqsheet.analysis.request import Request
from lsqsheet.grid import Grid
from lsqsheet.sheets.description import Cell, Highlight, Sheet
from lsqsheet.sheets.pieces.rounding import error_format, with_error
from lsqsheet.sheets.reports import compare_sheet, groups_sheets, residuals_sheet, working_sheet
from lsqsheet.sheets.styles import NUMBER
from tests.support.sheets import reports
from tests.support.sheets.reports import CASES, TEXTBOOK, analysed, find
from tests.support.workbooks import saved

# The cells that Calc shows in a window of 1366 by 768, with large icons and the sidebar's tabs; in 1/100 mm.
SCREEN_WIDTH, SCREEN_HEIGHT = (pixels * 2540 / 96 for pixels in (1250, 470))


def grouped(rows, model, **options):
    return groups_sheets(read_groups(Grid.from_rows(rows), Request(model, None, options)))[0]


SHEETS = {
    "textbook": lambda: residuals_sheet(analysed(TEXTBOOK)),
    "working": lambda: working_sheet(analysed(**CASES["weighted line"])),
    "compare": lambda: compare_sheet(compare(Grid.from_rows(TEXTBOOK), Request(), ["line", "origin", "mean"])),
    "pendulum": lambda: residuals_sheet(analysed(**CASES["pendulum"])),
    "errors in x": lambda: residuals_sheet(analysed(**CASES["errors in x"])),
    "ELISA": lambda: residuals_sheet(analysed(reports.elisa_rows(), "4pl")),
    "timestamps": lambda: residuals_sheet(analysed(**CASES["line in timestamps"])),
    "ten predictors": lambda: residuals_sheet(analysed(reports.ten_predictor_rows())),
    "two groups": lambda: grouped(reports.PUROMYCIN, "michaelis-menten", by="state"),
    "nine groups": lambda: grouped(reports.screen_rows(9), "dose-response", by="Compound"),
}


def font_sizes(pdf):
    """In points, of all the text in a PDF that LibreOffice wrote."""
    sizes = set()
    for stream in re.findall(rb"stream\n(x.*?)endstream", pdf.read_bytes(), re.DOTALL):
        sizes.update(map(float, re.findall(rb"/F\d+ ([\d.]+) Tf", zlib.decompressobj().decompress(stream))))
    return sizes


@pytest.mark.parametrize("name", SHEETS)
def test_the_main_chart_is_whole_on_the_first_screen_and_print_is_8_points_or_more(name, libreoffice, tmp_path):
    with libreoffice.open(saved([SHEETS[name]()], tmp_path / "report.xlsx")) as book:
        chart, answer = book.sheet().DrawPage.getByIndex(0), book.range("A2:G2")
        assert answer.Size.Width <= chart.Position.X
        assert chart.Position.X + chart.Size.Width <= SCREEN_WIDTH
        assert chart.Position.Y + chart.Size.Height <= SCREEN_HEIGHT
        assert chart.Size.Width >= 10_000
        assert book.range("A2").CharHeight > max(book.range(at).CharHeight for at in ("A1", "A3", "B4", "B6"))
        assert min(font_sizes(book.save(tmp_path / "report.pdf"))) >= 7.95


def conditional_formats(book, sheet, place):
    """The number formats whose conditions hold for a cell. Its own text leaves them out, though the window has them."""
    found = []
    for rule in sheet.each(Highlight):
        if rule.area.startswith(place) and rule.style.number_format != "General":
            book.enter("A999", "=" + rule.condition.replace(",", ";"))
            found += [rule.style.number_format] * int(book.value("A999"))
    return found


def answer(rows, model="line", **options):
    return residuals_sheet(analysed(rows, model, **options)).values("A2:A3")


def test_the_answer_is_in_the_user_s_names_and_rounded_to_its_error():
    assert answer(TEXTBOOK) == ["y = 0.73·x + 1.9", "slope = 0.73 ± 0.13,   intercept = 1.9 ± 2.2"]
    rows = [row[1:] for row in reports.pendulum_rows()]
    x, y, sigma = np.array(rows[1:]).T
    (slope, intercept), covariance = np.polyfit(x, y, 1, w=1 / sigma, cov="unscaled")
    g, chi_squared = 4 * np.pi**2 / slope, np.square((y - slope * x - intercept) / sigma).sum()
    assert answer(rows, sigma="SD", derive="g = 4*PI()^2/slope") == [
        f"g = {g:.3f} ± {g * covariance[0, 0] ** 0.5 / slope:.3f}",
        f"Period² = {slope:.3f}·Length + {intercept:.3f},   χ² = {chi_squared:.3g} on 10 df",
    ]
    assert re.fullmatch(r"ec50 = \d{3} ± \d\d", answer(reports.elisa_rows(), "4pl")[0])
    assert "per day" in answer(reports.sales_rows())[1]


def test_a_rounded_equation_keeps_the_digits_that_errors_which_cancel_need():
    years = np.arange(1990.0, 2020)
    y = reports.scattered(years, lambda x: 50 + (x - 2000) ** 2 / 10)
    fit = analysed([("x", "y"), *zip(years.tolist(), y.tolist(), strict=True)], "quadratic").fit
    text = answer([("x", "y"), *zip(years.tolist(), y.tolist(), strict=True)], "quadratic")[0]
    retyped = analysed([("x", "y"), *zip(years.tolist(), y.tolist(), strict=True)], text.replace("·", "*")).fit
    assert retyped.rss == pytest.approx(fit.rss, rel=0.01)
    assert len(text) < len(fit.equation)


def test_an_exact_line_shows_no_noise_and_no_test(libreoffice, tmp_path):
    sheet = residuals_sheet(analysed([("x", "y"), *((x / 10, 3 * x / 10) for x in range(1, 7))]))
    with libreoffice.open(saved([sheet], tmp_path / "exact.xlsx"), recalculate=True) as book:
        rows = book.used()
    assert [rows[1][0], rows[2][0]] == sheet.values("A2:A3") == ["y = 3*x + 0", ""]
    assert rows[find(rows, "slope") - 1][5:7] == rows[find(rows, "regression") - 1][4:6] == ["", ""]


def test_an_ec50_beyond_the_doses_is_no_plain_number_and_an_open_limit_is_none(libreoffice, tmp_path):
    doses = np.array([0.1, 0.3, 1, 3, 10, 30])
    rows = [("dose", "y"), *zip(doses.tolist(), [100, 98, 99, 95, 91, 75], strict=True)]
    sheet = residuals_sheet(analysed(rows, "dose-response", fixed="bottom=0"))
    with libreoffice.open(saved([sheet], tmp_path / "ec50.xlsx")) as book:
        assert book.value("A2") == "ec50 > 30"
        assert "beyond doses" in conditional_formats(book, sheet, "B8")[-1]
    rising = [("x", "y"), (1, 1.1), (2, 1.9), (3, 3.2), (4, 3.8), (5, 4.9), (6, 5.4)]
    sheet = residuals_sheet(analysed(rising, "michaelis-menten"))
    assert sheet.values("E6:E7") == ["none", "none"]
    assert "(no upper limit)" in "".join(sheet.values("A2:A3"))


@pytest.mark.parametrize(
    ("value", "error", "text"),
    [
        (9.80665, 0.0671, "9.807 ± 0.067"),
        (-54742.2, 1612, "-54700 ± 1600"),
        (-0.04, 1.2, "0.0 ± 1.2"),
        (6.6743e-11, 1.23e-12, "(6.67 ± 0.12)E-11"),
        (2.5e9, 3.1e7, "(2.500 ± 0.031)E9"),
        (1.00198219, 1.2e-6, "1.0019822 ± 0.0000012"),
        (3, 0, "3"),
    ],
)
def test_python_and_a_cell_round_alike(value, error, text, libreoffice, tmp_path):
    phrase = with_error("A1", value, "B1", error)
    cells = (Cell("A1", value, NUMBER.showing(error_format(value, error))), Cell("B1", error), phrase.cell("C1"))
    with libreoffice.open(saved([Sheet("Rounded", cells)], tmp_path / "rounded.xlsx"), recalculate=True) as book:
        assert phrase.text == book.value("C1") == text
        assert float(book.text("A1")) == pytest.approx(value, abs=0.051 * error)


def test_a_term_stays_legible_when_the_data_change_their_scale(libreoffice, tmp_path):
    sheet = residuals_sheet(analysed(TEXTBOOK))
    with libreoffice.open(saved([sheet], tmp_path / "report.xlsx")) as book:
        assert conditional_formats(book, sheet, "B6") == []
        book.set(f"C{reports.first_row(sheet)}", [[y / 1e6] for _, y in TEXTBOOK[1:]])
        assert book.value("A2") == "y = 7.3E-7·x + 1.9E-6"
        assert conditional_formats(book, sheet, "B6") == ["0.0000E+00"]


def test_the_verdict_allows_for_terms_only_between_fitted_models():
    def verdict(model, versus):
        rows = residuals_sheet(analysed(TEXTBOOK, model, versus)).values("A1:B40")
        return rows[rows.index("Verdict") + 1]

    x, y = np.array(TEXTBOOK[1:], float).T
    line, parabola = (np.polyfit(x, y, degree, full=True)[1][0] for degree in (1, 2))
    p = stats.f.sf((line - parabola) / (parabola / 2), 1, 2)
    assert verdict("quadratic", "line").startswith("The best line is better, with fewer terms")
    assert f"(p = {p:.2g})" in verdict("quadratic", "line")
    assert verdict("line", "mean").startswith("The best line is better: its squares total 15.0643, against 165.2. That")
    assert verdict("y = x - 3", "y = 0.5x + 4.5") == "The second line is better: its squares total 32.25, against 41."
