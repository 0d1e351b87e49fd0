"""Results as plain records, and as the JSON that `--json` prints."""

import json
import math
from dataclasses import dataclass
from typing import Any

from lsqsheet.analysis.fits import Analysis, Comparison
from lsqsheet.analysis.results import STATISTICS, shown
from lsqsheet.arrays import Floats
from lsqsheet.fitting import Fit

JsonObject = dict[str, Any]


@dataclass(frozen=True)
class Answers:
    """To --predict and --inverse. `notes` are all of them: the reader's, the fit's and the answers' own."""

    predictions: list[JsonObject]
    inverses: list[JsonObject]
    mean: bool
    notes: list[str]


def answers(analysis: Analysis, xs: Floats, ys: Floats, mean: bool) -> Answers:
    fit, notes = analysis.fit, list(analysis.notes)
    found: list[list[JsonObject]] = []
    for given, values, sought, answer in (("x", xs, "y", fit.predict_limits), ("y", ys, "x", fit.inverse_limits)):
        found.append([])
        if len(values):
            limits = answer(values, mean, lambda value, place: shown(value, analysis.observations.x[place]))
            asked = values.ravel() if values.size == len(values) else values
            rows = zip(asked.tolist(), limits.value.tolist(), limits.lower.tolist(), limits.upper.tolist(), strict=True)
            found[-1] = [dict(zip((given, sought, "lower", "upper"), row, strict=True)) for row in rows]
            notes += limits.notes
    return Answers(found[0], found[1], mean, list(dict.fromkeys(notes)))


def fit_json(analysis: Analysis, answers: Answers) -> str:
    observations, fit = analysis.observations, analysis.fit
    record = _described(fit) | {
        "x": [column.name for column in observations.x],
        "y": observations.y.name,
        "notes": answers.notes,
        "predictions": answers.predictions,
        "inverses": answers.inverses,
    }
    if analysis.request.versus:
        record["versus"] = _described(analysis.versus)
    return _json(record)


def comparison_json(comparison: Comparison) -> str:
    ranked = zip(comparison.fits, comparison.shares, strict=True)
    best = comparison.fits[0].aicc
    return _json([_described(fit) | {"delta_aicc": fit.aicc - best, "share": share} for fit, share in ranked])


def _described(fit: Fit) -> JsonObject:
    parts = ("estimate", "standard_error", "lower", "upper", "t", "p")
    return {
        "model": fit.model.name,
        "equation": fit.equation,
        **{name: statistic.of(fit) for name, statistic in STATISTICS.items()},
        "level": fit.level,
        "origin": fit.model.origin,
        "parameters": {term.name: {part: getattr(term, part) for part in parts} for term in fit.terms},
        "anova": fit.anova and vars(fit.anova),
    }


def _json(record: Any) -> str:
    return json.dumps(_with_nulls(record), indent=2, allow_nan=False)


def _with_nulls(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _with_nulls(each) for key, each in value.items()}
    if isinstance(value, list):
        return list(map(_with_nulls, value))
    return None if isinstance(value, float) and not math.isfinite(value) else value
