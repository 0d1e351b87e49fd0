"""A stack gives each group the very fit that it would get alone."""

import re

import numpy as np
import pytest
from pytest import approx

from lsqsheet import LsqError, fit, fit_groups
from lsqsheet.fitting.groups import separately
from lsqsheet.fitting.groups.stacks.grid import Step
from lsqsheet.fitting.groups.stacks.runaways import runaways
from lsqsheet.fitting.inference.profile.walk import Walk
from lsqsheet.fitting.models.model import read_model
from lsqsheet.fitting.nonlinear.descent import Box, descend
from lsqsheet.fitting.nonlinear.stack import StackedPoints, StackedProjection
from lsqsheet.fitting.points import Points
from tests.support.field_models import FIELD_MODELS, values_of
from tests.support.groups import SCREENS, Screen, curves, dose_responses


@pytest.fixture
def searches(monkeypatch):
    """The problems that go to the full search."""
    problems, estimate = [], separately.estimate
    monkeypatch.setattr(separately, "estimate", lambda *given: problems.append(given[0]) or estimate(*given))
    return problems


def assert_as_alone(x, y, labels, model, **options):
    groups = fit_groups(x, y, labels, model, **options)
    for label, rows in groups.rows.items():
        own = {name: value[rows] if isinstance(value, np.ndarray) else value for name, value in options.items()}
        try:
            alone = fit(x[rows], y[rows], model, **own)
        except LsqError:
            assert label in groups.refusals
            continue
        found = groups.fits[label]
        assert found.rss <= alone.rss * (1 + 1e-9) + alone.rounding_rss
        if found.rss >= alone.rss * (1 - 1e-9) - alone.rounding_rss:
            assert found.parameters == approx(alone.parameters, rel=1e-7, abs=0)
            assert alone.exact or found.standard_errors == approx(alone.standard_errors, 1e-6, 0, nan_ok=True)
            assert found.notes == alone.notes


@pytest.mark.parametrize(
    ("model", "options"),
    [
        ("4pl", {}),
        ("4pl", {"bounds": {"hill": (-1.2, 1.2)}}),
        ("4pl", {"bounds": {"hill": (-3, 0.9)}}),  # A steep falling curve has to be drawn upside down.
        ("4pl", {"bounds": {"bottom": (0, None)}}),
        ("4pl", {"fixed": {"bottom": 0}}),
        ("4pl", {"weights": "1/x^0.1"}),
        ("3pl", {}),
        ("dose-response", {}),
    ],
)
def test_ragged_shuffled_groups_at_different_scales(model, options, searches):
    x, y, labels, _ = dose_responses(90, np.random.default_rng(len(model + str(options))), ragged=True)
    assert_as_alone(x, y, labels, model, **options)
    assert len(searches) < 45


@pytest.mark.parametrize(
    ("model", "options"),
    [
        ("4pl", {"weights": "1/y"}),
        ("dose-response", {"robust": True}),
        ("3pl", {"sigma": "5%", "bounds": {"bottom": (20, None)}}),
        ("exponential-offset", {"sigma": 3, "sigma_x": 0.01}),
    ],
)
def test_weights_that_follow_the_fit_are_settled_in_stacks(model, options, monkeypatch):
    x, y, labels, _ = Screen(decades=2).drawn(30, np.random.default_rng(1))
    refits, solve = [], separately.solve
    monkeypatch.setattr(separately, "solve", lambda *given: refits.append(given) or solve(*given))
    assert_as_alone(x, y + 10, labels, model, **options)
    assert len(refits) < 60 or model != "4pl"  # Alone, each takes about eight.


def test_untreated_controls_and_exact_data(searches):
    truths = [{"b": 3, "t": 90, "e": ec50, "h": 1.3} for ec50 in np.geomspace(0.1, 3, 40)]
    doses, generator = [np.r_[0, np.geomspace(0.01, 30, 9)]] * 40, np.random.default_rng(0)
    assert_as_alone(*curves("b + (t - b)/(1 + (x/e)^h)", truths, doses, [0, 2] * 20, generator), "4pl")
    assert len(searches) < 15


@pytest.mark.parametrize(
    ("model", "options"),
    [
        ("4pl", {}),
        ("4pl", {"fixed": {"top": 100}}),
        ("4pl", {"sigma": np.linspace(1, 3, 10_000)}),
        ("4pl-log", {}),
        ("3pl", {}),
        ("dose-response", {}),
    ],
)
def test_vague_and_flat_curves_are_fitted_or_refused_as_alone(model, options, searches):
    x, y, labels, _ = SCREENS["all of those"].drawn(80, np.random.default_rng(len(model + str(options))))
    if model == "4pl-log":
        x, y, labels = np.log10(x[x > 0]), y[x > 0], labels[x > 0]
    assert_as_alone(
        x, y, labels, model, **{name: each[: len(x)] if name == "sigma" else each for name, each in options.items()}
    )
    assert len(searches) < 16 or model == "4pl-log" or "fixed" in options  # Flat curves of those may go alone.


def test_a_descent_that_stalls_beyond_a_shallow_foot_is_no_runaway():
    x = np.geomspace(0.01, 100, 10)
    stack = StackedPoints.of([Points({"x": x}, 100 - x / (1 + bend * x)) for bend in (1e-3, -1e-3)])
    projection = StackedProjection(read_model("4pl", ("x",)).separation, stack, np.arange(2))
    theta, far = np.tile([1e5, 1], (2, 1)), Box(np.array([1e5, 0]), np.array([1e5, 9]))
    theta = descend(projection, theta, far, 50, 1e-14, None)[0]
    assert list(runaways(projection, Step(0, False), theta)) == [1]  # The first has its foot at an ec50 of 1,000.


def test_a_refusal_from_a_stack_has_the_presets_advice(searches):
    x, y, labels, _ = SCREENS["EC50 up to and beyond the edge"].drawn(150, np.random.default_rng(3))
    refusals = fit_groups(x, y, labels, "4pl").refusals
    assert len(refusals) > len(searches) and all("use the model dose-response" in each for each in refusals.values())


@pytest.mark.parametrize(
    ("model", "options"),
    [
        ("4pl", {"derive": "span = top - bottom"}),
        ("4pl", {"weights": "1/(y^2 + 400)"}),
        ("4pl", {"bounds": {"top - bottom": (0, 95)}, "sigma": 4}),
        ("3pl", {}),
        ("dose-response", {"level": 0.9}),
    ],
)
def test_limits_found_together_are_those_found_alone(model, options):
    x, y, labels, _ = SCREENS["ragged, each with its own doses"].drawn(14, np.random.default_rng(2))
    groups = fit_groups(x, y, labels, model, **options)
    for label, rows in groups.rows.items():
        found, alone = groups.fits[label], fit(x[rows], y[rows], model, **options)
        for term, wanted in zip((*found.terms, *found.derived), (*alone.terms, *alone.derived), strict=True):
            assert term.limits() == approx(wanted.limits(), rel=1e-5, nan_ok=True)


def test_limits_take_one_walk_for_each_block_whichever_group_is_read_first(monkeypatch):
    table, walks, intervals = SCREENS["8 points"].drawn(200, np.random.default_rng(1))[:3], [], Walk.intervals
    monkeypatch.setattr(Walk, "intervals", lambda walk: walks.append(walk) or intervals(walk))
    forward, backward = (list(fit_groups(*table, "3pl").fits.values()) for _ in range(2))
    assert not walks
    limits = [each.terms[0].limits() for each in forward]
    assert len(walks) == 4  # Two blocks, each with rising curves and falling ones.
    assert [each.terms[0].limits() for each in backward[::-1]] == limits[::-1]


def test_a_group_with_no_scatter_does_not_spoil_the_limits_of_its_block():
    x = np.r_[1.0, 4, np.tile(np.arange(1.0, 7), 2)]
    y = 9 * x / (2 + x) + np.r_[np.zeros(8), 0.2 * (-1) ** np.arange(6)]
    fits = fit_groups(x, y, np.repeat(["two", "exact", "noisy"], [2, 6, 6]), "michaelis-menten").fits
    assert fits["noisy"].terms[1].limits() == approx(fit(x[8:], y[8:], "michaelis-menten").terms[1].limits())
    assert fits["exact"].terms[1].limits() == approx((2, 2)) and np.isnan(fits["two"].terms[1].lower)


def test_long_and_short_groups_together():
    generator = np.random.default_rng(1)
    xs = [generator.uniform(0, 10, size) for size in (2, 3, 4, 900, *generator.integers(5, 300, 40))]
    truths = [{"a": 9, "b": generator.uniform(0.5, 0.8), "c": 2} for _ in xs]
    assert_as_alone(*curves("a*b^x + c", truths, xs, 0.2, generator), "exponential-offset")


def field_groups(name, count=48):
    formula, truth, x, noise = FIELD_MODELS[name]
    truth, generator = {key: float(value) for key, value in re.findall(r"(\w+)=(\S+)", truth)}, np.random.default_rng(1)
    truths = [{key: value * generator.uniform(0.9, 1.1) for key, value in truth.items()} for _ in range(count)]
    xs = [generator.permutation(x)[: generator.integers(len(x) * 2 // 3, len(x) + 1)] for _ in truths]
    scatter = noise * np.ptp(values_of(formula, truth, x)) * np.resize([1, 3, 8], count)
    return *curves(formula, truths, xs, scatter, generator), formula


@pytest.mark.parametrize(
    "name",
    [
        "avrami",  # Nothing enters linearly.
        "competitive inhibition",  # Two predictors.
        "bateman",  # Rates that can change places.
        "5pl",  # Two valleys of much the same depth, which the audit must notice.
        "van genuchten",
        "van der waals",  # A narrow valley beside a pole, which only the full search finds.
        "reciprocal quadratic",
        "bass",  # Equivalent forms.
        "log dose",
    ],
)
def test_awkward_models(name):
    assert_as_alone(*field_groups(name))


def test_progress_counts_every_group():
    steps = []
    fit_groups(*dose_responses(30, np.random.default_rng(0))[:3], "4pl", progress=lambda *step: steps.append(step))
    assert steps == [(done, 30) for done in range(1, 31)]
