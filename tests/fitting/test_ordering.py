"""Bounds of one parameter against another, and rates that can change places."""

import math

import numpy as np
import pytest
from scipy.optimize import minimize

import lsqsheet
from lsqsheet import LsqError
from lsqsheet.expression import evaluate, parse
from lsqsheet.fitting.arguments import bounded_name
from lsqsheet.fitting.estimation import estimate, solve
from lsqsheet.fitting.models.model import read_model
from lsqsheet.fitting.nonlinear.convergence import converge
from lsqsheet.fitting.nonlinear.projection import Projection
from lsqsheet.fitting.nonlinear.symmetries import natural_minimum
from lsqsheet.fitting.points import Points
from lsqsheet.fitting.problem import Problem
from tests.support.curves import curves_of
from tests.support.field_models import values_of

ABOVE = (0, math.inf)
X = np.geomspace(0.25, 24, 14)
Y = 9 * (np.exp(-0.1 * X) - np.exp(-0.9 * X)) + np.random.default_rng(0).normal(0, 0.05, 14)
BATEMAN = "D*ka/(ka - ke)*(EXP(-ke*x) - EXP(-ka*x))"


@pytest.mark.parametrize(
    ("model", "ke", "noted"),
    [
        ("absorption", "ke", False),
        ("A*(EXP(-ka*x) - EXP(-ke*x))", "ke", False),
        ("A*(EXP(-q*x) - EXP(-r*x))", "q", False),
        (BATEMAN, "ke", True),
        ("D*ka/(ke - ka)*(EXP(-ka*x) - EXP(-ke*x))", "ke", True),
        ("D*k1/(k1 - k2)*(EXP(-k2*x) - EXP(-k1*x))", "k2", True),
        ("4*ka/(V*ka - CL)*(EXP(-CL/V*x) - EXP(-ka*x))", "CL/V", True),
        ("EXP(lKe + lKa - lCl)*(EXP(-EXP(lKe)*x) - EXP(-EXP(lKa)*x))/(EXP(lKa) - EXP(lKe))", "EXP(lKe)", True),
    ],
)
def test_every_subject_has_its_rates_in_one_order(model, ke, noted):
    half_lives = {}
    for (subject,), (x, y) in curves_of("theophylline.csv", ["Subject"], "Time", "conc").items():
        fit = lsqsheet.fit(x, y, model)
        half_lives[subject] = math.log(2) / evaluate(parse(ke), fit.parameters)
        assert any("change places" in note for note in fit.notes) == noted
    assert [half_lives[subject] for subject in ("1", "7", "10")] == pytest.approx([12.847, 6.779, 9.371], abs=5e-4)
    assert min(half_lives.values()) > 6


def test_the_note_gives_the_other_values_and_a_start_chooses_them():
    usual, other = (lsqsheet.fit(X, Y, BATEMAN, start=start) for start in (None, {"ka": 0.1, "ke": 1}))
    assert other.parameters["ka"] == pytest.approx(usual.parameters["ke"])
    assert f"D = {other.parameters['D']:.6g}" in usual.notes[0]


def test_terms_that_only_exchange_labels_get_no_note():
    y = 4 * np.exp(-0.1 * X) + 9 * np.exp(-X)
    assert not lsqsheet.fit(X, y, "a*EXP(-p*x) + b*EXP(-q*x)").notes


def problem(model, y=Y, **options):
    return Problem(read_model(model, ("x",)), Points({"x": X}, y), **options)


@np.errstate(all="ignore")
def test_a_bound_between_the_rates_chooses_their_order_and_keeps_their_errors():
    (_, fast), (_, slow) = (estimate(problem(BATEMAN, bounds={name: ABOVE})) for name in ("ka - ke", "ke - ka"))
    assert slow.estimates["ka"] == pytest.approx(fast.estimates["ke"]) and not fast.notes and not slow.notes
    sizes = [dict(zip(each.free, np.linalg.norm(each.factor, axis=1), strict=True)) for each in (fast, slow)]
    assert [sizes[1]["ka"], sizes[1]["ke"]] == pytest.approx([sizes[0]["ke"], sizes[0]["ka"]])


def test_absorption_keeps_ka_above_ke_for_a_dip():
    values = lsqsheet.fit(X, -Y, "absorption").parameters
    assert values == pytest.approx({"amplitude": -9, "ke": 0.1, "ka": 0.9}, rel=0.03)


@np.errstate(all="ignore")
def test_against_a_held_value_the_bound_is_a_plain_one():
    solution = solve(problem(BATEMAN, held={"ka": 0.1}, bounds={"ka - ke": (0.02, math.inf)}), near={"ke": 0.05})
    assert solution.estimates["ke"] == pytest.approx(0.08) and solution.free == ("D",)
    with pytest.raises(LsqError, match="breaks its bounds"):
        solve(problem(BATEMAN, held={"ka": 0.1, "ke": 1}, bounds={"ka - ke": ABOVE}))


@pytest.mark.parametrize("seed", range(12))
@np.errstate(all="ignore")
def test_a_chain_of_bounds_agrees_with_a_constrained_optimiser(seed):
    design = np.c_[np.ones(14), np.sin(X), np.cos(X), np.log(X)]
    y = design @ np.random.default_rng(seed).normal(0, 1, 4) + Y / 20
    bounds = {"b - a": ABOVE, "c - b": (0.1, 1), "c - d": ABOVE, "a": (-0.5, math.inf)}
    _, solution = estimate(problem("a + b*SIN(x) + c*COS(x) + d*LN(x)", y, bounds=bounds))

    def slacks(v):
        return np.array([v[1] - v[0], v[2] - v[1] - 0.1, 1 - v[2] + v[1], v[2] - v[3], v[0] + 0.5])

    expected = minimize(
        lambda v: np.square(y - design @ v).sum(), np.zeros(4), constraints={"type": "ineq", "fun": slacks}, tol=1e-12
    )
    assert [solution.estimates[name] for name in "abcd"] == pytest.approx(expected.x, abs=1e-5)


@np.errstate(all="ignore")
def test_a_follower_keeps_its_own_bounds():
    bounds = {"b - a": ABOVE, "a": (0, math.inf), "b": (-math.inf, 1.5)}
    _, solution = estimate(problem("a*x + b*SQRT(x)", 3 * X + np.sqrt(X), bounds=bounds))
    assert solution.estimates == {"a": 1.5, "b": 1.5}


def test_names_in_bounds():
    parameters = ["ka", "ke", "a-b"]
    assert [bounded_name(text, parameters) for text in ("KA", "ka-Ke", "a-b", "a-b - ke")] == [
        "ka",
        "ka - ke",
        "a-b",
        "a-b - ke",
    ]
    with pytest.raises(LsqError, match="names kb, which is not a parameter"):
        bounded_name("ka - kb", parameters)


@pytest.mark.parametrize(
    ("formula", "natural", "mirrored"),
    [
        ("bottom + (top - bottom)/(1 + (x/ec50)^hill)", [1, 9, 6, -2], [6, 2]),
        ("a*(EXP(-k1*x) - EXP(-k2*x))", [9, 0.1, 0.7], [0.7, 0.1]),
        ("a*EXP(-k1*x) + b*EXP(-k2*x)", [4, 0.1, 9, 0.9], [0.9, 0.1]),
        ("a*TANH(k*x) + c", [3, 0.2, 1], [-0.2]),
    ],
)
def test_a_minimum_put_in_natural_form_is_the_one_found_there(formula, natural, mirrored):
    model, x = read_model(formula, ("x",)), np.linspace(0.5, 20, 25)
    y = values_of(formula, dict(zip(model.parameters, natural, strict=True)), x) + 0.05 * np.sin(x * x)
    projection = Projection(model.separation, Points({"x": x}, y))
    renamed = natural_minimum(projection, converge(projection, np.array(mirrored, dtype=float), None), None)
    direct = converge(projection, renamed.theta, None)
    assert np.sort(renamed.estimates) == pytest.approx(np.sort(natural), rel=0.2)
    assert renamed.estimates == pytest.approx(direct.estimates, rel=1e-9)
    assert renamed.column_sizes == pytest.approx(direct.column_sizes, rel=1e-9)
    assert renamed.factor @ renamed.factor.T == pytest.approx(direct.factor @ direct.factor.T, rel=1e-8)
    assert renamed.jacobian.T @ renamed.jacobian == pytest.approx(direct.jacobian.T @ direct.jacobian, rel=1e-8)
