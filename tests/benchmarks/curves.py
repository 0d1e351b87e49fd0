"""Curves with no start, beside peers that are given a good one. Both sides give standard errors.

The rows for many curves at once are in `groups.py`.
"""

import json
import time
import warnings
from contextlib import suppress
from functools import partial

import lmfit
import numpy as np
from scipy.optimize import curve_fit

import lsqsheet
from lsqsheet.functions import LSQ_COMPARE
from tests.benchmarks import timing
from tests.benchmarks.timing import GENERATOR, result
from tests.support.designs import CURVES, experiment
from tests.support.field_models import FIELD_MODELS, FUNCTIONS, field_truth, preset_truth, values_of
from tests.support.reference import peer_function, problem
from tests.support.shared import SHARED

LMFIT = "lmfit, given a good start"

race = partial(timing.race, clock=time.process_time)


def ours(model):
    def run(x, y, *_):
        with suppress(lsqsheet.LsqError):  # A refusal is timed like an answer.
            return lsqsheet.fit(x, y, model).standard_errors

    return run


def lmfit_model(formula, names):
    columns = "".join(f"x{place}=x[:,{place - 1}];" for place in (1, 2, 3) if f"x{place}" in formula)
    scope = dict(FUNCTIONS)
    exec(f"def model(x, {', '.join(names)}):\n {columns}return {formula.replace('^', '**')}", scope)
    return lmfit.Model(scope["model"])


def theirs(formula, names, held=()):
    model = lmfit_model(formula, names)
    for name in held:
        model.set_param_hint(name, vary=False)

    def run(x, y, start):
        with suppress(ValueError):  # It has stepped out of the model's domain.
            return model.fit(y, x=x, **start)

    return run


def nearby(values, share, held=()):
    return {
        name: value * GENERATOR.uniform(1 - share, 1 + share) if name not in held else value
        for name, value in values.items()
    }


def preset_data(name, rows=(20, 31)):
    """Other true values, other x and from 1% to 3% of noise each time; and a start within a tenth of the truth."""
    (formula, usual), held = preset_truth(name), ("hill",) * (name == "3pl")
    truth, x = nearby(usual, 0.1, held), np.linspace(GENERATOR.uniform(0.5, 1), 20, GENERATOR.integers(*rows))
    clean = values_of(formula, truth, x)
    y = clean + GENERATOR.normal(0, GENERATOR.uniform(0.01, 0.03) * np.ptp(clean), len(x))
    return x, y, nearby(truth, 0.1, held) | nearby({key: truth[key] for key in truth.keys() & {"period"}}, 0.03)


def experiment_data(name):
    """Dilutions, replicates, blanks, uneven or unsorted x, any units, up to 5% of noise; and a start as good."""
    x, y, truth = experiment(name, GENERATOR)
    start = nearby(truth, 0.1, ("hill",) * (name == "3pl"))
    if name == "4pl-log":
        start["log_ec50"] = truth["log_ec50"] + GENERATOR.uniform(-0.1, 0.1)
    elif name == "exponential-offset":
        start["b"] = truth["b"] ** GENERATOR.uniform(0.9, 1.1)
    return x, y, start | nearby({key: truth[key] for key in truth.keys() & {"period"}}, 0.03)


def presets(names=CURVES):
    for name in names:
        peer = theirs(*preset_truth(name), ("hill",) * (name == "3pl"))
        for design, make in (("even", preset_data), ("varied", experiment_data)):
            times = race(partial(make, name), ours(name), peer, rounds=61, batch=5)
            result(f"`{name}`, about 25 rows, {design} designs", LMFIT, *times)


def typed():
    """The start is within a hundredth, as a narrow peak far from x = 0 needs."""
    times = {}
    for name, (formula, _, x, noise) in FIELD_MODELS.items():
        if 2 <= len(truth := field_truth(name)) <= 4:
            clean = values_of(formula, truth, x)

            def make(x=x, clean=clean, sd=noise * np.ptp(clean), truth=truth):  # noqa: B008
                return x, clean + GENERATOR.normal(0, sd, len(clean)), nearby(truth, 0.01)

            times[name] = race(make, ours(formula), theirs(formula, truth), rounds=1 if len(x) > 10_000 else 5)
    result(f"typed formulas of 2 to 4 parameters, median of {len(times)}", LMFIT, *_median_pair(times))
    return times


def limits():
    model = lmfit_model(*preset_truth("4pl"))

    def mine(x, y, _):
        return [(term.lower, term.upper) for term in lsqsheet.fit(x, y, "4pl").terms]

    def peer(x, y, start):
        with suppress(ValueError):
            return model.fit(y, x=x, **start).conf_interval(sigmas=[0.95])

    times = race(partial(preset_data, "4pl"), mine, peer, rounds=15)
    result("`4pl` with profile limits", "lmfit and its `conf_interval`", *times)


def compare():
    """On each preset's data in turn, against lmfit's time for that preset, so that most of the models do not suit."""
    times = {}
    for name in CURVES:
        peer = theirs(*preset_truth(name))
        mine, one = race(partial(preset_data, name, (25, 26)), lambda x, y, _: LSQ_COMPARE(np.c_[x, y].tolist()), peer)
        times[name] = mine, 25 * one
    result("`compare` on 25 rows, median over the presets' data", "25 lmfit fits", *_median_pair(times))
    return times


def nist():
    if not (path := SHARED / "reference/nist.json").exists():
        return {}
    times = {}
    for record in (each for each in json.loads(path.read_text()) if each["kind"] == "nonlinear"):
        start, data = np.array(record["start2"], dtype=float), problem(record)
        peer = partial(curve_fit, peer_function(record), p0=start, maxfev=20_000)
        mine, one = race(lambda data=data: data, ours(record["model"]), peer, rounds=3, batch=2)
        times[record["name"]] = mine, 6 * one
    result("NIST's 27 nonlinear sets, median", "6 `curve_fit` fits from NIST's second start", *_median_pair(times))
    return times


def _median_pair(times):
    """Our time and the peer's, for the work whose ratio is the median."""
    return sorted(times.values(), key=lambda pair: pair[1] / pair[0])[(len(times) - 1) // 2]


@np.errstate(all="ignore")
def main():
    timing.heading("work", "peer", "lsqsheet", "peer's time", "ratio")
    with warnings.catch_warnings(action="ignore"):
        for part in (presets, typed, limits, compare, nist):
            part()
