"""What the presets for dose and response ask of their doses, and what they hold or bound."""

import math
import re
from collections.abc import Iterator, Mapping
from typing import NamedTuple

import numpy as np

from lsqsheet.arrays import Floats
from lsqsheet.errors import LsqError
from lsqsheet.fitting.points import Points, require
from lsqsheet.fitting.solution import Bounds

HILL_SIZES = 0.1, 10.0  # The usual bounds in a screen, beyond which a curve is all but flat or all but a step.
REACH = 100  # And ec50 is kept within this factor of the doses tested.

_LOGARITHM = re.compile(r"(?<![^\W_])(?:[lL]og(?![a-z])|LOG|(?i:log(?=dose|conc)|l[gn](?![a-z])))")


class Constraints(NamedTuple):
    """What a preset holds and bounds of its own accord."""

    held: dict[str, float]
    bounds: Bounds


def require_doses(x: Floats, header: str) -> None:
    """Logarithms taken for doses give a curve that looks well, with a Hill slope that is far out."""
    advice = "use the model 4pl-log if x is the base-10 logarithm of the dose"
    require(~(x < 0), "A dose cannot be negative, as x is at", f"; {advice}.")
    if _LOGARITHM.search(header) and not _spans_decades(x):
        raise LsqError(f'This model takes doses, and "{header}" is headed as their logarithms; {advice}.')


def require_logarithms(x: Floats, header: str) -> None:
    if _spans_decades(x):
        raise LsqError(
            f"4pl-log takes logarithms of doses, and {header} runs from {x.min():g} to {x.max():g} "
            "as a series of dilutions does; use the model 4pl."
        )


def _spans_decades(x: Floats) -> bool:
    """Most of a series of dilutions lies in the lowest tenth of its range, as its logarithms never do."""
    if x.min() < 0:
        return False
    ordered = np.sort(x)
    levels = ordered[1:][ordered[1:] > ordered[:-1]]  # Each distinct x but the least.
    return bool(len(levels) > 2 and levels[(len(levels) - 1) // 2] < levels[-1] / 10)


def _hill_signs(points: Points) -> tuple[float, float]:
    """The likelier first. With top above bottom, hill is positive for a falling curve."""
    y, half = points.y[points.columns["x"].argsort()], len(points) // 2
    return (-1.0, 1.0) if (y[len(y) - half :] - y[:half]).sum() > 0 else (1.0, -1.0)


def unit_hill(points: Points) -> list[Constraints]:
    return [Constraints({"hill": sign}, {"ec50": (0.0, math.inf)}) for sign in _hill_signs(points)]


def usual_bounds(points: Points) -> list[Constraints]:
    points.require_variation(["x"])
    x, (least, greatest) = points.columns["x"], HILL_SIZES
    doses = float(x[x > 0].min()) / REACH, float(x.max()) * REACH
    hills = {1.0: (least, greatest), -1.0: (-greatest, -least)}
    return [Constraints({}, {"ec50": doses, "hill": hills[sign]}) for sign in _hill_signs(points)]


def is_upright(values: Mapping[str, float]) -> bool:
    return values.get("top", 0) >= values.get("bottom", 0)


def on_asymmetry(values: Mapping[str, float]) -> Iterator[str]:
    if values["asymmetry"] != 1:
        yield "In 5pl the response is half-way at halfway_dose, which is ec50 only when asymmetry is 1."
    if not is_upright(values):
        yield "top is below bottom: they are the two plateaus, and an asymmetric curve cannot exchange them."
