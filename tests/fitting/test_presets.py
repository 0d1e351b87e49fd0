"""Every preset: its estimates, its printed equation, its inverse, and dates as x."""

from datetime import date, timedelta

import numpy as np
import pytest

import lsqsheet
from tests.support.field_models import PRESET_TRUTHS, preset_values, values_of

X = np.linspace(1, 20, 39)


def made(name, x=X, noise=1e-3):
    clean = preset_values(name, x)
    return clean + np.random.default_rng(0).normal(0, noise * np.ptp(clean), len(x))


def test_every_fitted_preset_is_covered():
    assert set(lsqsheet.PRESETS) - set(PRESET_TRUTHS) == {"endpoints", "mean"}


@pytest.mark.parametrize("name", PRESET_TRUTHS)
def test_exact_data_give_back_the_truth(name):
    fit = lsqsheet.fit(X, made(name, noise=0), name)
    assert list(fit.parameters.values()) == pytest.approx(PRESET_TRUTHS[name], rel=1e-9)


@pytest.mark.parametrize("shift", [0, 45000])
@pytest.mark.parametrize("name", PRESET_TRUTHS)
def test_the_equation_retyped_reproduces_the_fit(name, shift):
    x = X + (0 if name in ("power", "michaelis-menten", "absorption") or lsqsheet.PRESETS[name].dose else shift)
    y = made(name)
    fit = lsqsheet.fit(x, y, name)
    assert np.square(y - values_of(fit.equation.removeprefix("y ="), {}, x)).sum() == pytest.approx(fit.rss, rel=1e-6)
    assert lsqsheet.fit(x, y, fit.equation).rss == pytest.approx(fit.rss, rel=1e-6)


@pytest.mark.parametrize(
    "name",
    [
        "cubic",
        "exponential",
        "exponential-offset",
        "sine",
        "decay",
        "two-phase-decay",
        "damped-sine",
        "a*EXP(-x/tau)+c",
    ],
)
def test_dates_move_the_origin_and_not_the_curve(name):
    days = np.arange(20.0)
    y = made(name if name in PRESET_TRUTHS else "exponential-offset", days)
    fit = lsqsheet.fit([date(2024, 1, 1) + timedelta(day) for day in days], y, name)
    assert "(x - 45292)" in fit.equation and "45292" in fit.notes[0]
    assert fit.parameters == pytest.approx(lsqsheet.fit(days, y, name).parameters)
    assert fit.predict([date(2024, 1, 3)]) == pytest.approx(fit.fitted[2])


def test_a_formula_that_a_moved_origin_would_change_is_refused_with_advice():
    with pytest.raises(lsqsheet.LsqError, match=r"try \(x - 45001\)"):
        lsqsheet.fit(X + 45000, made("exponential"), "a*x*EXP(b*x)")


@pytest.mark.parametrize("name", sorted(set(PRESET_TRUTHS) - {"gaussian", "sine", "peak", "damped-sine", "absorption"}))
def test_inverse_undoes_predict_inside_and_outside_the_data(name):
    fit, xs = lsqsheet.fit(X, made(name), name), np.r_[0.5, X, 7.123, 24]
    assert fit.inverse(fit.predict(xs)) == pytest.approx(xs, rel=1e-9)


def test_inverse_chooses_only_where_it_can():
    x = np.arange(0.0, 11)
    parabola = lsqsheet.fit(x, (x - 3) ** 2, "quadratic")
    assert parabola.inverse([-1, 4, 25, 100]) == pytest.approx([np.nan, np.nan, 8, np.nan], nan_ok=True)
    arch = lsqsheet.fit(x, x * (30 - x), "quadratic")
    assert arch.inverse([125, 216, 226]) == pytest.approx([5, 12, np.nan], nan_ok=True)
    saturating = lsqsheet.fit(x, 8 * x / (3 + x), "michaelis-menten")
    assert saturating.inverse([0, 7, 9]) == pytest.approx([0, 21, np.nan], nan_ok=True)
    assert "No single x gives y = 9" in saturating.inverse_limits(9).notes[0]
    across_a_pole = lsqsheet.fit(x, 1 / (x - 4.5), "a/(x-b)")
    assert across_a_pole.inverse([0.5, -10, 0]) == pytest.approx([6.5, 4.4, np.nan], nan_ok=True)


def test_t_is_the_predictor_only_where_nothing_else_is():
    y = made("exponential")
    assert lsqsheet.fit(X, y, "Ae^(kt)", names=["Time"]).parameters == pytest.approx({"A": -3, "k": 0.1}, rel=0.01)
    assert lsqsheet.fit(X, y, "A*EXP(x/t)").parameters == pytest.approx({"A": -3, "t": 10}, rel=0.01)


def test_an_asymptote_is_never_reached():
    assert np.isnan(lsqsheet.fit(X, made("exponential"), "exponential").inverse(0))
    assert np.isnan(lsqsheet.fit(X, made("logistic"), "logistic", fixed={"top": 7}).inverse([0, 7])).all()
    assert np.isnan(lsqsheet.fit(X, made("michaelis-menten"), "michaelis-menten", fixed={"Vmax": 8}).inverse(8))


@pytest.mark.parametrize(
    "options", [{"fixed": {"c": 2}}, {"fixed": {"b": 0.8}}, {"bounds": {"a": (0, None), "b": (0, 1)}}]
)
def test_the_origin_moves_past_constraints_that_it_leaves_alone(options):
    y = made("exponential-offset")
    near, far = (lsqsheet.fit(X - 1 + shift, y, "exponential-offset", **options) for shift in (0, 45000))
    assert far.parameters == pytest.approx(near.parameters)


def test_the_origin_stays_where_a_fixed_value_depends_on_it():
    assert lsqsheet.fit(X + 2000, made("cubic"), "cubic", fixed={"c0": 0}).model.origin == 0


def test_a_pole_among_the_data_is_noted_unless_it_is_removable():
    assert "infinity at x = 4.3" in " ".join(lsqsheet.fit(X, 1 / (X - 4.3), "a/(x-b)").notes)
    assert not lsqsheet.fit(X, np.sinc((X - 4.3) / np.pi), "a*SIN(x-b)/(x-b)").notes


def curve_of(name, x):
    fit = lsqsheet.fit(X, made(name, noise=0), name)
    return {term.name: term.estimate for term in fit.derived}, fit.parameters, fit.predict(x)


def test_derived_quantities_are_what_their_names_say():
    """Each is measured off the curve itself, on a fine grid."""
    x = np.linspace(0, 300, 3_000_001)

    def first_x(reached):
        return x[reached.argmax()]

    close = {"rel": 2e-4}
    derived, values, y = curve_of("decay", x)
    left = (y - values["plateau"]) / values["amplitude"]
    assert derived == pytest.approx(
        {"half_life": first_x(left < 0.5), "time_constant": first_x(left < 1 / np.e)}, **close
    )
    derived, _, _ = curve_of("two-phase-decay", 1)
    assert derived == pytest.approx(
        {"half_life_slow": 6.9315, "half_life_fast": 0.77016, "percent_fast": 69.23}, **close
    )
    derived, _, y = curve_of("absorption", x)
    halved = first_x((x > 100) & (y < y[1_000_000] / 2)) - 100
    measured = {"half_life": halved, "tmax": x[y.argmax()], "cmax": y.max(), "auc": np.trapezoid(y, x)}
    assert derived == pytest.approx(measured, **close)
    derived, values, y = curve_of("peak", x)
    y -= values["slope"] * x + values["intercept"]
    assert derived == pytest.approx({"area": np.trapezoid(y, x), "fwhm": np.ptp(x[y > y.max() / 2])}, **close)
    derived, _, y = curve_of("gompertz", x)
    slopes = np.gradient(y, x)
    lag = x[slopes.argmax()] - y[slopes.argmax()] / slopes.max()
    assert derived == pytest.approx({"max_slope": slopes.max(), "lag": lag}, **close)
    derived, _, y = curve_of("5pl", x)
    assert derived == pytest.approx({"halfway_dose": first_x(y < 5)}, **close)
    derived, _, y = curve_of("segmented", [0, 1, 19, 20])
    assert derived == pytest.approx({"intercept": y[0], "slope_change": y[3] - y[2] - y[1] + y[0]})
    derived, values, y = curve_of("damped-sine", [1, 7])
    decrement = np.log((y[0] - values["offset"]) / (y[1] - values["offset"]))
    expected = {"frequency": 1 / 6, "time_constant": 10, "damping_ratio": decrement / np.hypot(2 * np.pi, decrement)}
    assert derived == pytest.approx(expected)


def test_linear_is_a_line():
    assert lsqsheet.fit(X, made("line"), "Linear").model.name == "line"
