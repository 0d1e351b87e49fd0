"""The look of every sheet: one font, one accent colour, and inputs that differ from formulas."""

import math
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

FONT = "Arial"
INK, GREY, RULE = "222222", "6B7280", "D9DEE5"
ACCENT, TINT = "1F5FA8", "E8F0F9"
CONTRAST = "D9730D"  # The second line of a chart; blue against orange survives colour blindness.
THIRD = "2E8B6B"
PALE_INK, PALE_ACCENT, OUTLIER_MARK = "9AA1AC", "6F9BCB", "C62828"


@dataclass(frozen=True)
class Style:
    number_format: str = "General"
    bold: bool = False
    strike: bool = False
    size: float = 10
    colour: str = INK
    fill: str | None = None
    align: Literal["left", "center", "right"] | None = None
    indent: int = 0
    wrap: bool = False
    border: Literal["top", "box"] | None = None
    top: bool = False  # Text starts at the top of a tall row, in place of its middle.

    def showing(self, number_format: str) -> "Style":
        return replace(self, number_format=number_format)

    def aligned(self, align: Literal["left", "center", "right"], indent: int = 0) -> "Style":
        return replace(self, align=align, indent=indent)


TEXT = Style()
TITLE = Style(bold=True, size=14, colour=ACCENT)
HINT = Style(colour=GREY, size=9)
QUIET = Style(colour=GREY)
ANSWER = Style(bold=True, size=18, colour=ACCENT, align="left", wrap=True)
LABEL = Style(bold=True)
SENTENCE = Style(align="left", wrap=True)
NUMBER = Style(align="right")
INPUT = Style(align="right", fill="FFF9E0", border="box")
HEADER = Style(bold=True, colour="FFFFFF", fill=ACCENT, align="right", wrap=True)
HEADING = Style(bold=True, colour=ACCENT, fill=TINT, align="left", wrap=True)
SUBHEADER = Style(colour=ACCENT, fill=TINT, align="right", wrap=True)
TOTAL = Style(bold=True, align="right", border="top")

# For highlights, which take only colour, fill, bold, strike and number format from a style.
GOOD = Style(colour="1B6B35", fill="E3F4E6", bold=True)
WARNING = Style(colour="A61B1B", fill="FDE7E7", bold=True)
OUTLIER = Style(colour="8A4405", fill="FDE8D0", bold=True)
STALE = Style(colour="9CA3AF", strike=True)

DATE_FORMATS = {"date": "yyyy-mm-dd", "datetime": "yyyy-mm-dd hh:mm:ss", "time": "[h]:mm:ss"}
SCIENTIFIC = "0.0000E+00"
PROBABILITY = "[=0]0;[<0.0001]0.0E+00;0.0000"


def result_format(values: ArrayLike, digits: int = 5) -> str:
    """One format for a column of computed numbers: `digits` of the largest, and no needless zeros."""
    numbers = _finite(values)
    largest = float(np.abs(numbers).max(initial=0))
    if largest == 0:
        return "General"
    if not 1e-3 <= largest < 1e9:
        return SCIENTIFIC
    # Numbers that differ only in their later digits, as readings near 1000 do, need that many more.
    spread = float(np.ptp(numbers)) or largest
    digits = min(10, digits + max(0, math.floor(math.log10(largest) - math.log10(spread))))
    decimals = max(0, digits - 1 - math.floor(math.log10(largest)))
    # Two places stay even for whole results, which stop being whole as soon as someone edits the data.
    places = min(decimals, max(2, _places(numbers, decimals)))
    return "#,##0" + ("." + "0" * places if places else "")


def data_format(values: ArrayLike, kind: str = "number") -> str:
    """The format of typed numbers: their points line up, and a further digit typed later still shows."""
    if kind in DATE_FORMATS:
        return DATE_FORMATS[kind]
    numbers = _finite(values)
    places = _places(numbers, 6)
    if places == 0:
        return "General"
    if places < 6 and np.abs(numbers).max() < 10.0 ** (10 - places):
        return "0." + "0" * places + "#"
    sizes = np.abs(numbers[numbers != 0])
    return SCIENTIFIC if sizes.max() > 1e4 * np.median(sizes) else result_format(numbers, 7)


def lines_needed(text: str, width: float) -> int:
    """How many lines wrapped text takes in a cell `width` digits wide. No engine fits a merged row to its text."""
    import textwrap

    return sum(len(textwrap.wrap(line, max(1, int(width)))) or 1 for line in text.split("\n"))


def _finite(values: ArrayLike) -> np.ndarray:
    numbers = np.asarray(values, dtype=float).ravel()
    return np.extract(np.isfinite(numbers), numbers)


def _places(numbers: np.ndarray, most: int) -> int:
    """The fewest decimal places that show these numbers in full, judged from a spread of them."""
    # Every 50th time in a log is a round number, so some neighbours are taken too.
    sample = np.append(numbers[:100], numbers[:: max(1, len(numbers) // 1000)])
    sample = sample[np.abs(sample) < 1e15]
    exact = (places for places in range(most) if np.allclose(sample.round(places), sample, rtol=1e-13, atol=0))
    return next(exact, most)
