"""Limits, tests, diagnostics and weighted fits, against R and scipy to five digits or more."""

import math

import numpy as np
import pytest
from pytest import approx

import lsqsheet
from tests.support.methods import method

FIVE = {"rel": 5e-6}


def fitted(name, model=None, **options):
    record = method(name)
    data = record["data"]
    return lsqsheet.fit(data["x"], data["y"], model or record["model"], **options), record["expected"]


def limits(fit):
    return {term.name: [term.lower, term.upper] for term in fit.terms}


@pytest.mark.parametrize(
    ("name", "percent"),
    [
        ("profile_bod", 90),
        ("profile_bod", 95),
        ("profile_dnase_4pl", 95),
        ("profile_puromycin", 95),
        ("profile_puromycin", 99),
    ],
)
def test_profile_limits(name, percent):
    fit, expected = fitted(name, level=percent / 100)
    assert limits(fit) == {term: approx(ends, **FIVE) for term, ends in expected[f"profile_{percent}"].items()}


def test_a_limit_opens_at_the_level_where_the_profile_levels_off():
    expected = method("profile_bod")["expected"]
    for name in ("A", "k"):
        level = expected[f"{name}_upper_open_above_level"]
        below, above = (limits(fitted("profile_bod", level=level + step)[0])[name] for step in (-2e-4, 2e-4))
        assert math.isfinite(below[1]) and above[1] == math.inf
        assert math.isfinite(above[0])


def test_the_profile_of_a_break():
    fit, expected = fitted("segmented_stagnant")
    assert limits(fit)["k"] == approx(expected["k_profile_95"], **FIVE)


def test_derived_quantities():
    fit, expected = fitted("half_life", derive=["half = LN(2)/k", "a + c"])
    assert [term.name for term in fit.derived] == ["half", "a + c"]
    for term, wanted in zip(fit.derived, expected["derived"], strict=True):
        assert (term.estimate, term.standard_error) == approx((wanted["value"], wanted["se"]), **FIVE)
    assert [fit.derived[0].lower, fit.derived[0].upper] == approx(expected["half_life_profile_95"], **FIVE)
    fit, expected = fitted("ratio")
    ratio = fit.derive("Vmax/Km")
    assert (ratio.estimate, ratio.standard_error) == approx((expected["value"], expected["se"]), **FIVE)


@pytest.mark.parametrize(
    ("name", "formula", "rewritten"),
    [("ratio", "Vmax/Km", "q*Km*x/(Km+x)"), ("half_life", "a+c", "q-a+a*EXP(-k*x)")],
)
def test_a_derived_quantity_has_the_limits_that_it_would_as_a_parameter(name, formula, rewritten):
    derived = fitted(name)[0].derive(formula)
    assert [derived.lower, derived.upper] == approx(limits(fitted(name, rewritten)[0])["q"], rel=1e-6)


def test_reading_back_through_a_curve():
    fit, expected = fitted("inversion_dnase_4pl")
    found = fit.inverse_limits([each["y0"] for each in expected])
    wanted = [[each["x"], each["lower"], each["upper"]] for each in expected]
    assert np.c_[found.value, found.lower, found.upper] == approx(np.array(wanted), **FIVE)


@pytest.mark.parametrize("name", ["lack_of_fit_curve", "lack_of_fit_line"])
def test_lack_of_fit(name):
    fit, expected = fitted(name)
    test = fit.lack_of_fit
    assert [test.f, test.df1, test.df2, test.p] == approx([expected[key] for key in ("F", "df1", "df2", "p")], **FIVE)


def test_detection_limits():
    fit, expected = fitted("din32645", "line")
    assert (fit.lod, fit.loq) == approx((expected["ich_lod_3.3"], expected["ich_loq_10"]), **FIVE)


def test_diagnostics_of_a_regression():
    record = method("mtcars_interaction")
    weight, cylinders, expected = np.array(record["data"]["wt"]), np.array(record["data"]["cyl"]), record["expected"]
    six, eight = cylinders == 6, cylinders == 8
    fit = lsqsheet.fit(np.c_[weight, six, eight, weight * six, weight * eight], record["data"]["mpg"])
    assert list(fit.vif.values()) == approx(list(expected["column_vif"].values()), **FIVE)
    assert fit.leverage == approx(expected["leverage"], **FIVE)
    assert fit.studentized == approx(expected["studentized_external"], **FIVE)
    assert fit.cooks_distance == approx(expected["cooks_distance"], **FIVE)


def test_weights_from_the_fitted_y_and_from_the_readings():
    fit, expected = fitted("4pl_reweighted", weights="1/y^2")
    by_reading, _ = fitted("4pl_reweighted", weights="1/observed^2")
    for found, wanted in ((fit, expected), (by_reading, method("4pl_reweighted")["observed_y_weights"])):
        assert found.parameters == approx(wanted["estimates"], **FIVE)
        assert found.standard_errors == approx(wanted["se"], **FIVE)
        assert found.rss == approx(wanted["rss"], **FIVE)


def test_a_robust_curve():
    fit, expected = fitted("robust_dnase_outlier", robust=True)
    assert fit.parameters == approx(expected["bisquare"]["estimates"], **FIVE)
    assert fit.robust_weights == approx(expected["bisquare"]["weights"], **FIVE)
    assert fit.n == 16 and list(fit.outliers) == [9]


def test_a_robust_regression():
    record = method("robust_stackloss")
    *x, y = record["data"].values()
    fit, expected = lsqsheet.fit(np.transpose(x), y, robust=True), record["expected"]["bisquare"]
    assert list(fit.parameters.values()) == approx(list(expected["estimates"].values()), **FIVE)
    assert list(fit.standard_errors.values()) == approx(list(expected["se"].values()), **FIVE)
    assert fit.robust_weights == approx(expected["weights"], **FIVE)


@pytest.mark.parametrize("name", ["odr_puromycin", "york_pearson"])
def test_errors_in_x(name):
    data = method(name)["data"]
    sigma_x, sigma = (data.get(f"sigma_{axis}") or np.power(data[f"weight_{axis}"], -0.5) for axis in "xy")
    fit, expected = fitted(name, sigma=sigma, sigma_x=sigma_x)
    assert fit.parameters == approx(expected["estimates"], rel=1e-7)
    assert fit.standard_errors == approx(expected["se_known_sigma"], rel=1e-7)
    assert fit.chi_squared == approx(expected["chi_squared"], rel=1e-9) == approx(fit.weights @ fit.residuals**2)


def test_demings_line():
    for place in (0, 1):
        wanted = method("deming_arsenate")["expected"][place]
        ratio = wanted["var_y_over_var_x"] ** -0.5
        fit, _ = fitted("deming_arsenate", "line", sigma_x=f"ratio {ratio}")
        assert fit.parameters == approx(wanted["estimates"], rel=1e-7)
        assert fit.standard_errors == approx(wanted["jackknife_se"], rel=1e-7)
        known, _ = fitted("deming_arsenate", "line", sigma=1, sigma_x=ratio)
        assert known.parameters == approx(wanted["estimates"], rel=1e-7)
