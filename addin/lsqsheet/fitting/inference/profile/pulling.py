"""Fitting again while a quantity g is pulled towards a chosen value u.

One more point is added to the data, at which the model is g, the reading is u, and the weight is W². The usual solver
then minimises RSS + W²·(g − u)². Whatever W is, no other parameters with the same g have a lower RSS, so the answer
lies on g's profile. The profile's slope there balances the pull: dRSS/dg = 2·W²·(u − g).

So holding a parameter and holding any formula of them are one problem, linear parameters are still projected out, and
all the quantities are pulled together as a stack of data sets.

A basis that is a difference, such as a plateau's 1 − 1/(1 + t), is only rounding error once t is tiny, and a huge
multiple of it then fits the noise. So each such parameter gets a point too, which pulls it very faintly towards 0.
"""

import math
from collections.abc import Sequence
from functools import lru_cache, reduce
from typing import NamedTuple

import numpy as np

from lsqsheet.arrays import Flags, Floats, Indexes
from lsqsheet.expression import Name, Node, Number, Program, evaluate, exponential, names, substitute, terms
from lsqsheet.expression.nodes import add, multiply
from lsqsheet.fitting.inference.scales import scale_parameters
from lsqsheet.fitting.models.separation import Separation, separate
from lsqsheet.fitting.nonlinear.descent import Box, descend
from lsqsheet.fitting.nonlinear.growth import growth_factors
from lsqsheet.fitting.nonlinear.projection import Projection
from lsqsheet.fitting.points import Points
from lsqsheet.fitting.problem import Problem
from lsqsheet.fitting.solution import Solution

# Columns of 1 and 0 that choose what the model is at each point. No parameter can have such a name.
_IS_DATA, _IS_ADDED = "is data?", "is added?"
_LOGARITHM_AT_BEST = 3.0  # Not 0, since the descent measures a parameter's steps against its size.
_FAINT = 1e-13  # Of a basis's greatest term: several hundred rounding errors.
_ITERATIONS = 10  # Each start is near its answer. A trial that takes longer is sliding away to infinity.


class Pulled(NamedTuple):
    """A row for each trial."""

    theta: Floats
    linear: Floats
    value: Floats  # Of the quantity.
    rss: Floats  # Of the data alone. It is not finite outside the model's domain.


class Puller:
    """Here a scale parameter, as θ and as a quantity, is the logarithm of its value in its `units`.

    A growth factor's unit is 1, so that its logarithm is one of the `rates`, which may be of any size.
    """

    def __init__(
        self, problem: Problem, solution: Solution, quantities: Sequence[Node], searched: Sequence[str] = ()
    ) -> None:
        estimates, points = solution.estimates, problem.points
        scales = sorted(scale_parameters(problem, solution))
        self.rates = growth_factors(problem.model.separation, problem.model.predictors).intersection(scales)
        self.units = {
            name: 1.0 if name in self.rates else estimates[name] * math.exp(-_LOGARITHM_AT_BEST) for name in scales
        }
        expression, free = problem.model.holding(problem.held)
        numbers = {name: Number(value) for name, value in problem.held.items()}
        restraints = _restraints(separate(expression, free), estimates, points)
        self.separation, self._quantities = _with_quantities(
            expression,
            free,
            tuple(substitute(quantity, numbers) for quantity in quantities),
            tuple(scales),
            tuple(name for name in free if name in problem.bounds or name in searched),
            tuple(restraints),
        )
        nonlinear = self.separation.nonlinear
        self.best = np.array([self.inward(name, estimates[name]) for name in nonlinear])
        self.best_linear = np.array([estimates[name] for name in self.separation.linear])
        self.box = None
        if ranges := {name: problem.bounds[name] for name in nonlinear if name in problem.bounds}:
            ends = [[self.inward(name, end) for end in ranges.get(name, (-math.inf, math.inf))] for name in nonlinear]
            self.box = Box(*np.sort(ends).T)

        # The added points repeat the first x, so that the model has a value there for its 0 to multiply.
        rows = np.arange(len(points) + len(restraints) + 1)
        is_data = rows < len(points)
        padded = points[rows * is_data]
        self._columns = padded.columns | {_IS_DATA: is_data.astype(float), _IS_ADDED: (rows == rows[-1]).astype(float)}
        for row, (name, weight) in enumerate(restraints.items(), len(points)):
            self._columns[_restraint(name)] = np.where(rows == row, weight, 0.0)
        self._y, self._root_weights = padded.y * is_data, np.where(is_data, padded.weighted(np.ones(len(rows))), 1.0)
        self._constants = {_unit(name): unit for name, unit in self.units.items()}
        self._names = [*map(_choice, range(len(quantities))), *self._constants]
        self._of_trials = np.c_[np.eye(len(quantities)), np.tile(list(self.units.values()), (len(quantities), 1))]

    def inward(self, name: str, value: float) -> float:
        """A parameter's value, as it is here."""
        if name not in self.units:
            return value
        return math.log(size) if (size := value / self.units[name]) > 0 else -math.inf

    def pull(self, which: Indexes, theta: Floats, targets: Floats, strengths: Floats, tolerance: float) -> Pulled:
        """Each trial starts from its θ, and pulls one of the quantities towards its target with a W of its own."""
        projection = self._stack(which, targets, strengths)
        theta = descend(projection, self.inside(theta), self.box, _ITERATIONS, tolerance, rival=None)[0]
        trials = projection.trials(theta)
        order = (*self.separation.nonlinear, *self.separation.linear)
        values = self._quantities(self._constants | dict(zip(order, (*theta.T, *trials.linear.T), strict=True)))
        value = np.array(values)[which, np.arange(len(which))]
        return Pulled(theta, trials.linear, value, trials.rss - np.square(strengths * (targets - value)))

    def cost(self, which: Indexes, theta: Floats, targets: Floats, strengths: Floats) -> Floats:
        """What `pull` would minimise, at the start."""
        return self._stack(which, targets, strengths).trials(self.inside(theta)).rss

    def inside(self, theta: Floats) -> Floats:
        return theta.clip(self.box.lower, self.box.upper) if self.box else theta

    def _stack(self, which: Indexes, targets: Floats, strengths: Floats) -> Projection:
        y, root_weights = np.empty((2, len(which), len(self._y)))
        y[:], root_weights[:] = self._y, self._root_weights
        y[:, -1], root_weights[:, -1] = targets, strengths
        columns = self._columns | dict(zip(self._names, self._of_trials[which].T[..., None], strict=True))
        return self.projection(Points(columns, y, root_weights))

    def projection(self, points: Points) -> Projection:
        return Projection(self.separation, points)

    def at_bound(self, theta: Floats) -> Flags:
        if not self.box:
            return np.zeros(theta.shape, np.bool_)
        return (theta <= self.box.lower) | (theta >= self.box.upper)


def _restraints(separation: Separation, estimates: dict[str, float], points: Points) -> dict[str, float]:
    """The weight of the faint pull on each linear parameter that needs one."""
    found = {}
    for name, basis in zip(separation.linear, separation.bases, strict=True):
        if len(parts := terms(basis)) > 1 and not set(separation.nonlinear).isdisjoint(names(basis)):
            values = (points.weighted(evaluate(part, estimates | points.columns) + 0 * points.y) for _, part in parts)
            found[name] = _FAINT * max(float(np.linalg.norm(each)) for each in values)
    return found


def _restraint(name: str) -> str:
    return f"restraint of {name}?"


def _unit(name: str) -> str:
    return f"unit of {name}?"


def _choice(place: int) -> str:
    return f"is quantity {place}?"


@lru_cache(maxsize=256)
def _with_quantities(
    expression: Node,
    parameters: tuple[str, ...],
    quantities: tuple[Node, ...],
    scale_names: tuple[str, ...],
    searched: tuple[str, ...],
    restrained: tuple[str, ...],
) -> tuple[Separation, Program]:
    """The model that is the curve at the data and a quantity at the added point; and the quantities by themselves."""
    scales = {name: multiply(Name(_unit(name)), exponential(Name(name))) for name in scale_names}
    pulled = [quantity if isinstance(quantity, Name) else substitute(quantity, scales) for quantity in quantities]
    choices = (multiply(quantity, Name(_choice(place))) for place, quantity in enumerate(pulled))
    whole = add(
        multiply(substitute(expression, scales), Name(_IS_DATA)), multiply(reduce(add, choices), Name(_IS_ADDED))
    )
    whole = reduce(add, (multiply(Name(name), Name(_restraint(name))) for name in restrained), whole)
    separation = separate(whole, parameters, searched)
    if not separation.nonlinear:  # The solver needs something to descend in.
        separation = separate(whole, parameters, parameters[:1])
    return separation, Program(pulled)
