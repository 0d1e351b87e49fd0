"""The presets on data as their users collect them, and the short cuts that make them quick."""

import numpy as np
import pytest
from scipy.optimize import least_squares

import lsqsheet
from lsqsheet.expression import Program, derivative, evaluate
from lsqsheet.fitting.models.model import read_model
from lsqsheet.fitting.nonlinear.projection import Projection, layout
from lsqsheet.fitting.nonlinear.search.direct.integrals import integral_estimate
from lsqsheet.fitting.nonlinear.search.direct.quartiles import quartile_estimate
from lsqsheet.fitting.nonlinear.search.rivals.richards import richards_form
from lsqsheet.fitting.points import Points
from lsqsheet.fitting.qr import inverse_triangle, solved
from tests.support.designs import CURVES, experiment
from tests.support.field_models import FIELD_MODELS, field_truth, preset_truth, rss_from_the_truth, values_of

DOSES = np.geomspace(0.01, 100, 25)


@pytest.mark.parametrize("name", CURVES)
def test_no_fit_is_worse_than_one_started_from_the_truth(name):
    for seed in range(6):
        x, y, truth = experiment(name, np.random.default_rng(seed), rows=(18, 60), noise=(0.002, 0.015))
        formula = preset_truth(name)[0]
        if name == "3pl":
            formula = formula.replace("hill", f"({truth.pop('hill')})")
        assert lsqsheet.fit(x, y, name).rss <= rss_from_the_truth(formula, truth, x, y) * (1 + 1e-7)


@pytest.mark.parametrize(
    ("formula", "truth"),
    [
        ("b + (t - b)/(1 + (x/c)^h)", {"b": 1, "t": 9, "c": 4, "h": -3}),
        ("a/(1 + EXP(b - c*x))", {"a": -5, "b": 6, "c": 1.2}),
        ("a*EXP(-EXP(-k*(x - m)))", {"a": 5, "k": -1.1, "m": 6}),
        ("1 - EXP(-(k*x)^n)", {"k": 0.25, "n": 2.5}),
        ("c + a*TANH((x - m)/w)", {"c": 9, "a": 2, "m": 6, "w": 1.5}),
        ("b + a/(1 + x/c)", {"b": 1, "a": 4, "c": 0.4}),
        ("a*EXP(-0.5*((x - m)/s)^2)", {"a": -3, "m": 6, "s": 1.1}),
        ("a*EXP(-x/s) + b*EXP(-x/t) + c", {"a": 2, "s": 4, "b": 5, "t": 0.7, "c": 1}),
        ("a*(EXP(-k*x) - EXP(-r*x))", {"a": 2, "k": 0.3, "r": 1.4}),
        ("EXP(-k*x)*(a*SIN(2*PI()*x/T) + b*COS(2*PI()*x/T))", {"k": 0.2, "a": 1, "T": 1.1, "b": 2}),
        ("a*SIN(w*x) + b*COS(w*x) + c", {"a": 1, "w": 6, "b": 2, "c": 5}),
    ],
)
@np.errstate(all="ignore")
def test_a_direct_estimate_is_near_the_truth(formula, truth):
    separation, x = read_model(formula, ("x",)).separation, np.linspace(0, 12, 61)
    points = Points({"x": x}, values_of(formula, truth, x))
    (theta,) = (
        each
        for each in (quartile_estimate(separation, points), integral_estimate(separation, points))
        if each is not None
    )
    assert theta == pytest.approx([truth[name] for name in separation.nonlinear], rel=0.1)


@pytest.mark.parametrize(
    "formula",
    [
        "a*EXP(-EXP(-k*(x - m))) + c",  # It can be turned round.
        "a*EXP(-0.5*((x - m)/s)^2) + c",  # A dip is a rival of the peak.
        "a*EXP(-(x - m)/w - EXP(-(x - m)/w))",  # It can lean either way.
        "a*EXP(-k*x) + b*x*EXP(-r*x)",  # The rates can take each other's roles.
        "a*EXP(-k*x) + b*EXP(-r*x) + c*x^2",
    ],
)
@np.errstate(all="ignore")
def test_a_model_with_room_for_a_rival_has_no_direct_estimate(formula):
    separation, x = read_model(formula, ("x",)).separation, np.linspace(0, 12, 61)
    points = Points({"x": x}, np.exp(-0.3 * x) - np.exp(-1.4 * x))
    assert quartile_estimate(separation, points) is None
    assert integral_estimate(separation, points) is None


@pytest.mark.parametrize("seed", range(12))
@np.errstate(all="ignore")
def test_5pl_takes_the_deeper_of_its_two_valleys_in_few_steps(seed, monkeypatch):
    generator, (formula, usual) = np.random.default_rng(seed), preset_truth("5pl")
    truth = usual | {"ec50": 1, "hill": 1.5 * (-1) ** seed, "asymmetry": 2 ** generator.uniform(-1, 1)}
    y = values_of(formula, truth, DOSES) + generator.normal(0, 0.08, len(DOSES))
    mirrored = {"bottom": 9, "top": 1, "ec50": 1, "hill": -truth["hill"], "asymmetry": 1 / truth["asymmetry"]}
    trials, trial = [], Projection.trial
    monkeypatch.setattr(Projection, "trial", lambda *given: trials.append(1) or trial(*given))
    least = min(rss_from_the_truth(formula, start, DOSES, y) for start in (truth, mirrored))
    assert lsqsheet.fit(DOSES, y, "5pl").rss == pytest.approx(least, rel=1e-7)
    assert len(trials) < 25


def test_5pl_is_refused_where_gompertz_curve_beats_every_asymmetry():
    y = 1 + 8 * np.maximum(1 - 0.1 * DOSES**0.8, 0) ** 5  # Its foot is more abrupt than any 5pl's.
    limit = least_squares(lambda p: p[0] + p[1] * np.exp(-p[2] * DOSES ** p[3]) - y, [1, 8, 0.5, 0.8])
    assert lsqsheet.fit(DOSES, y, "5pl", fixed={"asymmetry": 100}).rss > 2 * limit.cost
    with pytest.raises(lsqsheet.LsqError, match="asymmetry; fix asymmetry"):
        lsqsheet.fit(DOSES, y, "5pl")


@pytest.mark.parametrize(
    "formula",
    [
        "d + a/(1 + (x/c)^h)^g",
        "d + a*((c*x)^h + 1)^(-g)",
        "a/(1 + EXP(c - h*x))^(1/g)",
        "a/(1 + c*EXP(-h*x))^g",
        "d + a/(1 + 10^((c - x)*h))^(2*g)",
    ],
)
def test_richards_form_draws_the_same_curve(formula):
    separation = read_model(formula, ("x",)).separation
    form, x = richards_form(separation), {"x": np.linspace(0.5, 5, 9)}
    rewritten = {"c": 2.1, "h": 0.8, "g": 1.4}
    own = dict(zip(separation.nonlinear, form.meanings(rewritten), strict=True))
    for one, other in zip(separation.values(own | x), form.separation.values(rewritten | x), strict=True):
        assert one == pytest.approx(other, rel=1e-13)


@pytest.mark.parametrize("formula", ["a/(1 + x^h)^g", "a/(1 + (x/c)^h)^(1 - 1/h)", "a*c/(1 + x^2/c)^g + c^2"])
def test_there_is_no_richards_form_if_its_parameters_have_other_uses(formula):
    assert richards_form(read_model(formula, ("x",)).separation) is None


@pytest.mark.parametrize("name", [name for name, (_, _, x, _) in FIELD_MODELS.items() if x.ndim == 1])
@np.errstate(all="ignore")
def test_regrouped_slopes_are_the_plain_ones(name):
    formula, _, x, _ = FIELD_MODELS[name]
    separation, values = read_model(formula, ("x",)).separation, field_truth(name) | {"x": x[1 :: len(x) // 9]}
    regrouped = Program([slope for _, _, slope in separation.slopes])(values)
    for (owner, place, _), slope in zip(separation.slopes, regrouped, strict=True):
        plain = evaluate(derivative(separation.parts[owner], separation.nonlinear[place]), values)
        assert np.abs(slope - plain).max() <= 1e-10 * np.abs(plain).max()


@pytest.mark.parametrize("name", ["4pl", "5pl", "4pl-log"])
def test_the_two_plateaus_share_one_column_for_each_slope(name):
    separation = read_model(name, ("x",)).separation
    assert layout(separation)[2] == len(separation.parts) + len(separation.nonlinear)


@pytest.mark.parametrize("columns", [1, 2, 3, 4])
def test_small_matrices_are_solved_as_lapack_solves_them(columns):
    generator = np.random.default_rng(columns)
    for nearly in (1, 1e-3, 1e-7):
        matrix = (1 + nearly * generator.normal(size=(6, columns))) * 10 ** generator.uniform(-90, 90, columns)
        expected = np.linalg.inv(np.linalg.qr(matrix, "r"))
        assert np.abs(inverse_triangle(matrix)) == pytest.approx(np.abs(expected), rel=1e-13 / nearly, abs=0)
        square, right = 1 + nearly * generator.normal(size=(columns, columns)), generator.normal(size=columns)
        assert solved(square, right) == pytest.approx(np.linalg.solve(square, right), rel=1e-11 / nearly)
