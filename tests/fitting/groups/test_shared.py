"""Shared parameters, against R and against the joint problem written out whole."""

import math

import numpy as np
import pytest
from pytest import approx
from scipy import stats

from lsqsheet import LsqError, fit
from lsqsheet.fitting.groups import fit_groups
from tests.support.groups import FOUR_PL, WholeProblem, curves, reference_columns
from tests.support.methods import method

DOSES, TIMES = np.repeat(np.logspace(-2, 2, 7), 2), np.linspace(0.5, 12, 12)
SATURATION, DECAY = "Vmax*x/(Km + x)", "a*EXP(-k*x) + c"
# The formula, what is shared, x, the noise, and each parameter's first value and its ratio from one group to the next.
CASES = {
    "a scale": (SATURATION, ["Km"], TIMES, 3, {"Vmax": (100, 1.2), "Km": (3, 1)}),
    "a factor in front": (SATURATION, ["Vmax"], TIMES, 3, {"Vmax": (100, 1), "Km": (1, 1.4)}),
    "everything": (SATURATION, ["Vmax", "Km"], TIMES, 3, {"Vmax": (100, 1), "Km": (3, 1)}),
    "plateaus": (
        FOUR_PL,
        ["top", "bottom"],
        DOSES,
        3,
        {"bottom": (10, 1), "top": (100, 1), "ec50": (0.1, 4), "hill": (0.8, 1.2)},
    ),
    "shape": (
        FOUR_PL,
        ["hill", "top"],
        DOSES,
        3,
        {"bottom": (10, 1.3), "top": (100, 1), "ec50": (0.1, 3), "hill": (-1.2, 1)},
    ),
    "a plateau": (DECAY, ["c"], TIMES, 0.3, {"a": (20, 0.8), "k": (0.15, 1.5), "c": (4, 1)}),
    "a growth factor": ("a*b^x + c", ["b"], TIMES, 0.3, {"a": (2, 1.5), "b": (1.2, 1), "c": (4, 0.7)}),
    "beside a growth factor": ("a*b^x + c", ["c"], TIMES, 0.3, {"a": (9, 1.5), "b": (0.8, 0.9), "c": (4, 1)}),
    "a period": ("a*SIN(w*x + p)", ["w"], TIMES, 0.2, {"a": (2, 1.2), "w": (0.9, 1), "p": (0.4, 1.5)}),
    "a slope": ("m*x + b", ["m"], TIMES, 1, {"m": (2, 1), "b": (3, 2)}),
}


def made(case, count=4, seed=0):
    formula, shared, x, noise, progressions = CASES[case]
    generator = np.random.default_rng(seed)
    truths = [
        {name: first * ratio ** (group % 4) for name, (first, ratio) in progressions.items()} for group in range(count)
    ]
    xs = [np.delete(x, generator.choice(len(x), group % 3, replace=False)) for group in range(count)]
    return formula, *curves(formula, truths, xs, noise, generator), truths, shared


def assert_is_the_joint_fit(groups, whole, digits=6):
    assert (groups.rss, groups.df) == (approx(whole.rss, rel=1e-9), whole.df)
    for label, found in groups.fits.items():
        for term in found.terms:
            assert term.estimate == approx(whole.estimate(term.name, label), rel=10**-digits)
            assert term.standard_error == approx(whole.error(term.name, label), rel=1e-5)


def test_puromycin_agrees_with_r():
    record = method("shared_puromycin")
    data, expected = record["data"], record["expected"]
    table = data["x"], data["y"], data["treated"], "michaelis-menten"
    separate, common, one = fit_groups(*table), fit_groups(*table, shared=["km"]), fit_groups(*table, "Vmax, Km")

    for label, name in ((1, "treated_alone"), (0, "untreated_alone")):
        assert separate.fits[label].parameters == approx(expected[name]["estimates"], rel=1e-9)
        assert separate.fits[label].standard_errors == approx(expected[name]["se"], rel=1e-7)
    for label, top in ((1, "Vt"), (0, "Vu")):
        for figures, key in ((common.fits[label].parameters, "estimates"), (common.fits[label].standard_errors, "se")):
            wanted = expected["Km_shared"][key]
            assert figures == approx({"Vmax": wanted[top], "Km": wanted["Km"]}, rel=1e-8)
    assert one.fits[0].standard_errors == approx(expected["all_shared"]["se"], rel=1e-7)
    for groups, name in ((separate, "separate"), (common, "Km_shared"), (one, "all_shared")):
        assert (groups.rss, groups.df) == (approx(expected[name]["rss"], rel=1e-11), expected[name]["df"])
    for test, name in (
        (separate.tests["one_curve"], "all_shared_vs_separate"),
        (common.tests["one_curve"], "all_shared_vs_Km_shared"),
        (common.tests["separate"], "Km_shared_vs_separate"),
        (one.tests["separate"], "all_shared_vs_separate"),
    ):
        assert {"F": test.f, "df1": test.df1, "df2": test.df2, "p": test.p} == approx(expected[name], rel=1e-8)
    assert list(separate.tests) == ["one_curve"] and list(one.tests) == ["separate"]
    assert common.tests["one_curve"].verdict.startswith("With Km in common, the values of Vmax differ")
    assert common.tests["separate"].verdict.startswith("The values of Km do not clearly differ")


@pytest.mark.parametrize("case", CASES)
def test_estimates_errors_and_limits_are_those_of_the_joint_problem(case):
    formula, x, y, labels, truths, shared = made(case)
    groups, whole = fit_groups(x, y, labels, formula, shared), WholeProblem(formula, x, y, labels, truths, shared)
    assert_is_the_joint_fit(groups, whole)
    for label in (3, 0):
        for term in groups.fits[label].terms:
            assert term.lower < term.estimate < term.upper
            rises = [whole.rise_at(term.name, label, limit) for limit in (term.lower, term.upper)]
            assert rises == approx([1, 1], abs=2e-5)


@pytest.mark.parametrize("case", ["a scale", "a plateau"])
def test_among_many_groups_the_limits_are_still_the_joint_ones(case):
    formula, x, y, labels, truths, shared = made(case, count=96)
    groups, whole = fit_groups(x, y, labels, formula, shared), WholeProblem(formula, x, y, labels, truths, shared)
    assert_is_the_joint_fit(groups, whole, digits=5)
    for term in groups.fits[5].terms:
        assert whole.rise_at(term.name, 5, term.upper) == approx(1, abs=2e-5 if term.name in shared else 1e-3)


def test_and_nearly_so_when_what_is_shared_is_vague():
    """Far from saturation, each Vmax follows the lopsided limits of Km."""
    truths = [{"Vmax": 100 + 20 * group, "Km": 30} for group in range(7)]
    x, y, labels = curves(SATURATION, truths, [np.linspace(1, 12, 150)] * 7, 8, np.random.default_rng(0))
    top, whole = (
        fit_groups(x, y, labels, SATURATION, "Km").fits[0].terms[0],
        WholeProblem(SATURATION, x, y, labels, truths, ["Km"]),
    )
    assert top.upper - top.estimate > 1.15 * (top.estimate - top.lower)
    assert [whole.rise_at("Vmax", 0, limit) for limit in (top.lower, top.upper)] == approx([1, 1], abs=0.02)


def test_a_derived_value_has_the_limits_that_it_has_as_a_parameter():
    formula, x, y, labels, truths, shared = made("a scale")
    efficiency = fit_groups(x, y, labels, formula, shared, derive="e = Vmax/Km").fits[2].derived[0]
    truths = [{"e": truth["Vmax"] / truth["Km"], "Km": truth["Km"]} for truth in truths]
    whole = WholeProblem("e*Km*x/(Km + x)", x, y, labels, truths, shared)
    assert (efficiency.estimate, efficiency.standard_error) == approx((whole.estimate("e", 2), whole.error("e", 2)))
    assert [whole.rise_at("e", 2, limit) for limit in (efficiency.lower, efficiency.upper)] == approx([1, 1], abs=2e-5)


def test_parallel_lines_are_a_regression_on_the_labels():
    """Predictions, leverage and influence included."""
    import statsmodels.api as sm

    _, x, y, labels, _, _ = made("a slope")
    found = fit_groups(x, y, labels, "line", "slope").fits[1]
    peer = sm.OLS(y, np.c_[x, np.eye(4)[labels]]).fit()
    influence, rows = peer.get_influence(), labels == 1
    assert found.leverage == approx(influence.hat_matrix_diag[rows])
    assert found.studentized == approx(influence.resid_studentized_external[rows])
    assert found.cooks_distance == approx(influence.cooks_distance[0][rows])
    assert [(term.lower, term.upper) for term in found.terms] == approx(peer.conf_int()[[0, 2]])
    assert [term.p for term in found.terms] == approx(peer.pvalues[[0, 2]])
    for mean in (True, False):
        limits = found.predict_limits([20], mean)
        assert [*limits.lower, *limits.upper] == approx(peer.get_prediction([20, 0, 1, 0, 0]).conf_int(not mean)[0])
    back = found.inverse_limits([15])
    lower, upper = peer.get_prediction([back.value[0], 0, 1, 0, 0]).conf_int(True)[0]
    assert back.upper - back.lower == approx((upper - lower) / peer.params[0])
    assert found.r == approx(stats.pearsonr(x[rows], y[rows]).statistic)


def test_weights_and_sigma():
    formula, x, y, labels, truths, shared = made("a plateau")
    whole = WholeProblem(formula, x, y, labels, truths, shared, 1 / x)
    for weights in ("1/x^2", x**-2):
        assert_is_the_joint_fit(fit_groups(x, y, labels, formula, shared, weights=weights), whole)
    known = fit_groups(x, y, labels, formula, shared, sigma=x).fits[0]
    assert known.standard_errors["c"] == approx(whole.error("c", 0) / math.sqrt(whole.rss / whole.df), rel=1e-5)
    assert known.chi_squared_p == approx(stats.chi2.sf(whole.rss, whole.df))


def test_weights_from_the_fitted_y_are_those_of_the_shared_curves():
    formula, x, y, labels, truths, shared = made("a scale")
    groups, root_weights = fit_groups(x, y, labels, formula, shared, weights="1/y^2"), 1 / y
    for _ in range(12):
        whole = WholeProblem(formula, x, y, labels, truths, shared, root_weights)
        root_weights = 1 / whole.fitted(whole.best)
    assert groups.rss == approx(whole.rss, rel=1e-7)
    assert groups.fits[2].parameters["Vmax"] == approx(whole.estimate("Vmax", 2), rel=1e-7)
    separate = WholeProblem(formula, x, y, labels, truths, [], root_weights)
    assert groups.tests["separate"].f == approx((whole.rss / separate.rss - 1) * separate.df / 3, rel=1e-5)


@pytest.mark.parametrize("options", [{"robust": True}, {"sigma": 3, "sigma_x": 0.2}], ids=["robust", "errors in x"])
def test_with_everything_shared_a_reweighted_fit_is_that_of_one_curve(options):
    formula, x, y, labels, _, shared = made("everything")
    y[7] += 25
    groups, one = fit_groups(x, y, labels, formula, shared, **options), fit(x, y, formula, **options)
    for term, wanted in zip(groups.fits[1].terms, one.terms, strict=True):
        assert (term.estimate, term.standard_error, term.upper) == approx(
            (wanted.estimate, wanted.standard_error, wanted.upper), rel=1e-6
        )
    assert groups.rss == approx(one.rss)
    assert not groups.tests and "does not hold" in groups.notes[0]


def test_a_bound_that_binds_acts_as_a_fixed_value():
    formula, x, y, labels, _, _ = made("a plateau")
    bounded = fit_groups(x, y, labels, formula, "c", bounds={"c": (5, None)})
    fixed = fit_groups(x, y, labels, formula, fixed={"c": 5})
    assert bounded.rss == approx(fixed.rss, rel=1e-10)
    assert bounded.fits[1].parameters == approx(fixed.fits[1].parameters, rel=1e-8)
    assert "c is at its bound" in bounded.fits[1].notes[0]

    capped = fit_groups(x, y, labels, formula, "c", bounds={"a": (None, 18)})
    assert capped.fits[0].parameters["a"] == 18 and capped.fits[3].parameters["a"] < 18
    assert sum(found.residuals.sum() for found in capped.fits.values()) == approx(0, abs=1e-8)  # So c is at its best.


def test_sharing_fits_groups_that_could_not_be_fitted_alone():
    formula, _, x, noise, _ = CASES["plateaus"]
    truths = [{"bottom": 10, "top": 100, "ec50": ec50, "hill": 1} for ec50 in (0.5, 2, 1)]
    table = curves(formula, truths, [x, x, np.array([0.3, 1, 3])], noise, np.random.default_rng(1))
    x, y, labels = (np.append(column, last) for column, last in zip(table, (1, 50, 3), strict=True))
    assert set(fit_groups(x, y, labels, "4pl").refusals) == {2, 3}
    groups = fit_groups(x, y, labels, "4pl", "top, bottom")
    assert list(groups.refusals) == [3] and "only 1 point" in groups.refusals[3]
    assert_is_the_joint_fit(groups, WholeProblem(formula, *table, truths, ["top", "bottom"]))
    assert list(groups.tests) == ["one_curve"]
    assert "1 of 4 groups" in groups.notes[0] and "1 group cannot be fitted alone" in groups.notes[1]


def test_a_real_screen_with_its_flat_valleys():
    data = {name: cells[1950:2260] for name, cells in reference_columns("screen.csv").items()}
    labels = list(zip(data["Cell_line"], data["Compound"], strict=True))
    table = np.array(data["Conc_uM"], float), np.array(data["Viability"], float), labels, "dose-response"
    groups = fit_groups(*table, "top")
    top = next(iter(groups.fits.values())).terms[1]
    assert len(groups.refusals) <= 2
    for side in (-0.2, 0.2):
        held = fit_groups(*table, fixed={"top": top.estimate + side * top.standard_error}).fits
        both = held.keys() & groups.fits.keys()
        assert sum(held[label].rss - groups.fits[label].rss for label in both) > 0


def test_the_limit_on_nonlinear_parameters_is_for_one_curve():
    formula, x, y, labels, truths, shared = made("plateaus", count=20)
    assert fit_groups(x, y, labels, formula, shared).rss == approx(
        WholeProblem(formula, x, y, labels, truths, shared).rss
    )


def test_dates_are_measured_from_one_origin_unless_that_would_change_what_is_shared():
    truths = [{"a": a, "b": 0.1} for a in (3, 5, 8)]
    x, y, labels = curves("a*EXP(b*x)", truths, [TIMES, TIMES + 2, TIMES + 4], 0.2, np.random.default_rng(2))
    groups = fit_groups(x + 46_000, y, labels, "exponential", "b")
    assert {found.model.origin for found in groups.fits.values()} == {46_000}
    assert_is_the_joint_fit(groups, WholeProblem("a*EXP(b*x)", x, y, labels, truths, ["b"]))
    assert set(groups.tests) == {"one_curve", "separate"}
    assert fit_groups(x + 46_000, y, labels, "cubic", "c3").fits[0].model.origin == 46_000
    assert fit_groups(x + 46_000, y, labels, "quadratic", "c0").fits[0].model.origin == 0


@pytest.mark.parametrize("shared", ["break", "slope2"])
@pytest.mark.parametrize("seed", range(4))
def test_breaks(shared, seed):
    """The best break often lies exactly on a point, where the RSS has a corner."""
    generator, x = np.random.default_rng(seed), np.arange(14.0)
    ys = [level + 2 * np.minimum(x, 6) - np.maximum(x - 6, 0) + generator.normal(0, 0.7, 14) for level in (0, 3, 5)]
    table = np.tile(x, 3), np.concatenate(ys), np.repeat([0, 1, 2], 14), "segmented"
    groups = fit_groups(*table, shared)
    best = groups.fits[0].parameters[shared]
    assert not groups.refusals
    assert fit_groups(*table, fixed={shared: best}).rss == approx(groups.rss, rel=1e-7)
    assert all(fit_groups(*table, fixed={shared: best + step}).rss > groups.rss for step in (-0.5, -1e-3, 1e-3, 0.5))


@pytest.mark.parametrize("model", ["3pl", "dose-response"])
def test_a_preset_keeps_each_group_s_own_direction(model):
    truths = [{"bottom": 10, "top": 100, "ec50": 1, "hill": hill} for hill in (1, -1, 1)]
    x, y, labels = curves(FOUR_PL, truths, [DOSES] * 3, 2, np.random.default_rng(3))
    groups = fit_groups(x, y, labels, model, "top, bottom")
    assert [groups.fits[label].parameters["hill"] for label in range(3)] == approx([1, -1, 1], abs=0.2)
    assert groups.df == len(x) - (5 if model == "3pl" else 8)
    assert groups.fits[1].terms[2].lower < 1.1 and groups.fits[1].terms[2].upper > 0.9


@pytest.mark.parametrize(
    ("model", "shared", "options", "words"),
    [
        ("line", "Km", {}, "shared names Km, which is not a parameter; use slope or intercept"),
        ("line", "slope", {"fixed": {"slope": 1}}, "both fixed and shared"),
        ("3pl", "hill", {}, "does not fit hill"),
        ("a*b*x + c", "a", {}, "fits no group alone|do not determine a"),
        ("michaelis-menten", "Km", {}, "no best Km|do not determine Km|fits no group alone"),
    ],
)
def test_refusals(model, shared, options, words):
    x = np.tile(np.arange(1.0, 7), 2)
    with pytest.raises(LsqError, match=words):
        fit_groups(x, x * np.repeat([1, 2], 6), np.repeat([0, 1], 6), model, shared, **options)


def test_a_sigma_that_is_too_small_makes_no_outliers_in_a_shared_fit():
    x, labels = np.tile(np.arange(10.0), 20), np.repeat(np.arange(20), 10)
    y = 2 * x + labels + np.random.default_rng(0).normal(size=200)
    groups = fit_groups(x, y, labels, "line", shared="slope", sigma=0.2)
    assert sum(len(each.outliers) for each in groups.fits.values()) <= 2
    assert any("times what sigma allows" in note for note in groups.notes)
