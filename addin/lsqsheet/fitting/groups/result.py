"""The fits of all the groups, as users hold them. The tests are worked out when they are first asked for."""

from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from lsqsheet.arrays import Indexes
from lsqsheet.errors import LsqError, listed
from lsqsheet.fitting.estimation import estimate
from lsqsheet.fitting.groups import f_tests
from lsqsheet.fitting.groups.f_tests import GroupTest, Misfit
from lsqsheet.fitting.groups.separately import estimate_each
from lsqsheet.fitting.inference.notes import on_sigma
from lsqsheet.fitting.job import Job
from lsqsheet.fitting.models.model import Model
from lsqsheet.fitting.nonlinear.stack import pooled
from lsqsheet.fitting.result import Fit
from lsqsheet.fitting.solve import Solved

_FEW_GROUPS = 10  # More make a screen, in which nobody asks how they differ.


@dataclass(eq=False, repr=False)
class Groups:
    """Each dictionary is by label, in the order in which the labels first appear. `rows` has each group's points."""

    job: Job
    rows: dict[Hashable, Indexes]
    fits: dict[Hashable, Fit]
    errors: dict[Hashable, LsqError]
    shared: tuple[str, ...] = ()
    alone: Sequence[Misfit | None] | None = None  # For a shared fit: each group's by itself, if already known.

    def __repr__(self) -> str:
        return f"<Groups {self.model.name}: {len(self.fits):,} fitted, {len(self.errors):,} refused>"

    @property
    def refusals(self) -> dict[Hashable, str]:
        """Why each group that has no fit has none."""
        return {label: str(error) for label, error in self.errors.items()}

    @property
    def model(self) -> Model:
        return self.job.problem.model

    @property
    def level(self) -> float:
        return self.job.level

    @property
    def n(self) -> int:
        """The points of the groups that were fitted, which `rss` and `df` are of too."""
        return sum(fit.n for fit in self.fits.values())

    @property
    def rss(self) -> float:
        return sum(fit.rss for fit in self.fits.values())

    @property
    def df(self) -> int:
        return self._first.df if self.shared else sum(fit.df for fit in self.fits.values())

    @cached_property
    def tests(self) -> dict[str, GroupTest]:
        """`one_curve` for all against this fit; a shared fit against `separate` curves; and for lines, their `slopes`.

        A test that would mean nothing is left out, and the notes say why.
        """
        return {name: test for name, test in self._findings if isinstance(test, GroupTest)}

    @cached_property
    def notes(self) -> tuple[str, ...]:
        return tuple(self._notes())

    @property
    def _first(self) -> Fit:
        return next(iter(self.fits.values()))

    def _notes(self) -> Iterator[str]:
        if self.errors and self.fits:
            them = "it" if len(self.errors) == 1 else "them"
            whole = "the shared fit leaves" if self.shared else "the totals and any tests leave"
            yield f"{len(self.errors):,} of {len(self.rows):,} groups could not be fitted, and {whole} {them} out."
        yield from (reason for _, reason in self._findings if isinstance(reason, str))
        yield from self._on_the_next_step()
        if (self.tests or self.shared) and f_tests.scatter_differs([each for each in self._separate if each]):
            what = "the limits and any tests" if self.shared else "the tests"
            yield f"The scatter differs widely between the groups, and {what} take it as equal; give weights or sigma."
        if self.shared and self.fits:
            yield from on_sigma(self._first, self.rss)

    def _on_the_next_step(self) -> Iterator[str]:
        """That a few curves differ raises the question of how."""
        if list(self.tests) != ["one_curve"] or self.shared or not self._rejects(self.tests["one_curve"]):
            return
        names = list(self._first.solution.estimates)
        if len(names) > 1 and len(self.fits) <= _FEW_GROUPS and len(self.model.predictors) == 1:
            example = self.model.dose if self.model.dose in names else names[-1]
            yield f"To test whether one parameter differs, such as {example}, name it in shared."

    def _rejects(self, test: GroupTest | str | None) -> bool:
        return isinstance(test, GroupTest) and test.p < 1 - self.level

    @cached_property
    def _findings(self) -> list[tuple[str, GroupTest | str | None]]:
        """Each test, or why there is none."""
        weighting, fits = self.job.weighting, self.fits.values()
        if len(fits) < 2 or self._first.scored:
            return []
        if weighting.robust or weighting.has_errors_in_x:
            option = "a robust fit" if weighting.robust else "a fit with errors in x"
            return [("", f"There is no test of whether the groups differ, as the F test does not hold for {option}.")]
        if self.df < 1 or all(fit.exact for fit in fits):
            return [("", "There is no test of whether the groups differ, as the curves leave no scatter to judge by.")]
        this = Misfit(self.rss, self.df)
        with np.errstate(all="ignore"):
            has_own = len(self._first.solution.estimates) > len(self.shared)
            one_curve = self._against_one_curve(this) if has_own else None
            found = [("one_curve", one_curve)]
            if self.shared:
                separate = self._against_separate(this)
                if isinstance(one_curve, GroupTest) and self._rejects(separate):
                    doubt = f"This says little, as it shares {listed(self.shared)}, which the other test rejects."
                    found = [("one_curve", replace(one_curve, verdict=doubt))]
                found.append(("separate", separate))
            elif all(fit.is_best_line for fit in fits) and not self.job.problem.bounds:
                wording = f_tests.about_sharing(["slope"], "one slope for all")
                parallel = f_tests.with_one_slope(list(fits), this)
                found.append(("slopes", f_tests.f_test(parallel, this, wording, self.level)))
        return found

    def _against_one_curve(self, this: Misfit) -> GroupTest | str | None:
        points = pooled([fit.problem.points for fit in self.fits.values()])
        try:
            solution = estimate(self.job.problem.on(points), self.job.origin)[1]
        except LsqError:
            return "There is no test of one curve for all, as no one curve could be fitted to all the groups."
        one = Misfit(solution.rss, len(points) - len(solution.estimates))
        return f_tests.f_test(one, this, f_tests.about_one_curve(self._first, self.shared), self.level)

    def _against_separate(self, this: Misfit) -> GroupTest | str | None:
        misfits = [each for each in self._separate if each]
        if missing := len(self.fits) - len(misfits):
            groups = "1 group cannot" if missing == 1 else f"{missing:,} groups cannot"
            return f"There is no test against separate curves, as {groups} be fitted alone."
        separate = Misfit(sum(each.rss for each in misfits), sum(each.df for each in misfits))
        if separate.df < 1 or separate.rss <= sum(fit.rounding_rss for fit in self.fits.values()):
            return "There is no test against separate curves, as those would leave no scatter to judge by."
        return f_tests.f_test(this, separate, f_tests.about_sharing(self.shared), self.level)

    @cached_property
    @np.errstate(all="ignore")
    def _separate(self) -> Sequence[Misfit | None]:
        """Each fitted group by itself, with the weights that it has in this fit."""
        if not self.shared:
            return [Misfit(fit.rss, fit.df) for fit in self.fits.values()]
        if self.alone is not None:
            return self.alone
        problems = [self.job.problem.on(fit.problem.points) for fit in self.fits.values()]
        return [misfit_of(outcome) for _, outcome in estimate_each(problems, self.job.origin)]


def misfit_of(outcome: Solved | LsqError) -> Misfit | None:
    if isinstance(outcome, LsqError):
        return None
    problem, solution = outcome
    return Misfit(solution.rss, len(problem.points) - len(solution.estimates))
