"""Small experiments with known truths, for simulations. Several are poor on purpose, as real ones are."""

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np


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
