"""Random formulas, data and options, taken through the whole of a fit."""

import random
import warnings

import numpy as np

import lsqsheet
from lsqsheet.expression import cell_formula

ONE_VALUE = ["EXP", "LN", "LOG10", "SQRT", "ABS", "SIGN", "SIN", "COS", "TAN", "ASIN", "ACOS", "ATAN", "SINH", "COSH"]
ONE_VALUE += ["TANH", "ERF", "ERFC", "-"]
LEAVES = [*"xxxxxxaabbck", "0", "1", "2", "0.5", "1e300", "PI()", "(x-k)", "(a*x)"]
XS = [np.arange(1.0, 13), np.arange(-5.0, 7), np.geomspace(1e-9, 1e-3, 12), 45000 + np.arange(12.0)]
XS += [np.repeat([0.0, 1, 2], 4), np.linspace(0, 0.9, 12)]


def formula(generator, depth):
    if not depth or generator.random() < 0.15:
        return generator.choice(LEAVES)
    u, v, w, z = (formula(generator, depth - 1) for _ in range(4))
    shapes = [f"({u}{sign}{v})" for sign in "++--***/^"] + [f"{generator.choice(ONE_VALUE)}({u})"] * 4
    comparison = generator.choice(["<", "<=", ">", ">="])
    return generator.choice([*shapes, f"MIN({u},{v})", f"MAX({u},{v})", f"IF({u}{comparison}{v},{w},{z})"])


def case(seed):
    generator = random.Random(seed)
    x = generator.choice(XS)
    shape = generator.choice([np.arange(12.0), np.exp(-np.arange(12) / 3), np.arange(12) > 4, np.zeros(12)])
    y = shape + np.random.default_rng(seed).normal(0, generator.choice([0, 0.05, 0.05, 1]), 12)
    model = generator.choice(["{}", "a*{}", "a*{}+c", "c+b*x+{}"]).format(formula(generator, generator.randint(1, 3)))
    if generator.random() < 0.1:
        return x, y, generator.choice(list(lsqsheet.PRESETS)), {}
    options = [{"fixed": {"a": 0}}, {"fixed": {"a": 2}}, {"bounds": {"a": (0, 1)}}, {"bounds": {"k": (2, None)}}]
    options += [{"start": {"a": 1}}, {"weights": "1/x"}, {"bounds": {"a - c": (0, None)}}, {"robust": True}]
    return x, y, model, generator.choice(options + [{}] * 12)


def attempt(seed):
    """Whether it was fitted. Any warning, any other exception, or an equation of another curve, is a fault."""
    x, y, model, options = case(seed)
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        try:
            fit = lsqsheet.fit(x, y, model, **options)
        except lsqsheet.LsqError as refusal:
            assert "\n" not in str(refusal)
            return False
        assert all(isinstance(note, str) for note in fit.notes) and fit.equation
        assert len([(term.lower, term.upper, term.p) for term in (*fit.terms, *fit.derived)]) >= len(fit.parameters)
        assert len(fit.predict_limits(x).lower) == len(fit.inverse_limits(y).lower) == len(x)
        names = (*fit.parameters, "x")
        assert cell_formula(fit.model.expression, dict.fromkeys(names, "A1"), fit.parameters | {"x": x})
        retyped = lsqsheet.fit(x, y, fit.equation).fitted
        assert np.abs(retyped - fit.fitted).max() <= 1e-6 * np.abs(fit.fitted).max()
    return True
