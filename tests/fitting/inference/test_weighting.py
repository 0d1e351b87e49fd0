"""Weights from the fitted y, the forms of sigma, robust fits and errors in x, beyond their reference values."""

import numpy as np
import pytest
import statsmodels.api as sm
from pytest import approx
from scipy import optimize

import lsqsheet
from lsqsheet import LsqError
from lsqsheet.fitting.weighting import robust

X = np.array([1.0, 2, 5, 10, 20, 50, 100])
Y = np.array([11.5, 18.2, 47.0, 80.1, 171.3, 0.9, 845.0])  # The sixth is far too low.


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(("weights", "family"), [("1/y^2", sm.families.Gamma), ("1/y", sm.families.Poisson)])
def test_fitted_weights_are_a_generalised_linear_model_and_one_low_reading_does_not_rule(weights, family):
    theirs = sm.GLM(Y, np.c_[X, X**0], family(sm.families.links.Identity())).fit(tol=1e-14, scale="X2", maxiter=999)
    fit = lsqsheet.fit(X, Y, weights=weights)
    assert list(fit.parameters.values()) == approx(theirs.params, rel=1e-6) and fit.parameters["slope"] > 5
    assert list(fit.standard_errors.values()) == approx(theirs.bse, rel=1e-6)
    assert lsqsheet.fit(X, Y, weights="1/observed^2").parameters["slope"] < 0


def test_counts_of_zero_can_be_weighted_by_the_fitted_count():
    x, y = np.arange(10.0), np.array([41, 22, 15, 6, 5, 2, 0, 1, 0, 0])
    theirs = sm.GLM(y, np.c_[x**0, x], sm.families.Poisson()).fit(tol=1e-14).params
    assert lsqsheet.fit(x, y, "exponential", "1/y").parameters == approx({"a": np.exp(theirs[0]), "b": theirs[1]})


def test_negative_readings_are_weighted_as_positive_ones_are():
    up, down = (lsqsheet.fit(X, sign * Y, weights="1/y^2").parameters["slope"] for sign in (1, -1))
    assert down == approx(-up)


@pytest.mark.parametrize("blank", [-0.004, 0.0, 0.002])
def test_a_blank_makes_proportional_weights_meaningless_and_a_floor_mends_them(blank):
    x, y = [0, 1, 2, 5, 10, 20], [blank, 0.11, 0.19, 0.52, 0.98, 2.05]
    with pytest.raises(LsqError, match=r"weights 1/y\^2 would let a few points decide.*point 1; leave out the blanks"):
        lsqsheet.fit(x, y, weights="1/y^2")
    assert lsqsheet.fit(x, y, weights="1/(y^2 + 0.05^2)").parameters["slope"] == approx(0.1, rel=0.05)


def test_a_decay_over_many_decades_is_not_taken_for_a_blank():
    x = np.arange(6.0)
    y = np.exp(-4 * x) * [1.02, 0.97, 1.01, 1.04, 0.96, 1]
    assert lsqsheet.fit(x, y, "exponential", "1/y^2").parameters["b"] == approx(-4, rel=0.01)


@pytest.mark.parametrize(("typed", "meant"), [("0.5", 0.5), (0.5, 0.5), ("± 0,5", 0.5), ("2%", 0.02 * Y)])
def test_the_forms_of_sigma(typed, meant):
    fit, plain = lsqsheet.fit(X, Y, sigma=typed), lsqsheet.fit(X, Y, sigma=meant * np.ones(7))
    assert fit.standard_errors == approx(plain.standard_errors) and fit.chi_squared == approx(plain.chi_squared)


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"sigma": "1,000"}, "give a column, one number"),
        ({"sigma": "0%"}, "not a positive number"),
        ({"sigma": "ratio 1"}, "not a positive number"),
        ({"sigma_x": 0.1}, "give sigma too"),
        ({"sigma": 1, "sigma_x": -X}, "sigma x at point 1 is negative"),
        ({"model": "cubic", "robust": True}, "needs more than 8 points"),
        ({"robust": "no"}, "True or False"),
        ({"readings": 0.5}, "such as 3"),
        ({"derive": "slope = 2*intercept"}, "a parameter already"),
        ({"derive": "2*slop"}, "slop"),
    ],
)
def test_refusals(options, words):
    with pytest.raises(LsqError, match=words):
        lsqsheet.fit(X, Y, **options)


def test_a_robust_fit_of_points_that_are_exact_but_for_one():
    y = 2 * X + 1
    y[3] = 500
    fit = lsqsheet.fit(X, y, robust=True)
    assert fit.parameters == approx({"slope": 2, "intercept": 1}) and list(fit.outliers) == [3]


def test_no_error_in_x_is_the_ordinary_fit():
    assert lsqsheet.fit(X, Y, sigma=2, sigma_x=0).parameters == approx(lsqsheet.fit(X, Y).parameters)


def test_yorks_line_is_the_same_either_way_round():
    generator = np.random.default_rng(0)
    errors = generator.uniform(0.3, 1.5, (2, 15))
    x, y = np.arange(15.0) * [[1], [-2]] + errors * generator.normal(size=(2, 15))
    one, other = (
        lsqsheet.fit(x, y, sigma=errors[1], sigma_x=errors[0]),
        lsqsheet.fit(y, x, sigma=errors[0], sigma_x=errors[1]),
    )
    assert one.parameters["slope"] * other.parameters["slope"] == approx(1, rel=1e-8)
    assert one.chi_squared == approx(other.chi_squared)


@pytest.mark.parametrize("seed", range(5))
def test_a_steep_curve_with_errors_in_x_reaches_the_minimum_over_all_unknowns(seed):
    generator, true_x = np.random.default_rng(seed), np.linspace(0.3, 4, 12)
    x, y = true_x + generator.normal(0, 0.15, 12), 2 * true_x**2.5 + generator.normal(0, 0.3, 12)

    def misses(unknowns):
        a, b, *at = unknowns
        return np.r_[(y - a * np.abs(at) ** b) / 0.3, (x - at) / 0.15]

    theirs = optimize.least_squares(misses, [2, 2.5, *true_x], xtol=1e-15, ftol=1e-15, gtol=1e-15)
    fit = lsqsheet.fit(x, y, "power", sigma=0.3, sigma_x=0.15)
    assert [*fit.parameters.values(), fit.chi_squared] == approx([*theirs.x[:2], 2 * theirs.cost], rel=1e-6)


@pytest.mark.parametrize(
    "options",
    [
        {"weights": "1/y", "robust": True},
        {"sigma": "5%", "sigma_x": "1%", "robust": True},
        {"weights": "1/y^2", "sigma_x": "ratio 0.1"},
    ],
)
def test_the_kinds_of_weight_combine_and_the_rss_is_their_sum(options):
    x = np.geomspace(1, 50, 15)
    y = 3 * x**0.7 * (1 + np.random.default_rng(0).normal(0, 0.05, 15))
    fit = lsqsheet.fit(x, y, "power", **options)
    assert fit.terms[1].lower < fit.parameters["b"] < fit.terms[1].upper
    assert fit.parameters["b"] == approx(0.7, abs=0.03)
    assert fit.rss == approx(fit.weights @ fit.residuals**2)


def test_a_robust_fit_of_few_points_seldom_discards_healthy_ones(monkeypatch):
    def discarded():
        generator = np.random.default_rng(0)
        fits = (lsqsheet.fit(generator.normal(size=(12, 4)), generator.normal(size=12), robust=True) for _ in range(40))
        return sum(len(fit.outliers) for fit in fits)

    assert discarded() <= 6
    monkeypatch.setattr(robust, "_FLOOR", 0)
    assert discarded() > 12


def test_a_robust_fit_that_would_discard_a_whole_category_says_so():
    x = np.c_[np.arange(14), np.arange(14) > 11]
    y = x[:, 0] + np.sin(np.arange(14)) / 10
    y[13] += 50
    with pytest.raises(LsqError, match=r"gives no weight to point 1[34].*skip any wrong point"):
        lsqsheet.fit(x, y, robust=True)


def test_deming_s_errors_are_the_same_however_the_line_is_written():
    x, y = [1.1, 2.0, 3.2, 3.9, 5.1, 6.0, 7.4], [1.0, 2.3, 2.9, 4.4, 4.9, 6.6, 6.9]
    slope, intercept = lsqsheet.fit(x, y, sigma_x="ratio 1").terms
    a, b = lsqsheet.fit(x, y, "a + 2*b*x", sigma_x="ratio 1").terms
    assert (a.standard_error, 2 * b.standard_error) == pytest.approx((intercept.standard_error, slope.standard_error))
