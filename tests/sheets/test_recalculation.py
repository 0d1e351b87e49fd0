"""Every kind of report, recalculated by two engines, against its cached values and against Python."""

import math

import numpy as np
import pytest

import lsqsheet
from lsqsheet.sheets.reports import report_sheets
from tests.support.sheets.reports import CASES, analysed, find, table_rows
from tests.support.workbooks import recalculated, saved, stale_cells, structural_faults


def tolerances(case):
    """A timestamp's first ten digits are all the same, which leaves few for the rest."""
    return {"rel": 1e-4, "tiny": 1e-5} if "timestamps" in case else {"rel": 1e-8, "tiny": 1e-9}


@pytest.fixture(scope="module", params=CASES)
def report(request, tmp_path_factory):
    analysis = analysed(**CASES[request.param])
    return request.param, analysis, saved(report_sheets(analysis), tmp_path_factory.mktemp("report") / "report.xlsx")


def test_ironcalc_agrees_with_every_cached_value(report):
    case, _, path = report
    assert stale_cells(path, recalculated(path).get_cell_value, **tolerances(case)) == []


def test_libreoffice_agrees_with_every_cached_value_and_with_python(report, libreoffice):
    case, analysis, path = report
    fit, close = analysis.fit, {"rel": tolerances(case)["rel"], "abs": tolerances(case)["tiny"]}
    with libreoffice.open(path, recalculate=True) as book:
        sheets = [book.used(name) for name in book.sheet_names]
        assert (
            stale_cells(path, lambda sheet, row, column: sheets[sheet][row - 1][column - 1], **tolerances(case)) == []
        )
        assert (book.value("fit_status"), book.value("fit_n")) == ("OK", fit.n)

    rows, shift = sheets[0], fit.x.shape[1] - 1
    body, totals = table_rows(rows)
    assert [row[3 + shift] for row in body] == pytest.approx(fit.fitted, **close)
    assert [totals[5 + shift], totals[8 + shift]] == pytest.approx([fit.rss, analysis.versus.rss], **close)

    point = rows[find(rows, "y for x") - 1][1 : 5 + shift]
    mean = analysis.request.value("limits") == "mean"
    limits = fit.predict_limits([point[: 1 + shift]], mean)
    assert _numbers(point[1 + shift :]) == pytest.approx(_three(limits), nan_ok=True, **close)
    if not shift:
        y, *answer = next(row for row in rows if str(row[0]).startswith("x for y"))[1:5]
        assert _numbers(answer) == pytest.approx(_three(fit.inverse_limits([y], mean)), nan_ok=True, **close)

    equation = rows[1][0] if fit.scored else rows[find(rows, "In full") - 1][1]
    retyped = lsqsheet.fit(fit.x, fit.y, equation, names=fit.model.headers, y_name=fit.y_name)
    assert retyped.scored
    assert retyped.fitted == pytest.approx(fit.fitted, rel=1e-3 if "timestamps" in case else 1e-6, abs=1e-8)


@pytest.mark.parametrize(
    "case", ["line", "4pl", "weighted predictors", "line with sigma", "awkward names", "errors in x"]
)
def test_the_file_is_valid(case, tmp_path):
    assert structural_faults(saved(report_sheets(analysed(**CASES[case])), tmp_path / "report.xlsx")) == []


def _numbers(cells):
    return [cell if isinstance(cell, float) else math.nan for cell in cells]


def _three(limits):
    return np.nan_to_num([*limits.value, *limits.lower, *limits.upper], nan=np.nan, posinf=np.nan, neginf=np.nan)
