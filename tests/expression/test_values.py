"""Random formulas give the same values in numpy and in a spreadsheet, and derivatives match mpmath's."""

import operator
import random

import ironcalc
import mpmath
import numpy as np
import pytest

from lsqsheet.expression import Apply, Name, Number, cell_formula, corners, derivative, equation, evaluate, parse, walk
from lsqsheet.expression.operations import COMPARISONS, OPERATIONS

VALUES = {"x": 1.3, "a": -0.7, "b": 2.1}
CELLS = {"x": "A1", "a": "A2", "b": "A3"}


def random_formula(generator, depth):
    if depth == 0 or generator.random() < 0.1:
        return generator.choice([*map(Name, VALUES), Name("x"), Number(2.0), Number(-3.0), Number(0.25)])
    operation = generator.choice([*(name for name in OPERATIONS if name not in COMPARISONS), *"+-*/^" * 4, "negate"])
    operands = [random_formula(generator, depth - 1) for _ in range(OPERATIONS[operation].arity)]
    if operation == "IF":
        operands[0] = Apply(generator.choice(COMPARISONS), (operands[0], random_formula(generator, depth - 1)))
    return Apply(operation, tuple(operands))


def tame_formulas(seed, count):
    """Those whose every step is of moderate size, so that rounding cannot hide or fake a difference."""
    generator = random.Random(seed)
    while count:
        node = random_formula(generator, 4)
        parts = [part for part in walk(node) if getattr(part, "operation", None) not in COMPARISONS]
        if isinstance(node, Apply) and all(1e-3 < abs(evaluate(part, VALUES)) < 1e3 for part in parts + corners(node)):
            count -= 1
            yield node


def in_a_spreadsheet(formulas, values):
    book = ironcalc.create("formulas", "en", "UTC", "en")
    for row, value in enumerate(values.values(), 1):
        book.set_user_input(0, row, 1, repr(value))
    for row, formula in enumerate(formulas, 1):
        book.set_user_input(0, row, 2, "=" + formula)
    book.evaluate()
    return [book.get_cell_value(0, row, 2) for row in range(1, len(formulas) + 1)]


def test_a_thousand_formulas_agree_with_a_spreadsheet():
    nodes = list(tame_formulas(1, 1000))
    cells = in_a_spreadsheet([cell_formula(node, CELLS) for node in nodes], VALUES)
    assert cells == pytest.approx([evaluate(node, VALUES) for node in nodes], rel=1e-9)


def test_a_printed_equation_reads_back():
    for node in tame_formulas(2, 1000):
        text = equation(node, {"a": VALUES["a"]})
        assert evaluate(parse(text), VALUES) == pytest.approx(evaluate(node, VALUES), rel=1e-9), text


def precisely(node, values):
    if not isinstance(node, Apply):
        return mpmath.mpf(node.value if isinstance(node, Number) else values[node.name])
    names = {"+": "fadd", "-": "fsub", "*": "fmul", "/": "fdiv", "^": "power", "negate": "fneg", "ABS": "fabs"}
    plain = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge, "MIN": min, "MAX": max}
    plain["IF"] = lambda condition, then, otherwise: then if condition else otherwise
    function = plain.get(node.operation) or getattr(mpmath, names.get(node.operation, node.operation.lower()))
    return function(*[precisely(operand, values) for operand in node.operands])


def test_derivatives_match_numerical_ones():
    for node in tame_formulas(3, 400):
        with mpmath.workdps(40):
            expected = mpmath.diff(lambda x, node=node: precisely(node, VALUES | {"x": x}), VALUES["x"])
        found = evaluate(derivative(node, "x"), VALUES)
        if mpmath.im(expected) == 0 and not np.isnan(found):  # A negative base has no derivative by its exponent.
            assert found == pytest.approx(float(mpmath.re(expected)), rel=1e-7, abs=1e-9), equation(node)


@pytest.mark.parametrize(
    ("text", "limit"),
    [
        ("1+5/(1+(x/b)^a)", 1),
        ("1+5/(1+(x/b)^b)", 6),
        ("5/(1+EXP(1000*b-x))", 0),
        ("5/(1+10^(1000*b-x))", 0),
        ("1+5/(1+(x/b)^a)^b", 1),
        ("5/(b*(1+x^b+x^a))", 0),
    ],
)
def test_a_cell_takes_the_same_limits_as_numpy(text, limit):
    values = VALUES | {"x": 0.0}
    assert evaluate(parse(text), values) == limit
    assert in_a_spreadsheet([cell_formula(parse(text), CELLS)], values) == pytest.approx([limit])


def test_a_branch_that_is_not_taken_needs_no_value():
    node = parse("a*k + IF(x < k, 1, SQRT(x - k)) + SQRT(MAX(x - k, 0))")
    values = {"a": 3.0, "k": 2.0, "x": np.array([1.0, 6.0])}
    assert evaluate(node, values) == pytest.approx([7, 10])
    assert evaluate(derivative(node, "k"), values) == pytest.approx([3, 2.5])


def test_a_condition_with_no_value_is_an_error_as_in_a_cell():
    assert np.isnan(evaluate(parse("IF(LN(x) < 1, 2, 3)"), {"x": -1.0}))


def test_erfc_keeps_its_digits_far_out():
    assert evaluate(parse("ERFC(x)"), {"x": np.array([[20.0]])})[0, 0] == pytest.approx(
        mpmath.erfc(20), rel=1e-14, abs=0
    )


@pytest.mark.parametrize(
    ("text", "a", "formula"),
    [
        ("x^0 + x^2", 1, "1+A1^2"),
        ("x^a", 0, "IF(A2=0,1,A1^A2)"),
        ("x^(a*x)", 2, "IF(A2*A1=0,1,A1^(A2*A1))"),
        ("x^a + a^x", 2, "A1^A2+A2^A1"),
    ],
)
def test_a_cell_never_raises_zero_to_zero(text, a, formula):
    """Excel alone gives #NUM! for that."""
    assert cell_formula(parse(text), CELLS, {"x": np.arange(3.0), "a": a}) == formula


@pytest.mark.parametrize("function", ["SIN", "COS", "TAN"])
def test_a_cell_never_takes_the_sine_of_a_unix_time(function):
    """Excel gives #NUM! from 2^27 on."""
    node, values = parse(f"{function}(a*x - b)"), {"x": 1.7e9, "a": -0.7, "b": 2.1}
    assert cell_formula(node, CELLS, VALUES) == f"{function}(A2*A1-A3)"
    formula = cell_formula(node, CELLS, values)
    whole, angle = in_a_spreadsheet([formula, formula.removeprefix(function)], values)
    assert 0 <= angle < 7 and whole == pytest.approx(evaluate(node, values), rel=1e-5)
