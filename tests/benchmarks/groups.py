"""Many curves at once: against curve_fit and lmfit, and with shared parameters through each interface."""

import resource
import statistics
import time
import tracemalloc
import warnings
from contextlib import suppress
from functools import partial

import numpy as np
from scipy.optimize import curve_fit

from lsqsheet import fit_groups
from lsqsheet.fitting.groups.arguments import read_labels
from lsqsheet.functions import LSQ_FIT, LSQ_STAT
from lsqsheet.functions.cache import cached_groups
from tests.benchmarks.timing import FOLDER, GENERATOR, command, heading, python, row, shown
from tests.support.groups import SCREENS, curves, dose_responses, reference_file

# The same bounds as `dose-response`, and the usual starting values. A curve whose limits fail is passed over.
LMFIT_SCREEN = """
import sys, warnings
import lmfit, numpy as np, pandas as pd
warnings.simplefilter("ignore")

def residuals(p, x, y):
    return p["bottom"] + (p["top"] - p["bottom"]) / (1 + (x / p["ec50"]) ** p["hill"]) - y

rows = []
for label, table in pd.read_csv(sys.argv[1]).groupby(["Cell_line", "Compound"]):
    x, y = table["Conc_uM"].to_numpy(), table["Viability"].to_numpy()
    half_way = x[np.abs(y - (y.min() + y.max()) / 2).argmin()]
    start = lmfit.create_params(
        bottom=y.min(), top=y.max(), ec50=dict(value=half_way, min=x.min() / 100, max=x.max() * 100),
        hill=dict(value=1, min=0.1, max=10),
    )
    minimizer = lmfit.Minimizer(residuals, start, fcn_args=(x, y))
    found = minimizer.minimize()
    try:
        limits = lmfit.conf_interval(minimizer, found, sigmas=[0.95])
    except Exception:
        limits = {}
    rows.append([*label, *found.params.valuesdict().values(), bool(limits)])
print(pd.DataFrame(rows).to_csv())
"""


def seconds(work, *arguments):
    """Of the processor, in this process and in those that it starts."""

    def clock():
        children = resource.getrusage(resource.RUSAGE_CHILDREN)
        return time.process_time() + children.ru_utime + children.ru_stime

    cached_groups.clear()
    start = clock()
    work(*arguments)
    return clock() - start


def with_errors(x, y, labels):
    return [found.standard_errors for found in fit_groups(x, y, labels, "4pl").fits.values()]


def loop_over_curve_fit(sets):
    """Given each group's points, and its true values as the start. A curve that it gives up on is passed over."""
    for x, y, start in sets:
        with suppress(RuntimeError, TypeError):
            _, covariance = curve_fit(lambda x, b, t, ec50, hill: b + (t - b) / (1 + (x / ec50) ** hill), x, y, start)
            np.sqrt(covariance.diagonal())


def against_curve_fit(title, draw, rounds):
    times = []
    for _ in range(rounds):
        x, y, labels, truths = draw()
        rows = read_labels(labels, None, len(x))
        sets = [(x[each], y[each], [*truths[label].values()]) for label, each in rows.items()]
        times.append((seconds(with_errors, x, y, labels), seconds(loop_over_curve_fit, sets)))
    ours, theirs = map(statistics.median, zip(*times, strict=True))
    row(f"{len(sets):,} 4pl curves, {title}", shown(ours), shown(theirs), f"{theirs / ours:.1f}×")


def on_each_screen():
    for title, ragged in (("on one set of doses", False), ("ragged, each in its own units", True)):
        against_curve_fit(title, partial(dose_responses, 2000, GENERATOR, ragged), 7)
    for title, screen in SCREENS.items():
        against_curve_fit(title, partial(screen.drawn, 2000, GENERATOR), 7)
    for count, rounds in ((200, 11), (10_000, 3)):
        for title in ("10 doses in duplicate", "all of those"):
            against_curve_fit(title, partial(SCREENS[title].drawn, count, GENERATOR), rounds)


def against_lmfit():
    screen, labels = reference_file("screen.csv"), ("--by", "Cell_line", "--by", "Compound")
    ours = min(seconds(command, "fit", screen, "--model", "dose-response", *labels) for _ in range(2))
    theirs = seconds(python, "-c", LMFIT_SCREEN, screen)
    row("the 216-curve screen with limits, whole command", shown(ours), shown(theirs), f"{theirs / ours:.1f}×")


def saturation_curves(count):
    truths = [{"Vmax": GENERATOR.uniform(50, 200), "Km": 3} for _ in range(count)]
    return curves("Vmax*x/(Km + x)", truths, [np.linspace(0.5, 12, 12)] * count, 3, GENERATOR)


def through_each_interface(counts=(2, 100, 1000, 10_000)):
    heading("groups", "shared", "fit_groups", "its memory", "LSQ_STAT", "LSQ_FIT, with limits", "the command")
    for count in counts:
        x, y, labels = saturation_curves(count)
        table = [
            ["x", "y", "group"],
            *([*each[:2], f"g{each[2]}"] for each in zip(x.tolist(), y.tolist(), labels, strict=True)),
        ]
        (FOLDER / "groups.csv").write_text("\n".join(",".join(map(str, each)) for each in table))
        for shared in ("", "Km"):
            model = "michaelis-menten"
            options, flags = ("by", "group", "shared", shared), ("--by", "group", "--shared", shared)
            tracemalloc.start()
            fit_groups(x, y, labels, model, shared)
            memory = tracemalloc.get_traced_memory()[1]
            tracemalloc.stop()
            row(
                f"{count:,}",
                shared or "nothing",
                shown(seconds(fit_groups, x, y, labels, model, shared)),
                f"{memory / 2**20:.1f} MB",
                shown(seconds(LSQ_STAT, "Vmax", table, model, *options)),
                shown(seconds(LSQ_FIT, table, model, *options)),
                shown(seconds(command, "fit", FOLDER / "groups.csv", "--model", model, *flags)),
            )


def main():
    warnings.simplefilter("ignore")
    heading("work", "lsqsheet", "peer", "ratio")
    on_each_screen()
    against_lmfit()
    through_each_interface()
