"""Published problems and hard families are solved, and what is not solved is not passed off as sound."""

from contextlib import suppress
from functools import partial

import numpy as np
import pytest

import lsqsheet
from lsqsheet.fitting.nonlinear import budget, solver
from lsqsheet.fitting.nonlinear.search import rounds, spectrum
from lsqsheet.functions import LSQ_COMPARE
from tests.support.field_models import GAUSS, field_problem, peaks, rss_from_the_truth, values_of
from tests.support.hard_models import hard_problem
from tests.support.shared import each_shared

X = np.linspace(0, 100, 300)
NOISE = np.random.default_rng(3).normal(0, 0.02, len(X))


@pytest.mark.parametrize("record", each_shared("reference/curves.json", "id"))
def test_published_problems_reach_their_best_rss(record):
    y, best = np.array(record["y"]), record["best_rss"]
    rounding = 2e-15 * np.sqrt(best * y @ y) + 1e-24 * y @ y  # The first is from the fitted values' last digits.
    assert lsqsheet.fit(record["x"], y, record["model"]).rss <= best * (1 + 1e-7) + rounding


@pytest.mark.parametrize(
    ("name", "count"),
    [
        ("double_slit", 5),
        ("svensson", 12),
        ("log_periodic", 5),
        ("lactin", 10),
        ("lactin_with_a_level", 3),
        ("peaks_on_a_decay", 3),
    ],
)
def test_hard_families(name, count):
    for seed in range(count):
        formula, x, y, reference = hard_problem(name, seed)
        fit = lsqsheet.fit(x, y, formula)
        assert (fit.rss <= reference * (1 + 1e-7), fit.solution.notes) == (True, ()), seed


def test_a_wave_in_a_wave_is_found_or_its_miss_is_told():
    fits = [
        (lsqsheet.fit(x, y, formula), best)
        for formula, x, y, best in map(partial(hard_problem, "wave_in_a_wave"), range(20))
    ]
    missed = [fit.rss > best * (1 + 1e-7) for fit, best in fits]
    assert sum(missed) <= 2
    assert ["Do not rely" in " ".join(fit.notes) for fit, _ in fits] == missed


def test_the_deeper_sign_of_an_asymmetric_sigmoid_is_found():
    for formula, x, y, reference in map(partial(field_problem, "5pl"), range(12)):
        assert lsqsheet.fit(x, y, formula).rss <= reference * (1 + 1e-7)


@pytest.mark.parametrize("seed", range(6))
def test_a_missed_wave_is_not_presented_as_sound(monkeypatch, seed):
    """With nothing to go on, and too few rounds for luck."""
    monkeypatch.setattr(spectrum, "strongest_frequencies", lambda *_: np.array([0.01]))
    monkeypatch.setattr(rounds, "_MOST_ROUNDS", 1)
    y = 2 * np.sin((3 + seed) * X + 2 * np.sin(0.4 * X)) + NOISE  # The faster ones leave no streaks.
    try:
        said = " ".join(lsqsheet.fit(X, y, "a*SIN(w*x+b*SIN(v*x))").notes)
    except lsqsheet.LsqError as refusal:
        said = str(refusal)
    assert "Do not rely on this fit" in said or "not determine" in said or "not converge" in said


@pytest.mark.parametrize(("model", "warned"), [("gaussian", False), (peaks(GAUSS, 2), True)])
def test_a_wrong_model_is_still_fitted(model, warned):
    y = 3 / (1 + ((X - 30) / 4) ** 2) + 2 / (1 + ((X - 70) / 6) ** 2) + NOISE
    fit = lsqsheet.fit(X, y, model)
    assert fit.r_squared > (0.9 if warned else 0.15)
    assert any(note.startswith("Do not rely") for note in fit.notes) == warned


def with_work(monkeypatch, limit):
    """Allows each fit so much. Returns a way to read what all the searches since have spent."""
    granted = []

    def recorded(left):
        granted.append((left, budget.Budget(left)))
        return granted[-1][1]

    monkeypatch.setattr(budget, "_ALLOWANCE", limit)
    monkeypatch.setattr(budget, "_LEAST", limit / 100)
    monkeypatch.setattr(solver, "Budget", recorded)
    return lambda: sum(left - each.left for left, each in granted)


def test_a_search_stops_at_its_limit_of_work_and_says_so(monkeypatch):
    spent = with_work(monkeypatch, 1e5)
    with pytest.raises(lsqsheet.LsqError, match="limit of work"):
        lsqsheet.fit(X, np.exp(-(((X - 40) / 3) ** 2)) + NOISE, peaks(GAUSS, 12))
    assert 0.8e5 < spent() < 2e5


def three_peaks():
    truth = {f"{name}{k}": value for k in range(1, 4) for name, value in (("a", k), ("m", 25 * k), ("w", 4))}
    return truth, values_of(peaks(GAUSS, 3), truth, X) + NOISE


def test_a_second_search_draws_on_the_same_allowance_and_falls_back_on_the_first(monkeypatch):
    (truth, y), bounds = three_peaks(), {"a3": (None, 2.9)}
    spent = with_work(monkeypatch, 5e6)
    expected = lsqsheet.fit(X, y, peaks(GAUSS, 3), bounds=bounds | {"m3": (60, None)}, start=truth)
    unlimited = spent()
    spent = with_work(monkeypatch, unlimited / 4)
    monkeypatch.setattr(budget, "_SHARE", 1.0)
    fit = lsqsheet.fit(X, y, peaks(GAUSS, 3), bounds=bounds | {"m3": (60, None)})
    assert spent() < 1.3 * unlimited / 4
    assert fit.rss == pytest.approx(expected.rss, rel=1e-9)
    assert "limit of work" in " ".join(fit.notes)


def test_reweighting_and_comparing_keep_to_one_allowance(monkeypatch):
    y, formulas = three_peaks()[1] + 1, [peaks(GAUSS, count) + " + c" for count in (5, 6, 7, 8)]
    spent = with_work(monkeypatch, 2e5)
    with suppress(lsqsheet.LsqError):
        lsqsheet.fit(X, y, formulas[0], "1/y")
    assert 1.6e5 < spent() < 3e5
    spent = with_work(monkeypatch, 2e5)
    cells = LSQ_COMPARE(np.c_[X, y].tolist(), "; ".join(formulas))
    assert 1.6e5 < spent() < 4e5
    assert "limit of work" in str(cells)


def test_a_start_still_serves_when_the_work_runs_out(monkeypatch):
    with_work(monkeypatch, 1e3)
    truth = {f"{name}{k}": value for k in range(1, 7) for name, value in (("a", k), ("m", 14 * k), ("w", 2))}
    y = values_of(peaks(GAUSS, 6), truth, X) + NOISE
    with pytest.raises(lsqsheet.LsqError, match="limit of work"):
        lsqsheet.fit(X, y, peaks(GAUSS, 6))
    fit = lsqsheet.fit(X, y, peaks(GAUSS, 6), start=truth)
    assert fit.rss == pytest.approx(rss_from_the_truth(peaks(GAUSS, 6), truth, X, y), rel=1e-9)
    assert "limit of work" in " ".join(fit.notes)


@pytest.mark.parametrize("formula", ["a*SIN(w*x+p)+c", "a*EXP(-k*x)*COS(w*x-2*p)+c", "c-a*SIN((w*x+p)*PI()/180)"])
def test_a_phase_found_as_a_second_amplitude_has_the_same_errors(formula):
    truth = {"a": 2, "k": 0.01, "w": 20 if "180" in formula else 0.4, "p": 1, "c": 3}
    y = values_of(formula, truth, X) + NOISE
    fit, plain = lsqsheet.fit(X, y, formula), lsqsheet.fit(X, y, formula, bounds={"p": (0.5, 1.5)})
    assert fit.parameters == pytest.approx(plain.parameters, rel=1e-9)
    assert fit.standard_errors == pytest.approx(plain.standard_errors, rel=1e-8)
    assert fit.predict_limits([120]).upper == pytest.approx(plain.predict_limits([120]).upper, rel=1e-8)


@pytest.mark.parametrize("scale", [1, 1e150, 1e-150])
@pytest.mark.parametrize(
    "formula",
    ["4pl", "damped-sine", "two-phase-decay", "a*(x-m)^b+c*LN(k-x)", "a*EXP(b*x)+c*EXP(b*x)+d*x^k", "a*b^0+c*x^d"],
)
def test_no_matrix_with_a_nan_is_solved(monkeypatch, formula, scale):
    """In Pyodide that raises."""

    def strict(real, matrix, *rest):
        assert np.isfinite(matrix).all()
        return real(matrix, *rest)

    for name in ("solve", "inv", "slogdet"):
        monkeypatch.setattr(np.linalg, name, partial(strict, getattr(np.linalg, name)))
    x = np.arange(8.0)
    for y in (0 * x, 1.0 * (x > 3), 2 * x + 1, np.cos(x * x)):
        try:
            assert lsqsheet.fit(x, y * scale, formula).rss >= 0
        except lsqsheet.LsqError as refusal:
            assert str(refusal).endswith(".")


@pytest.mark.parametrize("rows", [20, 3000])
@pytest.mark.parametrize("rate", [-0.18, -0.2, 0.2])
def test_a_basis_whose_square_is_out_of_range(rows, rate):
    x = np.linspace(2000, 2019, rows)
    y = 100 * np.exp(rate * (x - 2000)) + np.random.default_rng(0).normal(size=rows)
    far, near = lsqsheet.fit(x, y, "a*EXP(k*x)", origin=0), lsqsheet.fit(x - 2000, y, "a*EXP(k*x)")
    assert far.standard_errors["k"] == pytest.approx(near.standard_errors["k"], rel=1e-7)
    assert far.standard_errors["a"] / far.parameters["a"] == pytest.approx(2000 * near.standard_errors["k"], rel=0.02)


def test_a_refusal_names_the_point_that_is_out_of_the_domain():
    x = np.r_[np.arange(1.0, 14), -3]
    with pytest.raises(lsqsheet.LsqError, match="point 14"):
        lsqsheet.fit(x, 2 * np.abs(x) ** 1.6 + np.sin(x), "power")
