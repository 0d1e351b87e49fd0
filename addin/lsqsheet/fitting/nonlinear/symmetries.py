"""One natural form among the values of θ that draw the very same curve.

The usual symmetries are tried rather than derived: changing signs, exchanging like terms, and turning a phase by half
a cycle. Each is tried once for the model, on made-up numbers. Those that hold are then applied to a fit for as long as
they bring it nearer to what a person would write.
"""

import math
from collections.abc import Iterator
from functools import lru_cache
from itertools import combinations
from typing import NamedTuple

import numpy as np

from lsqsheet.arrays import Floats
from lsqsheet.expression import Apply, Name, Node, derivative, evaluate, names, substitute, walk
from lsqsheet.fitting.models.separation import Separation
from lsqsheet.fitting.nonlinear.convergence import Minimum
from lsqsheet.fitting.nonlinear.descent import Box
from lsqsheet.fitting.nonlinear.projection import Projection
from lsqsheet.fitting.nonlinear.search.spectrum import angles
from lsqsheet.fitting.points import Points

_ABOVE = {"top": "bottom", "max": "min", "upper": "lower"}
_FEW = 8  # Parameters. Up to here, three signs at once are tried as well as one and two.
_SAME_CURVE = 1e-20  # Of the made-up curve's sum of squares: all that a symmetry may leave unfitted.
_SAME_VALUE = 1e-9  # Two linear parameters that agree to this share are one.


class Symmetry(NamedTuple):
    """θ is taken in this order and given these signs. Then any `phase` is turned by so many half cycles."""

    order: tuple[int, ...]
    signs: tuple[int, ...]
    phase: int | None = None
    turns: int = 0
    linear: "Symmetry | None" = None  # What becomes of the linear parameters, if they too only change places and signs.

    def of(self, theta: list[float], half_cycles: dict[int, float]) -> list[float]:
        changed = [sign * theta[place] for sign, place in zip(self.signs, self.order, strict=True)]
        if self.phase is not None and (half := half_cycles.get(self.phase)):
            changed[self.phase] = math.remainder(changed[self.phase] + self.turns * half, 2 * half)
        return changed


def canonical_form(projection: Projection, theta: Floats, box: Box | None) -> Floats:
    """The same array if it is already the natural one."""
    if not _symmetries(projection.separation).possible:
        return theta
    rss, linear = projection.linear_fit(theta)
    return _way_to_natural(projection, theta, linear, rss, box)[0]


def natural_minimum(projection: Projection, minimum: Minimum, box: Box | None) -> Minimum | Floats:
    """The minimum in its natural form, if that only renames parameters and changes signs. Otherwise just its θ."""
    if not _symmetries(projection.separation).possible:
        return minimum
    theta, changes = _way_to_natural(projection, minimum.theta, minimum.linear.tolist(), minimum.rss, box)
    for change in changes:
        if change.linear is None or change.phase is not None or not minimum.free.all():
            return theta
        p = projection.count
        order = [*change.linear.order, *(p + place for place in change.order)]
        signs = np.array(change.linear.signs + change.signs, dtype=float)
        minimum = minimum._replace(
            estimates=minimum.estimates[order] * signs,
            step=minimum.step[order] * signs,
            factor=minimum.factor[order] * signs[:, None],
            column_sizes=minimum.column_sizes[order],
            jacobian=minimum.jacobian.take(change.order, axis=1) * signs[p:],
        )
    return minimum


def _way_to_natural(
    projection: Projection, theta: Floats, linear: list[float], rss: float, box: Box | None
) -> tuple[Floats, list[Symmetry]]:
    """The natural θ, and the changes that lead to it."""
    separation, made = projection.separation, []
    halves, values, seen = half_cycles(separation, theta), theta.tolist(), [theta.tolist()]
    rank = _rank(separation, values, linear, halves)
    for _ in range(4 * len(values)):
        # The best that each could be, from what is known of its linear parameters, spares trying most of them.
        hopes = []
        for change in _symmetries(separation).possible:
            if (option := change.of(values, halves)) not in seen and (not box or box.admits(option)):
                hope = _rank(separation, option, change.linear and change.linear.of(linear, {}), halves)
                if hope < rank:
                    hopes.append((hope, option, change))
        for _, option, change in sorted(hopes, key=lambda hope: hope[:2]):
            seen.append(option)
            new_rss, multipliers = projection.linear_fit(moved := np.array(option))
            new_rank = _rank(separation, option, multipliers, halves)
            if new_rank < rank and _is_the_same(new_rss, rss, projection.points):
                is_as_foretold = change.linear and _are_close(change.linear.of(linear, {}), multipliers)
                made.append(change if is_as_foretold else change._replace(linear=None))
                theta, values, linear, rank = moved, option, multipliers, new_rank
                break
        else:
            break
    return theta, made


def _are_close(some: list[float], others: list[float]) -> bool:
    return all(math.isclose(one, other, rel_tol=_SAME_VALUE) for one, other in zip(some, others, strict=True))


def equivalents(separation: Separation, theta: Floats) -> list[Floats]:
    """Rows of θ in each form that is known to draw the same curves, the first as they are. Phases are not reduced."""
    forms = [theta]
    for change in _symmetries(separation).proved:
        forms.append(form := theta.take(change.order, axis=1) * change.signs)
        if change.phase is not None:
            form[:, change.phase] += change.turns * half_cycles(separation, theta[0]).get(change.phase, 0.0)
    return forms


def has_symmetries(separation: Separation) -> bool:
    return bool(_symmetries(separation).proved)


def can_exchange(separation: Separation) -> bool:
    """Whether some θ are known to change places with no change to the curve."""
    return any(list(change.order) != sorted(change.order) for change in _symmetries(separation).proved)


def half_cycles(separation: Separation, theta: Floats) -> dict[int, float]:
    """For each parameter that is a phase, the change in it that turns its wave by half a cycle."""
    phases = _roles(separation).phases
    values = dict(zip(separation.nonlinear, theta.tolist(), strict=True)) if phases else {}
    rates = ((place, period, abs(float(evaluate(slope, values)))) for place, period, slope in phases)
    return {place: period / 2 / rate for place, period, rate in rates if 0 < rate < math.inf}


def _is_the_same(one: float, other: float, points: Points) -> bool:
    """Whether two RSS differ by no more than rounding."""
    if abs(one - other) <= 1e-8 * other:
        return True
    size = float(np.square(points.weighted(points.y)).sum())
    return abs(one - other) <= 1e-13 * math.sqrt(size * other) + 1e-26 * size


class _Symmetries(NamedTuple):
    proved: list[Symmetry]
    possible: list[Symmetry]  # With those that the made-up numbers could not test, being out of the model's domain.


@lru_cache(maxsize=256)
@np.errstate(all="ignore")
def _symmetries(separation: Separation) -> _Symmetries:
    """A change is a symmetry if, after it, some linear parameters still give exactly the curve from before it."""
    generator, rows = np.random.default_rng(0), 8 * len(separation.parts) + 16
    theta = generator.uniform(0.3, 1.7, len(separation.nonlinear))
    symbols = {name for part in separation.parts for name in names(part)}.difference(separation.nonlinear)
    columns = {symbol: generator.uniform(0.1, 6, rows) for symbol in sorted(symbols)}
    *bases, offset = separation.values(columns | dict(zip(separation.nonlinear, theta, strict=True)))
    y = sum((generator.uniform(1, 2) * basis for basis in bases), offset + np.zeros(rows))
    (defined,) = np.isfinite(y).nonzero()
    projection, changes = Projection(separation, Points(columns, y)[defined]), list(_changes(separation))
    if len(defined) < rows / 2 or not projection.rss(theta[None])[0] < (close := _SAME_CURVE * y[defined] @ y[defined]):
        return _Symmetries([], changes)
    halves = half_cycles(separation, theta)
    rss = projection.rss(np.array([change.of(theta.tolist(), halves) for change in changes]))
    before, holding = projection.linear_fit(theta)[1], []
    for change in (change for change, left in zip(changes, rss, strict=True) if left < close):
        after = projection.linear_fit(np.array(change.of(theta.tolist(), halves)))[1]
        holding.append(change._replace(linear=_reordering(before, after)))
    return _Symmetries(holding, holding)


def _reordering(before: list[float], after: list[float]) -> Symmetry | None:
    """The change of places and signs that takes these positive numbers to those, if there is one."""
    order = tuple(int(np.abs(np.subtract(before, abs(value))).argmin()) for value in after)
    change = Symmetry(order, tuple(-1 if value < 0 else 1 for value in after))
    return change if _are_close(change.of(before, {}), after) else None


def _changes(separation: Separation) -> Iterator[Symmetry]:
    count, phases = len(separation.nonlinear), {place for place, _, _ in _roles(separation).phases}
    places = tuple(range(count))
    for size in range(4 if count <= _FEW else 3):
        for flipped in combinations(places, size):
            signs = tuple(-1 if place in flipped else 1 for place in places)
            turned = sorted(phases.intersection(flipped or places))
            if flipped and not turned:
                yield Symmetry(places, signs)
            yield from (Symmetry(places, signs, phase, turns) for phase in turned for turns in (0, 1))
    yield from (Symmetry(order, (1,) * count) for order in exchanges(separation))


@lru_cache(maxsize=256)
def exchanges(separation: Separation) -> list[tuple[int, ...]]:
    """Reorderings of θ that swap two parameters, or all those of two parts of the formula that have the same shape."""
    places = {name: place for place, name in enumerate(separation.nonlinear)}
    shapes: dict[Node, set[tuple[int, ...]]] = {}
    for part in separation.parts:
        for node in walk(part):
            if own := [name for name in names(node) if name in places]:
                shape = substitute(node, {name: Name(str(order)) for order, name in enumerate(own)})
                shapes.setdefault(shape, set()).add(tuple(places[name] for name in own))
    exchanges = set()
    for groups in shapes.values():
        for one, other in combinations(sorted(groups), 2):
            order = list(places.values())
            for first, second in zip(one, other, strict=True):
                order[first], order[second] = second, first
            if len(set(order)) == len(order):
                exchanges.add(tuple(order))
    return sorted(exchanges)


class _Roles(NamedTuple):
    phases: list[tuple[int, float, Node]]  # The place in θ, its wave's period, and how fast it turns the angle.
    ordering: list[tuple[int, int]]  # The other places as they decide the order of like terms, with -1 for a period.
    above: list[tuple[int, int]]  # Among all the parameters, linear ones first: the places of a top and its bottom.


@lru_cache(maxsize=256)
def _roles(separation: Separation) -> _Roles:
    """Like terms are ordered by their positions (the m of x - m), else by their parameters as these meet x."""
    nonlinear, phases, periods = separation.nonlinear, [], set()
    for angle, period in angles(separation).items():
        for place, name in enumerate(nonlinear):
            if name in names(slope := derivative(angle, name)):
                periods.add(place)
            elif name in names(angle) and set(names(slope)).issubset(nonlinear):
                phases.append((place, period, slope))
    nodes = [node for part in separation.parts for node in walk(part)]
    last = {node.name: place for place, node in enumerate(nodes) if isinstance(node, Name)}
    subtracted = {node.operands[1] for node in nodes if isinstance(node, Apply) and node.operation == "-"}
    others = set(range(len(nonlinear))).difference(place for place, _, _ in phases)
    order = sorted(others, key=lambda place: (Name(nonlinear[place]) not in subtracted, last[nonlinear[place]]))
    places = {name.lower(): place for place, name in enumerate((*separation.linear, *nonlinear))}
    above = [(places[top], places[bottom]) for top, bottom in _ABOVE.items() if top in places and bottom in places]
    return _Roles(phases, [(place, -1 if place in periods else 1) for place in order], above)


def _rank(
    separation: Separation, theta: list[float], linear: list[float] | None, halves: dict[int, float]
) -> tuple[float, ...]:
    """Top above bottom, then positive rates and widths, positive amplitudes, small phases, and ascending order."""
    roles = _roles(separation)
    negative = [theta[place] < 0 for place, _ in roles.ordering]
    inverted = negative_amplitudes = 0
    if linear is not None:
        values = linear + theta
        inverted = sum([values[top] < values[bottom] for top, bottom in roles.above])
        negative_amplitudes = sum([value < 0 for value in linear])
    phases = round(sum([abs(theta[place]) / half for place, half in halves.items()]), 9) if halves else 0
    sizes = [direction * abs(theta[place]) for place, direction in roles.ordering]
    return inverted, sum(negative), negative_amplitudes, phases, *sizes, *negative
