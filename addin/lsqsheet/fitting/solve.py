"""`fit`: from arrays and a model to a Fit."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from lsqsheet.errors import LsqError
from lsqsheet.fitting.arguments import read_bounds, read_values, read_weights
from lsqsheet.fitting.estimation import estimate
from lsqsheet.fitting.models.model import read_model
from lsqsheet.fitting.points import Points, as_column, as_floats
from lsqsheet.fitting.problem import Problem
from lsqsheet.fitting.result import Fit


@np.errstate(all="ignore")
def fit(
    x: Any,
    y: Any,
    model: str = "line",
    weights: Any = None,
    *,
    sigma: Any = None,
    start: Mapping[str, float] | None = None,
    fixed: Mapping[str, float] | None = None,
    bounds: Mapping[str, tuple[float | None, float | None]] | None = None,
    level: float = 0.95,
    names: Sequence[str] | None = None,
    origin: float | None = None,
) -> Fit:
    """Fit `model`, a preset's name or a formula, by least squares in y. Every refusal is an LsqError.

    x is (n,) or (n, k), and `names` are its columns' headers. `weights` are relative: an array, or a formula such as
    "1/x^2". `sigma` gives known standard deviations instead. `start` and `fixed` map parameters to values, and `bounds`
    to (lower, upper). `level` is that of all limits. `origin` is where x is measured from: by default 0, unless a
    preset would then overflow or lose its digits.
    """
    table = as_floats(x, "x")
    if table.ndim == 1:
        table = table[:, None]
    if table.ndim != 2 or not table.size:
        raise LsqError("x must be a list of values, or a table with one row for each point and a column per predictor.")
    n, k = table.shape
    headers = tuple(names) if names is not None else ("x",) if k == 1 else tuple(f"x{j + 1}" for j in range(k))
    if len(headers) != k:
        raise LsqError(f"x has {k} columns and there are {len(headers)} names; give one name for each column.")
    if not isinstance(model, str):
        raise LsqError('The model must be text: a preset\'s name, or a formula such as "a*b^x+c".')
    if not (isinstance(level, float) and 0 < level < 1):
        raise LsqError(f"The level is {level}; give one between 0 and 1, such as 0.95.")
    read = read_model(model, headers)
    points = Points({symbol: table[:, j] for j, symbol in enumerate(read.predictors)}, as_column(y, "y", n))
    formula = None
    if weights is not None or sigma is not None:
        weights, formula = read_weights(weights, sigma, points, headers)
        points = replace(points, root_weights=np.sqrt(weights))
    held = {} if fixed is None else read_values("fixed", fixed, read)
    starts = {} if start is None else read_values("start", start, read)
    limits = {} if bounds is None else read_bounds(bounds, read)

    for name in held.keys() & limits.keys():
        if not limits[name][0] <= held[name] <= limits[name][1]:
            raise LsqError(f"{name} is fixed at {held[name]:g}, which is outside its bounds; remove one or the other.")
    problem, solution = estimate(Problem(read, points, starts, held, limits), origin)
    return Fit(problem.model, solution, table, points.y, weights, formula, sigma is not None, problem.held, level)
