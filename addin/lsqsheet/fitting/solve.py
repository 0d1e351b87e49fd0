"""`fit`: from arrays and a model to a Fit."""

from collections.abc import Generator
from contextlib import suppress
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from lsqsheet.errors import LsqError
from lsqsheet.fitting.estimation import estimate, solve
from lsqsheet.fitting.job import Job, prepare
from lsqsheet.fitting.nonlinear.budget import OneAllowance
from lsqsheet.fitting.points import Points
from lsqsheet.fitting.problem import Problem
from lsqsheet.fitting.result import Fit
from lsqsheet.fitting.solution import Solution
from lsqsheet.fitting.weighting.iteration import FittedCurve, Reweighted, first_weights, settle
from lsqsheet.fitting.weighting.requests import answered
from lsqsheet.fitting.weighting.scheme import UNWEIGHTED, Weighting

_DEEPER = 1e-6  # A search that lowers the RSS by more than this share has found another valley.

Solved = tuple[Problem, Solution]


class Wanted(NamedTuple):
    """A plain fit that a reweighted one needs. The first are still to be completed by `estimate`, from an `origin`."""

    problem: Problem
    near: dict[str, float] | None = None
    is_first: bool = False
    origin: float | None = None

    def alone(self) -> Solved:
        return estimate(self.problem, self.origin) if self.is_first else (self.problem, solve(self.problem, self.near))


@np.errstate(all="ignore")
def fit(x: Any, y: Any, model: str = "line", weights: Any = None, **options: Any) -> Fit:
    """Fit `model`, a preset's name or a formula, by least squares. Every refusal is an LsqError.

    The options are sigma, sigma_x, robust, start, fixed, bounds, derive, level, readings, names, y_name and origin.
    `lsqsheet.fitting.job.prepare` describes them.
    """
    return run(prepare(x, y, model, weights, **options))


def run(job: Job) -> Fit:
    if job.weighting.reweights:
        with OneAllowance():
            return answered(reweighted(job), Wanted.alone)
    return Fit(job, *estimate(weighted(job), job.origin))


def weighted(job: Job) -> Problem:
    """With the weights that are known before the fit. A point that cannot be weighted is refused."""
    problem = job.problem
    return problem if job.weighting is UNWEIGHTED else problem.on(first_weights(job.weighting, problem.points))


@np.errstate(all="ignore")
def with_weights_of(other: Fit, model: str, origin: float | None = None, **options: Any) -> Fit:
    """Another model of the same points. Two sums of squares can only be compared under the same weights."""
    alike: dict[str, Any] = {"level": other.level, "names": other.model.headers, "y_name": other.y_name}
    alike |= options | {"robust": False}
    job = prepare(other.x, other.y, model, origin=origin, **alike)
    if not other.reweighted:
        return run(replace(job, weighting=other.job.weighting))
    assert other.weights is not None
    frozen = job.problem.on(replace(job.problem.points, root_weights=np.sqrt(other.weights)))
    weighting = Weighting(other.weights, known_sigma=other.known_sigma)
    return Fit(replace(job, weighting=weighting), *estimate(frozen, origin))


def reweighted(job: Job) -> Generator[Wanted, Solved, Fit]:
    weighting, points = job.weighting, job.problem.points
    first = weighted(job)
    if weighting.follows_fitted:
        with suppress(LsqError):  # Some curves can only be found with weights, and the readings then have to serve.
            unweighted = yield Wanted(job.problem, is_first=True, origin=job.origin)
            first = first.on(first_weights(weighting, points, _curve(*unweighted).at(points)))
    problem, solution = yield Wanted(first, is_first=True, origin=job.origin)
    solution, settled = yield from _settled(job, problem, solution)
    if weighting.follows_fitted and not (problem.model.linear or weighting.robust):
        with suppress(LsqError):  # The final weights may favour another valley than the first did.
            _, searched = yield Wanted(problem.on(settled.plain))
            if searched.rss < solution.rss * (1 - _DEEPER):
                solution, settled = yield from _settled(job, problem, searched)
    return Fit(job, problem.on(settled.plain), solution, settled)


def _settled(job: Job, problem: Problem, first: Solution) -> Generator[Wanted, Solved, tuple[Solution, Reweighted]]:
    latest = first

    def refit(points: Points) -> Generator[Wanted, Solved, FittedCurve]:
        nonlocal latest
        _, latest = yield Wanted(problem.on(points), near=latest.estimates)
        return _curve(problem, latest)

    settled = yield from settle(job.weighting, job.problem.points, _curve(problem, first), refit, len(first.estimates))
    if job.weighting.robust:
        yield from refit(settled.plain)
    return latest._replace(notes=first.notes), settled


def _curve(problem: Problem, solution: Solution) -> FittedCurve:
    return FittedCurve(problem.model.expression, problem.held | solution.estimates)
