"""Text with live numbers in it. A phrase carries its formula and its cached text together, so they cannot differ."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import reduce

from lsqsheet.sheets.description import Cell
from lsqsheet.sheets.styles import SENTENCE, Style


@dataclass(frozen=True)
class Phrase:
    formula: str
    text: str

    def __add__(self, other: "Phrase | str") -> "Phrase":
        other = quoted(other) if isinstance(other, str) else other
        return Phrase(f"{self.formula}&{other.formula}", self.text + other.text)

    def when(self, condition: str, holds: bool, otherwise: "Phrase") -> "Phrase":
        return Phrase(f"IF({condition},{self.formula},{otherwise.formula})", self.text if holds else otherwise.text)

    def or_else(self, text: str) -> "Phrase":
        """With this text in place of an error."""
        return Phrase(f"IFERROR({self.formula},{quoted(text).formula})", self.text)

    def cell(self, at: str, style: Style = SENTENCE, span: int = 1) -> Cell:
        return Cell(at, self.text, style, self.formula, span=span)


def quoted(text: str) -> Phrase:
    return Phrase('"' + text.replace('"', '""') + '"', text)


def joined(phrases: Sequence[Phrase], between: str) -> Phrase:
    return reduce(lambda left, right: left + between + right, phrases)


def number(formula: str, value: float, digits: int = 10) -> Phrase:
    """A number to so many significant digits. TEXT would do it, but its format codes depend on the reader's locale."""
    rounded = f"ROUND({formula},{digits - 1}-INT(LOG10(ABS({formula})+({formula}=0))))"
    if value == 0 or not math.isfinite(value):
        return Phrase(rounded, "0")
    nearest = float(f"{value:.{digits}g}")
    plain = f"{nearest:.{max(0, digits - 1 - math.floor(math.log10(abs(nearest))))}f}"
    text = (plain.rstrip("0").rstrip(".") if "." in plain else plain) if 1e-9 <= abs(nearest) < 1e15 else None
    return Phrase(rounded, text or f"{nearest:.{digits}G}")


def signed(formula: str, value: float, digits: int = 10) -> Phrase:
    """' + 3' or ' - 3', to follow another term."""
    return quoted(" - ").when(f"{formula}<0", value < 0, quoted(" + ")) + number(f"ABS({formula})", abs(value), digits)
