"""The arguments of `fit`, read and checked once. A job can then be split by rows, to fit groups."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from lsqsheet.arrays import Floats, Indexes
from lsqsheet.errors import LsqError
from lsqsheet.expression import Node
from lsqsheet.fitting.arguments import read_bounds, read_derived, read_values
from lsqsheet.fitting.models.model import read_model
from lsqsheet.fitting.points import Points, as_column, as_floats, column_names, require_same_order
from lsqsheet.fitting.problem import Problem
from lsqsheet.fitting.weighting.scheme import UNWEIGHTED, Weighting, read_weighting


@dataclass(slots=True)
class Job:
    """The `problem` has the points as they were given, with no weights yet. `x` has the same columns, side by side."""

    problem: Problem
    x: Floats
    weighting: Weighting
    derived: Mapping[str, Node]
    level: float
    readings: int
    y_name: str
    origin: float | None

    def __getitem__(self, rows: slice | Indexes) -> Job:
        problem = self.problem.on(self.problem.points[rows])
        weighting = self.weighting[rows]
        return Job(problem, self.x[rows], weighting, self.derived, self.level, self.readings, self.y_name, self.origin)


def prepare(
    x: Any,
    y: Any,
    model: str = "line",
    weights: Any = None,
    *,
    sigma: Any = None,
    sigma_x: Any = None,
    robust: bool = False,
    start: Mapping[str, float] | None = None,
    fixed: Mapping[str, float] | None = None,
    bounds: Mapping[str, tuple[float | None, float | None]] | None = None,
    derive: str | Sequence[str] = (),
    level: float = 0.95,
    readings: int = 1,
    names: Sequence[str] | None = None,
    y_name: str | None = None,
    origin: float | None = None,
) -> Job:
    """x is (n,) or (n, k), and `names` are its columns' headers. `model` is a preset's name or a formula.

    `weights` are relative: an array, or a formula such as "1/x^2", in which y is the fitted y. `sigma` gives known
    standard deviations instead: an array, one number, or "2%". `sigma_x` does the same for x. `start` and `fixed` map
    parameters to values, and `bounds` to (lower, upper). `derive` names quantities, as in "half = LN(2)/k". `level` is
    that of all limits, and each y that is read back is the mean of so many `readings`. `origin` is where x is measured
    from: by default 0, unless a preset would then overflow or lose its digits.
    """
    table = as_floats(x, "x")
    if table.ndim == 1:
        table = table[:, None]
    if table.ndim != 2 or not table.size:
        raise LsqError("x must be a list of values, or a table with one row for each point and a column per predictor.")
    n, k = table.shape
    headers = tuple(names) if names is not None else column_names(x) or _numbered(k)
    if len(headers) != k:
        raise LsqError(f"x has {k} columns and there are {len(headers)} names; give one name for each column.")
    if not isinstance(model, str):
        raise LsqError('The model must be text: a preset\'s name, or a formula such as "a*b^x+c".')
    if not (isinstance(level, float) and 0 < level < 1):
        raise LsqError(f"The level is {level}; give one between 0 and 1, such as 0.95.")

    if hasattr(x, "iloc") or hasattr(y, "iloc"):
        require_same_order(x=x, y=y, weights=weights, sigma=sigma, sigma_x=sigma_x)

    read = read_model(model, headers)
    points = Points({symbol: table[:, j] for j, symbol in enumerate(read.predictors)}, as_column(y, "y", n))
    weighting = UNWEIGHTED
    if weights is not None or sigma is not None or sigma_x is not None or robust is not False:
        weighting = read_weighting(weights, sigma, sigma_x, robust, points, headers)
    held = {} if fixed is None else read_values("fixed", fixed, read)
    starts = {} if start is None else read_values("start", start, read)
    limits = {} if bounds is None else read_bounds(bounds, read)
    for name in held.keys() & limits.keys():
        if not limits[name][0] <= held[name] <= limits[name][1]:
            raise LsqError(f"{name} is fixed at {held[name]:g}, which is outside its bounds; remove one or the other.")
    derived = read_derived(derive, read) if derive or read.derived else {}
    problem = Problem(read, points, starts, held, limits)
    return Job(problem, table, weighting, derived, level, count_of_readings(readings), y_name or "y", origin)


def count_of_readings(readings: Any) -> int:
    if type(readings) is int and readings >= 1:
        return readings
    number = as_floats(readings, "readings")
    if number.ndim or not number >= 1 or number % 1 != 0:
        raise LsqError(f"readings is {readings}; give how many readings each y is the mean of, such as 3.")
    return int(number)


def _numbered(count: int) -> tuple[str, ...]:
    return ("x",) if count == 1 else tuple(f"x{place + 1}" for place in range(count))
