"""Limits, tests and notes, against statsmodels and scipy."""

import math

import numpy as np
import pytest
import statsmodels.api as sm
from scipy import optimize, stats

import lsqsheet
from lsqsheet.fitting.inference.distributions import f_tail, t_multiplier, t_tails
from tests.support.examples import PASTA_X, PASTA_Y


@pytest.mark.parametrize("df", [1, 2, 3, 7, 30, 199, 201, 5000, 10**6, math.inf])
def test_distributions_agree_with_scipy(df):
    for level in (0.01, 0.5, 0.95, 0.999999):
        assert t_multiplier(level, df) == pytest.approx(stats.t.isf((1 - level) / 2, df), rel=1e-10)
    for value in (0, 0.001, 0.9, 1.2, 1.75, 5, 30):
        assert t_tails(-value, df) == pytest.approx(2 * stats.t.sf(value, df), rel=1e-10, abs=0)
        for above in (2, 5, 100) if df < math.inf else ():
            assert f_tail(value, above, df) == pytest.approx(stats.f.sf(value, above, df), rel=1e-10, abs=1e-300)


@pytest.mark.parametrize("model", ["line", "origin"])
@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize(("n", "k"), [(6, 2), (40, 3), (3000, 5)])
def test_linear_models_agree_with_statsmodels(model, weighted, n, k):
    generator = np.random.default_rng(n)
    x, new = generator.uniform(1, 9, (n, k)), generator.uniform(1, 9, (8, k))
    y = x @ generator.normal(size=k) / 9 + generator.normal(size=n) + 2
    design = (lambda rows: np.c_[np.ones(len(rows)), rows]) if model == "line" else np.asarray
    theirs = sm.WLS(y, design(x), weights=1 / x[:, 0] if weighted else 1.0).fit()
    ours = lsqsheet.fit(x, y, model, "1/x1" if weighted else None, level=0.9)

    table = np.c_[theirs.params, theirs.bse, theirs.conf_int(0.1), theirs.tvalues, theirs.pvalues]
    found = [[term.estimate, term.standard_error, term.lower, term.upper, term.t, term.p] for term in ours.terms]
    assert np.array(found) == pytest.approx(table, rel=1e-8, abs=1e-300)
    found = [ours.rss, ours.r_squared, ours.adjusted_r_squared, ours.anova.regression_ss, ours.anova.f, ours.anova.p]
    wanted = [theirs.ssr, theirs.rsquared, theirs.rsquared_adj, theirs.ess, theirs.fvalue, theirs.f_pvalue]
    assert found == pytest.approx(wanted, rel=1e-8, abs=1e-300)
    prediction = theirs.get_prediction(design(new), weights=1 / new[:, 0] if weighted else None)
    for mean in (False, True):
        limits = ours.predict_limits(new, mean)
        assert np.c_[limits.lower, limits.upper] == pytest.approx(prediction.conf_int(obs=not mean, alpha=0.1))


def test_aicc_differences_agree_with_statsmodels():
    x, y = np.array(PASTA_X) / 1000, PASTA_Y
    theirs = [sm.OLS(y, np.vander(x, terms)).fit().info_criteria("aicc", dk_params=1) for terms in (2, 4)]
    assert lsqsheet.fit(x, y).aicc - lsqsheet.fit(x, y, "cubic").aicc == pytest.approx(theirs[0] - theirs[1])


def test_a_curves_limits_are_those_of_its_linearisation():
    fit, x = lsqsheet.fit(PASTA_X, PASTA_Y, "a*b^x+c"), np.array([*PASTA_X, 2300.0])
    a, b, _ = fit.parameters.values()
    jacobian = np.c_[b**x, a * x * b ** (x - 1), x**0]
    theirs = sm.OLS(fit.residuals, jacobian[:-1]).fit()
    assert list(fit.standard_errors.values()) == pytest.approx(theirs.bse, rel=1e-8)
    limits = fit.predict_limits(2300)
    margins = theirs.get_prediction(jacobian[-1:]).conf_int(obs=True)[0]
    assert np.r_[limits.lower, limits.upper] - limits.value == pytest.approx(margins, rel=1e-7)
    assert "Extrapolation: x = 2300" in limits.notes[0]


def test_known_sigma_is_not_rescaled():
    x, y, sigma = np.arange(1.0, 7), [1.1, 1.3, 1.9, 2.2, 2.9, 3.9], np.linspace(0.1, 0.3, 6)
    _, covariance = optimize.curve_fit(lambda x, a, b: a * np.exp(b * x), x, y, [1, 0.2], sigma, absolute_sigma=True)
    fit = lsqsheet.fit(x, y, "exponential", sigma=sigma)
    assert list(fit.standard_errors.values()) == pytest.approx(np.sqrt(np.diag(covariance)), rel=1e-5)
    assert fit.multiplier == pytest.approx(stats.norm.isf(0.025))
    assert "times what sigma allows" in lsqsheet.fit(x, y, "exponential", sigma=sigma / 20).notes[0]


def test_limits_keep_their_digits_far_from_zero():
    x, y = np.arange(9.0), np.random.default_rng(0).normal(size=9)
    near, far = lsqsheet.fit(x, y, "a+b*x+c*x^2"), lsqsheet.fit(x + 45000, y, "a+b*x+c*x^2")
    assert far.predict_limits(45004).upper == pytest.approx(near.predict_limits(4).upper, rel=1e-6)


def test_a_column_of_weights_gives_the_same_limits_as_its_formula_at_the_data():
    x, y = np.array([1.0, 2, 5, 10, 50]), [0.9, 2.1, 5.4, 9.1, 53]
    by_formula, by_column = lsqsheet.fit(x, y, weights="1/x^2"), lsqsheet.fit(x, y, weights=7 / x**2)
    assert by_column.predict_limits(x).upper == pytest.approx(by_formula.predict_limits(x).upper)


def test_curving_residuals_are_noted_and_noise_seldom_is():
    assert "residuals curve" in " ".join(lsqsheet.fit(PASTA_X, PASTA_Y).notes)
    assert "residuals curve" not in " ".join(lsqsheet.fit(PASTA_X, PASTA_Y, "exponential").notes)
    generator = np.random.default_rng(0)
    fits = [lsqsheet.fit(np.arange(20), np.arange(20) + generator.normal(size=20)) for _ in range(400)]
    assert sum("residuals curve" in " ".join(fit.notes) for fit in fits) <= 6
