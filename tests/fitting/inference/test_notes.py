"""Notes are rare on healthy data and present when they matter, and no test is given that means nothing."""

import math

import numpy as np
import pytest
from pytest import approx
from scipy import stats

import lsqsheet
from lsqsheet.fitting.comparison import rank, suitable_presets, verdict
from lsqsheet.fitting.inference.distributions import chi_squared_tail
from lsqsheet.fitting.solve import with_weights_of
from tests.support.designs import DESIGNS
from tests.support.examples import PASTA_X, PASTA_Y


def said(*arguments, **options):
    return " ".join(lsqsheet.fit(*arguments, **options).notes)


def noise(count, seed=0):
    return np.random.default_rng(seed).normal(size=count)


@pytest.mark.parametrize("model", ["line", "origin"])
@pytest.mark.parametrize("count", [8, 15, 60])
def test_healthy_lines_seldom_get_a_note_and_a_wild_point_is_named(model, count):
    generator, x = np.random.default_rng(count), np.linspace(1, 10, count)
    noted = named = 0
    for _ in range(200):
        y = 3 * x + generator.normal(size=count)
        noted += bool(lsqsheet.fit(x, y, model).notes)
        place = generator.integers(count)
        y[place] = 3 * x[place] + 10
        named += f"outlier in point {place + 1};" in said(x, y, model)
    assert noted <= 20 and named >= 180


def test_healthy_dose_response_curves_seldom_get_a_note():
    generator, design = np.random.default_rng(0), DESIGNS["EC50, both plateaus"]
    assert sum(bool(said(*design.sample(generator), "4pl")) for _ in range(100)) <= 10


def test_an_outlier_among_many_rows_is_named_and_stays_in_the_fit():
    x = np.arange(50_000.0)
    y = x + noise(len(x))
    y[12_345] += 10
    fit = lsqsheet.fit(x, y)
    assert "point 12346" in " ".join(fit.notes) and fit.n == len(x)


def test_a_sigma_that_is_too_small_does_not_make_every_point_an_outlier():
    text = said(range(20), np.arange(20) + noise(20), sigma=0.05)
    assert "times what sigma allows" in text and "outlier" not in text


def test_a_point_that_pulls_the_line_is_named():
    x = np.append(np.arange(29.0), 80)
    y = x + noise(30, 2)
    rest = lsqsheet.fit(x[:-1], y[:-1])
    band = rest.predict_limits(80)
    y[-1] = band.value[0] + 3.1 * (band.upper[0] - band.value[0]) / rest.multiplier  # Too little for an outlier.
    assert said(x, y).startswith("The fit leans heavily on point 30")
    y[-1] += 20
    assert said(x, y).startswith("There is an outlier in point 30")  # And not that the residuals curve.


def test_collinear_predictors_are_named():
    one, other = noise(40), noise(40, 1)
    x = np.c_[one, one + noise(40, 2) / 10, other]
    assert "separate effect of x1 and x2." in said(x, x.sum(axis=1) + noise(40, 3))
    assert not said(x[:, 1:], x.sum(axis=1) + noise(40, 3))


def test_scatter_that_grows_with_y_asks_for_weights_until_it_has_them():
    x = np.geomspace(1, 100, 30)
    y = 5 * x * (1 + noise(30, 1) / 10)
    assert "try the weights 1/y^2" in said(x, y)
    assert "scatter grows" not in said(x, y, weights="1/y^2")


def test_lack_of_fit_that_is_no_bend():
    x = np.arange(12.0).repeat(3)
    assert "misses the replicates' means" in said(x, x + x % 2 + noise(36) / 20)


def test_a_fit_to_nothing_says_so():
    assert "no clear dependence" in said(range(20), noise(20))


def test_an_ec50_beyond_the_doses_is_no_plain_number():
    x = np.append(0, np.geomspace(0.01, 2, 9))
    fit = lsqsheet.fit(x, 100 * x / (5 + x) + noise(10) / 100, "4pl", derive=["p = -LOG10(ec50)", "top - bottom"])
    assert fit.beyond_doses == "> 2" and "beyond the doses" in fit.notes[0]
    assert [fit.shown_estimate(term) for term in fit.derived] == ["< -0.30103", approx(100, rel=0.02)]


def test_an_exact_fit_has_no_p():
    x = np.arange(1, 8) / 10
    fit = lsqsheet.fit(x, 0.3 * x + 0.7)
    assert all(math.isnan(term.p) for term in fit.terms) and math.isnan(fit.anova.p) and not fit.notes


def test_what_cannot_be_zero_is_not_tested_against_zero():
    tested = {term.name: term.p >= 0 for term in lsqsheet.fit(PASTA_X, PASTA_Y, "a*b^x+c").terms}
    assert tested == {"a": True, "b": False, "c": True}
    fit = lsqsheet.fit(*DESIGNS["EC50, both plateaus"].sample(np.random.default_rng(0)), "4pl")
    assert [term.name for term in fit.terms if math.isnan(term.p)] == ["ec50", "hill"]


def test_with_sigma_the_f_test_uses_it():
    x, y = np.arange(10.0), np.arange(10) / 10 + noise(10) / 20
    fit = lsqsheet.fit(x, y, sigma=0.5)
    assert fit.anova.p == approx(2 * stats.norm.sf(fit.parameters["slope"] * math.sqrt(82.5) / 0.5), rel=1e-9)
    assert fit.chi_squared_p == approx(stats.chi2.sf(np.square(fit.residuals / 0.5).sum(), 8), rel=1e-9)
    assert math.isnan(lsqsheet.fit(x, y).chi_squared)


@pytest.mark.parametrize("df", [1, 2, 7, 100, 10**6])
def test_the_tail_of_chi_squared(df):
    for share in (0.999999, 0.9, 0.5, 0.1, 1e-12):
        assert chi_squared_tail(stats.chi2.isf(share, df), df) == approx(share, rel=1e-7)


@pytest.mark.parametrize("slope", [-3, -0.05, 0.05, 3])
def test_r_is_pearsons(slope):
    x, y = np.arange(12.0), slope * np.arange(12) + noise(12)
    assert [lsqsheet.fit(x, y, model).r for model in ("line", "origin")] == approx([stats.pearsonr(x, y)[0]] * 2)


def test_fixing_a_parameter_cannot_raise_r_squared():
    x, y = np.arange(1.0, 11), 20 + np.arange(10) + 2 * noise(10)
    assert lsqsheet.fit(x, y, fixed={"intercept": 0}).r_squared < 0 < lsqsheet.fit(x, y).r_squared
    assert lsqsheet.fit(x, y, "a*x^b", fixed={"b": 1}).r_squared < lsqsheet.fit(x, y, "a*x^b").r_squared
    through_zero = lsqsheet.fit(x, y, "origin")
    assert through_zero.r_squared == approx(1 - through_zero.rss / (y @ y))


def test_the_verdict_allows_for_the_number_of_terms():
    x = np.arange(12.0)
    line, parabola = (lsqsheet.fit(x, x + noise(12, 1), model) for model in ("line", "quadratic"))
    better, test = verdict(parabola, line)
    assert parabola.rss < line.rss and better is line and test.p == approx(parabola.terms[2].p)
    line, parabola = (lsqsheet.fit(x, x * x + noise(12), model) for model in ("line", "quadratic"))
    assert verdict(line, parabola)[0] is parabola


def ranked(x, y, presets, **options):
    return rank(presets, [], lambda model: lsqsheet.fit(x, y, model, **options), with_weights_of)


def test_pure_noise_is_seldom_taken_for_a_wave_and_a_wave_still_is():
    x = np.arange(1.0, 26)
    assert {"mean", "sine"} <= set(suitable_presets([x]))
    firsts = [ranked(x, noise(25, seed), ["mean", "line", "sine"]).fits[0].model.name for seed in range(40)]
    assert firsts.count("sine") <= 4 and firsts.count("mean") >= 25
    assert ranked(x, 2 * np.sin(x) + noise(25), ["mean", "line", "sine"]).fits[0].model.name == "sine"


def test_models_are_ranked_under_one_set_of_weights():
    x = np.geomspace(1, 100, 20)
    y = 3 * x**1.3 * (1 + noise(20) / 20)
    ranking = ranked(x, y, ["mean", "line", "power"], weights="1/y^2")
    alone = lsqsheet.fit(x, y, "power", "1/y^2")
    assert ranking.fits[0].parameters == approx(alone.parameters)
    assert all(each.weights == approx(alone.weights) for each in ranking.fits)


def test_a_model_with_no_spare_points_is_judged_by_its_total():
    mean, bent = (
        lsqsheet.fit([1, 2], [3, 7], model, **options)
        for model, options in (("mean", {}), ("line", {"bounds": {"slope": (None, 3)}}))
    )
    assert bent.df == 0 and not bent.exact and verdict(mean, bent) == (bent, None)


def test_the_ec50_of_noise_is_no_number():
    fit = lsqsheet.fit(np.geomspace(0.001, 10, 10).repeat(2), 100 + noise(20), "dose-response")
    assert fit.shown_estimate(fit.terms[2]) == "flat" and "no clear dependence" in fit.notes[0]


def test_many_rows_are_tested_for_lack_of_fit_only_if_they_are_replicates():
    x = np.random.default_rng(0).uniform(0, 100, 20_000)
    assert lsqsheet.fit(x.round(4), x + noise(len(x))).lack_of_fit is None
    assert lsqsheet.fit(x.round(), x + noise(len(x))).lack_of_fit.df1 == 99
