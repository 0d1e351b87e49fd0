"""A stack gives each group the very fit that it would get alone."""

import re

import numpy as np
import pytest
from pytest import approx

from lsqsheet import LsqError, fit, fit_groups
from lsqsheet.fitting.groups import separately
from tests.support.field_models import FIELD_MODELS, values_of
from tests.support.groups import curves, dose_responses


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


def test_untreated_controls_and_exact_data(searches):
    truths = [{"b": 3, "t": 90, "e": ec50, "h": 1.3} for ec50 in np.geomspace(0.1, 3, 40)]
    doses, generator = [np.r_[0, np.geomspace(0.01, 30, 9)]] * 40, np.random.default_rng(0)
    assert_as_alone(*curves("b + (t - b)/(1 + (x/e)^h)", truths, doses, [0, 2] * 20, generator), "4pl")
    assert len(searches) < 15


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
