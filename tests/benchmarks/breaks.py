"""How often two breaks reach the RSS of an exhaustive search: `python -m tests.benchmarks.breaks`."""

from contextlib import suppress

import numpy as np

import lsqsheet
from tests.support.breaks import least_rss, two_breaks

COUNT = 300
MODELS = "a + b*x + c*ABS(x - k1) + d*ABS(x - k2)", "a + b*x + c*MAX(x - k1, 0) + d*MAX(x - k2, 0)"


def main():
    reached = dict.fromkeys(MODELS, 0)
    for seed in range(COUNT):
        x, y = two_breaks(seed)
        least = least_rss(x, y, 2)
        for model in MODELS:
            with suppress(lsqsheet.LsqError):
                reached[model] += np.square(lsqsheet.fit(x, y, model).residuals).sum() <= least * (1 + 1e-7)
    for model, count in reached.items():
        print(f"{model}: {count} of {COUNT}")


if __name__ == "__main__":
    main()
