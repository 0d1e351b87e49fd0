"""What a report's charts draw, and what its table says of each point."""

import zipfile
from datetime import datetime, timedelta
from xml.etree import ElementTree

import numpy as np
import pytest
from scipy import stats

from lsqsheet.analysis.fits import analyse
from lsqsheet.analysis.request import Request
from lsqsheet.grid import Grid
from lsqsheet.sheets.description import Chart
from lsqsheet.sheets.render import render
from lsqsheet.sheets.reports import residuals_sheet
from lsqsheet.sheets.reports.charts.axes import is_dilution_series, linear_axis
from lsqsheet.sheets.styles import DATE_FORMATS, OUTLIER
from tests.support.sheets import reports
from tests.support.sheets.reports import CASES, TEXTBOOK, analysed, find, first_row, table_rows
from tests.support.workbooks import saved

DAY_0 = datetime(1899, 12, 30)


def drawn(case, **asked):
    """The sheet, and its first chart's series by name. Of two namesakes, the second."""
    sheet = residuals_sheet(analysed(**case), **asked)
    return sheet, {series.name: series for series in sheet.each(Chart)[0].series}


def numbers(sheet, area):
    return np.array([value for value in sheet.values(area) if value is not None], float)


def chart_xml(sheet, path, **options):
    with path.open("wb") as stream:
        render([sheet], stream, **options)
    return ElementTree.fromstring(zipfile.ZipFile(path).read("xl/charts/chart1.xml"))


def test_error_bars_come_from_the_sigmas_in_both_directions(tmp_path):
    sheet, series = drawn(CASES["errors in x"])
    observed = series["Observed ± sigma"]
    assert numbers(sheet, observed.y_error).tolist() == [row[2] for row in CASES["errors in x"]["rows"][1:]]
    assert numbers(sheet, observed.x_error).tolist() == [0.2] * 14
    for direction, bars in zip("xy", chart_xml(sheet, tmp_path / "a.xlsx").iterfind(".//{*}errBars"), strict=True):
        assert [each.get("val") for each in bars][:4] == [direction, "both", "cust", "0"]
        assert len(bars.findall("{*}plus//{*}pt")) == len(bars.findall("{*}minus//{*}pt")) == 14


def test_replicates_give_means_and_error_bars_that_follow_the_data(libreoffice, tmp_path):
    rows = reports.elisa_rows()
    sheet, series = drawn({"rows": rows, "model": "4pl"})
    assert sheet.each(Chart)[0].x.logarithmic
    with libreoffice.open(saved([sheet], tmp_path / "elisa.xlsx")) as book:
        book.set(f"C{first_row(sheet)}", 3)
        found = [book.column(area)[1] for area in (series["Mean ± SD"].y, series["Mean ± SD"].y_error)]
        legend = book.value(next(each.name_cell for each in series.values() if each.mark == "line"))
    readings = [3, rows[2][1], rows[3][1]]
    assert found == pytest.approx([np.mean(readings), np.std(readings, ddof=1)])
    assert legend == "The old fit: press Refit"


@pytest.mark.parametrize(
    ("x", "header", "expected"),
    [
        (100 / 2.0 ** np.arange(5), "Conc (ng/mL)", True),
        ([0, 1, 3, 10, 30], "Dose (mg/day)", True),
        (1.5 ** np.arange(8), "x", True),
        ([0, 5, 10, 20, 40, 80], "Time (min)", False),
        ([1, 2, 3, 4], "Dose", False),
        ([0, 10, 20, 30, 40, 50], "Dose", False),
    ],
)
def test_which_x_are_a_dilution_series(x, header, expected):
    assert is_dilution_series(np.array(x, float), header) == expected


def test_a_line_s_band_and_forecast_follow_the_data_and_the_question(libreoffice, tmp_path):
    sheet, series = drawn({"rows": TEXTBOOK})
    band, forecast = series["95% confidence band"], series["Forecast, 95% prediction band"]
    assert np.isnan(numbers(sheet, forecast.y)).all()
    with libreoffice.open(saved([sheet], tmp_path / "line.xlsx")) as book:
        book.set(f"C{first_row(sheet)}", 4)
        book.set(f"B{sheet.values('A1:A40').index('y for x') + 1}", 40)
        found = [np.array([book.column(each.x), book.column(each.y)]) for each in (band, forecast)]
    x, y = np.array([(3, 4), *TEXTBOOK[2:]], float).T
    line = stats.linregress(x, y)
    for (at, upper), new_reading, ends in zip(found, (0, 1), ((3, 25), (25, 40)), strict=True):
        error = line.stderr * np.sqrt(x.var() * (1 + 5 * new_reading) + (at - x.mean()) ** 2)
        assert (at[0], at[-1]) == ends
        assert upper == pytest.approx(line.intercept + line.slope * at + stats.t.ppf(0.975, 3) * error)


def test_a_curve_s_band_goes_with_an_edit_and_comes_back_with_refit(libreoffice, tmp_path):
    rows = reports.strayed(CASES["power"]["rows"], 1, 1.1)
    sheet, series = drawn(CASES["power"], predict=[15])
    areas = [series[name].y for name in ("95% confidence band", "Forecast, 95% prediction band")]
    with libreoffice.open(saved([sheet], tmp_path / "curve.xlsx")) as book:
        book.set(f"C{first_row(sheet)}", rows[1][1])
        assert {book.value(area) for area in areas} == {"#N/A"}
        reports.press_refit(book)
        found = [book.column(area)[-1] for area in areas]
    fit = analysed(rows, "power").fit
    assert found == pytest.approx([fit.predict_limits([12], mean=True).upper[0], fit.predict_limits([15]).upper[0]])


def test_a_rival_is_drawn_only_if_asked_for_or_beside_a_plain_line():
    def has_rival(case):
        return any(name in drawn(CASES[case])[1] for name in ("Your line", "The best line", "The other model"))

    assert [case for case in ("line", "two curves", "power", "pendulum", "line in dates") if has_rival(case)] == [
        "line",
        "two curves",
    ]


def test_markers_shrink_as_rows_grow_and_the_equation_comes_from_a_cell(tmp_path):
    sizes = []
    for rows, model in ((TEXTBOOK, "line"), (reports.sales_rows(), "line"), (reports.spectrum_rows(), "gaussian")):
        sheet = residuals_sheet(analysed(rows, model))
        chart = chart_xml(sheet, tmp_path / "a.xlsx")
        sizes.append(int(chart.find(".//{*}marker/{*}size").get("val")))
        assert sheet.values("A2:A2")[0] in [each.text for each in chart.iterfind(".//{*}ser/{*}tx/{*}strRef//{*}v")]
        assert not chart.findall(".//{*}ser/{*}tx/{*}v")  # LibreOffice loses a name that is not from a cell.
        assert chart.find("{*}chart/{*}autoTitleDeleted").get("val") == "1"
    assert sizes == [7, 5, 2]


def test_a_weighted_fit_plots_weighted_residuals_but_a_robust_one_shows_its_outliers():
    for case, weights in (("line with sigma", lambda s: 1 / s), ("weighted line", np.sqrt), ("robust line", np.sign)):
        sheet, fit = drawn(CASES[case])[0], analysed(**CASES[case]).fit
        given = np.array([row[-1] for row in CASES[case]["rows"][1:]])
        assert numbers(sheet, sheet.each(Chart)[1].series[0].y) == pytest.approx(fit.residuals * weights(given))


@pytest.mark.parametrize("months", [5, 14, 30, 70, 200])
@pytest.mark.parametrize("day_0", [DAY_0, datetime(1904, 1, 1)])
def test_the_ticks_of_months_fall_at_their_starts(months, day_0):
    first = (datetime(2011, 3, 1) - day_0).days
    axis = linear_axis("Month", np.array([first, first + 30.0 * months]), DATE_FORMATS["date"])
    steps = range(int(first / axis.step), int((first + 30 * months) / axis.step) + 2)
    ticks = [day_0 + timedelta(step * axis.step) for step in steps]
    assert 3 <= len(ticks) <= 8
    assert max(tick.day for tick in ticks) <= 7
    assert axis.number_format == "mmm yyyy" or {tick.month for tick in ticks} == {1}


def test_a_chart_for_a_1904_workbook_says_so(tmp_path):
    sheet = drawn(CASES["line in dates"])[0]
    for from_1904 in (False, True):
        chart = chart_xml(sheet, tmp_path / "dates.xlsx", from_1904=from_1904)
        assert chart.find("{*}date1904").get("val") == str(int(from_1904))
        assert (b'date1904="1"' in zipfile.ZipFile(tmp_path / "dates.xlsx").read("xl/workbook.xml")) == from_1904


def test_rows_carry_their_labels_and_an_outlier_is_marked(libreoffice, tmp_path):
    sheet, series = drawn(CASES["pendulum"])
    with libreoffice.open(saved([sheet], tmp_path / "pendulum.xlsx")) as book:
        rows = book.used()
        shaded = 'bgcolor="#' + OUTLIER.fill in book.save(tmp_path / "pendulum.html").read_text(encoding="utf-8")
    body, totals = table_rows(rows)
    assert [row[0] for row in body] == list("ABCDEFGHIJKL")
    assert [row[0] for row in body if "outlier" in row] == ["D"]
    assert "outlier in the row labelled D" in rows[find(rows, "Notes") - 1][1]
    assert np.flatnonzero(np.isfinite(numbers(sheet, series["Outlier"].y))).tolist() == [3]
    assert shaded
    assert totals[9] == ""


def test_a_long_table_marks_its_outliers_too():
    x = np.arange(2100.0)
    y = 2 * x + np.random.default_rng(0).normal(size=len(x)) + 12 * (x == 700)
    sheet, series = drawn({"rows": [("x", "y"), *zip(x.tolist(), y.tolist(), strict=True)]})
    marked = numbers(sheet, series["Outlier"].y)
    assert marked[np.isfinite(marked)].tolist() == [y[700]]


def test_dates_and_doses_are_not_totalled():
    for case in (CASES["4pl"], {"rows": reports.sales_rows()}, {"rows": reports.elisa_rows()}):
        sheet = drawn(case)[0]
        totals = first_row(sheet) + len(case["rows"])
        label, x, y = sheet.values(f"A{totals}:C{totals}")
        assert (label, x, y) == ("Totals", None, pytest.approx(sum(row[1] for row in case["rows"][1:])))


def test_each_point_s_influence_and_each_term_s_inflation_match_their_definitions():
    rows = reports.predictor_rows()
    sheet, data = drawn({"rows": rows})[0], np.array(rows[1:])
    x, y = np.column_stack([np.ones(12), data[:, :3]]), data[:, 3]
    leverage, fitted = np.diag(x @ np.linalg.pinv(x)), x @ np.linalg.lstsq(x, y)[0]
    without, rss, *_ = np.linalg.lstsq(x[1:], y[1:])
    studentized = (y[0] - x[0] @ without) * np.sqrt((1 - leverage[0]) / (rss[0] / 7))
    cook = np.square(fitted - x @ without).sum() / 4 / (np.square(y - fitted).sum() / 8)
    assert sheet.values(f"L{first_row(sheet)}:N{first_row(sheet)}") == pytest.approx([leverage[0], studentized, cook])
    assert sheet.values("H7:H9") == pytest.approx(np.diag(np.linalg.inv(np.corrcoef(data[:, :3].T))))


def test_a_category_is_read_off_at_its_base_level(libreoffice, tmp_path):
    regions = ["North", "South", "West"] * 4
    rows = [("Region", "Spend", "Sales"), *((r, n, 3 * n + len(r) + n * n % 5) for n, r in enumerate(regions, 1))]
    analysis = analyse(Grid.from_rows(rows), Request(options={"x": ["Region", "Spend"], "y": "Sales"}))
    with libreoffice.open(saved([residuals_sheet(analysis)], tmp_path / "a.xlsx"), recalculate=True) as book:
        reports.press_refit(book)
        found, status = book.used(), book.value("fit_status")
    asked = dict(zip(*found[find(found, "Read off") - 1 :][:2], strict=True))
    assert (status, asked["Region: South"], asked["Region: West"]) == ("OK", 0, 0)
    assert asked["Sales"] == pytest.approx(analysis.fit.predict([[0, 0, asked["Spend"]]])[0])
