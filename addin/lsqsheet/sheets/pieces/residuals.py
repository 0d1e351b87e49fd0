"""The residual table, columns B to I: two models side by side, and the verdict between them."""

from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np

from lsqsheet.sheets.description import Cell, Item
from lsqsheet.sheets.pieces.sentences import Phrase, number, quoted
from lsqsheet.sheets.pieces.table import DataTable, computed_column, given_columns, header_height
from lsqsheet.sheets.styles import HEADING, result_format

# Rounding in the cells must not crown a student's exact copy of the best line. These are as a formula spells them.
SAME_TOTAL = "1E-9"  # Two totals of squares within this share of each other are equal,
EXACT = "1E-24"  # and so are two that differ by only this share of the sum of y².


@dataclass(frozen=True, eq=False)
class Expected:
    """What one model expects in each row."""

    title: str
    formula: str  # In {row}.
    values: np.ndarray = field(default_factory=lambda: np.empty(0))
    number_format: str | None = None  # For all three columns, in place of formats that suit the values.
    inputs: tuple[str, ...] = ()  # Cells that the user types, without which nothing is expected.

    def rss(self, table: DataTable) -> float:
        return float((table.weight_values * (table.y.values - self.values) ** 2).sum())


def residual_table(table: DataTable, model: Expected, versus: Expected) -> Iterator[Item]:
    """The models' titles go in the row above the header."""
    yield from given_columns(table)
    yield header_height(table)
    for expected, columns in ((model, "DEF"), (versus, "GHI")):
        yield Cell(f"{table.column(columns[0])}{table.header - 1}", expected.title, HEADING.aligned("center"), span=3)
        yield from residual_columns(table, expected, columns)


def residual_columns(table: DataTable, expected: Expected, columns: str) -> Iterator[Item]:
    """Expected, observed − expected, and squared, in the three columns that `columns` spells."""
    residuals = table.y.values - expected.values
    squared = "squared" if table.weights is None else "squared ÷ sigma²" if table.sigma else "squared × weight"
    contents = (
        ("expected", expected.formula, expected.values, 5),
        ("observed − expected", f"{table.cell('C')}-{table.cell(columns[0])}", residuals, 4),
        (squared, table.weighted(f"{table.cell(columns[1])}^2"), table.weight_values * residuals**2, 5),
    )
    for column, (header, formula, values, digits) in zip(columns, contents, strict=True):
        number_format = expected.number_format or result_format(values, digits)
        totalled = table.y.totalled or header != "expected"
        yield from computed_column(table, column, header, formula, values, number_format, expected.inputs, totalled)


def verdict(table: DataTable, model: Expected, versus: Expected) -> Phrase:
    """Which total of squares is the smaller. The titles must be the project's own words, not the user's."""
    ours, theirs = (table.total("F"), model.rss(table)), (table.total("I"), versus.rss(table))
    wins, loses = (
        quoted(f"{title} is better: its squares total ") + number(*less, 6) + ", against " + number(*more, 6) + "."
        for title, less, more in ((model.title, ours, theirs), (versus.title, theirs, ours))
    )
    tie = quoted("Neither is better: the totals of squares are equal.")
    equal = f"ABS({ours[0]}-{theirs[0]})<={SAME_TOTAL}*{ours[0]}+{EXACT}*SUMSQ(observed_y)*{_typical_weight(table)}"
    noise = float(EXACT) * float((table.y.values**2).sum()) * float(table.weight_values.max(initial=0))
    better = wins.when(f"{ours[0]}<{theirs[0]}", ours[1] < theirs[1], loses)
    found = tie.when(equal, abs(ours[1] - theirs[1]) <= float(SAME_TOTAL) * ours[1] + noise, better)
    counts = [f"COUNT({table.area(table.column(column))})" for column in "FI"]
    return found.when(f"AND({counts[0]}>0,{counts[0]}={counts[1]})", True, quoted("")).or_else("")


def _typical_weight(table: DataTable) -> str:
    return "1" if table.weights is None else "MIN(sigmas)^-2" if table.sigma else "MAX(weights)"
