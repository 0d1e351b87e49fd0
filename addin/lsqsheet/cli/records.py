"""Results as plain records, and as the JSON that `--json` prints."""

import json
import math
from dataclasses import dataclass
from typing import Any

from lsqsheet.analysis.fits import Analysis, Comparison
from lsqsheet.analysis.results import shown
from lsqsheet.analysis.statistics import POINT_STATISTICS, STATISTICS
from lsqsheet.arrays import Floats
from lsqsheet.fitting import Fit, FTest
from lsqsheet.fitting.inference.statistics import adjusted

JsonObject = dict[str, Any]

_ESTIMATE = "estimate", "standard_error", "lower", "upper"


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


def fit_json(analysis: Analysis, answers: Answers, diagnostics: bool) -> str:
    return as_json(fit_record(analysis, answers, diagnostics))


def fit_record(analysis: Analysis, answers: Answers, diagnostics: bool) -> JsonObject:
    observations, fit = analysis.observations, analysis.fit
    record = described(fit) | {
        "x": [column.name for column in observations.x],
        "y": observations.y.name,
        "lod": fit.lod,
        "loq": fit.loq,
        "notes": answers.notes,
        "predictions": answers.predictions,
        "inverses": answers.inverses,
    }
    if diagnostics:
        record |= {name: statistic(fit).tolist() for name, statistic in POINT_STATISTICS.items()}
        record["places"] = list(map(observations.place, range(fit.n)))
    if fit.robust_weights is not None:
        record["robust_weights"] = fit.robust_weights.tolist()
    if analysis.request.versus:
        record["versus"] = described(analysis.versus)
    return record


def comparison_json(comparison: Comparison) -> str:
    ranked = zip(comparison.fits, comparison.shares, strict=True)
    best = comparison.fits[0].aicc
    return as_json([described(fit) | _against_the_rest(fit, best) | {"share": share} for fit, share in ranked])


def _against_the_rest(fit: Fit, best: float) -> JsonObject:
    """In one table, R² has one definition."""
    centred = fit.centred_r_squared
    allowing = adjusted(centred, fit.n - 1, fit.df) if fit.uncentred else fit.adjusted_r_squared
    return {"r_squared": centred, "adjusted_r_squared": allowing, "delta_aicc": fit.aicc - best}


def described(fit: Fit) -> JsonObject:
    test, anova = fit.lack_of_fit, fit.anova
    parameters = {term.name: _fields(term, *_ESTIMATE, "t", "p") for term in fit.terms}
    if len(fit.columns) > 1:
        for name, term in parameters.items():
            term["vif"] = fit.vif.get(name)
    return {
        "model": fit.model.name,
        "equation": fit.equation,
        **{name: statistic.of(fit) for name, statistic in STATISTICS.items()},
        **_fields(fit, "r", "chi_squared", "reduced_chi_squared", "chi_squared_p", "level"),
        "origin": fit.model.origin,
        "parameters": parameters,
        "derived": {term.name: _fields(term, *_ESTIMATE) for term in fit.derived},
        "beyond_doses": fit.beyond_doses or None,
        "lack_of_fit": test and described_test(test),
        "anova": anova and _fields(anova, "regression_ss", "regression_df", "residual_ss", "residual_df"),
    }


def described_test(test: FTest) -> JsonObject:
    return _fields(test, "f", "df1", "df2", "p")


def _fields(source: object, *names: str) -> JsonObject:
    return {name: getattr(source, name) for name in names}


def as_json(record: Any) -> str:
    return json.dumps(_with_nulls(record), indent=2, allow_nan=False)


def _with_nulls(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _with_nulls(each) for key, each in value.items()}
    if isinstance(value, list):
        return list(map(_with_nulls, value))
    return None if isinstance(value, float) and not math.isfinite(value) else value
