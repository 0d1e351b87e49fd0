"""Made-up tables of many curves, and the joint problem written out whole for scipy to solve."""

import csv
from dataclasses import dataclass

import numpy as np
import pytest
from scipy import optimize, stats

from tests.support.field_models import as_function
from tests.support.shared import SHARED

FOUR_PL = "bottom + (top - bottom)/(1 + (x/ec50)^hill)"


def reference_file(name):
    path = SHARED / "reference" / name
    if not path.exists():
        pytest.skip(f"the reference data {name} is not in a folder named shared beside the checkout")
    return path


def reference_columns(name):
    with reference_file(name).open(encoding="utf-8") as lines:
        return {header: cells for header, *cells in zip(*csv.reader(lines), strict=True)}


def curves(formula, truths, xs, noise, generator):
    """A long table, shuffled. `noise` is a standard deviation for each group, or one for all."""
    function = as_function(formula)
    ys = [
        function(x, truth) + generator.normal(0, sd, len(x))
        for truth, x, sd in zip(truths, xs, np.broadcast_to(noise, len(xs)), strict=True)
    ]
    labels = np.repeat(np.arange(len(xs)), list(map(len, xs)))
    order = generator.permutation(len(labels))
    return np.concatenate(xs)[order], np.concatenate(ys)[order], labels[order]


def dose_responses(count, generator, ragged=False):
    """x, y, the labels and each group's true values. Ragged groups also differ in their units of x and of y."""
    truths, xs, noise = [], [], []
    for _ in range(count):
        x, x_unit, y_unit = np.repeat(np.logspace(-3, 2, 10), 2), 1.0, 1.0
        if ragged:
            x = generator.choice(np.repeat(np.logspace(-3, 2, 12), 3), generator.integers(16, 33), replace=False)
            x_unit, y_unit = 10 ** generator.uniform(-6, 6, 2)
        xs.append(x * x_unit)
        noise.append(3 * y_unit)
        truths.append(
            {
                "bottom": generator.uniform(0, 20) * y_unit,
                "top": generator.uniform(90, 110) * y_unit,
                "ec50": 10 ** generator.uniform(-1.5, 0.5) * x_unit,
                "hill": generator.uniform(0.7, 1.6) * generator.choice([-1, 1]),
            }
        )
    return *curves(FOUR_PL, truths, xs, noise, generator), truths


class WholeProblem:
    """Every group's parameters in one vector. A parameter is keyed by its name and label, or by None if shared."""

    def __init__(self, formula, x, y, labels, truths, shared, root_weights=1.0):
        self.function, self.x, self.y, self.root_weights = as_function(formula), x, y, root_weights
        start = {
            (name, None if name in shared else label): value
            for label, truth in enumerate(truths)
            for name, value in truth.items()
        }
        self.keys, self.shared = list(start), shared
        self.places = {name: np.array([self.place(name, label) for label in labels.tolist()]) for name in truths[0]}
        self.units = np.abs(list(start.values()))
        solved = self._solved(self.residuals, np.sign(list(start.values())))
        self.best, self.rss, self.df = solved.x, 2 * solved.cost, len(y) - len(start)
        self.estimates = self.best * self.units
        self.covariance = np.linalg.inv(solved.jac.T @ solved.jac) * np.outer(self.units, self.units)
        self.covariance *= self.rss / self.df

    def place(self, name, label):
        return self.keys.index((name, None if name in self.shared else label))

    def fitted(self, shares):
        return self.function(self.x, {name: (shares * self.units)[rows] for name, rows in self.places.items()})

    def residuals(self, shares):
        return (self.fitted(shares) - self.y) * self.root_weights

    def estimate(self, name, label):
        return self.estimates[self.place(name, label)]

    def error(self, name, label):
        return np.sqrt(self.covariance.diagonal()[self.place(name, label)])

    def rise_at(self, name, label, value):
        """The least RSS with this parameter held, as a share of the way to the 95% limit."""
        place = self.place(name, label)
        share = value / self.units[place]
        held = self._solved(lambda rest: self.residuals(np.insert(rest, place, share)), np.delete(self.best, place))
        return (2 * held.cost / self.rss - 1) * self.df / stats.t.ppf(0.975, self.df) ** 2

    @staticmethod
    def _solved(residuals, start):
        return optimize.least_squares(residuals, start, "3-point", xtol=1e-15, ftol=1e-15, gtol=1e-15)


@dataclass(frozen=True)
class Screen:
    """A design for many dose-response curves, rising and falling. Sizes of y are in per cent of the top plateau."""

    doses: int = 10
    replicates: int = 2
    decades: float = 4.0
    controls: int = 0  # Wells with a dose of zero.
    noise: tuple[float, float] = (2, 5)
    reach: float = 0.25  # How far an EC50 may lie from the middle dose, as a share of the decades. 0.5 is the edge.
    inactive: float = 0.0  # The share of the curves that are flat.
    missing: float = 0.0  # The share of the points that are lost.
    own_doses: bool = False

    def drawn(self, count, generator):
        """x, y and a text label for each point, with the curves' rows interleaved; and each label's true values."""
        truths, xs = [], []
        for _ in range(count):
            unit = 10 ** generator.uniform(-2, 2) if self.own_doses else 1.0
            series = unit * np.logspace(-self.decades / 2, self.decades / 2, self.doses)
            x = np.r_[np.zeros(self.controls), series.repeat(self.replicates)]
            xs.append(x[generator.random(len(x)) >= self.missing])
            top, bottom = generator.uniform(90, 110), generator.uniform(0, 30)
            truths.append(
                {
                    "bottom": top - 0.1 if generator.random() < self.inactive else bottom,
                    "top": top,
                    "ec50": unit * 10 ** (self.decades * generator.uniform(-self.reach, self.reach)),
                    "hill": generator.uniform(0.6, 2) * generator.choice([-1, 1]),
                }
            )
        with np.errstate(divide="ignore"):
            x, y, codes = curves(FOUR_PL, truths, xs, generator.uniform(*self.noise, count), generator)
        names = np.array([f"compound {code}" for code in range(count)])
        return x, y, names[codes], dict(zip(names.tolist(), truths, strict=True))


SCREENS = {
    "10 doses in duplicate": Screen(),
    "with zero doses": Screen(controls=3),
    "ragged, each with its own doses": Screen(12, 3, controls=2, missing=0.15, own_doses=True),
    "100 points": Screen(25, 4),
    "8 points": Screen(8, 1, 3.5),
    "6 points": Screen(6, 1, 3),
    "10 to 15% noise": Screen(noise=(10, 15)),
    "EC50 up to and beyond the edge": Screen(reach=0.6),
    "a fifth inactive": Screen(inactive=0.2),
    "all of those": Screen(9, 3, controls=2, noise=(2, 15), reach=0.6, inactive=0.2, missing=0.1, own_doses=True),
}
