"""Least squares for any formula, with no starting values: search, choose a form, converge, and check the answer."""

import math

import numpy as np

from lsqsheet.arrays import Floats
from lsqsheet.errors import LsqError, listed
from lsqsheet.expression import Number, names, substitute
from lsqsheet.fitting.linear.solver import solve_linear
from lsqsheet.fitting.models.separation import Separation
from lsqsheet.fitting.nonlinear.convergence import Minimum, converge
from lsqsheet.fitting.nonlinear.corners import across_corners
from lsqsheet.fitting.nonlinear.descent import Box, descend
from lsqsheet.fitting.nonlinear.projection import Projection
from lsqsheet.fitting.nonlinear.search.rounds import Search
from lsqsheet.fitting.nonlinear.search.sampling import in_order, spread, thinned
from lsqsheet.fitting.nonlinear.symmetries import canonical_form
from lsqsheet.fitting.points import BLOCK, Points, require_defined
from lsqsheet.fitting.solution import Bounds, Solution, UndeterminedError

MAX_NONLINEAR = 24


def solve_nonlinear(separation: Separation, points: Points, start: dict[str, float], bounds: Bounds) -> Solution:
    if len(separation.nonlinear) > MAX_NONLINEAR:
        raise LsqError(
            f"The formula has {len(separation.nonlinear)} parameters that enter nonlinearly and the limit is "
            f"{MAX_NONLINEAR}; fix some of them, or simplify it."
        )
    box = None
    if not bounds.keys().isdisjoint(separation.nonlinear):
        box = Box(*np.array([bounds.get(name, (-np.inf, np.inf)) for name in separation.nonlinear]).T)
    small = len(points) <= BLOCK
    pool = in_order(points) if small else spread(points, BLOCK // 2)
    everything = Projection(separation, pool if small else points)

    # A second, harder look follows a failure or a doubtful answer, as when the pool has missed a narrow peak.
    best: Minimum | None = None
    flaw: LsqError | None = None
    notes: tuple[str, ...] = ()
    search = Search(everything if small else Projection(separation, pool), everything.points, box)
    for thorough in (False, True):
        if thorough and not small:
            search = Search(Projection(separation, _closer_pool(search, best)), points, box)
        theta, remarks = _starting_point(search, start, thorough)
        if theta is None:
            continue
        latest = across_corners(search.judge, converge(search.judge, theta, box), box)
        if not small:
            if drifting := _flaw(latest, search):  # That is not worth chasing through every row.
                if not best or latest.rss < search.judge.rss(best.estimates[None, everything.count :])[0] * (1 - 1e-6):
                    flaw = drifting
                continue
            latest = across_corners(everything, converge(everything, latest.estimates[everything.count :], box), box)
        if latest.rss < (best.rss * (1 + 1e-9) if best else math.inf):
            best, flaw, notes = latest, _flaw(latest, search), remarks
            if not flaw and _is_convincing(best, search):
                break
    if best is None or flaw:
        points.require_variation([name for part in separation.parts for name in names(part)])
        raise flaw or _why_nothing_fits(separation, points, search.tried)

    parameters = (*separation.linear, *separation.nonlinear)
    estimates = dict(zip(parameters, (best.estimates + best.step).tolist(), strict=True))
    free = tuple(name for name, is_free in zip(parameters, best.free, strict=True) if is_free)
    return Solution(estimates, best.rss, free, best.factor[best.free].tolist(), notes)


def _is_convincing(minimum: Minimum, search: Search) -> bool:
    """Whether θ stands clear of the noise, the fit explains much of y, and the pool was typical of the data."""
    pool, p, n = search.pool, search.judge.count, len(search.everything)
    theta, variance = minimum.estimates[p:], minimum.rss / n
    variation = pool.deviations()
    # With several θ, a vague term of any kind hints at rival valleys.
    judged = slice(p if len(theta) == 1 else 0, None)
    if (9 * variance * np.square(minimum.factor[judged]).sum(axis=1) > np.square(minimum.estimates[judged])).any():
        return False
    if variance > 0.5 * (variation @ variation) / len(pool):
        return False
    return n == len(pool) or variance <= 1.08 * search.judge.rss(theta[None])[0] / len(pool) + search.rounding_rss


def _closer_pool(search: Search, best: Minimum | None) -> Points:
    points, p = in_order(search.everything), search.judge.count
    residuals = points.weighted(points.y - np.median(points.y))
    if best:
        residuals = Projection(search.separation, points).residuals(best.estimates[p:], best.estimates[:p])
    return thinned(points, residuals, BLOCK // 2, 0, search.smooth)[0]


def _starting_point(search: Search, start: dict[str, float], thorough: bool) -> tuple[Floats | None, tuple[str, ...]]:
    """The user's starting values choose among equally good fits. They never hide a better one."""
    found, nonlinear, box = search.best(start, thorough), search.separation.nonlinear, search.box
    notes: tuple[str, ...] = ()
    if start.keys() >= set(nonlinear):
        given = np.array([[start[name] for name in nonlinear]])
        (theta,), (rss,) = descend(search.judge, given.clip(box.lower, box.upper) if box else given, box, 400, 1e-10)
        if rss < (found.rss * (1 + 1e-4) + search.rounding_rss if found else math.inf):
            return theta, ()
        notes = (
            "The starting values led to a worse fit than the automatic search found; use bounds to insist on them.",
        )
    return canonical_form(search.judge, found.theta, box) if found else None, notes


def _flaw(minimum: Minimum, search: Search) -> LsqError | None:
    """Why these estimates would be numbers that only look like an answer, if they would."""
    separation = search.separation
    parameters, p = np.array([*separation.linear, *separation.nonlinear]), len(separation.linear)
    sizes = np.abs(minimum.estimates)
    curve = sizes @ minimum.column_sizes
    # A parameter that happens to be near zero is judged against the size at which it would matter.
    sizes[:p] = np.maximum(sizes[:p], search.size / minimum.column_sizes[:p])
    blur = 2e-16 * max(float(curve), search.size) * np.hypot.reduce(minimum.factor, axis=1, initial=0.0)
    blur[minimum.free & (minimum.column_sizes == 0)] = np.inf
    if minimum.settled and (blur + np.abs(minimum.step) <= 1e-6 * sizes).all():
        return None
    sizes[p:] = np.maximum(sizes[p:], 0.01 * np.median(np.nan_to_num(np.abs(search.tried), posinf=0), axis=0))
    if (blurred := ~(blur <= 1e-5 * sizes)).any():
        return UndeterminedError(f"The data do not determine {listed(parameters[blurred])}")
    drift = np.abs(minimum.step) / sizes
    if not minimum.settled or drift.max() > 1e-5:
        drifting = listed(parameters[~(drift < 0.01 * drift.max())])
        return UndeterminedError(f"The search did not converge, as the data give no best value for {drifting}")
    return None


def _why_nothing_fits(separation: Separation, points: Points, tried: Floats) -> LsqError:
    # Positive parameters are the usual ones, so it is their domain that shows which point is out of place.
    attempts = []
    for theta in tried[: max(8, 2_000_000 // len(points))]:
        values = dict(zip(separation.nonlinear, theta.tolist(), strict=True))
        total = sum(separation.values(points.columns | values), points.y)
        attempts.append((bool((theta > 0).all()), ~np.isnan(total)))
        if np.isfinite(total).all():  # So the linear terms are at fault, and their own solver can name them.
            numbers = {name: Number(value) for name, value in values.items()}
            *bases, offset = (substitute(part, numbers) for part in separation.parts)
            solve_linear(Separation(separation.linear, (), tuple(bases), offset), points)
    defined = max(attempts, key=lambda attempt: (attempt[0], np.count_nonzero(attempt[1])))[1]
    require_defined(defined)
    return LsqError("No values were found that make the model finite at every point; check its formula, or give start.")
