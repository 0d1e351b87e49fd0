"""NIST's Statistical Reference Datasets, and published fits from R, with no starting values."""

import re

import pytest

import lsqsheet
from tests.support.examples import correct_digits
from tests.support.reference import problem, worst_digits
from tests.support.shared import each_shared


def nist(kind):
    return [
        each
        for each in each_shared("reference/nist.json", "name")
        if not each.values[0] or each.values[0]["kind"] == kind
    ]


@pytest.mark.parametrize("record", nist("linear"))
def test_linear_sets_to_13_digits_as_formulas_and_as_presets(record):
    x, y = problem(record)
    count = len(record["certified"])
    preset = "origin" if count == 1 else "line" if x.ndim > 1 else f"poly{count - 1}"
    for model in (record["model"], preset):
        fit = lsqsheet.fit(x, y, model)
        assert min(map(correct_digits, fit.parameters.values(), record["certified"])) >= 13
        assert min(map(correct_digits, fit.standard_errors.values(), record["certified_sd"])) >= 13
        assert correct_digits(fit.rss, record["rss"]) >= 13


@pytest.mark.parametrize("record", nist("nonlinear"))
def test_nonlinear_sets_to_10_digits(record):
    fit = lsqsheet.fit(*problem(record), record["model"])
    assert worst_digits(record, fit.parameters, "certified") >= 10
    # Lanczos1's residuals are rounding errors, which 16-digit data cannot reproduce.
    assert worst_digits(record, fit.standard_errors, "certified_sd") >= (2.5 if record["name"] == "Lanczos1" else 9)


@pytest.mark.parametrize("scale", [1000, 0.001])
@pytest.mark.parametrize("record", [each for each in nist("nonlinear") if each.id != "ENSO"])
def test_nonlinear_sets_in_other_units(record, scale):
    x, y = problem(record)
    fit = lsqsheet.fit(x * scale, y, record["model"])
    assert fit.rss == pytest.approx(float(record["rss"]), rel=1e-9, abs=1e-24)
    # With the scale undone inside the formula, the certified parameters themselves must come back.
    undone = lsqsheet.fit(x * scale, y, re.sub(r"x\d?", rf"(\g<0>/{scale})", record["model"]))
    assert worst_digits(record, undone.parameters, "certified") >= 9
    assert fit.fitted == pytest.approx(undone.fitted, rel=1e-9, abs=1e-9 * abs(y).max())


@pytest.mark.parametrize("record", each_shared("reference/published.json", "name"))
def test_published_fits(record):
    fit = lsqsheet.fit(*problem(record), record["model"])
    assert worst_digits(record, fit.parameters, "reference") >= 10
    assert worst_digits(record, fit.standard_errors, "reference_sd") >= 9
    assert (fit.rss, fit.df) == (pytest.approx(float(record["rss"]), rel=1e-12), record["df"])
