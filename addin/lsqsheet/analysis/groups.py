"""From cells and a request with `by` to a fit for each group. Every interface comes through here."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import cast

from lsqsheet.analysis.fits import Analysis, fit_arguments, read, rows_named
from lsqsheet.analysis.request import Request
from lsqsheet.errors import LsqError, PointError
from lsqsheet.fitting.groups import Groups, fit_groups
from lsqsheet.fitting.groups.f_tests import FLAT_GROUP
from lsqsheet.fitting.inference.doses import doses_beyond
from lsqsheet.grid import Grid
from lsqsheet.reading.observations import Grouping, Observations

GroupLabel = tuple[str, ...]  # A piece of text from each column of labels.
GroupSolver = Callable[..., Groups]  # `fit_groups`, or something that remembers its answers or shows its progress.


@dataclass(frozen=True, eq=False)
class GroupAnalysis:
    """Each label has an Analysis or a refusal, and at least one has an Analysis."""

    request: Request
    observations: Observations
    groups: Groups

    @property
    def names(self) -> tuple[str, ...]:
        """The headers of the columns of labels."""
        return cast(Grouping, self.observations.groups).names

    @property
    def labels(self) -> tuple[GroupLabel, ...]:
        return cast(Grouping, self.observations.groups).labels

    @cached_property
    def analyses(self) -> dict[GroupLabel, Analysis]:
        fits, rows = self.groups.fits, self.groups.rows
        return {
            label: Analysis(self.request, self.observations.take(rows[label]), fits[label])
            for label in self.labels
            if label in fits
        }

    @cached_property
    def refusals(self) -> dict[GroupLabel, str]:
        errors, place = self.groups.errors, self.observations.place
        return {
            label: str(error.at(place(error.index)) if isinstance(error, PointError) else error)
            for label in self.labels
            if (error := errors.get(label))
        }

    @property
    def notes(self) -> tuple[str, ...]:
        """On the table as a whole."""
        return *self.observations.notes, *self.groups.notes

    def note(self, label: GroupLabel) -> str:
        """A group's own notes, or why it has no fit."""
        return self.refusals.get(label) or " ".join(self.analyses[label].notes)

    def flag(self, label: GroupLabel) -> str:
        """The first reason to doubt a group's figures, in a word or two that a table can be filtered on."""
        if not (fit := self.groups.fits.get(label)):
            return "flat" if self.refusals[label] == FLAT_GROUP else "not fitted"
        if shown := fit.beyond_doses:
            return "beyond doses" if shown[0] in "<>" else shown
        if len(fit.model.doses) > 1 and doses_beyond(fit):
            return "beyond doses"
        judged = [term for term in fit.terms if fit.model.dose in (term.name, None)]
        if any(math.isinf(limit) for term in judged for limit in (term.lower, term.upper)):
            return "open limit"
        if len(fit.solution.free) < len(fit.solution.estimates):
            return "at bound"
        return "outlier" if len(fit.outliers) else ""


def is_grouped(request: Request) -> bool:
    return bool(request.given("by"))


def title_of(label: GroupLabel) -> str:
    return ", ".join(label)


def read_groups(grid: Grid, request: Request, solver: GroupSolver = fit_groups) -> GroupAnalysis:
    return analyse_groups(read(grid, request), request, solver)


def analyse_groups(observations: Observations, request: Request, solver: GroupSolver = fit_groups) -> GroupAnalysis:
    grouping = cast(Grouping, observations.groups)
    with rows_named(observations):
        groups = solver(
            labels=grouping.codes,
            levels=grouping.labels,
            model=request.model,
            shared=request.value("shared"),
            **fit_arguments(observations, request),
        )
    found = GroupAnalysis(request, observations, groups)
    if not groups.fits:
        label, refusal = next(iter(found.refusals.items()))
        raise LsqError(f"No group can be fitted, and for {title_of(label)[:60]} this is why. {refusal}")
    return found
