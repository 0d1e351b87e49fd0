"""What the reports hold, and what they refuse."""

import re
import zipfile
from xml.etree import ElementTree

import numpy as np
import openpyxl
import pytest

from lsqsheet.analysis.fits import analyse_observations, compare
from lsqsheet.analysis.request import Request
from lsqsheet.errors import LsqError
from lsqsheet.grid import Grid
from lsqsheet.reading.observations import Column, Observations
from lsqsheet.sheets.description import Chart
from lsqsheet.sheets.reports import compare_sheet, report_sheets, residuals_sheet, working_sheet
from lsqsheet.sheets.styles import PROBABILITY
from tests.support.sheets.reports import CASES, TEXTBOOK, analysed, find, predictor_rows, preset_rows, weighted_rows
from tests.support.workbooks import formulas, recalculated, saved, stale_cells, structural_faults

# Each is in Excel 2016, LibreOffice and Google Sheets under this name.
SHARED_FUNCTIONS = set(
    """ABS AND ATAN CHIDIST COLUMN COUNT COUNTA COUNTIF COUNTIFS EXP FDIST FIXED FORECAST IF IFERROR INDEX INT
    INTERCEPT ISERROR ISNUMBER LEN LN LOG10 MATCH MAX MIN NA NORMSDIST NORMSINV OR PI ROUND ROW ROWS SIGN SIN SLOPE
    SQRT SUM SUMIF SUMPRODUCT SUMSQ T TDIST TINV _xlfn.ISFORMULA""".split()  # noqa: SIM905
)


def of_arrays(x, y, model="line"):
    return analyse_observations(Observations((Column("x", x),), Column("y", y)), Request(model))


def test_every_report_stands_alone_on_functions_that_all_spreadsheets_share():
    for case in CASES.values():
        for sheet in report_sheets(analysed(**case)):
            text = " ".join(re.sub('"[^"]*"', "", run.formula) for run in sheet.runs() if run.formula)
            assert set(re.findall(r"([\w.]+)\(", text)) <= SHARED_FUNCTIONS
            assert "!" not in text or sheet.name == "Working"
    assert not [run for run in working_sheet(analysed(TEXTBOOK)).runs() if "!" in (run.formula or "")]


@pytest.mark.parametrize(("x", "y"), [("=1+1", "1-2"), ('a"b<&>', "@SUM(A1)"), ("{row}", "-5%")])
def test_headers_stay_text_in_cells_and_charts(x, y, tmp_path):
    observed = analysed(TEXTBOOK).observations
    named = Observations((Column(x, observed.x[0].values),), Column(y, observed.y.values), notes=("=2+2",))
    path = saved(report_sheets(analyse_observations(named, Request())), tmp_path / "report.xlsx")
    for sheet in openpyxl.load_workbook(path):
        header = sheet[find(list(sheet.values), "row 1") - 1]
        assert [(cell.value, cell.data_type, cell.quotePrefix) for cell in header[1:3]] == [
            (text, "s", not text[0].isalpha()) for text in (x, y)
        ]
    assert not [formula for *_, formula, _ in formulas(path) if x in formula or y in formula or "2+2" in formula]
    chart = ElementTree.fromstring(zipfile.ZipFile(path).read("xl/charts/chart1.xml"))
    assert [text.text for text in chart.iterfind(".//{*}rich//{*}t")] == [x, y]
    assert structural_faults(path) == []


def test_headers_that_become_terms_stay_text_and_get_legal_names(tmp_path):
    _, *rows = predictor_rows()
    x = tuple(map(Column, ["=A1", "R1C1", "温度"], np.array(rows).T))
    analysis = analyse_observations(Observations(x, Column("y", np.array(rows)[:, 3])), Request())
    path = saved(report_sheets(analysis), tmp_path / "report.xlsx")
    sheet = openpyxl.load_workbook(path).active
    assert sheet.cell(find(list(sheet.values), "=A1"), 1).data_type == "s"
    assert structural_faults(path) == stale_cells(path, recalculated(path).get_cell_value) == []


def test_weights_go_in_column_j_and_predictors_push_the_table_right():
    def header(case, area):
        sheet = residuals_sheet(analysed(**CASES[case]))
        row = sheet.values("A1:A99").index("Totals") - analysed(**CASES[case]).fit.n - 1
        return sheet.values(area.format(row))

    assert header("weighted line", "F{0}:J{0}") == [
        "squared × weight",
        "expected",
        "observed − expected",
        "squared × weight",
        "w",
    ]
    assert header("weighted predictors", "B{0}:F{0}") == ["Water (l)", "Salt", "Minutes", "Taste", "expected"]
    assert header("weighted predictors", "L{0}:L{0}") == ["weight, 1/x1"]


def test_working_is_for_straight_lines():
    def names(case):
        return [sheet.name for sheet in report_sheets(analysed(**CASES[case]))]

    assert names("line") == names("two proposed lines") == ["Residuals", "Working"]
    assert names("quadratic") == names("three predictors") == names("fixed term") == ["Residuals"]
    with pytest.raises(LsqError, match="straight line"):
        working_sheet(analysed(**CASES["power"]))


def test_a_table_too_long_for_a_sheet_is_refused():
    x = np.arange(1_048_575.0)
    with pytest.raises(LsqError, match=r"1,048,575 rows is too long for the Residuals sheet, which has room for 1,04"):
        report_sheets(of_arrays(x, x % 7 + x))


def test_a_model_too_long_for_a_cell_is_refused():
    x = np.random.default_rng(0).normal(size=(100, 130))
    columns = tuple(Column(f"{index} {'long name ' * 4}", values) for index, values in enumerate(x))
    analysis = analyse_observations(Observations(columns, Column("y", x.sum(axis=0) + x[0] ** 2)), Request())
    assert residuals_sheet(analysis).name == "Residuals"
    with pytest.raises(LsqError, match=r"would have [\d,]+ characters, and a cell holds 8,192"):
        residuals_sheet(analysed(TEXTBOOK, "+".join(["1/(1+x^x)"] * 110)))


def test_a_long_table_charts_a_stated_sample_with_its_extremes(libreoffice, tmp_path):
    generator = np.random.default_rng(3)
    x = generator.uniform(0, 100, 6000)
    y = 2 * x + generator.normal(size=len(x))
    y[[17, 4321]] += [-40, 55]
    sheet = residuals_sheet(of_arrays(x, y))
    data, residuals = sheet.each(Chart)
    points = set(zip(sheet.values(data.series[1].x), sheet.values(data.series[1].y), strict=True))
    assert len(points) == 2000
    assert "2,000 of 6,000 points" in data.title
    assert "2,000 of 6,000 points" in residuals.title
    assert {(x[i], y[i]) for i in (17, 4321, x.argmin(), x.argmax(), y.argmin(), y.argmax())} <= points
    assert points <= set(zip(x, y, strict=True))
    with libreoffice.open(saved([sheet], tmp_path / "long.xlsx"), recalculate=True) as book:
        assert book.column(residuals.series[0].y) == pytest.approx(sheet.values(residuals.series[0].y))
        book.set(f"C{sheet.values('A1:A7000').index('Totals') - 6000 + 17}", -999)
        assert -999 in book.column(data.series[1].y)
        assert book.value("fit_status") == "OK"


def test_curves_are_drawn_from_a_sorted_grid_and_doses_on_a_logarithmic_axis():
    header, *rows = preset_rows("4pl")
    sheet = residuals_sheet(analysed([header, *rows[::2], *rows[1::2]], "4pl"))
    chart = sheet.each(Chart)[0]
    grid = np.array(sheet.values(next(series.x for series in chart.series if series.mark == "line")))
    assert chart.x.logarithmic
    assert np.log10(grid) == pytest.approx(np.linspace(-3, 2, len(grid)))
    assert sheet.values(chart.series[0].x)[:2] == pytest.approx([0.001, 0.01])
    assert "0 is drawn" in chart.x.title


@pytest.mark.parametrize(
    ("rows", "choice", "models"),
    [
        (preset_rows("logistic"), {}, ()),
        (weighted_rows("w"), {"weights": "w"}, ("line", "a*x^b")),
        (predictor_rows(), {}, ()),
    ],
)
def test_compare_ranks_the_models_and_charts_the_leaders(rows, choice, models, tmp_path):
    comparison = compare(Grid.from_rows(rows), Request(options=choice), models)
    sheet = compare_sheet(comparison)
    path = saved([sheet], tmp_path / "compare.xlsx")
    values = list(openpyxl.load_workbook(path, data_only=True).active.values)
    ranked = values[find(values, "model") :][: len(comparison.fits)]
    assert [(row[0], row[2], row[4]) for row in ranked] == [(f.model.name, f.rss, f.aicc) for f in comparison.fits]
    assert [series.name for series in sheet.each(Chart)[1].series] == [row[0] for row in ranked[:3]]
    assert structural_faults(path) == stale_cells(path, recalculated(path).get_cell_value) == []


@pytest.mark.parametrize("seed", range(12))
def test_no_number_is_too_wide_for_its_cell_or_shown_as_zero_at_any_scale(seed, libreoffice, tmp_path):
    generator = np.random.default_rng(seed)
    x_scale, y_scale = 10.0 ** generator.integers(-9, 10, 2)
    x = generator.uniform(1, 9, 45) + [0, 2000][seed % 2]
    y = ((x - x.min() + 1) ** 1.5 + generator.normal(size=45) + [0, -1e4, 50][seed % 3]) * y_scale
    sheets = report_sheets(of_arrays(x * x_scale, y, ["line", "quadratic"][seed // 6]))
    path = saved(sheets, tmp_path / "report.xlsx")
    with libreoffice.open(path, recalculate=True) as book:
        assert book.value("fit_status") == "OK"
        for sheet in openpyxl.load_workbook(path, data_only=True):
            first = find(list(sheet.values), "row 1")
            for cell in (
                cell for row in (*sheet[f"B4:I{first}"], *sheet[f"B{first + 46}:I{first + 46}"]) for cell in row
            ):
                if isinstance(cell.value, float) and cell.number_format != "General":
                    shown = book.text(f"{sheet.title}!{cell.coordinate}")
                    # A point, comma or minus is half as wide as a digit.
                    assert len(shown) - 0.5 * len(re.findall("[.,-]", shown)) <= 12, shown
                    if cell.row in (6, 7, 8) and sheet.title == "Residuals" and cell.column < 6:
                        error = sheet.cell(cell.row, 3).value
                        assert float(shown) == pytest.approx(cell.value, abs=0.051 * error)
                    elif cell.row < first:
                        close = 0.5 if cell.number_format == PROBABILITY else 6e-3
                        assert float(shown.replace(",", "")) == pytest.approx(cell.value, rel=close, abs=0)
