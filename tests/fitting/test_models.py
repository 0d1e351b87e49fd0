"""Models as people bring them, and the equation in their own names."""

import random
from dataclasses import replace

import numpy as np
import pytest

import lsqsheet
from lsqsheet import LsqError
from lsqsheet.expression import Name, predictors_named, response_named, substitute
from lsqsheet.fitting.models.model import read_model, takes_one_x, typed_formula

WT, HP = np.array([[2.6, 2.9, 2.3, 3.2, 3.4, 3.5, 3.6, 1.8], [110, 105, 93, 120, 175, 105, 245, 66]])
MPG = np.array([21, 20.5, 22.8, 21.4, 18.7, 18.1, 14.3, 32.4])
SOUTH, WEST = np.array([[0, 1, 0, 1, 0, 0, 1, 0], [0, 0, 1, 0, 0, 1, 0, 1]], dtype=float)
CARS = {"wt": WT, "hp": HP, "Region: South": SOUTH, "Region: West": WEST}
ONES = np.ones(8)


@pytest.mark.parametrize(
    ("formula", "design"),
    [
        ("mpg ~ wt + hp", {"intercept": ONES, "wt": WT, "hp": HP}),
        ("mpg ~ wt*hp", {"intercept": ONES, "wt": WT, "hp": HP, "wt:hp": WT * HP}),
        ("mpg ~ 0 + wt + wt:hp", {"wt": WT, "wt:hp": WT * HP}),
        ("mpg ~ log(wt) + I(hp^2) - 1", {"log(wt)": np.log(WT), "I(hp^2)": HP**2}),
        ("mpg ~ .", {"intercept": ONES} | CARS),
        ("mpg ~ . - Region", {"intercept": ONES, "wt": WT, "hp": HP}),
        ("mpg ~ wt + Region", {"intercept": ONES, "wt": WT, "Region: South": SOUTH, "Region: West": WEST}),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_regression_as_r_writes_it(formula, design):
    fit = lsqsheet.fit(np.array(list(CARS.values())).T, MPG, formula, names=list(CARS))
    expected = np.linalg.lstsq(np.array(list(design.values())).T, MPG)[0]
    assert fit.parameters == pytest.approx(dict(zip(design, expected, strict=True)))


def test_a_tilde_before_one_column_is_a_line_and_before_numbers_is_scored():
    assert lsqsheet.fit(WT, MPG, "y ~ x").parameters == pytest.approx(lsqsheet.fit(WT, MPG).parameters)
    assert lsqsheet.fit(WT, MPG, "y ~ 2*x + 3").rss == pytest.approx(np.square(MPG - 2 * WT - 3).sum())
    assert list(lsqsheet.fit(WT, MPG, "y ~ x + b").parameters) == ["b"]


@pytest.mark.parametrize("formula", ["y = 1*wt + hp", "y = x1 + x2"])
def test_a_sum_of_columns_can_be_scored(formula):
    fit = lsqsheet.fit(np.c_[WT, HP], MPG, formula, names=["wt", "hp"])
    assert fit.rss == pytest.approx(np.square(MPG - WT - HP).sum())


@pytest.mark.parametrize(
    ("model", "mention"),
    [
        ("IC50", 'did you mean "4pl"'),
        ("c", "neither a preset nor a formula"),
        ("2", "no predictor"),
        ("y = c", "no predictor"),
        ("a*EXP(-k*z)", "no predictor"),
        ("y ~ 1", "use the model mean"),
        ("mpg ~ wt + hq", "no such column"),
        ("mpg ~ wt + sqrt(hq)", "no such column"),
        ("mpg ~ wt + C(hp)", "no function C"),
        ("mpg ~ wt*hpp", "write hp,"),
        ("mpg ~ bs(wt)", "no function bs"),
        ("mpg = wt + hp", r"write mpg ~ wt \+ hp"),
        ("mpg ~ wt + hp^2", r"I\(hp\^2\)"),
        ("mpg ~ " + "*".join(["wt"] * 40), "more than 100 terms"),
        ("a*EXP(b*wt + 0*c)", "leaves c with no effect"),
    ],
    ids=lambda value: value[:20],
)
def test_what_is_no_model_is_refused(model, mention):
    with pytest.raises(LsqError, match=mention):
        lsqsheet.fit(np.c_[WT, HP], MPG, model, names=["wt", "hp"])


def test_the_mean_needs_no_predictor_and_its_equation_can_be_retyped():
    fit = lsqsheet.fit(WT, MPG, "y = mean")
    assert fit.parameters == pytest.approx({"mean": 21.15})
    assert lsqsheet.fit(WT, MPG, fit.equation).rss == pytest.approx(fit.rss)


@pytest.mark.parametrize("text", ["4pl", "Dose Response", "poly99", "a*x^b", "mx+b", "v*t", "E(V) = a*V", "a*wt^b"])
def test_these_take_one_x(text):
    assert takes_one_x(text, ["wt", "hp"])


@pytest.mark.parametrize(
    "text", ["", "linear", "origin", "mean", "a*x1+b*x2", "a*wt*hp", "y ~ wt+hp", "y ~ .", "z(u,v) = a*u*v", "a*$"]
)
def test_these_may_take_several(text):
    assert not takes_one_x(text, ["wt", "hp"])


def test_only_a_formula_is_searched_for_headers():
    assert [typed_formula(text) for text in ("dose response", "4pl-log", "dose-c")] == ["", "", "dose-c"]


def test_the_equation_is_in_the_users_names():
    values = {"slope": 0.04, "intercept": -31}
    assert read_model("line", ("Water volume",)).equation(values, 10, "Rating") == "Rating = 0.04*[Water volume] - 31"
    assert read_model("line", ("dose",)).equation(None, 10, "Cost/kg") == "[Cost/kg] = slope*dose + intercept"
    assert read_model("mx + c", ("c",)).equation() == "y = m*[c] + c"
    assert read_model("line", ("x",)).equation(values) == "y = 0.04*x - 31"


HEADERS = [
    *("x", "y", "X", "t", "T", "e", "E", "x1", "x2", "pi", "π", "EXP", "Max", "Abs", "If", "log", "age", "Age"),
    *("1", "2nd", "1E", "a=b", "a~b", "[S]", "S", "a]", "(", "Time", "Time (s)", "Time [h]", "LN(age)", "a + b", "%"),
    *("Region: South", "line", "T²", "µ", "温度", "", " ", "two\nlines", "a, b", "x < 1", "np.exp", "intercept", "a;"),
]


def test_the_equation_reads_back_whatever_the_headers():
    generator = random.Random(4)
    for _ in range(3000):
        y_name, *headers = generator.sample(HEADERS, generator.randint(2, 4))
        plain = ("x",) if len(headers) == 1 else tuple(f"column {place}" for place in range(len(headers)))
        parts = [f"[{name}]" for name in plain]
        text = f"a*EXP(b*{parts[0]})*PI() + MAX(LN({parts[-1]}), c) + " + " + ".join(parts)
        symbols = read_model("line", tuple(headers)).predictors
        original = read_model(text, plain)
        renamed = substitute(original.expression, dict(zip(original.predictors, map(Name, symbols), strict=True)))
        model = replace(original, expression=renamed, predictors=symbols, headers=tuple(headers))
        values = {"a": 2.0, "b": 1e-30, "c": 3.0}

        equation = model.equation(values, 10, y_name)
        assert read_model(equation, tuple(headers)).expression == model.holding(values)[0], (equation, headers)
        if all(header.strip() and header.isprintable() for header in (y_name, *headers)) and "a]" not in headers:
            assert response_named(equation) in (y_name, "y")
            assert predictors_named(equation, headers) in (tuple(headers), () if headers == ["x"] else None), equation
