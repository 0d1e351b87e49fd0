"""The model language: one expression gives numpy values, exact derivatives, a cell formula and an equation."""

from lsqsheet.expression.calculus import derivative, simplified, substitute
from lsqsheet.expression.nodes import ONE, ZERO, Apply, Name, Node, Number, factors, names, terms, walk
from lsqsheet.expression.operations import corners, exponential, natural_exponents, operation_of
from lsqsheet.expression.parser import parse
from lsqsheet.expression.printing import cell_formula, equation
from lsqsheet.expression.program import Program, Value, evaluate
from lsqsheet.expression.spelling import predictor_symbols, predictors_named

__all__ = [
    "ONE",
    "ZERO",
    "Apply",
    "Name",
    "Node",
    "Number",
    "Program",
    "Value",
    "cell_formula",
    "corners",
    "derivative",
    "equation",
    "evaluate",
    "exponential",
    "factors",
    "names",
    "natural_exponents",
    "operation_of",
    "parse",
    "predictor_symbols",
    "predictors_named",
    "simplified",
    "substitute",
    "terms",
    "walk",
]
