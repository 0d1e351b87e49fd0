"""Small experiments with known truths, for simulations. Several are poor on purpose, as real ones are."""

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np

from lsqsheet.fitting.models.model import read_model
from tests.support.field_models import PRESET_TRUTHS, preset_truth, values_of


def four_pl(x, bottom, top, ec50, hill):
    return bottom + (top - bottom) / (1 + (x / ec50) ** hill)


@dataclass(frozen=True)
class Design:
    """`scatter` is the standard deviation of a reading, or with `relative` its share of the true y."""

    model: str
    curve: Callable
    truth: dict
    x: np.ndarray
    scatter: float
    of_interest: str  # A parameter, a formula of them, or "x" for a reading that is read back.
    relative: bool = False
    options: dict = field(default_factory=dict)
    unknown: float = 0.0  # The true x of that reading.

    def readings(self, generator, x):
        true = self.curve(x, **self.truth)
        return true + generator.normal(size=len(x)) * self.scatter * (true if self.relative else 1)

    def sample(self, generator):
        sigma_x = self.options.get("sigma_x", 0)
        return self.x + generator.normal(size=len(self.x)) * sigma_x, self.readings(generator, self.x)


def line(x, slope, intercept):
    return slope * x + intercept


def saturation(x, Vmax, Km):
    return Vmax * x / (Km + x)


def decay(x, a, k, c):
    return a * np.exp(-k * x) + c


RISING = {"bottom": 5.0, "top": 100.0, "ec50": 3.0, "hill": -1.0}
DOSES = np.geomspace(0.01, 1000, 8).repeat(2)
DECAY = "a*EXP(-k*x) + c", decay, {"a": 10.0, "k": 0.3, "c": 2.0}
ENZYME = "michaelis-menten", saturation, {"Vmax": 10.0, "Km": 4.0}
STANDARDS = np.array([1.0, 2, 5, 10, 20, 50, 100])

DESIGNS = {
    "EC50, both plateaus": Design("4pl", four_pl, RISING, DOSES, 4, "ec50"),
    "EC50, no top plateau": Design("4pl", four_pl, RISING, np.geomspace(0.01, 10, 7).repeat(2), 4, "ec50"),
    "top, no top plateau": Design("4pl", four_pl, RISING, np.geomspace(0.01, 10, 7).repeat(2), 4, "top"),
    "Hill slope, single readings": Design("4pl", four_pl, RISING, np.geomspace(0.03, 300, 9), 4, "hill"),
    "Km, far from saturation": Design(*ENZYME, np.linspace(0.5, 4, 8), 0.3, "Km"),
    "Vmax/Km": Design(*ENZYME, np.array([0.5, 1, 2, 4, 8, 16]), 0.5, "Vmax/Km"),
    "half-life, short record": Design(*DECAY, np.linspace(0, 5, 9), 0.3, "LN(2)/k"),
    "oxygen demand, six points": Design(
        "A*(1 - EXP(-k*x))", lambda x, A, k: A * (1 - np.exp(-k * x)), {"A": 19.0, "k": 0.53},
        np.array([1.0, 2, 3, 4, 5, 7]), 2.5, "k",
    ),
    "factor of an exponential": Design(
        "exponential", lambda x, a, b: a * np.exp(b * x), {"a": 1.0, "b": 0.5}, np.linspace(3, 8, 7), 3, "a"
    ),
    "width of a peak": Design(
        "gaussian", lambda x, amplitude, mean, sd: amplitude * np.exp(-0.5 * ((x - mean) / sd) ** 2),
        {"amplitude": 5.0, "mean": 4.2, "sd": 1.3}, np.linspace(0, 9, 12), 0.5, "sd",
    ),
    "1/slope, a vague line": Design("line", line, {"slope": 1.0, "intercept": 2.0}, np.arange(6.0), 1.2, "1/slope"),
    "slope, 1/y^2, 20% scatter": Design(
        "line", line, {"slope": 8.0, "intercept": 3.0}, STANDARDS.repeat(3), 0.2, "slope", True, {"weights": "1/y^2"}
    ),
    "EC50, 1/y^2, 10% scatter": Design("4pl", four_pl, RISING, DOSES, 0.1, "ec50", True, {"weights": "1/y^2"}),
    "x read back near a plateau": Design("4pl", four_pl, RISING, DOSES, 4, "x", unknown=20.0),
    "rate, robust": Design(*DECAY, np.linspace(0, 12, 24), 0.3, "k", options={"robust": True}),
    "slope, errors in x": Design(
        "line", line, {"slope": 2.0, "intercept": 1.0}, np.arange(10.0), 0.5, "slope",
        options={"sigma": 0.5, "sigma_x": 0.6},
    ),
}  # fmt: skip


# Each nonlinear preset on data as its users would collect them: dilutions, replicates, uneven times, any units

CURVES = [name for name in PRESET_TRUTHS if not read_model(name, ("x",)).linear]
_IN_UNITS_OF_Y = {"a", "c", "amplitude", "top", "bottom", "Vmax", "offset", "plateau", "intercept", "slope", "y"}


def _doses(u, rows):
    """A series of dilutions, read once, twice or three times, and sometimes a blank; and an EC50 well within it."""
    replicates, unit, decades = int(u(1, 4 if rows >= 24 else 3)), 10 ** u(-9, 3), u(3, 5)
    x = unit * np.logspace(-decades / 2, decades / 2, max(rows // replicates, 8))
    return x.repeat(replicates), unit * 10 ** u(-0.4, 0.4)


def _times(u, rows):
    """From 0 or soon after, evenly or not; and their span."""
    span, first = 10 ** u(-2, 4), u(0.01, 0.05) * (u(0, 1) < 0.5)
    jitter = u(-0.45, 0.45, rows) / rows * (u(0, 1) < 0.5)
    return span * np.abs(np.linspace(first, 1, rows) + jitter), span


def _either_sign(u):
    return np.sign(u(-1, 1))


def _dose_response(name, u, rows):
    x, ec50 = _doses(u, rows)
    hill = _either_sign(u) * (1 if name == "3pl" else u(0.8, 2))
    if name == "4pl-log":
        return np.log10(x), [u(0.02, 0.2), u(0.8, 1.2), np.log10(ec50), hill]
    if u(0, 1) < 0.3:
        x[x == x[0]] = 0
    return x, [u(0.02, 0.2), u(0.8, 1.2), ec50, hill, *[2 ** u(-1.2, 1.2)] * (name == "5pl")]


def _design(name, u, rows):
    """x, and the true parameters for a y of about 1."""
    if name[1:3] == "pl" or name == "dose-response":
        return _dose_response(name, u, rows)
    x, span = _times(u, rows)
    if name == "power" or (name in ("two-phase-decay", "absorption", "michaelis-menten") and u(0, 1) < 0.7):
        x = span * np.geomspace(u(0.005, 0.03), 1, rows)
    cycles = u(1.5, np.clip(rows / 5, 1.6, 5))
    truths = {
        "exponential": [1, _either_sign(u) * u(1, 5) / span],
        "exponential-offset": [_either_sign(u), np.exp(-u(2, 6) / span), u(0.1, 2)],
        "power": [1, u(0.3, 2.5) if u(0, 1) < 0.7 else -u(0.3, 1)],
        "logistic": [1, u(7, 20) / span, u(0.3, 0.6) * span],
        "michaelis-menten": [1, u(0.05, 0.4) * span],
        "gaussian": [1, u(0.3, 0.7) * span, u(0.06, 0.2) * span],
        "sine": [1, span / cycles, u(-3, 3), u(-2, 2)],
        "segmented": [u(1, 2), u(1, 3) / span, u(0.3, 0.7) * span, u(-2, 0.2) / span],
        "decay": [1, u(2, 8) / span, u(0.05, 0.5)],
        "two-phase-decay": [u(0.5, 1), u(2.5, 4) / span, u(0.7, 2), u(20, 40) / span, u(0.05, 0.3)],
        "absorption": [1, u(2, 4) / span, u(12, 40) / span],
        "gompertz": [1, u(5, 14) / span, u(0.2, 0.5) * span],
        "peak": [1, u(0.35, 0.65) * span, u(0.05, 0.12) * span, u(-0.4, 0.4) / span, u(0.1, 1)],
        "damped-sine": [1, u(0.7, 3) / span, span / cycles, u(-3, 3), u(-1, 1)],
    }
    return x, truths[name]


def experiment(name, generator, rows=(20, 31), noise=(0.01, 0.05)):
    """x, y and the true parameters. The noise is a share of y's range, and some experiments are out of order."""
    u, unit = generator.uniform, 10 ** generator.uniform(-2, 4)
    formula, usual = preset_truth(name)
    x, values = _design(name, u, int(generator.integers(*rows)))
    truth = {
        key: value * (unit if key.rstrip("12").split("_")[0] in _IN_UNITS_OF_Y else 1)
        for key, value in zip(usual, map(np.float64, values), strict=True)
    }
    x = generator.permutation(x) if u(0, 1) < 0.3 else x
    clean = values_of(formula, truth, x)
    return x, clean + generator.normal(0, u(*noise) * np.ptp(clean), len(x)), truth
