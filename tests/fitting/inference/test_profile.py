"""Profile limits where they are hard: vague fits, bounds, many rows. The oracle is a grid over the other parameters."""

import csv
import math
from collections import defaultdict
from dataclasses import replace
from unittest import mock

import numpy as np
import pytest
from pytest import approx
from scipy import optimize

import lsqsheet
from lsqsheet.fitting.inference.profile import limits, pulling, walk
from tests.support.designs import DESIGNS
from tests.support.groups import SCREENS
from tests.support.shared import SHARED, shared_json


def term(fit, name):
    return next(each for each in fit.terms if each.name == name)


def share_of_rise(fit, rss):
    return (rss - fit.rss) / (fit.multiplier * fit.unit_sd) ** 2


def least_rss_at_ec50(x, y, ec50):
    hills = np.geomspace(0.02, 300, 400)[:, None]
    with np.errstate(over="ignore"):
        shapes = 1 / (1 + (x / ec50) ** hills)
    shapes -= shapes.mean(axis=1, keepdims=True)
    return np.square(y - y.mean()).sum() - np.nanmax(np.square(shapes @ y) / (np.square(shapes).sum(axis=1) + 1e-300))


@pytest.fixture(scope="module")
def screen():
    shared_json("reference/methods.json")  # Skips without the reference data.
    curves = defaultdict(list)
    with (SHARED / "reference/screen.csv").open(encoding="utf-8") as stream:
        for line, compound, dose, viability in list(csv.reader(stream))[1:]:
            curves[line, compound].append((float(dose), float(viability)))
    return {name: np.transpose(points) for name, points in curves.items()}


def too_narrow(x, y):
    """The finite limits on ec50 just beyond which some curve still fits well enough."""
    try:
        fit = lsqsheet.fit(x, y, "4pl")
    except lsqsheet.LsqError:
        return []
    ec50 = term(fit, "ec50")
    assert ec50.lower < ec50.estimate < ec50.upper and (ec50.lower > 0 or ec50.lower == -math.inf)
    beyond = [end for end in (ec50.lower * 0.98, ec50.upper * 1.02) if math.isfinite(end)]
    return [end for end in beyond if share_of_rise(fit, least_rss_at_ec50(x, y, end)) < 0.99]


def test_no_limit_on_a_real_screens_ec50_is_negative_or_too_narrow(screen):
    assert [name for name, points in list(screen.items())[::6] if too_narrow(*points)] == []


def test_another_valley_can_reach_further(screen, monkeypatch):
    points = screen["BT20", "abemaciclib"]
    assert not too_narrow(*points)
    monkeypatch.setattr(walk, "_MOST_RESTARTS", 0)
    narrow = [name for name, each in list(screen.items())[:40] if too_narrow(*each)]
    monkeypatch.undo()
    assert narrow and not any(too_narrow(*screen[name]) for name in narrow)


@pytest.mark.parametrize(
    ("name", "model", "parameter", "inside", "start"),
    [
        (("BT20", "everolimus"), "dose-response", "bottom", -170, {"ec50": 398, "hill": 0.26}),  # From hill's bound.
        (("MDAMB453", "azd7762"), "dose-response", "bottom", 36, {"ec50": 0.43, "hill": 0.67}),  # A narrow valley.
        (("SUM149", "azd7762"), "dose-response", "ec50", 0.243, {"hill": 10}),  # Although no limit is lopsided.
        (("BT20", "trametinib"), "4pl", "bottom", 88, {"ec50": 1.9e-5, "hill": 8}),  # At the other end of the doses.
    ],
)
def test_limits_take_in_valleys_that_a_grid_found(screen, name, model, parameter, inside, start):
    x, y = screen[name]
    fit = lsqsheet.fit(x, y, model)

    def rss(bottom, ec50, hill):
        shape = 1 / (1 + (x / ec50) ** hill)
        return np.linalg.lstsq(shape[:, None], y - bottom * (1 - shape))[1][0]

    values = start | {parameter: inside}
    bottoms = [inside] if parameter == "bottom" else np.linspace(0, 40, 81)
    assert share_of_rise(fit, min(rss(each, values["ec50"], values["hill"]) for each in bottoms)) < 1
    assert term(fit, parameter).lower < inside < term(fit, parameter).upper


def test_an_ec50_that_would_overflow_does_not_close_a_plateaus_limit():
    """With hill near 0 the doses share one level, apart from the controls, and that allows any top at all."""
    x, y, labels, _ = SCREENS["all of those"].drawn(300, np.random.default_rng([17, 9]))
    x, y = x[labels == "compound 242"], y[labels == "compound 242"]
    fit = lsqsheet.fit(x, y, "4pl")
    assert share_of_rise(fit, sum(each.var() * len(each) for each in (y[x == 0], y[x > 0]))) < 1
    assert term(fit, "top").upper == math.inf


def test_with_no_plateau_the_upper_side_is_open_and_the_lower_is_not():
    x = np.geomspace(0.01, 2, 7).repeat(2)
    y = 5 + 95 * x / (3 + x) + np.tile([2.5, -2.5], 7)
    fit = lsqsheet.fit(x, y, "4pl")
    ec50 = term(fit, "ec50")
    assert ec50.upper == term(fit, "top").upper == math.inf
    assert share_of_rise(fit, least_rss_at_ec50(x, y, 1e4)) < 1
    assert share_of_rise(fit, least_rss_at_ec50(x, y, ec50.lower)) == approx(1, abs=0.01)
    logarithm = fit.derive("LOG10(ec50)")
    assert (logarithm.lower, logarithm.upper) == (approx(math.log10(ec50.lower)), math.inf)


@pytest.mark.parametrize("scale", [1e-9, 1, 1e9])
def test_limits_follow_the_units_of_x_and_y(scale):
    x, y = DESIGNS["EC50, both plateaus"].sample(np.random.default_rng(1))
    plain, scaled = lsqsheet.fit(x, y, "4pl"), lsqsheet.fit(x * scale, y / scale, "4pl")
    for one, other, factor in zip(plain.terms, scaled.terms, (1 / scale, 1 / scale, scale, 1), strict=True):
        assert (other.lower, other.upper) == approx((one.lower * factor, one.upper * factor), rel=1e-6, abs=0)


def test_a_ratio_of_a_lines_terms_has_fiellers_limits():
    x, y = np.arange(8.0), np.array([3.1, 3.4, 5.6, 5.2, 7.9, 7.7, 9.9, 9.4])
    fit = lsqsheet.fit(x, y)
    root = fit.derive("-intercept/slope")

    def clearance(at):
        band = fit.predict_limits(at, mean=True)
        return float(band.lower[0] * band.upper[0])

    wanted = optimize.brentq(clearance, -50, root.estimate), optimize.brentq(clearance, root.estimate, 5)
    assert (root.lower, root.upper) == approx(wanted, rel=1e-6)


def test_a_reciprocal_is_open_where_its_parameter_could_be_zero():
    fit = lsqsheet.fit(range(6), [1, 3, 0.5, 4, 2, 4.5])
    slope, reciprocal = fit.terms[0], fit.derive("1/slope")
    assert slope.lower < 0
    assert (reciprocal.lower, reciprocal.upper) == (approx(1 / slope.upper, rel=1e-6), math.inf)
    square = fit.derive("slope^2")
    assert (square.lower, square.upper) == approx((0, slope.upper**2), rel=1e-6, abs=1e-3)


def test_a_users_bound_is_a_limit_and_a_presets_is_not():
    x = np.geomspace(0.01, 2, 7).repeat(2)
    y = 5 + 95 * x / (3 + x) + np.tile([2.5, -2.5], 7)
    assert term(lsqsheet.fit(x, y, "4pl", bounds={"ec50": (None, 20)}), "ec50").upper == approx(20)
    assert term(lsqsheet.fit(x, y, "dose-response"), "ec50").upper == math.inf


def test_limits_keep_one_rate_above_the_other():
    x = np.array([0.25, 0.5, 1, 2, 3, 5, 7, 9, 12])
    y = 30 * (np.exp(-0.3 * x) - np.exp(-0.6 * x)) + 0.3 * (-1) ** np.arange(9)
    fit = lsqsheet.fit(x, y, "absorption")
    equal_rates = lsqsheet.fit(x, y, "a*x*EXP(-k*x)")
    assert share_of_rise(fit, equal_rates.rss) < 1  # So the two rates can meet, and without the bound change places.
    assert term(fit, "ke").upper == approx(term(equal_rates, "k").estimate, rel=0.1) == term(fit, "ka").lower


def test_with_known_sigma_the_rise_is_that_of_the_normal_distribution():
    x, y = DESIGNS["Km, far from saturation"].sample(np.random.default_rng(2))
    fit = lsqsheet.fit(x, y, "michaelis-menten", sigma=0.3)
    held = lsqsheet.fit(x, y, "michaelis-menten", sigma=0.3, fixed={"Km": term(fit, "Km").lower})
    assert held.rss - fit.rss == approx(1.959964**2, rel=1e-5)


def test_many_rows_are_profiled_on_a_sample_to_the_same_limits(monkeypatch):
    generator = np.random.default_rng(4)
    x = generator.uniform(0, 1, 20_000)
    y = 10 * x / (4 + x) + generator.normal(0, 1.5, len(x))
    sampled = term(lsqsheet.fit(x, y, "michaelis-menten"), "Km")
    ends = sampled.lower, sampled.upper
    monkeypatch.setattr(limits, "BLOCK", 10**6)
    whole = term(lsqsheet.fit(x, y, "michaelis-menten"), "Km")
    assert whole.upper - whole.estimate > 1.5 * (whole.estimate - whole.lower)
    assert ends == approx((whole.lower, whole.upper), rel=0.01)


def test_limits_are_not_worked_out_until_they_are_read(monkeypatch):
    monkeypatch.delattr(walk.Walk, "intervals")
    fit = lsqsheet.fit(*DESIGNS["EC50, both plateaus"].sample(np.random.default_rng(1)), "4pl")
    assert all(each.standard_error > 0 for each in fit.terms) and fit.notes == ()
    with pytest.raises(AttributeError):
        _ = fit.terms[0].lower


def test_reading_back_near_a_plateau_is_open_and_more_readings_close_it():
    fit = lsqsheet.fit(*DESIGNS["EC50, both plateaus"].sample(np.random.default_rng(1)), "4pl")
    high, low = fit.parameters["top"] - 7, fit.parameters["bottom"] + 2
    one, many = fit.inverse_limits([high, low]), fit.inverse_limits([high], readings=50)
    assert one.upper[0] == math.inf and one.lower[1] == -math.inf
    assert one.lower[0] < many.lower[0] < many.value[0] < many.upper[0] < math.inf
    assert fit.predict_limits(one.lower[:1]).upper == approx([high], rel=1e-9)


def test_a_line_keeps_the_classical_limits_for_the_mean_of_several_readings():
    x, y = np.arange(1.0, 7), np.array([2.1, 3.9, 6.2, 7.8, 10.3, 11.9])
    fit = lsqsheet.fit(x, y, readings=3)
    slope, found = fit.parameters["slope"], fit.inverse_limits([7.0])
    spread = math.sqrt(1 / 3 + 1 / 6 + (7 - y.mean()) ** 2 / (slope**2 * 17.5))
    assert (
        found.upper - found.value == approx(2.7764451 * fit.residual_sd / slope * spread) == found.value - found.lower
    )


def least_rss_at_amplitude(x, y, amplitude):
    """Of a*EXP(k*x) + c, by a scan of k that closes in."""
    rates = (np.log(np.ptp(y) / abs(amplitude)) + np.linspace(-5, 5, 2001)) / x.mean()
    for _ in range(4):
        rss = np.var(y - amplitude * np.exp(rates[:, None] * x), axis=1) * len(x)
        rates = rates[rss.argmin()] + np.linspace(-1, 1, 101) * (rates[1] - rates[0])
    return rss.min()


@pytest.mark.parametrize("model", ["exponential-offset", "a*EXP(k*x) + c"])
@pytest.mark.parametrize(("size", "rate"), [(100, 0.03), (-100, 0.03), (100, -0.03)])
def test_an_amplitude_far_from_the_data_has_limits_many_powers_of_ten_away(model, size, rate):
    x = np.arange(1980.0, 2021)
    y = size * np.exp(rate * (x - 1980)) + 30
    y += 0.03 * np.ptp(y) * np.random.default_rng(4).normal(size=41)
    fit = lsqsheet.fit(x, y, model, origin=0)
    a = term(fit, "a")
    assert a.lower < a.estimate < a.upper and abs(math.log10(a.upper / a.lower)) > 9
    assert [share_of_rise(fit, least_rss_at_amplitude(x, y, end)) for end in (a.lower, a.upper)] == approx([1, 1], 1e-5)


@pytest.mark.parametrize("unit", [1, -1, 1e9])
def test_a_growth_factor_has_its_rates_limits_in_any_unit_of_x(unit):
    x = np.linspace(0, 3e-3, 12)
    y = 9e-9 - 7e-9 * np.exp(-300 * x) + 1.2e-10 * np.random.default_rng(4).normal(size=12)
    fit = lsqsheet.fit(x * unit, y, "exponential-offset")
    for end in (term(fit, "b").lower, term(fit, "b").upper):
        rss = np.linalg.lstsq(np.c_[end ** (x * unit), np.ones(12)], y)[1][0]
        assert share_of_rise(fit, rss) == approx(1, 1e-5)


def test_a_plateau_that_runs_away_does_not_fit_rounding_errors(screen, monkeypatch):
    """As ec50 grows without end the curve becomes top - c*x^hill, which is what sets this limit."""
    x, y = screen["BT20", "palbociclib"]

    def upper_tops():
        """In several units of x, since where the rounding errors fall differs from one to the next."""
        return [term(lsqsheet.fit(x * unit, y, "4pl"), "top").upper for unit in np.geomspace(1, 1000, 12)]

    fit = lsqsheet.fit(x, y, "4pl")
    limit = term(fit, "top").upper
    assert share_of_rise(fit, lsqsheet.fit(x, y, "t - c*x^h", fixed={"t": limit}).rss) == approx(1, abs=1e-4)
    assert upper_tops() == approx([limit] * 12, rel=1e-5)
    monkeypatch.setattr(pulling, "_FAINT", 0.0)
    assert max(upper_tops()) > 1.01 * limit


@pytest.fixture(scope="module")
def walks(screen):
    """A function that gives the limits of some vague fits, and the number of pulls that they took."""
    names = [("BT20", each) for each in ("abemaciclib", "neratinib", "taselisib")] + [("HCC1143", "osimertinib")]
    fits = [
        lsqsheet.fit(*screen[name], model) for name in names for model in ("4pl", "dose-response")[name[0] != "BT20" :]
    ]

    def walked():
        with mock.patch.object(pulling.Puller, "pull", autospec=True, side_effect=pulling.Puller.pull) as pull:
            return np.array([each.limits() for fit in fits for each in replace(fit).terms]), pull.call_count

    return walked, *walked()


@pytest.mark.parametrize(
    ("constant", "without"),
    {
        "_STRENGTH": 1.0,
        "_BOLD": 2.0,
        "_WARY": 1.0,
        "_LEVEL": 0.0,
        "_RUNAWAY": 1.0,
        "_WALL": 0.0,
        "_EDGE": 1e-9,
        "_BLOCKED": 0.0,
        "_JUST_BEYOND": -0.01,
        "_ARRIVED": 1e-12,
    }.items(),
)
def test_each_constant_of_the_walk_decides_a_limit_or_saves_time(constant, without, walks, monkeypatch):
    walked, limits, pulls = walks
    monkeypatch.setattr(walk, constant, without)
    other_limits, other_pulls = walked()
    assert not np.allclose(other_limits, limits, rtol=0.02, atol=0) or other_pulls > 1.08 * pulls


def test_a_huge_plateau_can_have_a_limit_among_the_data(screen):
    x, y = screen["HCC1143", "alpelisib"]
    fit = lsqsheet.fit(x, y, "dose-response")
    bottom, last = term(fit, "bottom"), x == x.max()
    assert bottom.estimate < -1e5 and y[last].mean() < bottom.upper < y.mean() + y.std()
    held = lsqsheet.fit(x, y, "dose-response", fixed={"bottom": bottom.upper}, bounds={"hill": (0, None)})
    assert share_of_rise(fit, held.rss) == approx(1, abs=0.01)
