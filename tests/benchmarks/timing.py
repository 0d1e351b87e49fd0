"""Clocks, fresh data and Markdown tables for the benchmarks."""

import os
import platform
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

from lsqsheet.functions.cache import cached_fit, cached_groups

GENERATOR = np.random.default_rng()  # Unseeded: every run has data that nothing was tuned to.
SCRATCH = tempfile.TemporaryDirectory()
FOLDER = Path(SCRATCH.name)
# Commands start as they do for users, from compiled modules.
_ENVIRONMENT = {name: value for name, value in os.environ.items() if name != "PYTHONDONTWRITEBYTECODE"}
_ENVIRONMENT["PYTHONPYCACHEPREFIX"] = str(FOLDER / "compiled")


def race(make, *runners, rounds=5, batch=1, clock=time.perf_counter, warm_ups=1):
    """Median seconds per call of each runner. They take turns on each fresh batch of arguments, after warming up."""
    times = [[] for _ in runners]
    for _ in range(warm_ups + rounds):
        problems = [make() for _ in range(batch)]
        for runner, taken in zip(runners, times, strict=True):
            cached_fit.clear()
            cached_groups.clear()
            taken.append(_seconds(runner, problems, clock) / batch)
    return [statistics.median(taken[warm_ups:]) for taken in times]


def _seconds(runner, problems, clock):
    """Apart from `race`, where a name that still held the last round's data would free them on the next one's time."""
    start = clock()
    for arguments in problems:
        runner(*arguments)
    return clock() - start


def python(*arguments):
    return subprocess.run([sys.executable, *map(str, arguments)], env=_ENVIRONMENT, check=True, capture_output=True)


def command(*arguments):
    return python("-m", "lsqsheet", *arguments)


def line_data(n):
    x = GENERATOR.uniform(0, GENERATOR.uniform(10, 1000), n)
    return x, GENERATOR.uniform(1, 3) * x + GENERATOR.normal(5, 2, n)


def curve_data(n):
    x = GENERATOR.permutation(np.linspace(500, 2200, n))
    return x, GENERATOR.uniform(0.9, 1.2) * GENERATOR.uniform(1.0019, 1.0021) ** x + GENERATOR.normal(0, 1.5, n)


def csv_file(x, y, name="data.csv"):
    np.savetxt(FOLDER / name, np.c_[x, y], "%.6f", ",", header="x,y", comments="")
    return FOLDER / name


def shown(seconds):
    return f"{seconds:.3g} s" if seconds >= 1 else f"{1000 * seconds:.3g} ms"


def row(*cells):
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def result(work, peer, our_time, their_time):
    row(work, peer, shown(our_time), shown(their_time), f"**{their_time / our_time:.1f}×**")


def heading(*cells):
    print()
    row(*cells)
    row(*["---"] * len(cells))


def machine():
    return f"{platform.machine()}, {os.cpu_count()} cores, Python {platform.python_version()}, numpy {np.__version__}"
