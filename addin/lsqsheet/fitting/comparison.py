"""Several models on the same data, ranked by AICc."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from lsqsheet.arrays import Floats
from lsqsheet.errors import LsqError, listed
from lsqsheet.fitting.inference.statistics import FTest
from lsqsheet.fitting.models.presets import PRESETS
from lsqsheet.fitting.nonlinear.budget import OneAllowance
from lsqsheet.fitting.nonlinear.search.stages import CUT_SHORT
from lsqsheet.fitting.result import Fit

MAX_MODELS = 50
_SAME_RSS = 1e-9  # Two sums within this share of each other are a tie.
_AICC_PLACES = 6  # Models whose AICc agree so far are equal, and stay in the order given.
_RIVAL = 2  # Burnham and Anderson's bar: a model this near the best AICc has about as much support.


@dataclass(frozen=True)
class Ranking:
    """Best first. A share is a model's Akaike weight: the evidence for it, among those tried."""

    fits: tuple[Fit, ...]
    shares: tuple[float, ...]
    notes: tuple[str, ...]


def suitable_presets(x: Sequence[Floats]) -> list[str]:
    if len(x) > 1:
        return ["line", "origin", "mean"]
    return [name for name, preset in PRESETS.items() if preset.suits(x[0])]


def verdict(one: Fit, other: Fit) -> tuple[Fit | None, FTest | None]:
    """The better of two models under the same weights, or None for a tie; and the test that says so, if it takes one.

    Extra terms always lower the RSS, so between fitted models they must lower it by more than chance would.
    """
    simple, full = sorted((one, other), key=lambda fit: -fit.df)
    if math.isclose(simple.rss, full.rss, rel_tol=_SAME_RSS, abs_tol=full.rounding_rss):
        return simple if simple.df != full.df else None, None
    if simple.scored or simple.df == full.df or full.rss > simple.rss or full.exact or not full.scatter_df:
        return min(simple, full, key=lambda fit: fit.rss), None
    extra = simple.df - full.df
    variance = 1.0 if full.known_sigma else full.rss / full.df
    test = FTest((simple.rss - full.rss) / extra / variance, extra, full.scatter_df)
    return full if test.p < 1 - full.level else simple, test


def rank(
    presets: Sequence[str], typed: Sequence[str], fit: Callable[[str], Fit], fit_like: Callable[[Fit, str], Fit]
) -> Ranking:
    """A model that cannot be fitted is left out. One that the user `typed` gets its reason in a note.

    AICc cannot rank sums with different weights. So where each model brings its own, `fit_like` fits them all again
    under those of the likeliest.
    """
    ranking = _rank(presets, typed, fit)
    weighting = ranking.fits[0].job.weighting
    if not (weighting.robust or weighting.follows_fitted):
        return ranking
    leader = min(ranking.fits, key=_aicc_under_its_own_weights)
    ranking = _rank(presets, typed, lambda model: fit_like(leader, model))
    note = f"So that the sums can be compared, every model has the weights that the {leader.model.name} fit gives."
    return replace(ranking, notes=(*ranking.notes, note))


def _aicc_under_its_own_weights(fit: Fit) -> float:
    """The likelihood has a term for the weights, which cancels only between fits that share them."""
    assert fit.reading_weights is not None
    robust_scale = 0.0 if fit.exact else fit.n * math.log(fit.solution.rss / fit.rss)
    return fit.aicc + robust_scale - float(np.log(fit.reading_weights).sum())


def _rank(presets: Sequence[str], typed: Sequence[str], fit: Callable[[str], Fit]) -> Ranking:
    models = dict.fromkeys([*presets, *typed])
    if len(models) > MAX_MODELS:
        raise LsqError(f"There are {len(models)} models and the limit is {MAX_MODELS}; compare fewer at a time.")
    fits, refusals, formulas = [], {}, len(models.keys() - PRESETS.keys())
    for model in models:
        try:
            # Formulas share the work of one fit. Presets need little, so each has its own allowance.
            with OneAllowance(1 if model in PRESETS else 1 / formulas):
                found = fit(model)
            if math.isnan(found.aicc):
                needed = found.n - found.df + 3 - found.known_sigma
                raise LsqError(f"Ranking {model} takes at least {needed} points and there are {found.n}; add data.")
            if found.misshapen and model not in typed:
                raise LsqError(f"The data lack the {model} shape.")
            fits.append(found)
        except LsqError as refusal:
            refusals[model] = refusal
    if not fits:
        raise next(iter(refusals.values()))
    fits.sort(key=lambda each: round(each.aicc, _AICC_PLACES))
    evidence = [math.exp((fits[0].aicc - each.aicc) / 2) for each in fits]

    notes = []
    if rivals := [each.model.name for each in fits[1:] if each.aicc - fits[0].aicc < _RIVAL]:
        best = fits[0].model.name
        notes.append(f"The data hardly favour {best} over {listed(rivals)}: AICc differs by less than {_RIVAL}.")
    if hurried := [each.model.name for each in fits if CUT_SHORT in each.solution.notes]:
        notes.append(f"The search reached its limit of work for {listed(hurried)}; compare fewer formulas at a time.")
    notes += [f"{model} is left out. {refusal}" for model, refusal in refusals.items() if model in typed]
    if unsuited := [model for model in refusals if model not in typed]:
        notes.append(f"Left out, as the data do not determine them or are too few to rank them: {listed(unsuited)}.")
    return Ranking(tuple(fits), tuple(each / sum(evidence) for each in evidence), tuple(notes))
