"""The search with no starting values: its reach, its steadiness, the form of its answers, and its refusals."""

import numpy as np
import pytest
from scipy.optimize import least_squares

import lsqsheet
from lsqsheet.fitting.models.model import read_model
from lsqsheet.fitting.nonlinear.growth import solve_in_logarithms
from lsqsheet.fitting.points import Points
from tests.support.examples import PASTA_CURVE, PASTA_X, PASTA_Y
from tests.support.field_models import FIELD_MODELS, GAUSS, field_problem, peaks, rss_from_the_truth, values_of

X = np.arange(1.0, 41)


def noisy(formula, x=X, noise=0.01, **truth):
    return values_of(formula, truth, x) + np.random.default_rng(4).normal(0, noise, len(x))


@pytest.mark.parametrize("name", FIELD_MODELS)
def test_reaches_the_rss_of_a_solver_started_at_the_truth(name):
    formula, x, y, reference = field_problem(name, seed=11)
    fit = lsqsheet.fit(x, y, formula)
    assert np.square(y - values_of(formula, fit.parameters, x)).sum() <= reference * (1 + 1e-7)


def test_many_peaks_come_out_in_order():
    generator, x = np.random.default_rng(1), np.linspace(0, 100, 2000)
    centres = np.linspace(5, 95, 6) + generator.normal(0, 1.5, 6)
    clean = sum(
        generator.uniform(0.3, 1) * np.exp(-(((x - centre) / generator.uniform(0.7, 3)) ** 2)) for centre in centres
    )
    noise = generator.normal(0, 0.01, len(x))
    fit = lsqsheet.fit(x, clean + noise, peaks(GAUSS, 6))
    assert [fit.parameters[f"m{place + 1}"] for place in range(6)] == pytest.approx(centres, abs=0.05)


@pytest.mark.parametrize(
    "formula",
    ["a" + "*(1+b*x/999)" * 110, "a" + "/(1+b*x/999)" * 110, "a*" + "SIN(b*x+" * 29 + "x" + ")" * 29],
    ids=["product", "quotient", "nested"],
)
def test_formulas_at_the_limits_of_length_and_nesting(formula):
    y = noisy(formula, X / 40, a=2, b=0.5)
    assert lsqsheet.fit(X / 40, y, formula).rss <= np.square(y - values_of(formula, {"a": 2, "b": 0.5}, X / 40)).sum()


def test_more_nonlinear_parameters_than_the_limit():
    with pytest.raises(lsqsheet.LsqError, match="limit is 24"):
        lsqsheet.fit(X, X, peaks(GAUSS, 13))


def test_pasta():
    fit = lsqsheet.fit(PASTA_X, PASTA_Y, "y=ab^x+c")
    assert fit.parameters == pytest.approx(PASTA_CURVE, rel=1e-10)
    assert fit.rss == pytest.approx(41.4732568552554, rel=1e-12)
    assert fit.inverse(100) == pytest.approx([2292.34], abs=0.005)


@pytest.mark.parametrize("name", ["bateman", "three peaks", "beats", "competitive inhibition"])
def test_the_order_of_the_rows_changes_nothing(name):
    formula, x, y, _ = field_problem(name, seed=1)
    order = np.random.default_rng(2).permutation(len(y))
    assert lsqsheet.fit(x[order], y[order], formula).parameters == lsqsheet.fit(x, y, formula).parameters


@pytest.mark.parametrize("name", ["hill", "gompertz", "damped", "carreau", "lorentzian"])
@pytest.mark.parametrize(("x_unit", "y_unit"), [(1e-9, 1e12), (3600, 1e-15)])
def test_the_units_change_nothing(name, x_unit, y_unit):
    formula, x, y, _ = field_problem(name, seed=1)
    rescaled = lsqsheet.fit(x * x_unit, y * y_unit, formula)
    assert rescaled.fitted / y_unit == pytest.approx(lsqsheet.fit(x, y, formula).fitted, abs=1e-8 * np.ptp(y))


@pytest.mark.parametrize(
    ("formula", "made_with", "natural"),
    [
        ("a*SIN(w*x+p)", {"a": -2, "w": -0.7, "p": 9}, {"a": 2, "w": 0.7, "p": 2 * np.pi - 9}),
        ("a*COS(w*x+p)", {"a": -2, "w": 2 * np.pi + 1, "p": 1}, {"a": 2, "w": 1, "p": 1 - np.pi}),
        ("a*EXP(-((x-m)/w)^2)", {"a": 3, "m": 17, "w": -5}, {"a": 3, "m": 17, "w": 5}),
        ("a*EXP(-j*x)+b*EXP(-k*x)", {"a": 9, "j": 0.5, "b": 4, "k": 0.05}, {"a": 4, "j": 0.05, "b": 9, "k": 0.5}),
        (
            "a*u^2/((x-m)^2+u^2)+b*v^2/((x-n)^2+v^2)",
            {"a": 1, "u": 2, "m": 30, "b": 5, "v": -3, "n": 9},
            {"a": 5, "u": 3, "m": 9, "b": 1, "v": 2, "n": 30},
        ),
    ],
)
def test_equivalent_solutions_take_one_form(formula, made_with, natural):
    y = values_of(formula, made_with, X)
    assert lsqsheet.fit(X, y, formula).parameters == pytest.approx(natural, rel=1e-9)


@pytest.mark.parametrize("hill", [2, -2])
def test_4pl_has_top_above_bottom_and_takes_a_zero_dose(hill):
    truth = {"bottom": 5, "top": 90, "ec50": 12, "hill": hill}
    y = values_of(lsqsheet.PRESETS["4pl"].formula, truth, X - 1)
    assert lsqsheet.fit(X - 1, y, "4pl").parameters == pytest.approx(truth, rel=1e-9)


def test_start_chooses_among_equal_fits_but_never_hides_a_better_one():
    y = noisy("SIN(x)")
    assert lsqsheet.fit(X, y, "a*SIN(w*x)", start={"w": 7.28}).parameters["w"] == pytest.approx(1 + 2 * np.pi, abs=1e-3)
    misled = lsqsheet.fit(X, y, "a*SIN(w*x)", start={"w": 2.5})
    assert misled.parameters["w"] == pytest.approx(1, abs=1e-3)
    assert "starting values" in misled.notes[0]


@pytest.mark.parametrize("bounds", [{"c": (0, None)}, {"b": (1.0, 1.05)}, {"a": (None, 0.7), "b": (1, 2)}])
def test_bounds_agree_with_scipy(bounds):
    y = noisy("1.1^x - 0.5")
    ends = np.array([bounds.get(name, (None, None)) for name in "abc"], dtype=float).T
    box = np.nan_to_num(ends[0], nan=-np.inf), np.nan_to_num(ends[1], nan=np.inf)
    solved = least_squares(lambda p: p[0] * p[1] ** X + p[2] - y, [0.6, 1.04, 0.1], bounds=box, xtol=1e-15, ftol=1e-15)
    fit = lsqsheet.fit(X, y, "a*b^x+c", bounds=bounds)
    assert list(fit.parameters.values()) == pytest.approx(solved.x, rel=1e-6, abs=1e-8)
    held = next(iter(bounds))
    assert np.isnan(fit.standard_errors[held])
    assert f"{held} is at its bound" in " ".join(fit.notes)


def test_a_fixed_parameter_is_a_number_in_the_formula():
    y = noisy("3*EXP(-x/9) + 1")
    fit, typed = lsqsheet.fit(X, y, "a*EXP(-x/t)+c", fixed={"c": 1}), lsqsheet.fit(X, y, "a*EXP(-x/t)+1")
    assert (fit.parameters, fit.df) == (typed.parameters | {"c": 1}, 38)
    assert fit.terms[2].fixed


@pytest.mark.parametrize(
    ("formula", "y", "named"),
    [
        ("a*b*x", noisy("2*x"), "a and b"),
        ("a*x+b*x", noisy("2*x"), "a and b"),
        ("a*EXP(b*x+c)", noisy("EXP(x/20)"), "a and c"),
        ("a*EXP(b*x)+c*EXP(b*x)", noisy("EXP(x/20)"), "a and c"),
        ("a*b^x+c", 2 * X + 1, "a and c"),
        ("a*b^x+c", 0 * X + 3, "determine b"),
        ("exponential", 0 * X, "determine b"),
        ("logistic", 1.0 * (X > 20), "rate"),
        ("michaelis-menten", 2 * X, "Vmax and Km"),
        ("a*(x-20)^b", X, "point 1"),
        ("a*LN(x-3)", X, "point 1"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_refusals_name_the_terms(formula, y, named):
    with pytest.raises(lsqsheet.LsqError, match=named):
        lsqsheet.fit(X, y, formula)


def test_a_growth_factor_of_any_size_that_a_cell_can_hold():
    y = noisy("5 - 4*EXP(-0.03*x)")
    rate = lsqsheet.fit(X, y, "a*EXP(k*x)+c").parameters["k"]
    for unit in (1e-4, 1e6):
        assert np.log(lsqsheet.fit(X * unit, y, "a*b^x+c").parameters["b"]) == pytest.approx(rate / unit, rel=1e-7)
    with pytest.raises(lsqsheet.LsqError, match="smaller unit"):
        lsqsheet.fit(X * 1e-6, y, "a*b^x+c")


def test_a_large_fit_is_converged_on_all_the_rows():
    x = np.random.default_rng(1).uniform(500, 2200, 60_000)
    y, weights = noisy("1.07*1.002^x + 3", x, noise=2), 1 / x
    fit = lsqsheet.fit(x, y, "a*b^x+c", weights)
    a, b, c = fit.parameters.values()
    jacobian = np.c_[b**x, a * x * b ** (x - 1), x**0] * np.sqrt(weights)[:, None]
    residuals = (y - a * b**x - c) * np.sqrt(weights)
    errors = np.linalg.norm(np.linalg.inv(np.linalg.qr(jacobian, mode="r")), axis=1) * residuals.std(ddof=3)
    assert list(fit.standard_errors.values()) == pytest.approx(errors, rel=1e-7)
    assert np.abs(np.linalg.lstsq(jacobian, residuals)[0] / errors).max() < 1e-7


def test_random_formulas_are_fitted_or_refused():
    generator = np.random.default_rng(5)
    pieces = [
        "a*x",
        "EXP(b*x)",
        "x^c",
        "LN(x+d)",
        "SIN(k*x)",
        "(x-m)",
        "a",
        "SQRT(b)",
        "ABS(x-m)",
        "TANH(x/d)",
        "2",
        "c^x",
    ]
    fitted = 0
    for _ in range(60):
        parts = generator.choice(pieces, 3)
        formula = parts[0] + generator.choice(list("+*/-^")) + parts[1] + generator.choice(list("+*/")) + parts[2]
        y = noisy("x^0.7", X[:12], 0.2)
        try:
            fit = lsqsheet.fit(X[:12], y, formula)
        except lsqsheet.LsqError:
            continue
        fitted += 1
        assert fit.rss == pytest.approx(np.square(y - values_of(formula, fit.parameters, X[:12])).sum(), rel=1e-6), (
            formula
        )
        assert fit.equation and all(note.endswith(".") for note in fit.notes)
    assert fitted > 30


@pytest.mark.parametrize("formula", ["a*SIN(w*x)", "a*b^x*SIN(w*x)"])
def test_from_nearby_estimates_there_is_no_search(formula):
    y = noisy("SIN(x) + 0.5*SIN(2*x)")
    separation, points = read_model(formula, ("x",)).separation, Points({"x": X}, y)
    with np.errstate(all="ignore"):
        lesser = solve_in_logarithms(separation, points, {}, {}, near={"a": 1, "b": 1.01, "w": 2.02})
        with pytest.raises(lsqsheet.LsqError, match="do not determine"):
            solve_in_logarithms(separation, Points({"x": X}, 0 * y), {}, {}, near=lesser.estimates)
    bounded = lsqsheet.fit(X, y, formula, bounds={"w": (1.9, 2.1)})
    assert lesser.estimates == pytest.approx(bounded.parameters, rel=1e-9)


@pytest.mark.parametrize(
    ("formula", "truth", "mirrored"),
    [
        ("A*EXP(-EXP(-k*(x - m))) + c", {"A": 5, "k": 0.4, "m": 8, "c": 1}, {"A": -5, "k": -0.4, "m": 10, "c": 6}),
        (
            "A/(1 + EXP(-k*(x - m)))^v + c",
            {"A": 5, "k": 0.6, "m": 8, "v": 1.5, "c": 1},
            {"A": -5, "k": -0.7, "m": 8, "v": 0.7, "c": 6},
        ),
        ("A*EXP(-(x - m)/w - EXP(-(x - m)/w))", {"A": 5, "m": 8, "w": 2}, {"A": 5, "m": 9, "w": -2}),
    ],
)
def test_the_deeper_of_two_mirror_images_is_found(formula, truth, mirrored):
    generator = np.random.default_rng(4)
    for turn in range(40):
        x = np.sort(generator.uniform(0.3, 20, 25)) if turn % 2 else np.geomspace(0.1, 60, 25)
        clean = values_of(formula, truth if turn % 4 < 2 else mirrored, x)
        y = clean + generator.normal(0, 0.01 * np.ptp(clean), len(x))
        least = min(rss_from_the_truth(formula, start, x, y) for start in (truth, mirrored))
        assert lsqsheet.fit(x, y, formula).rss <= least * (1 + 1e-6)


@pytest.mark.parametrize(
    ("formula", "truth", "most_missed"),
    [
        ("A*EXP(-0.5*((x - m)/s)^2) + b*x + c", {"A": 5, "m": 11, "s": 3.5, "b": 0.1, "c": 3}, 0),
        ("A*(1 - EXP(-k*(x - m)))^3 + c", {"A": 5, "k": 0.3, "m": -1, "c": 1}, 1),  # One escapes the full search too.
    ],
)
def test_a_close_fit_in_another_place_does_not_end_the_search(formula, truth, most_missed):
    """A dip beside a peak can draw much the same curve, if the baseline is free to tilt."""
    generator, missed = np.random.default_rng(2), 0
    for _ in range(100):
        x = np.sort(generator.uniform(0.3, 20, 18))
        clean = values_of(formula, truth, x)
        y = clean + generator.normal(0, 0.005 * np.ptp(clean), len(x))
        missed += lsqsheet.fit(x, y, formula).rss > rss_from_the_truth(formula, truth, x, y) * (1 + 1e-6)
    assert missed <= most_missed
