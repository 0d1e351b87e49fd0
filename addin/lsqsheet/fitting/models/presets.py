"""The models that have names. To add one, add a row to PRESETS."""

import re
from collections.abc import Callable
from dataclasses import dataclass

from lsqsheet.arrays import Floats
from lsqsheet.errors import LsqError, nearest
from lsqsheet.fitting.models.origin import OriginRule, for_exponential, for_polynomial, for_wave

MAX_DEGREE = 20


@dataclass(frozen=True)
class Preset:
    """`suits` says for which x values `compare` tries the model. `origin` says when to measure x from elsewhere.

    If a parameter listed as `positive` is not, the curve is the best fit but lacks the shape that its name promises.
    """

    formula: str
    summary: str
    suits: Callable[[Floats], bool] = lambda x: True
    origin: OriginRule | None = None
    positive: tuple[str, ...] = ()


def _polynomial(degree: int, summary: str) -> Preset:
    formula = " + ".join(["c0", "c1*x", *(f"c{power}*x^{power}" for power in range(2, degree + 1))][: degree + 1])
    return Preset(formula, summary, suits=lambda x: degree <= 3, origin=for_polynomial)


def _positive(x: Floats) -> bool:
    return bool(x.min() > 0)


def _doses(x: Floats) -> bool:
    """Amounts that start near zero, as dates and years do not."""
    return bool(0 <= x.min() < x.max() / 2)


PRESETS = {
    "line": Preset("slope*x + intercept", "A straight line; with several x columns, multiple regression"),
    "origin": Preset("slope*x", "A straight line through (0, 0)", suits=lambda x: False),
    "endpoints": Preset(
        "slope*x + intercept",
        "The line through the points of least and greatest x: an estimate by hand, not a fit",
        suits=lambda x: False,
    ),
    "mean": Preset("mean", "The mean of y, whatever x is: what any model has to beat", suits=lambda x: False),
    "quadratic": _polynomial(2, "A parabola"),
    "cubic": _polynomial(3, "A polynomial of degree 3"),
    "poly4": _polynomial(4, f"A polynomial of degree 4; likewise poly5 to poly{MAX_DEGREE}"),
    "exponential": Preset("a*EXP(b*x)", "Growth or decay at a steady rate", origin=for_exponential),
    "exponential-offset": Preset("a*b^x + c", "Growth or decay from a level, or towards one", origin=for_exponential),
    "power": Preset("a*x^b", "A power law", suits=_doses),
    "logarithmic": Preset("a*LN(x) + b", "A fixed step in y for each doubling of x", suits=_positive),
    "4pl": Preset(
        "bottom + (top - bottom)/(1 + (x/ec50)^hill)",
        "Dose and response, with top above bottom; hill is negative for a rising curve",
        suits=_doses,
    ),
    "logistic": Preset("top/(1 + EXP(-rate*(x - midpoint)))", "An S-shaped curve between 0 and a ceiling"),
    "michaelis-menten": Preset("Vmax*x/(Km + x)", "Saturation, as in enzyme kinetics", suits=_doses, positive=("Km",)),
    "gaussian": Preset("amplitude*EXP(-0.5*((x - mean)/sd)^2)", "A bell-shaped peak"),
    "sine": Preset(
        "amplitude*SIN(2*PI()*x/period + phase) + offset",
        "A steady oscillation",
        suits=lambda x: len(x) >= 10,  # Some sine passes close to any handful of points.
        origin=for_wave,
    ),
}


def find_preset(text: str) -> tuple[str, Preset] | None:
    """The preset that `text` names, in any letter case, with its proper name."""
    name = re.sub(r"[\s_–]+", "-", text.strip().lower())
    if name in PRESETS:
        return name, PRESETS[name]
    if degree := re.fullmatch(r"poly-?([0-9]{1,9})", name):
        if int(degree[1]) > MAX_DEGREE:
            raise LsqError(f"A polynomial's degree can be at most {MAX_DEGREE}, so choose a lower one than {name}.")
        return name, _polynomial(int(degree[1]), f"A polynomial of degree {degree[1]}")
    return None


def unknown_preset(text: str) -> LsqError:
    beginning = [name for name in PRESETS if name.startswith(text.strip().lower())]
    guess = beginning[0] if beginning else nearest(text.strip(), PRESETS)
    advice = f'did you mean "{guess}"?' if guess else f"choose one of {', '.join(PRESETS)}, or type a formula in x."
    return LsqError(f'"{" ".join(text.split())[:60]}" is neither a preset nor a formula with x in it; {advice}')
