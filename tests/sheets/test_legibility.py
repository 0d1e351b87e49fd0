"""Reports of awkward headers and numbers stay readable, by people and by the reader."""

import numpy as np
import pytest

from lsqsheet.analysis.fits import compare
from lsqsheet.analysis.request import Request
from lsqsheet.grid import Grid
from lsqsheet.hosts.files import read_grid
from lsqsheet.sheets.description import Chart, Height
from lsqsheet.sheets.reports import compare_sheet, report_sheets, residuals_sheet
from lsqsheet.sheets.styles import data_format
from tests.support.reading import columns, read
from tests.support.sheets.reports import TEXTBOOK, analysed, preset_rows, weighted_rows
from tests.support.workbooks import saved


def charts(rows, model="line"):
    return [item for item in residuals_sheet(analysed(rows, model)).items if isinstance(item, Chart)]


def test_a_unit_is_shown_once_even_if_its_letter_is_in_the_name():
    chart, _ = charts([("Mass hung", "Length (cm)"), ("(g)", "(cm)"), *TEXTBOOK[1:]])
    assert (chart.x.title, chart.y.title) == ("Mass hung (g)", "Length (cm)")


def test_long_headers_title_the_axes_and_are_given_room():
    names = ("Rainfall over the growing season at the north station", "Marketable yield of winter wheat after drying")
    rows = [names, *TEXTBOOK[1:]]
    chart, _ = charts(rows)
    assert (chart.title, chart.x.title, chart.y.title) == ("", *names)
    heights = {height.row: height.points for height in residuals_sheet(analysed(rows)).each(Height)}
    assert heights[1] > 25


def test_logged_times_show_all_their_places():
    assert data_format((np.arange(50_000) / 5000).round(4)) == "0.0000#"


def test_ticks_are_scientific_where_that_tells_them_apart():
    chart, residuals = charts([("x", "y"), *((1.7e9 + x, y * 1e14) for x, y in TEXTBOOK[1:])])
    assert ["E+" in axis.number_format for axis in (chart.x, chart.y, residuals.y)] == [False, True, True]
    doses = preset_rows("4pl")
    molar = [doses[0], *((x * 1e-7, y) for x, y in doses[1:])]
    assert [charts(rows, "4pl")[0].x.number_format for rows in (doses, molar)] == ["General", "0E+00"]


@pytest.mark.parametrize("sheet", ["Residuals", "Working", "Compare"])
def test_a_report_can_be_fitted_again_by_naming_its_columns(sheet, tmp_path):
    rows = [("Dose", "Area", "Trust"), *weighted_rows("Trust")[1:]]
    pairs = [row[:2] for row in rows]
    sheets = report_sheets(analysed(rows, weights="Trust"), predict=[2, 3, 4])
    path = saved([*sheets, compare_sheet(compare(Grid.from_rows(pairs), Request()))], tmp_path / "report.xlsx")
    grid, expected = read_grid(path, sheet=sheet), columns(read(pairs))
    assert columns(read(grid, x="Dose", y="Area")) == expected
