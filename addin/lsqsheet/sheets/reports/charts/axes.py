"""Which kind of axis suits the numbers, and how its ticks are written."""

import re

import numpy as np

from lsqsheet.sheets.description import Axis
from lsqsheet.sheets.pieces.table import Given
from lsqsheet.sheets.styles import DATE_FORMATS

LEAST_DILUTION = 1.4  # Each dose over the one below. The gentlest series in use steps by √2.
MOST_TICKS = 7  # A date is wide, and no more of them fit side by side.

# Samples are often taken at times that double, yet people read a time course on a linear axis.
_TIME = re.compile(r"(?<![/\w])(time|t|age|s|sec|second|min|minute|h|hr|hour|day|week|month|year)s?\b", re.IGNORECASE)

SECOND, MINUTE, HOUR, MONTH, YEAR = 1 / 86_400, 1 / 1440, 1 / 24, 365.25 / 12, 365.25  # In days.

# Steps between ticks, the format of their labels, and how far past a whole step the ticks must lie to get the right
# label. Months differ in length and are counted from 30 December, and a rounding error would make 9:00 into 8:59.
_DATE_STEPS = (
    ([SECOND * count for count in (1, 2, 5, 10, 15, 30)], "hh:mm:ss", 0.05 * SECOND),
    ([MINUTE * count for count in (1, 2, 5, 10, 15, 30, 60, 120, 180)], "hh:mm", 0.05 * SECOND),
    ([HOUR * count for count in (6, 12)], "d mmm hh:mm", 0.05 * SECOND),
    ([1, 2, 7, 14], "d mmm yy", 0),
    ([MONTH * count for count in (1, 2, 3, 6)], "mmm yyyy", 3.5),
    ([YEAR * count for count in (1, 2, 5, 10, 20, 50)], "yyyy", 3.5),
)


def is_dilution_series(x: np.ndarray, header: str) -> bool:
    """Whether x goes up by ratios, or else half of its distinct values would crowd into a tenth of a linear axis."""
    if x.min() < 0:
        return False
    doses = np.unique(x[:100_000])
    doses = doses[doses > 0]
    if len(doses) < 4:
        return False
    ratios = doses[1:] / doses[:-1]
    # Of 1, 2, 3, 4 the steps are ratios too, but they are not growing.
    by_ratios = np.median(ratios) >= LEAST_DILUTION and doses[-1] - doses[-2] >= 2.5 * (doses[1] - doses[0])
    return bool(
        (by_ratios and not _TIME.search(header)) or (doses[-1] >= 100 * doses[0] and np.median(doses) < 0.1 * doses[-1])
    )


def linear_axis(title: str, values: np.ndarray, number_format: str = "General") -> Axis:
    values = np.extract(np.isfinite(values), values)
    span, size = float(np.ptp(values)), float(np.abs(values).max())
    if number_format not in DATE_FORMATS.values():
        # Long rows of zeros cannot be read, but three digits must be enough to tell the ticks apart.
        scientific = span >= size / 10 and not 1e-4 <= span < 1e8
        return Axis(title, "0.0#E+00;-0.0#E+00;0" if scientific and span else "General")
    steps = [(step, shown, past) for steps, shown, past in _DATE_STEPS for step in steps]
    step, shown, past = next((each for each in steps if span <= each[0] * (MOST_TICKS - 1)), steps[-1])
    if number_format == DATE_FORMATS["time"]:
        return Axis(title, "[h]:mm:ss" if step < MINUTE else "[h]:mm", step=step * (1 + 1e-9))
    # Ticks are whole steps from day 0, so a step that is a shade too long moves all those near the data alike.
    return Axis(title, shown, step=step * (1 + past / (size or 1)))


def logarithmic_axis(x: Given, low: float, high: float) -> Axis:
    title = x.name + " (0 is drawn a decade below the next)" * bool(x.values.min() == 0)
    return Axis(title, "General" if low >= 1e-4 and high <= 1e6 else "0E+00", logarithmic=True)
