"""From cells and a request to a fit that knows where its data came from. Every interface comes through here."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from lsqsheet import fitting
from lsqsheet.analysis import parsers
from lsqsheet.analysis.request import Request
from lsqsheet.errors import PointError
from lsqsheet.fitting import Fit
from lsqsheet.fitting.comparison import rank, suitable_presets
from lsqsheet.reading.grid import Grid
from lsqsheet.reading.observations import Column, Observations
from lsqsheet.reading.reader import read_observations

Solver = Callable[..., Fit]  # `fitting.fit`, or something that remembers its answers.


@dataclass(frozen=True, eq=False)
class Analysis:
    request: Request
    observations: Observations
    fit: Fit

    @property
    def notes(self) -> tuple[str, ...]:
        return *self.observations.notes, *self.fit.notes

    @cached_property
    def versus(self) -> Fit:
        """By default the next simpler thing: the best line for a curve, and a line by hand for a line."""
        if self.request.versus:
            model = self.request.versus
        elif len(self.observations.x) > 1:
            model = "mean" if self.fit.model.linear else "line"
        elif np.ptp(self.fit.x) == 0:
            model = "mean"
        else:
            model = "endpoints" if self.fit.line else "line"
        return analyse_observations(
            self.observations, Request(model, options={"level": self.request.text("level")})
        ).fit


@dataclass(frozen=True, eq=False)
class Comparison:
    """Best first. A share is a model's Akaike weight."""

    observations: Observations
    fits: tuple[Fit, ...]
    shares: tuple[float, ...]
    notes: tuple[str, ...]


def analyse(grid: Grid, request: Request, solver: Solver = fitting.fit) -> Analysis:
    observations = _read(grid, request, [request.model, request.versus] if request.versus else [request.model])
    return analyse_observations(observations, request, solver)


def _read(grid: Grid, request: Request, models: Sequence[str]) -> Observations:
    """With every column that any of the models names."""
    return read_observations(grid, request.columns, "\n".join(" ".join(model.split("\n")) for model in models))


def analyse_observations(observations: Observations, request: Request, solver: Solver = fitting.fit) -> Analysis:
    x, weights = observations.x, observations.weights
    try:
        found = solver(
            x[0].values[:, None] if len(x) == 1 else np.array([column.values for column in x]).T,
            observations.y.values,
            request.model,
            weights.values if isinstance(weights, Column) else weights,
            sigma=observations.sigma and observations.sigma.values,
            names=tuple(column.name for column in x),
            origin=request.origin,
            **request.keywords("fit"),
        )
    except PointError as error:
        raise error.at(observations.place(error.index)) from None
    return Analysis(request, observations, found)


def compare(
    grid: Grid, request: Request, models: Sequence[str] = (), solver: Solver = fitting.fit, also: Sequence[str] = ()
) -> Comparison:
    """Rank `models`, or else the suitable presets and `also`. Every one is judged on the same points."""
    typed = [model for text in models or also for model in parsers.models(text)]
    observations = _read(grid, request, typed)
    presets = [] if models and typed else suitable_presets([column.values for column in observations.x])
    ranking = rank(
        presets, typed, lambda model: analyse_observations(observations, replace(request, model=model), solver).fit
    )
    return Comparison(observations, ranking.fits, ranking.shares, (*observations.notes, *ranking.notes))
