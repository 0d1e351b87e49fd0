"""The models that have names. To add one, add a row to PRESETS."""

import math
import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import KW_ONLY, dataclass, field

from lsqsheet.arrays import Floats
from lsqsheet.errors import LsqError, nearest
from lsqsheet.fitting.models import doses
from lsqsheet.fitting.models.doses import Constraints
from lsqsheet.fitting.models.origin import OriginRule, for_damped_wave, for_exponential, for_polynomial, for_wave
from lsqsheet.fitting.points import Points

MAX_DEGREE = 20


@dataclass(frozen=True)
class Preset:
    formula: str
    summary: str
    _: KW_ONLY
    # For which x values `compare` tries it unasked.
    suits: Callable[[Floats], bool] = lambda x: False
    # When to measure x from elsewhere.
    origin: OriginRule | None = None
    # If one of these is not, the curve is the best fit but lacks the shape that its name promises.
    positive: tuple[str, ...] = ()
    # What its users report, as formulas in the parameters.
    derived: Mapping[str, str] = field(default_factory=dict, hash=False)
    # The parameter that is a dose, in the units of x.
    dose: str | None = None
    # Those of the derived quantities that are doses too, and depend on more than that parameter.
    derived_doses: tuple[str, ...] = ()
    # Refuses an x, given with its header, that is not what the model means by x.
    check_x: Callable[[Floats, str], None] | None = None
    # Its own held values and bounds. Where there is a choice of them, the likeliest comes first.
    constraints: Callable[[Points], list[Constraints]] | None = None
    # What to do when the data do not determine it.
    advice: str | None = None
    # Notes on a fit, from its parameters' values.
    remarks: Callable[[Mapping[str, float]], Iterable[str]] = lambda values: ()


def _polynomial(degree: int, summary: str) -> Preset:
    formula = " + ".join(["c0", "c1*x", *(f"c{power}*x^{power}" for power in range(2, degree + 1))][: degree + 1])
    return Preset(formula, summary, suits=lambda x: degree <= 3, origin=for_polynomial)


def _positive(x: Floats) -> bool:
    return bool(x.min() > 0)


def _doses(x: Floats) -> bool:
    """Amounts that start near zero, as dates and years do not."""
    return bool(0 <= x.min() < x.max() / 2)


def _always(x: Floats) -> bool:
    return True


def _above(greater: str, lesser: str) -> Callable[[Points], list[Constraints]]:
    return lambda points: [Constraints({}, {f"{greater} - {lesser}": (0.0, math.inf)})]


_FOUR_PARAMETERS = "bottom + (top - bottom)/(1 + (x/ec50)^hill)"
_KEEP_IN_BOUNDS = "use the model dose-response, which keeps hill and ec50 within the usual bounds, or fix top or bottom"

PRESETS = {
    "line": Preset(
        "slope*x + intercept",
        "A straight line, also called linear; with several x columns, multiple regression",
        suits=_always,
    ),
    "origin": Preset("slope*x", "A straight line through (0, 0)"),
    "endpoints": Preset(
        "slope*x + intercept", "The line through the points of least and greatest x: an estimate by hand, not a fit"
    ),
    "mean": Preset("mean", "The mean of y, whatever x is: what any model has to beat", suits=_always),
    "quadratic": _polynomial(2, "A parabola"),
    "cubic": _polynomial(3, "A polynomial of degree 3"),
    "poly4": _polynomial(4, f"A polynomial of degree 4; likewise poly5 to poly{MAX_DEGREE}"),
    "segmented": Preset(
        "y_at_break + slope1*MIN(x - break, 0) + slope2*MAX(x - break, 0)",
        "Two lines that meet at a break: a broken stick",
        derived={"intercept": "y_at_break - slope1*break", "slope_change": "slope2 - slope1"},
        advice="use a line if they show no break, or add data so that each side has two distinct x",
    ),
    "exponential": Preset("a*EXP(b*x)", "Growth or decay at a steady rate", suits=_always, origin=for_exponential),
    "exponential-offset": Preset(
        "a*b^x + c", "Growth or decay from a level, or towards one", suits=_always, origin=for_exponential
    ),
    "decay": Preset(
        "amplitude*EXP(-k*x) + plateau",
        "Decay to a plateau, with its half-life",
        origin=for_exponential,
        positive=("k",),
        derived={"half_life": "LN(2)/k", "time_constant": "1/k"},
        advice="fix plateau, or add data from where the curve levels off",
    ),
    "two-phase-decay": Preset(
        "amplitude_slow*EXP(-k_slow*x) + amplitude_fast*EXP(-k_fast*x) + plateau",
        "A fast and a slow decay to a plateau, with both half-lives",
        origin=for_exponential,
        positive=("k_slow", "k_fast"),
        derived={
            "half_life_slow": "LN(2)/k_slow",
            "half_life_fast": "LN(2)/k_fast",
            "percent_fast": "100*amplitude_fast/(amplitude_fast + amplitude_slow)",
        },
        constraints=_above("k_fast", "k_slow"),
        advice="use the model decay, which has one phase, or fix plateau",
    ),
    "absorption": Preset(
        "amplitude*(EXP(-ke*x) - EXP(-ka*x))",
        "The rise and fall after an oral dose, with ka above ke",
        positive=("ke",),
        derived={
            "half_life": "LN(2)/ke",
            "tmax": "LN(ka/ke)/(ka - ke)",
            "cmax": "amplitude*(1 - ke/ka)*(ke/ka)^(ke/(ka - ke))",
            "auc": "amplitude*(1/ke - 1/ka)",
        },
        constraints=_above("ka", "ke"),
        advice="type a*x*EXP(-k*x) if the two rates are alike, or use the model decay if the data miss the rise",
    ),
    "power": Preset("a*x^b", "A power law", suits=_doses),
    "logarithmic": Preset("a*LN(x) + b", "A fixed step in y for each doubling of x", suits=_positive),
    "3pl": Preset(
        _FOUR_PARAMETERS,
        "4pl with hill held at 1, or at -1 for a rising curve",
        dose="ec50",
        check_x=doses.require_doses,
        constraints=doses.unit_hill,
        advice=_KEEP_IN_BOUNDS,
    ),
    "4pl": Preset(
        _FOUR_PARAMETERS,
        "Dose and response, with top above bottom; hill is negative for a rising curve",
        suits=_doses,
        dose="ec50",
        check_x=doses.require_doses,
        advice=_KEEP_IN_BOUNDS,
    ),
    "5pl": Preset(
        f"{_FOUR_PARAMETERS}^asymmetry",
        "4pl with one end steeper than the other",
        positive=("asymmetry",),
        derived={"halfway_dose": "ec50*(2^(1/asymmetry) - 1)^(1/hill)"},
        derived_doses=("halfway_dose",),
        dose="ec50",
        check_x=doses.require_doses,
        advice="fix asymmetry, or use the model 4pl or dose-response",
        remarks=doses.on_asymmetry,
    ),
    "4pl-log": Preset(
        "bottom + (top - bottom)/(1 + 10^((x - log_ec50)*hill))",
        "4pl where x is the base-10 logarithm of the dose",
        derived={"ec50": "10^log_ec50"},
        dose="log_ec50",
        check_x=doses.require_logarithms,
        advice="fix top, bottom or hill, or give hill and log_ec50 bounds",
    ),
    "dose-response": Preset(
        _FOUR_PARAMETERS,
        "4pl for a screen: hill of size {:g} to {:g}, ec50 within {} times the doses".format(
            *doses.HILL_SIZES, doses.REACH
        ),
        dose="ec50",
        check_x=doses.require_doses,
        constraints=doses.usual_bounds,
        advice="fix top or bottom, or add doses",
    ),
    "logistic": Preset(
        "top/(1 + EXP(-rate*(x - midpoint)))", "An S-shaped curve between 0 and a ceiling", suits=_always
    ),
    "gompertz": Preset(
        "top*EXP(-EXP(-rate*(x - inflection)))",
        "Growth that nears its ceiling more slowly than it began, with its lag",
        derived={"max_slope": "top*rate/EXP(1)", "lag": "inflection - 1/rate"},
    ),
    "michaelis-menten": Preset("Vmax*x/(Km + x)", "Saturation, as in enzyme kinetics", suits=_doses, positive=("Km",)),
    "gaussian": Preset("amplitude*EXP(-0.5*((x - mean)/sd)^2)", "A bell-shaped peak", suits=_always),
    "peak": Preset(
        "amplitude*EXP(-0.5*((x - mean)/sd)^2) + slope*x + intercept",
        "A Gaussian on a sloping baseline, with its area and its full width at half maximum",
        derived={"area": "amplitude*ABS(sd)*SQRT(2*PI())", "fwhm": "ABS(sd)*SQRT(8*LN(2))"},
    ),
    "sine": Preset(
        "amplitude*SIN(2*PI()*x/period + phase) + offset",
        "A steady oscillation",
        suits=lambda x: len(x) >= 10,  # Some sine passes close to any handful of points.
        origin=for_wave,
    ),
    "damped-sine": Preset(
        "amplitude*EXP(-k*x)*SIN(2*PI()*x/period + phase) + offset",
        "An oscillation that dies away, with its frequency and damping",
        origin=for_damped_wave,
        positive=("k",),
        derived={
            "frequency": "1/period",
            "time_constant": "1/k",
            "damping_ratio": "k/SQRT(k^2 + (2*PI()/period)^2)",
        },
    ),
}
_OTHER_NAMES = {"linear": "line"}


def find_preset(text: str) -> tuple[str, Preset] | None:
    """The preset that `text` names, in any letter case, with its proper name."""
    name = re.sub(r"[\s_–]+", "-", text.strip().lower())
    name = _OTHER_NAMES.get(name, name)
    if name in PRESETS:
        return name, PRESETS[name]
    if degree := re.fullmatch(r"poly-?([0-9]{1,9})", name):
        if int(degree[1]) > MAX_DEGREE:
            raise LsqError(f"A polynomial's degree can be at most {MAX_DEGREE}, so choose a lower one than {name}.")
        return name, _polynomial(int(degree[1]), f"A polynomial of degree {degree[1]}")
    return None


def unknown_preset(text: str) -> LsqError:
    beginning = [name for name in PRESETS if len(text) > 2 and name.startswith(text.strip().lower())]
    guess = beginning[0] if beginning else nearest(text.strip(), PRESETS)
    if re.fullmatch(r"(?i)\s*([eilg][cdi]-?50|hill|sigmoid(al)?)\s*", text):
        guess = "4pl"
    advice = f'did you mean "{guess}"?' if guess else f"choose one of {', '.join(PRESETS)}, or type a formula in x."
    return LsqError(f'"{" ".join(text.split())[:60]}" is neither a preset nor a formula with x in it; {advice}')
