"""The figures of a fit that have names, and finding one by its name, as LSQ_STAT does."""

import math
import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass

from lsqsheet.analysis.fits import Analysis
from lsqsheet.arrays import Floats
from lsqsheet.errors import LsqError
from lsqsheet.expression import names
from lsqsheet.fitting import Fit, Term


@dataclass(frozen=True)
class Statistic:
    label: str
    meaning: str
    of: Callable[[Fit], float]


STATISTICS = {
    "n": Statistic("n", "Points fitted", lambda fit: fit.n),
    "df": Statistic("df", "Degrees of freedom: points less parameters", lambda fit: fit.df),
    "rss": Statistic("RSS", "Sum of squared residuals, each times its weight", lambda fit: fit.rss),
    "root_rss": Statistic("root RSS", "√RSS", lambda fit: fit.root_rss),
    "rmse": Statistic("RMSE", "√(RSS/n)", lambda fit: fit.rmse),
    "residual_sd": Statistic("residual SD", "√(RSS/df), LINEST's standard error of y", lambda fit: fit.residual_sd),
    "r_squared": Statistic("R²", "R-squared: the share of y's variation that is explained", lambda fit: fit.r_squared),
    "adjusted_r_squared": Statistic("adjusted R²", "R², allowing for the terms", lambda fit: fit.adjusted_r_squared),
    "aicc": Statistic("AICc", "Lower is better, among models of the same data", lambda fit: fit.aicc),
    "f": Statistic("F", "Of a linear model against the mean", lambda fit: fit.anova.f if fit.anova else math.nan),
    "f_p": Statistic("p of F", "The p-value of F", lambda fit: fit.anova.p if fit.anova else math.nan),
}

# These exist for some fits only. LSQ_FIT shows those that do beside the others.
FURTHER_STATISTICS = {
    "r": Statistic("r", "Correlation of y with x, or for a curve with the fitted y", lambda fit: fit.r),
    "centred_r_squared": Statistic(
        "R² from the mean",
        "For a linear model with no intercept, whose R² is otherwise LINEST's",
        lambda fit: fit.centred_r_squared if fit.uncentred else math.nan,
    ),
    "chi2": Statistic("χ²", "Chi-squared, when sigma is known", lambda fit: fit.chi_squared),
    "reduced chi2": Statistic("reduced χ²", "χ²/df, near 1 if sigma is right", lambda fit: fit.reduced_chi_squared),
    "chi2 p": Statistic("p of χ²", "The p-value of χ²", lambda fit: fit.chi_squared_p),
    "lack of fit p": Statistic(
        "p of lack of fit",
        "When x repeats: small if the curve misses the replicates' means",
        lambda fit: fit.lack_of_fit.p if fit.lack_of_fit else math.nan,
    ),
}

# These are given only when asked for.
DETECTION_LIMITS = {
    "lod": Statistic("LOD", "Limit of detection: for a line, 3.3 residual SDs over the slope", lambda fit: fit.lod),
    "loq": Statistic("LOQ", "Limit of quantification: likewise with 10", lambda fit: fit.loq),
}
POINT_STATISTICS: dict[str, Callable[[Fit], Floats]] = {
    "leverage": lambda fit: fit.leverage,
    "studentized": lambda fit: fit.studentized,
    "cooks_distance": lambda fit: fit.cooks_distance,
}

_TERM_PARTS = {
    "estimate": "estimate",
    "se": "standard_error",
    "standard error": "standard_error",
    "lower": "lower",
    "upper": "upper",
    "t": "t",
    "p": "p",
    "vif": "vif",
}
_OTHER_NAMES = {
    "r2": "r_squared",
    "rsq": "r_squared",
    "adjusted_r2": "adjusted_r_squared",
    "adj_r2": "adjusted_r_squared",
    "chi_squared": "chi2",
    "reduced_chi_squared": "reduced_chi2",
    "chi_squared_p": "chi2_p",
    "cook's_distance": "cooks_distance",
}


def named_value(analysis: Analysis, name: str) -> float | str | Floats | None:
    """None for an unknown name. A term spelled exactly wins, so that a model may call one of its own n."""
    fit, key = analysis.fit, _key(name)
    if name in fit.parameters and name != fit.model.dose:
        return fit.parameters[name]
    if name not in fit.parameters and name not in fit.job.derived:
        key = _OTHER_NAMES.get(key, key)
        if statistic := _BY_KEY.get(key):
            return statistic.of(fit)
        if key in POINT_STATISTICS:
            return POINT_STATISTICS[key](fit)
        if key in ("equation", "notes"):
            return fit.equation if key == "equation" else " ".join(analysis.notes)
    # "p-a" is a difference before it is the p of a.
    first, second = (_formula_term, _named_term) if re.search("[-+*/^]", name) else (_named_term, _formula_term)
    term, part = first(fit, name) or second(fit, name) or (None, "")
    if term is None:
        return None
    if part == "vif":
        return fit.vif.get(term.name, math.nan)
    return float(getattr(term, part)) if part else fit.shown_estimate(term)


def _named_term(fit: Fit, name: str) -> tuple[Term, str] | None:
    """The term, and which of its figures if the name has a word for one before or after it."""
    terms = (*fit.terms, *fit.derived)
    for spell in (lambda text: re.sub(r"[\s_.()]+", "_", text).strip("_"), _key):
        wanted = spell(name)
        found = [(term, "") for term in terms if spell(term.name) == wanted] or [
            (term, part)
            for term in terms
            for word, part in _TERM_PARTS.items()
            if wanted in (spell(f"{word} {term.name}"), spell(f"{term.name} {word}"))
        ]
        if len(found) == 1:
            return found[0]
    return None


def _formula_term(fit: Fit, name: str) -> tuple[Term, str] | None:
    """`upper LN(2)/k`. If the first word is a parameter, as in `p - q`, it is part of the formula."""
    first, _, rest = name.partition(" ")
    part = "" if first in fit.parameters else _TERM_PARTS.get(first.lower(), "")
    with suppress(LsqError):
        term = fit.derive(rest if part else name)
        if names(term.expression):
            return term, part
    return None


def _key(name: str) -> str:
    """A hyphen joins words, but any other minus sign, like a power, is part of a formula."""
    plain = re.sub(r"(?<=r)\^2$|²", "2", name.casefold())
    return re.sub(r"(?:[\s_.()]|(?<=\w)-(?=\w))+", "_", plain).strip("_")


_BY_KEY = {
    _key(spelling): statistic
    for name, statistic in (STATISTICS | FURTHER_STATISTICS | DETECTION_LIMITS).items()
    for spelling in (name, statistic.label)
}
