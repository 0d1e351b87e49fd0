"""Groups whose weights depend on their fits. Each goes through its own rounds, and their refits are stacked."""

from collections.abc import Iterator, Mapping, Sequence
from copy import copy

from lsqsheet.errors import LsqError
from lsqsheet.fitting.groups.separately import Outcomes, estimate_each, solve_each
from lsqsheet.fitting.job import Job
from lsqsheet.fitting.result import Fit
from lsqsheet.fitting.solve import Solved, Wanted, reweighted

_AT_ONCE = 512  # Groups. They finish together, so more would hide the progress.


def reweight_each(jobs: Sequence[Job]) -> Iterator[tuple[int, Fit | LsqError]]:
    """What `run` gives or raises for each, with its place."""
    for start in range(0, len(jobs), _AT_ONCE):
        yield from _side_by_side(dict(enumerate(jobs[start : start + _AT_ONCE], start)))


def _side_by_side(jobs: Mapping[int, Job]) -> Iterator[tuple[int, Fit | LsqError]]:
    works = {place: reweighted(job) for place, job in jobs.items()}
    replies: Mapping[int, Solved | LsqError | None] = dict.fromkeys(works)
    waiting: dict[int, Wanted] = {}
    while replies:
        for place, reply in replies.items():
            work = works[place]
            try:
                waiting[place] = (
                    work.throw(reply) if isinstance(reply, LsqError) else work.send(reply) if reply else next(work)
                )
            except StopIteration as end:
                yield place, end.value
            except LsqError as refusal:
                yield place, copy(refusal)
        earliest = min(map(_stage, waiting.values()), default=0)
        places = [place for place, each in waiting.items() if _stage(each) == earliest]
        replies = {places[row]: reply for row, reply in _answers(list(map(waiting.pop, places)))} if places else {}


def _stage(wanted: Wanted) -> int:
    """The first fits, the refits, or the last search. Groups that settle early wait there for the rest."""
    return 0 if wanted.is_first else 1 if wanted.near else 2


def _answers(wanted: Sequence[Wanted]) -> Outcomes:
    problems = [each.problem for each in wanted]
    if wanted[0].is_first:
        return estimate_each(problems, wanted[0].origin)
    return solve_each(problems, [each.near for each in wanted if each.near])
