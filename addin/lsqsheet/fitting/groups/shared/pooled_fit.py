"""Groups fitted together: the weights settled over all their points, and a Fit for each with the scatter pooled."""

import math
from collections.abc import Generator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from lsqsheet.arrays import Floats, Indexes
from lsqsheet.errors import LsqError
from lsqsheet.expression import Name, Node, names
from lsqsheet.fitting.groups.shared.others import Bending, JointPuller
from lsqsheet.fitting.groups.shared.sharing import Sharing
from lsqsheet.fitting.inference import goodness
from lsqsheet.fitting.inference.profile import Interval
from lsqsheet.fitting.inference.profile.walk import Walk
from lsqsheet.fitting.inference.statistics import Anova, FTest, ratio
from lsqsheet.fitting.job import Job
from lsqsheet.fitting.points import Points
from lsqsheet.fitting.result import Fit
from lsqsheet.fitting.weighting.iteration import FittedCurve, Reweighted, settle
from lsqsheet.fitting.weighting.requests import answered

REFITTED_POINTS = 1000  # Up to this many in all, or this many groups, every group is refitted for another's limits.
REFITTED_GROUPS = 6


@dataclass(frozen=True, eq=False)
class WholeFit:
    """What the groups' fits have in common."""

    sharing: Sharing
    rss: float  # As it is reported, which for a robust fit is not the RSS that the standard errors come from.
    limits: dict[Node, Interval] = field(default_factory=dict)  # Of quantities of the shared parameters alone.

    @cached_property
    def n(self) -> int:
        return sum(len(problem.points) for problem in self.sharing.problems.values())

    @cached_property
    def df(self) -> int:
        return self.n - self.sharing.parameter_count

    @cached_property
    def unit_sd(self) -> float:
        return math.sqrt(ratio(self.sharing.joint.least_rss, self.df))


class PooledFit(Fit):
    """One group's part of a shared fit.

    Its n, RSS and R² are the group's own. Its df, scatter, χ², standard errors and limits are those of the whole fit.
    What belongs only to a curve that was fitted by itself, such as AICc, does not exist.
    """

    def __init__(self, job: Job, whole: WholeFit, place: int, settled: Reweighted | None) -> None:
        super().__init__(job, whole.sharing.problems[place], whole.sharing.solutions[place], settled)
        self.whole, self.place = whole, place

    @property
    def df(self) -> int:
        return self.whole.df

    @property
    def residual_sd(self) -> float:
        return math.sqrt(ratio(self.whole.rss, self.df))

    @property
    def unit_sd(self) -> float:
        return 1.0 if self.known_sigma else self.whole.unit_sd

    @property
    def exact(self) -> bool:
        return self.whole.rss * self.n <= self.rounding_rss * self.whole.n

    @property
    def chi_squared(self) -> float:
        return self.whole.rss if self.known_sigma else math.nan

    @property
    def cooks_distance(self) -> Floats:
        return super().cooks_distance * len(self.solution.free) / self.whole.sharing.parameter_count

    @cached_property
    def r(self) -> float:
        return goodness.correlation(self)

    @property
    def adjusted_r_squared(self) -> float:
        return math.nan

    @cached_property
    def aicc(self) -> float:
        return math.nan

    @cached_property
    def anova(self) -> Anova | None:
        return None

    @cached_property
    def lack_of_fit(self) -> FTest | None:
        return None

    @cached_property
    def vif(self) -> dict[str, float]:
        return {}

    @property
    def _is_deming(self) -> bool:
        return False

    def profile(self, rises: Mapping[Node, float]) -> dict[Node, Interval]:
        whole, sharing = self.whole, self.whole.sharing
        common = {*sharing.shared, *self.job.problem.held}
        own = {quantity: rise for quantity, rise in rises.items() if not common.issuperset(names(quantity))}
        rise, shared = (self.multiplier * self.unit_sd) ** 2, [Name(name) for name in sharing.shared]
        wanted = dict.fromkeys(shared, rise) | {quantity: rises[quantity] for quantity in rises if quantity not in own}
        if new := {quantity: each for quantity, each in wanted.items() if quantity not in whole.limits}:
            whole.limits.update(self._walked(new, None))
        if not own:
            return whole.limits
        if whole.n <= REFITTED_POINTS or len(sharing.problems) <= REFITTED_GROUPS:
            return whole.limits | self._walked(own, None)
        return whole.limits | self._walked(own, Bending.through(sharing, [whole.limits[each] for each in shared], rise))

    def _walked(self, rises: Mapping[Node, float], bending: Bending | None) -> dict[Node, Interval]:
        puller = JointPuller(self.whole.sharing, self.place, list(rises), bending)
        (found,) = Walk(puller, np.array([list(rises.values())]), self.job.problem.bounds).intervals()
        return dict(zip(rises, found, strict=True))


def pooled_fits(sharing: Sharing, job: Job, jobs: Mapping[int, Job]) -> dict[int, Fit]:
    """From the fit with the first weights. `job` has the points of the groups in it, one group after another."""
    if not job.weighting.reweights:
        whole = WholeFit(sharing, sharing.joint.least_rss)
        return {place: PooledFit(jobs[place], whole, place, None) for place in sharing.problems}
    ends = np.cumsum([len(problem.points) for problem in sharing.problems.values()])
    spans = dict(zip(sharing.problems, np.split(np.arange(ends[-1]), ends[:-1]), strict=True))

    def refit(points: Points) -> FittedCurve:
        nonlocal sharing
        sharing = sharing.on({place: points[rows] for place, rows in spans.items()})
        if not math.isfinite(sharing.joint.least_rss):
            raise LsqError("The weights leave some group too few points for its own parameters; use other weights.")
        return _curves(sharing)

    def ask(points: Points) -> Generator[Points, FittedCurve, FittedCurve]:
        return (yield points)

    settled = answered(settle(job.weighting, job.problem.points, _curves(sharing), ask, sharing.parameter_count), refit)
    if job.weighting.robust:
        refit(settled.plain)
    whole = WholeFit(sharing, float(settled.squares.sum()))
    return {place: PooledFit(jobs[place], whole, place, _part_of(settled, rows)) for place, rows in spans.items()}


def _curves(sharing: Sharing) -> FittedCurve:
    """Each parameter has a value for each point: that of the point's group."""
    problems = sharing.problems
    sizes, model = [len(each.points) for each in problems.values()], next(iter(problems.values())).model
    values = sharing.group_values().values()
    return FittedCurve(
        model.expression, {name: np.repeat([each[name] for each in values], sizes) for name in model.parameters}
    )


def _part_of(settled: Reweighted, rows: Indexes) -> Reweighted:
    return replace(settled, **{name: each[rows] for name, each in vars(settled).items() if each is not None})
