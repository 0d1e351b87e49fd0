"""How often 95% limits hold the truth, beside scipy's symmetric ones; and how often a fit gets a note.

A refused fit gives no limits, so coverage is counted among the rest. scipy starts from the truth, gets the weights
from the readings, as its users give them, and has the delta method for anything but a parameter.
"""

import sys
import warnings

import numpy as np
from scipy import optimize, stats

import lsqsheet
from lsqsheet.expression import evaluate, parse_in
from tests.support.designs import DESIGNS

RUNS = 2000  # The count then has a standard error of half a percent.


def ours(design, x, y, reading):
    fit = lsqsheet.fit(x, y, design.model, **design.options)
    if design.of_interest == "x":
        limits = fit.inverse_limits([reading])
        return limits.lower[0], limits.upper[0], fit
    term = fit.derive(design.of_interest)
    return term.lower, term.upper, fit


def theirs(design, x, y, reading):
    names, known = list(design.truth), "sigma" in design.options
    sigma = np.abs(y) if design.relative else np.full(len(y), design.scatter)
    values, covariance = optimize.curve_fit(design.curve, x, y, list(design.truth.values()), sigma, known, maxfev=5000)
    variance = np.square(y - design.curve(x, *values)).sum() / (len(y) - len(values))

    def quantity(at):
        if design.of_interest != "x":
            return evaluate(parse_in(design.of_interest, names), dict(zip(names, at, strict=False)))
        return optimize.brentq(lambda dose: design.curve(dose, *at[:-1]) - at[-1], 1e-9, 1e9)

    at, whole = np.append(values, reading), np.pad(covariance, (0, 1))
    whole[-1, -1] = variance
    gradient = optimize.approx_fprime(at, quantity, 1e-7 * np.abs(at) + 1e-12)
    margin = stats.t.isf(0.025, np.inf if known else len(y) - len(values)) * np.sqrt(gradient @ whole @ gradient)
    return quantity(at) - margin, quantity(at) + margin


def simulate(design, runs, seed=0):
    """Shares: our coverage, scipy's, our open limits, our refusals, fits with a note, and outliers that are named."""
    generator = np.random.default_rng(seed)
    truth = design.unknown or evaluate(parse_in(design.of_interest, list(design.truth)), design.truth)
    covered, by_scipy, opened, noted, named = [], [], [], [], []
    for run in range(runs):
        x, y = design.sample(generator)
        reading = design.readings(generator, np.array([design.unknown or 1.0]))[0]
        try:
            lower, upper, fit = ours(design, x, y, reading)
        except lsqsheet.LsqError:
            continue
        if np.isnan(lower):  # The curve never reaches the reading.
            continue
        covered.append(lower <= truth <= upper)
        opened.append(np.isinf(upper - lower))
        noted.append(bool(fit.notes))
        try:
            lower, upper = theirs(design, x, y, reading)
            by_scipy.append(lower <= truth <= upper)
        except (RuntimeError, ValueError):
            pass
        if run % 4 == 0:
            named.append(outlier_is_named(design, x, y, generator))
    shares = map(np.mean, (covered, by_scipy, opened))
    return *shares, 1 - len(covered) / runs, np.mean(noted), np.nanmean(named)


def outlier_is_named(design, x, y, generator):
    place, y = generator.integers(len(y)), y.copy()
    true = design.curve(design.x[place], **design.truth)
    scatter = design.scatter * (true if design.relative else 1)
    scatter = np.hypot(scatter, design.truth.get("slope", 0) * design.options.get("sigma_x", 0))
    y[place] = true + 10 * scatter * (1 if design.relative else generator.choice([-1, 1]))
    try:
        fit = lsqsheet.fit(x, y, design.model, **design.options)
    except lsqsheet.LsqError:
        return np.nan
    return any(place in note.points for note in fit.findings)


def main(runs=RUNS):
    warnings.simplefilter("ignore")
    print("| design | points | ours | scipy | open | no answer | with a note | outlier named |")
    print("| --- " * 8 + "|")
    for name, design in DESIGNS.items():
        ours_, *shares = simulate(design, runs)
        print(
            f"| {name} | {len(design.x)} | {ours_:.1%} | " + " | ".join(f"{each:.0%}" for each in shares) + " |",
            flush=True,
        )


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
