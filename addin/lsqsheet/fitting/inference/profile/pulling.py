"""Fitting again while a quantity g is pulled towards a chosen value u.

One more point is added to the data, at which the model is g, the reading is u, and the weight is W². The usual solver
then minimises RSS + W²·(g − u)². Whatever W is, no other parameters with the same g have a lower RSS, so the answer
lies on g's profile. The profile's slope there balances the pull: dRSS/dg = 2·W²·(u − g).

So holding a parameter and holding any formula of them are one problem, linear parameters are still projected out, and
all the quantities, of one fit or of many like it, are pulled together as a stack of data sets.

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
from lsqsheet.fitting.models.differences import OPEN
from lsqsheet.fitting.models.separation import Separation, separate
from lsqsheet.fitting.nonlinear.descent import Box, descend
from lsqsheet.fitting.nonlinear.growth import growth_factors
from lsqsheet.fitting.nonlinear.projection import Projection
from lsqsheet.fitting.nonlinear.stack import StackedPoints
from lsqsheet.fitting.points import Points
from lsqsheet.fitting.problem import Problem
from lsqsheet.fitting.qr import identity
from lsqsheet.fitting.solution import Solution

# Columns of 1 and 0 that choose what the model is at each point. No parameter can have such a name.
_IS_DATA, _IS_ADDED = "is data?", "is added?"
_LOGARITHM_AT_BEST = 3.0  # Not 0, since the descent measures a parameter's steps against its size.
_FURTHEST = 690.0  # Of a scale's logarithm. A fit can slide along a bound, but would stick where EXP overflows.
_ON_THE_WAY = 0.1  # Of that. A scale that has come so far may go the rest of the way in one descent.
_FAINT = 1e-13  # Of a basis's greatest term: several hundred rounding errors.
_ITERATIONS = 10  # Each start is near its answer. A trial that takes longer is sliding away to infinity.
_CELLS = 2**14  # Points worked on at a time, of all the trials together.


class Pulled(NamedTuple):
    """A row for each trial."""

    theta: Floats
    linear: Floats
    value: Floats  # Of the quantity.
    rss: Floats  # Of the data alone. It is not finite outside the model's domain.


class Fitted(NamedTuple):
    """`scales` are its `scale_parameters`."""

    problem: Problem
    solution: Solution
    scales: frozenset[str]


class Puller:
    """Here a scale parameter, as θ and as a quantity, is the logarithm of its value in its `units`.

    A growth factor's unit is 1, so that its logarithm is one of the `rates`, which may be of any size.

    The fits differ only in their data, their estimates and the ends of their bounds. Each array has an entry for each.
    A trial's `which` counts through the first fit's quantities, and then through the next's.
    """

    def __init__(self, fits: Sequence[Fitted], quantities: Sequence[Node], searched: Sequence[str] = ()) -> None:
        self.fits, self.quantities, (problem, solution, scales) = fits, quantities, fits[0]
        self.values = {name: np.full(len(fits), value) for name, value in problem.held.items()}
        self.values |= {name: np.array([fit.solution.estimates[name] for fit in fits]) for name in solution.estimates}
        self.rates = growth_factors(problem.model.separation, problem.model.predictors) & scales
        self.units = {
            name: np.ones(len(fits)) if name in self.rates else self.values[name] * math.exp(-_LOGARITHM_AT_BEST)
            for name in sorted(scales)
        }
        expression, free = problem.model.holding(problem.held)
        numbers = {name: Number(value) for name, value in problem.held.items()}
        stack = StackedPoints.of([fit.problem.points for fit in fits]).merged()
        restraints = _restraints(separate(expression, free), self.values, stack)
        self.separation, self._quantities = _with_quantities(
            expression,
            free,
            tuple(substitute(quantity, numbers) for quantity in quantities),
            tuple(self.units),
            tuple(name for name in free if name in problem.bounds or name in searched),
            tuple(restraints),
        )
        nonlinear = self.separation.nonlinear
        self.best = np.transpose([self._inward(name, self.values[name]) for name in nonlinear])
        linear = [self.values[name] for name in self.separation.linear]
        self.greatest_linear = np.abs([np.zeros(len(fits)), *linear]).max(axis=0)
        self._furthest = np.array([_FURTHEST if name in scales - self.rates else math.inf for name in nonlinear])
        self.box = None
        if not problem.bounds.keys().isdisjoint(nonlinear):
            ends = [
                self._inward(name, np.transpose([fit.problem.bounds.get(name, OPEN) for fit in fits]))
                for name in nonlinear
            ]
            self.box = Box(*np.sort(np.transpose(ends, (1, 2, 0)), axis=0))
        self._points = _with_added_points(stack, restraints)

    def _inward(self, name: str, values: Floats) -> Floats:
        """A parameter's values, as they are here."""
        return np.log(np.maximum(values / self.units[name], 0)) if name in self.units else values

    def pull(self, which: Indexes, theta: Floats, targets: Floats, strengths: Floats, tolerance: float) -> Pulled:
        """Each trial starts from its θ, and pulls one of the quantities towards its target with a W of its own."""
        projection, (fits, quantities) = self._stack(which, targets, strengths), np.divmod(which, len(self.quantities))
        box = self._box(which)
        if (np.abs(theta) > _ON_THE_WAY * self._furthest).any():  # Seldom, and a descent within bounds is slower.
            lower, upper = (box.lower, box.upper) if box else OPEN
            box = Box(np.maximum(lower, -self._furthest), np.minimum(upper, self._furthest))
        theta = descend(
            projection, theta.clip(box.lower, box.upper) if box else theta, box, _ITERATIONS, tolerance, None
        )[0]
        trials = projection.trials(theta)
        order = (*self.separation.nonlinear, *self.separation.linear)
        inputs = {_unit(name): unit[fits] for name, unit in self.units.items()}
        values = self._quantities(inputs | dict(zip(order, (*theta.T, *trials.linear.T), strict=True)))
        value = np.array(values)[quantities, np.arange(len(which))]
        return Pulled(theta, trials.linear, value, trials.rss - np.square(strengths * (targets - value)))

    def cost(self, which: Indexes, theta: Floats, targets: Floats, strengths: Floats) -> Floats:
        """What `pull` would minimise, at the start."""
        box = self._box(which)
        theta, step = theta.clip(box.lower, box.upper) if box else theta, _CELLS // self._points.y.shape[1] + 1
        chunks = (slice(start, start + step) for start in range(0, len(which), step))
        return np.concatenate(
            [self._stack(which[each], targets[each], strengths[each]).rss(theta[each]) for each in chunks]
        )

    def at_bound(self, which: Indexes, theta: Floats) -> Flags:
        box = self._box(which)
        return (theta <= box.lower) | (theta >= box.upper) if box else np.zeros(theta.shape, np.bool_)

    def _box(self, which: Indexes) -> Box | None:
        return self.box and self.box.keeping(which // len(self.quantities))

    def _stack(self, which: Indexes, targets: Floats, strengths: Floats) -> Projection:
        (fits, quantities), points = np.divmod(which, len(self.quantities)), self._points
        assert points.root_weights is not None
        y, root_weights = points.y[fits], points.root_weights[fits]
        y[:, -1], root_weights[:, -1] = targets, strengths
        columns = {name: column[0] if len(column) == 1 else column[fits] for name, column in points.columns.items()}
        columns |= {_unit(name): unit[fits, None] for name, unit in self.units.items()}
        choices = identity(len(self.quantities))[:, quantities, None]
        columns |= {_choice(place): choice for place, choice in enumerate(choices)}
        return self.projection(Points(columns, y, root_weights))

    def projection(self, points: Points) -> Projection:
        return Projection(self.separation, points)


def _with_added_points(stack: StackedPoints, restraints: dict[str, Floats]) -> Points:
    """A row for each fit. After its data come a point for their pure error, the restraints' points, and the pull's."""
    depth, count = stack.y.shape
    places = np.arange(depth + len(restraints) + 2)
    is_data = places < depth
    # The added points repeat the first x, so that the model has a value there for its 0 to multiply.
    columns = {symbol: column.T[:, places * is_data] for symbol, column in stack.columns.items()}
    columns |= {_IS_DATA: 1.0 * is_data[None], _IS_ADDED: 1.0 * (places == places[-1])[None]}
    for place, (name, weights) in enumerate(restraints.items(), depth + 1):
        columns[_restraint(name)] = np.where(places == place, weights[:, None], 0.0)
    y, root_weights = np.zeros((count, len(places))), np.ones((count, len(places)))
    y[:, :depth], y[:, depth] = stack.y.T, np.sqrt(stack.pure_error)
    root_weights[:, :depth] = stack.weighted(np.ones_like(stack.y)).T
    return Points(columns, y, root_weights)


def _restraints(separation: Separation, values: dict[str, Floats], stack: StackedPoints) -> dict[str, Floats]:
    """For each fit, the weight of the faint pull on each linear parameter that needs one."""
    found = {}
    for name, basis in zip(separation.linear, separation.bases, strict=True):
        if len(parts := terms(basis)) > 1 and not set(separation.nonlinear).isdisjoint(names(basis)):
            columns = [stack.weighted(evaluate(part, values | stack.columns) + 0 * stack.y) for _, part in parts]
            found[name] = _FAINT * np.linalg.norm(columns, axis=1).max(axis=0)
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
