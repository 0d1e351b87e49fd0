"""An operation is one row: what the row says is true, and a new row is all that a fit needs."""

import math

import numpy as np
import pytest

import lsqsheet
from lsqsheet.expression.nodes import ONE, ZERO, add, call, divide, multiply, negate, subtract
from lsqsheet.expression.operations import FUNCTIONS, OPERATIONS, Operation

X = np.linspace(200, 9000, 45)


def first_is_less(u, v):
    return divide(add(ONE, call("STEP", subtract(v, u))), add(ONE, ONE))


NEW_ROWS = {
    "HYPOT": Operation(np.hypot, lambda f, u, v: (divide(u, f), divide(v, f)), 2, degree=1),
    "SOFTMAX": Operation(np.logaddexp, lambda f, u, v: (call("EXP", subtract(u, f)), call("EXP", subtract(v, f))), 2),
    "STEP": Operation(np.sign, lambda f, u: (ZERO,), corner=lambda u: u, degree=0),
    "LESSER": Operation(
        np.minimum, lambda f, u, v: (first_is_less(u, v), first_is_less(v, u)), 2, corner=subtract, degree=1
    ),
    "ARCCOS": Operation(
        np.arccos,
        lambda f, u: (negate(divide(ONE, call("SQRT", subtract(ONE, multiply(u, u))))),),
        domain=(-1, 1),
        bounded=True,
    ),
}


@pytest.mark.parametrize(
    ("formula", "y", "truth"),
    [
        ("a*HYPOT(x-m, w)", 3 * np.hypot(X - 4000, 700), {"a": 3, "m": 4000, "w": 700}),
        (
            "a*SOFTMAX(j*x, k*x+c)",
            5 * np.logaddexp(-X / 500, X / 900 - 9),
            {"a": 5, "j": -1 / 500, "k": 1 / 900, "c": -9},
        ),
        ("LESSER(a+b*x, c)", np.minimum(2e-6 + 1e-9 * X, 7e-6), {"a": 2e-6, "b": 1e-9, "c": 7e-6}),
        ("a+b*LESSER(x, k)", 4 - 0.01 * np.minimum(X, 6543), {"a": 4, "b": -0.01, "k": 6543}),
        ("a*ARCCOS(x/r)", 8 * np.arccos(X / 9500), {"a": 8, "r": 9500}),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_new_row_is_enough_to_fit_with(monkeypatch, formula, y, truth):
    for name, row in NEW_ROWS.items():
        monkeypatch.setitem(OPERATIONS, name, row)
        monkeypatch.setitem(FUNCTIONS, name, name)
    fit = lsqsheet.fit(X, y, formula)
    assert fit.fitted == pytest.approx(y, rel=1e-9)
    assert sorted(np.abs(list(fit.parameters.values()))) == pytest.approx(sorted(map(abs, truth.values())), rel=1e-6)


@pytest.mark.parametrize("name", [name for name, row in OPERATIONS.items() if row.arity])
@np.errstate(all="ignore")
def test_what_a_row_says_is_true(name):
    row = OPERATIONS[name]
    operands = np.random.default_rng(1).uniform(-3, 3, (row.arity, 200))
    values = row.compute(*operands)
    if row.arity == 1:
        assert np.array_equal(np.isfinite(values), (row.domain[0] <= operands[0]) & (operands[0] <= row.domain[1]))
    if row.bounded:
        assert np.nanmax(np.abs(row.compute(*operands * np.geomspace(0.01, 1e9, 200)))) <= math.pi
    if row.period:
        assert row.compute(operands[0] + row.period) == pytest.approx(values)
    if row.degree is not None:
        scaled = row.compute(*operands[: row.conditions], *7 * operands[row.conditions :])
        assert scaled == pytest.approx(7**row.degree * values, nan_ok=True)
    if row.logarithm_base:
        assert row.compute(row.logarithm_base ** operands[0]) == pytest.approx(operands[0])
