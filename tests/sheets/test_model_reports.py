"""The report of each preset and each function, recalculated in LibreOffice, against Python."""

import numpy as np
import pytest

import lsqsheet
from lsqsheet.sheets.reports import report_sheets
from tests.support.field_models import PRESET_TRUTHS, preset_values
from tests.support.sheets.reports import PRESET_CURVES, analysed, scattered, table_rows
from tests.support.workbooks import saved, stale_cells

X = np.arange(0, 20.5, 0.5)
PRESETS = {
    name: (X, lambda x, name=name: preset_values(name, x)) for name in PRESET_TRUTHS if name not in PRESET_CURVES
}
FORMULAS = {
    "MIN(a + b*x, c)": (X, lambda x: np.minimum(1 + x, 9.3)),
    "a + b*MAX(x - k, 0)^p": (X, lambda x: 2 + np.maximum(x - 6.2, 0) ** 1.5),
    "IF(x < k, a, a + SQRT(b*(x - k)))": (X, lambda x: 1 + np.sqrt(3 * np.maximum(x - 7.2, 0))),
    "IF(x >= k, a + b*x, c)": (X, lambda x: np.where(x > 8.2, x, 1)),
    "IF(p < x <= q, a, b) + c*(x > 18)": (X, lambda x: 1.0 + 3 * (abs(x - 9) < 3.2) + (x > 18)),
    "a + b*SIGN(x - k)": (X, lambda x: np.sign(x - 12.2)),
    "a*ERF((x - m)/s) + c": (X, lambda x: np.tanh((x - 9) / 3)),
    "a*ERFC((x - m)/s)": (X, lambda x: 1 - np.tanh((x - 9) / 3)),
    "a*ASIN(x/r)": (X, lambda x: 2 * np.arcsin(x / 21)),
    "a*ACOS(x/r)": (X, lambda x: 2 * np.arccos(x / 21)),
    "a*x^0 + b*SIN(x/2)": (1.7e9 + X, lambda x: 3 + np.sin(x / 2)),
    "response ~ dose + I(dose^2)": (X, lambda x: x * x - 9 * x),
}
CURVES = PRESETS | FORMULAS


@pytest.mark.parametrize("model", CURVES)
def test_the_recalculated_report_and_the_retyped_equation_are_the_fit(model, libreoffice, tmp_path):
    x, curve = CURVES[model]
    rows = [("dose", "response"), *zip(x.tolist(), scattered(x, curve, noise=0.005).tolist(), strict=True)]
    analysis = analysed(rows, model)
    fit, path = analysis.fit, saved(report_sheets(analysis), tmp_path / "report.xlsx")
    close = {"rel": 1e-5, "tiny": 1e-6} if x[0] else {"rel": 1e-8, "tiny": 1e-9}  # A Unix time leaves fewer digits.

    with libreoffice.open(path, recalculate=True) as book:
        sheets = [book.used(name) for name in book.sheet_names]
        assert stale_cells(path, lambda sheet, row, column: sheets[sheet][row - 1][column - 1], **close) == []
        assert book.value("fit_status") == "OK"
    body, totals = table_rows(sheets[0])
    assert [row[3] for row in body] == pytest.approx(fit.fitted, rel=close["rel"], abs=close["tiny"])
    assert totals[5] == pytest.approx(fit.rss, rel=close["rel"])

    assert fit.equation.startswith("response = ") and "dose" in fit.equation
    retyped = analysed(rows, fit.equation).fit
    assert retyped.scored and retyped.rss == pytest.approx(fit.rss, rel=1e-6)


def test_every_preset_has_its_report_recalculated():
    assert {*PRESETS, *PRESET_CURVES, "mean"} == set(lsqsheet.PRESETS)
