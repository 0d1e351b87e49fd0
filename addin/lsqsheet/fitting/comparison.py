"""Several models on the same data, ranked by AICc."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from lsqsheet.arrays import Floats
from lsqsheet.errors import LsqError, listed
from lsqsheet.fitting.models.presets import PRESETS
from lsqsheet.fitting.result import Fit

MAX_MODELS = 50


@dataclass(frozen=True)
class Ranking:
    """Best first. A share is a model's Akaike weight: the evidence for it, among those tried."""

    fits: tuple[Fit, ...]
    shares: tuple[float, ...]
    notes: tuple[str, ...]


def suitable_presets(x: Sequence[Floats]) -> list[str]:
    if len(x) > 1:
        return ["line", "origin"]
    return [name for name, preset in PRESETS.items() if preset.suits(x[0])]


def rank(presets: Sequence[str], typed: Sequence[str], fit: Callable[[str], Fit]) -> Ranking:
    """A model that cannot be fitted is left out. One that the user `typed` gets its reason in a note."""
    models = dict.fromkeys([*presets, *typed])
    if len(models) > MAX_MODELS:
        raise LsqError(f"There are {len(models)} models and the limit is {MAX_MODELS}; compare fewer at a time.")
    fits, refusals = [], {}
    for model in models:
        try:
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
    fits.sort(key=lambda each: round(each.aicc, 6))  # Equal models stay in the order given.
    evidence = [math.exp((fits[0].aicc - each.aicc) / 2) for each in fits]

    notes = []
    if rivals := [each.model.name for each in fits[1:] if each.aicc - fits[0].aicc < 2]:
        notes.append(f"The data hardly favour {fits[0].model.name} over {listed(rivals)}: AICc differs by less than 2.")
    notes += [f"{model} is left out. {refusal}" for model, refusal in refusals.items() if model in typed]
    if unsuited := [model for model in refusals if model not in typed]:
        notes.append(f"Left out, as the data do not determine them or are too few to rank them: {listed(unsuited)}.")
    return Ranking(tuple(fits), tuple(each / sum(evidence) for each in evidence), tuple(notes))
