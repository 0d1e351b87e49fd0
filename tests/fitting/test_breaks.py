"""Corners, plateaus and jumps."""

import numpy as np
import pytest
from scipy.optimize import minimize

import lsqsheet
from tests.support.breaks import least_rss, two_breaks
from tests.support.field_models import as_function
from tests.support.shared import shared_json

X = np.arange(30.0)
NOISE = np.random.default_rng(0).normal(0, 0.2, 30)
STEP = np.where(X < 11.5, 1, 4) + NOISE
TWO_BREAKS = "a + b*x + c1*ABS(x - k1) + c2*ABS(x - k2)"


@pytest.mark.parametrize("name", ["segmented_corner", "segmented_stagnant"])
def test_published_breaks(name):
    (case,) = (each for each in shared_json("reference/methods.json") if each["id"] == name)
    fit, expected = lsqsheet.fit(case["data"]["x"], case["data"]["y"], case["model"]), case["expected"]
    assert fit.parameters == pytest.approx(expected["estimates"], rel=1e-8)
    assert fit.rss == pytest.approx(expected["rss"], rel=1e-10)
    if "se" in expected:
        assert fit.standard_errors == pytest.approx(expected["se"], rel=1e-7)
        assert [fit.terms[-1].lower, fit.terms[-1].upper] == pytest.approx(expected["k_profile_95"], rel=1e-6)
        preset = lsqsheet.fit(case["data"]["x"], case["data"]["y"], "segmented")
        assert preset.standard_errors["break"] == pytest.approx(expected["se"]["k"], rel=1e-7)
    else:
        assert fit.parameters["k1"] == 9 and np.isfinite(list(fit.standard_errors.values())).all()


@pytest.mark.parametrize("seed", [seed for seed in (*range(50), 174, 311) if len(two_breaks(seed)[0]) <= 25])
def test_two_breaks_reach_the_rss_of_an_exhaustive_search(seed):
    x, y = two_breaks(seed)
    fit = lsqsheet.fit(x, y, TWO_BREAKS)
    assert np.square(fit.residuals).sum() == pytest.approx(least_rss(x, y, 2), rel=1e-7)
    assert fit.parameters["k1"] < fit.parameters["k2"]


def test_one_break_reaches_the_rss_of_an_exhaustive_search():
    for seed in range(150):
        y = np.minimum(X, 11.3) + np.random.default_rng(seed).normal(0, 3, 30)
        assert lsqsheet.fit(X, y, "segmented").rss == pytest.approx(least_rss(X, y, 1), rel=1e-7)


@pytest.mark.parametrize(
    "model", ["MIN(a + b*x, c)", "c + a*MIN(x/k, 1)", "IF(x < k, a + b*x, a + b*k)", "a - b*MAX(k - x, 0)"]
)
def test_a_plateau_is_found_however_it_is_written(model):
    def rss_with_a_break_at(k, y):
        return np.linalg.lstsq(np.c_[np.ones(30), np.minimum(X, k)], y)[1][0]

    for seed in range(12):  # The noise is heavy, so that several gaps have a minimum, and the best is often on a point.
        y = np.minimum(1 + 0.5 * X, 7) + np.random.default_rng(seed).normal(0, 1.5, 30)
        fit = lsqsheet.fit(X, y, model)
        assert np.square(fit.residuals).sum() <= min(rss_with_a_break_at(k, y) for k in np.arange(16, 464) / 16) + 1e-9


@pytest.mark.parametrize("model", ["IF(x < k, a, b)", "a + b*SIGN(x - k)", "a + b*(x >= k)", "IF(x/k < 1, a, b)"])
@pytest.mark.parametrize("scale", [1, 1e-9])
def test_a_jump_is_put_midway_between_two_points(model, scale):
    fit = lsqsheet.fit(X * scale, STEP, model)
    assert fit.parameters["k"] == pytest.approx(11.5 * scale) and np.isnan(fit.standard_errors["k"])
    assert fit.fitted[[0, -1]] == pytest.approx([STEP[:12].mean(), STEP[12:].mean()])
    assert f"between the points at {11 * scale:g} and {12 * scale:g}" in fit.notes[0]


def test_a_jump_keeps_within_its_bounds():
    assert lsqsheet.fit(X, STEP, "IF(x < k, a, b)", bounds={"k": (15, 20)}).parameters["k"] == 15.5


@pytest.mark.parametrize("model", ["IF(p < x < q, a, b)", "IF(ABS(x - m) < w, a, b)", "IF(ABS(x - m) >= w, b, a)"])
def test_two_jumps(model):
    inside = abs(X - 14) < 4.5
    y = np.where(inside, 5, 1) + NOISE
    assert lsqsheet.fit(X, y, model).fitted == pytest.approx(np.where(inside, y[inside].mean(), y[~inside].mean()))


def test_jumps_that_one_test_makes_are_refused_with_a_way_forward():
    with pytest.raises(lsqsheet.LsqError, match="a comparison of its own"):
        lsqsheet.fit(X, STEP, "a*SIGN(SIN(w*x + p)) + c")


@pytest.mark.parametrize(("x", "y"), [(X, 2 * X + 1), (X // 10, STEP)], ids=["straight", "three x"])
def test_a_break_that_could_be_anywhere_is_refused(x, y):
    with pytest.raises(lsqsheet.LsqError, match="use a line"):
        lsqsheet.fit(x, y, "segmented")


def test_a_break_with_one_point_beyond_it_is_not_pinned_down():
    fit = lsqsheet.fit(X, np.r_[X[:-1], 60] + NOISE, "segmented")
    assert "between the points at 28 and 29" in fit.notes[0]
    # Here a break on the point beside that gap fits just as well, and would hide the doubt.
    assert "k1 is not pinned down" in lsqsheet.fit(*two_breaks(73), TWO_BREAKS).notes[0]


def test_a_corner_may_lie_outside_the_data():
    assert lsqsheet.fit(X, 2 * (X + 7), "a*ABS(x - k)").parameters == pytest.approx({"a": 2, "k": -7})


def test_many_rows():
    generator = np.random.default_rng(0)
    x, noise = np.sort(generator.uniform(0, 10, 100_000)), generator.normal(0, 1, 100_000)
    y = np.where(x < 3.3, 0, 2) + noise
    left, count = np.cumsum(y)[:-1], np.arange(1, len(y))
    least = y @ y - (left**2 / count + (y.sum() - left) ** 2 / count[::-1]).max()
    assert lsqsheet.fit(x, y, "IF(x < k, a, b)").rss == pytest.approx(least, rel=1e-10)
    fit = lsqsheet.fit(x, abs(x - 3) - abs(x - 7) + noise, TWO_BREAKS)
    assert [fit.parameters["k1"], fit.parameters["k2"]] == pytest.approx([3, 7], abs=0.03)


@pytest.mark.parametrize(
    ("model", "truth", "noise"),
    [
        ("a*ABS(SIN(w*x + p)) + c", {"a": 1, "w": 1, "p": 0.4, "c": 0.1}, 0.15),
        ("MAX(a - b*(x - m)^2, c)", {"a": 5, "b": 0.5, "m": 5, "c": 1}, 0.5),
    ],
    ids=["rectified", "clipped"],
)
def test_corners_that_recur_are_followed_to_the_minimum(model, truth, noise):
    x, function = np.linspace(0, 10, 40), as_function(model)
    for seed in range(20):
        y = function(x, truth) + np.random.default_rng(seed).normal(0, noise, 40)
        simplex = minimize(
            lambda values, y=y: np.square(y - function(x, dict(zip(truth, values, strict=True)))).sum(),
            list(truth.values()),
            method="Nelder-Mead",
            options={"xatol": 1e-8, "fatol": 1e-11},
        )
        assert lsqsheet.fit(x, y, model).rss <= simplex.fun * (1 + 1e-8)
