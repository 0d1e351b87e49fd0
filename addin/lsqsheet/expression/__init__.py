"""The model language: one expression gives numpy values, exact derivatives, a cell formula and an equation."""

from lsqsheet.expression.calculus import derivative, replaced, simplified, solved_for, substitute
from lsqsheet.expression.naming import written_predictors, written_response
from lsqsheet.expression.nodes import ONE, ZERO, Apply, Name, Node, Number, factors, names, terms, walk
from lsqsheet.expression.operations import corners, exponential, natural_exponents, operation_of
from lsqsheet.expression.parser import parse, parse_in
from lsqsheet.expression.printing import cell_formula, equation
from lsqsheet.expression.program import Program, Value, evaluate
from lsqsheet.expression.regression import regression_terms
from lsqsheet.expression.sides import left_side, response_named
from lsqsheet.expression.spelling import in_one_variable, predictor_symbols, predictors_named, stand_in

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
    "in_one_variable",
    "left_side",
    "names",
    "natural_exponents",
    "operation_of",
    "parse",
    "parse_in",
    "predictor_symbols",
    "predictors_named",
    "regression_terms",
    "replaced",
    "response_named",
    "simplified",
    "solved_for",
    "stand_in",
    "substitute",
    "terms",
    "walk",
    "written_predictors",
    "written_response",
]
