"""`fit_groups`: from arrays, a label for each point and a model, to a Fit for each group."""

from collections.abc import Callable, Hashable, Iterator, Sequence
from contextlib import suppress
from copy import copy
from dataclasses import replace
from itertools import accumulate, count, pairwise
from typing import Any

import numpy as np

from lsqsheet.arrays import Indexes
from lsqsheet.errors import LsqError, PointError
from lsqsheet.fitting.estimation import estimate, likeliest
from lsqsheet.fitting.groups.arguments import read_labels, read_shared
from lsqsheet.fitting.groups.f_tests import FLAT_GROUP, is_flat
from lsqsheet.fitting.groups.neighbours import GroupFit, into_blocks
from lsqsheet.fitting.groups.result import Groups, misfit_of
from lsqsheet.fitting.groups.reweighting import reweight_each
from lsqsheet.fitting.groups.separately import estimate_each
from lsqsheet.fitting.groups.shared.pooled_fit import pooled_fits
from lsqsheet.fitting.groups.shared.search import share
from lsqsheet.fitting.job import Job, prepare
from lsqsheet.fitting.models.model import Model
from lsqsheet.fitting.models.origin import shifts_freely
from lsqsheet.fitting.nonlinear.stack import pooled
from lsqsheet.fitting.points import require_same_order
from lsqsheet.fitting.problem import Problem
from lsqsheet.fitting.result import Fit
from lsqsheet.fitting.solve import Solved, weighted

Reporter = Callable[[int, int], None]  # Told how many steps are done, and how many there are.


@np.errstate(all="ignore")
def fit_groups(
    x: Any,
    y: Any,
    labels: Any,
    model: str = "line",
    shared: str | Sequence[str] = (),
    *,
    levels: Sequence[Hashable] | None = None,
    progress: Reporter | None = None,
    **options: Any,
) -> Groups:
    """Fit `model` to each group of points. A group that cannot be fitted is refused, and the rest go on.

    `labels` has a label, or a row of them, for each point. With `levels`, it has indexes into those instead. `shared`
    names the parameters that all groups have in common. The other options are those of `fit`.
    """
    job = prepare(x, y, model, **options)
    require_same_order(x=x, y=y, labels=labels)
    rows = read_labels(labels, levels, len(job.x))
    common = read_shared(shared, job.problem)
    jobs = _split(job, list(rows.values()))
    report = progress or (lambda done, total: None)
    outcomes: dict[int, Fit | LsqError] = {}
    alone = None
    if common:
        outcomes, solved = _together(job, jobs, list(rows.values()), common, report)
        if not job.weighting.reweights:
            alone = [misfit_of(solved[place]) for place in sorted(outcomes) if isinstance(outcomes[place], Fit)]
    else:
        for place, outcome in _separately(job, jobs):
            outcomes[place] = outcome
            report(len(outcomes), len(jobs))
    fits, errors = {}, {}
    for place, (label, indexes) in enumerate(rows.items()):
        if isinstance(outcome := outcomes[place], LsqError):
            errors[label] = LsqError(FLAT_GROUP) if _has_no_response(jobs[place]) else _among_all(outcome, indexes)
        else:
            fits[label] = outcome
    into_blocks(fit for fit in fits.values() if isinstance(fit, GroupFit))
    return Groups(job, rows, fits, errors, common, alone)


def _split(job: Job, rows: list[Indexes]) -> list[Job]:
    """The points are put in order of group once, and then need no more copying."""
    in_order, ends = job[np.concatenate(rows)], list(accumulate(map(len, rows), initial=0))
    return [in_order[start:end] for start, end in pairwise(ends)]


def _separately(job: Job, jobs: list[Job]) -> Iterator[tuple[int, Fit | LsqError]]:
    if job.weighting.reweights:
        for place, found in reweight_each(jobs):
            # Deming's errors come from a jackknife, so that the rise which marks its limits is its own.
            if isinstance(found, Fit) and not job.weighting.x_ratio:
                found = GroupFit(found.job, found.problem, found.solution, found.settled)
            yield place, found
        return
    problems, refusals = _weighted(jobs)
    yield from refusals.items()
    places = list(problems)
    for row, outcome in estimate_each(list(problems.values()), job.origin):
        yield places[row], outcome if isinstance(outcome, LsqError) else GroupFit(jobs[places[row]], *outcome)


def _weighted(jobs: list[Job], check: bool = False) -> tuple[dict[int, Problem], dict[int, LsqError]]:
    problems, refusals = {}, {}
    for place, job in enumerate(jobs):
        try:
            if check:  # A group's missing value must not reach what is worked out from all of them.
                job.problem.points.check()
            problems[place] = weighted(job)
        except LsqError as refusal:
            refusals[place] = copy(refusal)
    return problems, refusals


def _together(
    job: Job, jobs: list[Job], rows: list[Indexes], shared: tuple[str, ...], report: Reporter
) -> tuple[dict[int, Fit | LsqError], dict[int, Solved | LsqError]]:
    """Each group's part of the shared fit; and its estimates by itself, from which that starts."""
    problems, refusals = _weighted(jobs, check=True)
    if not problems:
        raise _among_all(refusals[0], rows[0])
    model = _at_common_origin(job, list(problems.values()), shared)
    problems = {place: replace(problem, model=model) for place, problem in problems.items()}
    places, alone, steps = list(problems), {}, 3 * len(problems)  # Each is searched alone, and then about twice more.
    for row, outcome in estimate_each(list(problems.values()), None if job.origin is None and not model.origin else 0):
        alone[places[row]] = outcome
        report(len(alone), steps)
    estimates = {
        place: outcome[0].held | outcome[1].estimates
        for place, outcome in sorted(alone.items())
        if not isinstance(outcome, LsqError) and outcome[0].model.origin == model.origin
    }
    done = count(len(alone) + 1)
    sharing, left_out = share(problems, shared, estimates, lambda: report(min(next(done), steps), steps))
    if not sharing:
        raise _among_all(left_out[places[0]], rows[places[0]])
    inside = np.concatenate([rows[place] for place in sharing.problems])
    try:
        fits = pooled_fits(sharing, job[inside], dict(enumerate(jobs)))
    except PointError as error:
        raise _among_all(error, inside) from None
    return {**fits, **refusals, **left_out}, alone


def _at_common_origin(job: Job, problems: list[Problem], shared: tuple[str, ...]) -> Model:
    """The origin that one curve for all would have, if moving there leaves the shared parameters what they were."""
    model = job.problem.model
    if job.origin is not None or not model.origin_rule:
        return model.moved(job.origin or 0.0)
    everything = job.problem.on(pooled([problem.points for problem in problems]))
    x = everything.points.columns["x"]
    for candidate in (everything, max(problems, key=lambda problem: len(problem.points))):
        with suppress(LsqError):
            solved, solution = estimate(candidate) if np.ptp(x) < np.abs(x).max() / 2 else (candidate, None)
            if not solution or not solved.model.origin:
                return model
            own = [name for name in solution.estimates if name not in shared]
            values, x = solved.held | solution.estimates, candidate.points.columns["x"]
            return solved.model if shifts_freely(solved.model.expression, values, own, x) else model
    return model


def _has_no_response(job: Job) -> bool:
    """An inactive compound's curve often has no best fit. That it is inactive is then the thing to say."""
    model = job.problem.model
    try:
        problem = weighted(job)
        return bool(model.dose and likeliest(problem) and is_flat(problem.points, len(model.parameters) - 1, job.level))
    except LsqError:
        return False


def _among_all(refusal: LsqError, rows: Indexes) -> LsqError:
    """A refusal that names a point, with that point counted among all the data."""
    if isinstance(refusal, PointError):
        return PointError(int(rows[refusal.index]), refusal.before, refusal.after)
    return refusal
