"""From cells and a request to a fit that knows where its data came from. Every interface comes through here."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from lsqsheet import fitting
from lsqsheet.analysis import parsers
from lsqsheet.analysis.request import Request
from lsqsheet.errors import LsqError, PointError
from lsqsheet.fitting import Fit
from lsqsheet.fitting.comparison import rank, suitable_presets
from lsqsheet.fitting.models.model import takes_one_x, typed_formula
from lsqsheet.fitting.solve import with_weights_of
from lsqsheet.grid import Grid
from lsqsheet.reading.observations import Column, Observations
from lsqsheet.reading.reader import read_observations

_LONGEST_LABEL = 40

Solver = Callable[..., Fit]  # `fitting.fit`, or something that remembers its answers.


@dataclass(frozen=True, eq=False)
class Analysis:
    request: Request
    observations: Observations
    fit: Fit

    @property
    def notes(self) -> tuple[str, ...]:
        return *self.observations.notes, *self.fit_notes

    @property
    def fit_notes(self) -> tuple[str, ...]:
        return tuple(note.worded(self.name_of_point) for note in self.fit.findings)

    def name_of_point(self, index: int) -> str:
        """Its row, and its label if it has one."""
        place, label = self.observations.place(index), self.observations.label(index)
        return f"{place} ({label[:_LONGEST_LABEL]})" if label else place

    @property
    def versus_model(self) -> str:
        """By default the next simpler thing: the best line for a curve, and a line by hand for a line."""
        if self.request.versus:
            return self.request.versus
        if len(self.observations.x) > 1:
            return "mean" if self.fit.model.linear else "line"
        if np.ptp(self.fit.x) == 0:
            return "mean"
        return "endpoints" if self.fit.line else "line"

    @cached_property
    def versus(self) -> Fit:
        with rows_named(self.observations):
            return with_weights_of(self.fit, self.versus_model)


@dataclass(frozen=True, eq=False)
class Comparison:
    """Best first. A share is a model's Akaike weight."""

    observations: Observations
    fits: tuple[Fit, ...]
    shares: tuple[float, ...]
    notes: tuple[str, ...]


def analyse(grid: Grid, request: Request, solver: Solver = fitting.fit) -> Analysis:
    return analyse_observations(read(grid, request), request, solver)


def read(grid: Grid, request: Request, models: Sequence[str] | None = None) -> Observations:
    """With every column that any of the models names. By default those are the request's own."""
    formulas, one_x = for_the_reader(request, models)
    return read_observations(grid, request.columns, formulas, one_x=one_x)


def for_the_reader(request: Request, models: Sequence[str] | None = None) -> tuple[str, bool]:
    """The formulas among the models, one to a line, and whether any model takes a single x."""
    if models is None:
        models = [request.model, request.versus] if request.versus else [request.model]
    return "\n".join(map(formula_on_one_line, models)), any(map(takes_one_x, models))


def formula_on_one_line(model: str) -> str:
    return typed_formula(model).replace("\n", " ")


def analyse_observations(observations: Observations, request: Request, solver: Solver = fitting.fit) -> Analysis:
    if observations.groups:
        raise LsqError("This takes one curve, and by asks for several; leave out by, or choose one group's rows.")
    if request.given("shared"):
        raise LsqError("shared names parameters that groups have in common; add by, with a column of their labels.")
    with rows_named(observations):
        found = solver(model=request.model, **fit_arguments(observations, request))
    return Analysis(request, observations, found)


def fit_arguments(observations: Observations, request: Request) -> dict[str, Any]:
    """The keywords of `fitting.fit`, all but the model."""
    x = observations.x
    spreads = {"weights": observations.weights, "sigma": observations.sigma, "sigma_x": observations.sigma_x}
    return {
        "x": x[0].values[:, None] if len(x) == 1 else np.array([column.values for column in x]).T,
        "y": observations.y.values,
        "names": tuple(column.name for column in x),
        "y_name": observations.y.name,
        "origin": request.origin,
        **{name: each.values if isinstance(each, Column) else each for name, each in spreads.items() if each},
        **request.keywords("fit"),
    }


@contextmanager
def rows_named(observations: Observations) -> Iterator[None]:
    try:
        yield
    except PointError as error:
        raise error.at(observations.place(error.index)) from None


def compare(
    grid: Grid, request: Request, models: Sequence[str] = (), solver: Solver = fitting.fit, also: Sequence[str] = ()
) -> Comparison:
    """Rank `models`, or else the suitable presets and `also`. Every one is judged on the same points."""
    if request.given("by"):
        raise LsqError(
            "Models are ranked on one curve, and by asks for several; choose one group's rows, "
            "or fit each model with by and compare the tables."
        )
    typed = [model for text in models or also for model in parsers.formulas(text)]
    observations = read(grid, request, typed)
    presets = [] if models and typed else suitable_presets([column.values for column in observations.x])

    def fit(model: str) -> Fit:
        return analyse_observations(observations, replace(request, model=model), solver).fit

    def fit_like(leader: Fit, model: str) -> Fit:
        with rows_named(observations):
            return with_weights_of(leader, model, **request.keywords("fit"))

    ranking = rank(presets, typed, fit, fit_like)
    return Comparison(observations, ranking.fits, ranking.shares, (*observations.notes, *ranking.notes))
