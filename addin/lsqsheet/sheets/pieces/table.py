"""The table of observations: where its rows and columns are, and how a row with a gap drops out.

Every range runs from the header to the blank row under the data, so a row inserted at either end is inside it and no
deletion can remove it. All the formulas that read such a range pass over text and blanks.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from lsqsheet.sheets.addresses import absolute, letter
from lsqsheet.sheets.description import Cell, DefinedName, Height, Item, Run, Values
from lsqsheet.sheets.styles import HEADER, INPUT, NUMBER, QUIET, TOTAL, lines_needed, result_format

COLUMN_WIDTH = 12.5
LINE_HEIGHT = 13
LONG_TABLE = 2000  # Rows. With more points than this, a chart is slow to draw and shows no more.

# The criterion that picks out numbers. Unlike ISNUMBER it works on whole ranges in every engine.
ANY_NUMBER = '"<1E+307"'
# From 100 rows on, LibreOffice works out neighbouring columns together if they read as many cells. It then takes them
# for circular if one depends on the sum of another. This spelling of "" reads a range, and so sets a column apart.
EMPTY_APART = "T(ROWS(observed_y))"


@dataclass(frozen=True, eq=False)
class Given:
    """A column that the table starts from: typed values, or a formula in {row} with its cached values."""

    name: str
    values: np.ndarray = field(default_factory=lambda: np.empty(0))
    number_format: str = "General"
    formula: str | None = None
    totalled: bool = True  # A sum of dates, doses or sigmas means nothing.
    stored: bool = False  # The values are Python's, and not the user's to type.

    @property
    def typed(self) -> bool:
        return self.formula is None and not self.stored


@dataclass(frozen=True, eq=False)
class DataTable:
    header: int
    count: int
    x: tuple[Given, ...]
    y: Given
    weights: Given | None = None
    sigma: bool = False  # The weights' column holds standard deviations.
    label: str | None = None  # A formula for column A, in place of "row 1", "row 2" and so on.
    totals_at: int | None = None  # In place of two rows under the data.
    labels: Sequence[str] = ()  # Or the points' own names.
    others: Mapping[str, Given] = field(default_factory=dict)  # Further columns that a row needs, by their names.
    long: bool = False  # Each column's formula is stored once, and the charts draw a sample of the rows.
    scored: np.ndarray | None = None  # Which rows have a result, if not all: those of a group with no fit have none.

    @property
    def first(self) -> int:
        return self.header + 1

    @property
    def last(self) -> int:
        return self.header + self.count

    @property
    def totals(self) -> int:
        return self.totals_at or self.last + 2

    @property
    def x_columns(self) -> list[str]:
        return [letter(2 + index) for index in range(len(self.x))]

    def column(self, usual: str) -> str:
        """Where a column from C to J is, once further predictors have pushed it to the right."""
        return letter(ord(usual) - ord("A") + len(self.x))

    def cell(self, usual: str) -> str:
        return self.column(usual) + "{row}"

    def total(self, usual: str) -> str:
        return f"{self.column(usual)}{self.totals}"

    def area(self, column: str) -> str:
        return f"{column}{self.header}:{column}{self.last + 1}"

    @property
    def sources(self) -> dict[str, tuple[str, Given]]:
        """The columns that a row needs, by the defined names of their ranges."""
        numbers = [""] if len(self.x) == 1 else [f"_{index + 1}" for index in range(len(self.x))]
        found = {f"observed_x{n}": (at, x) for n, at, x in zip(numbers, self.x_columns, self.x, strict=True)}
        found["observed_y"] = self.column("C"), self.y
        if self.weights:
            found[self._weights_name] = self.column("J"), self.weights
        for number, (name, given) in enumerate(self.others.items(), len(self.x) + 9 + bool(self.weights)):
            found[name] = letter(number), given
        return found

    @property
    def last_column(self) -> int:
        """The number of column I, or of the last that `sources` has to its right."""
        return len(self.sources) + 7

    @property
    def _weights_name(self) -> str:
        return "sigmas" if self.sigma else "weights"

    @property
    def weight_values(self) -> np.ndarray:
        if self.weights is None:
            return np.ones_like(self.y.values)
        return self.weights.values**-2.0 if self.sigma else self.weights.values

    def of_scored_rows(self, values: np.ndarray) -> np.ndarray:
        return values if self.scored is None else values[self.scored]

    def weighted(self, formula: str, *, whole: bool = False) -> str:
        """A product times its row's weight; `whole` is for array formulas."""
        if self.weights is None:
            return formula
        weight = self._weights_name if whole else self.cell("J")
        return f"{formula}/{weight}^2" if self.sigma else f"{weight}*{formula}"

    def guarded(self, formula: str, inputs: Sequence[str] = ()) -> str:
        """The formula in a complete row, and nothing in any other: a blank never counts as zero."""
        beyond = [f"{column}{{row}}" for column, _ in list(self.sources.values())[len(self.x) + 1 :]]
        cells = ",".join([f"B{{row}}:{self.cell('C')}", *beyond])
        return f'IF(COUNT({",".join([cells, *inputs])})={len(self.sources) + len(inputs)},{formula},"")'

    def over_complete_rows(self, term: str, function: str = "SUM", among: Sequence[str] = ()) -> str:
        """An array formula: a term in the named ranges, summed over the rows in which each holds a number.

        `among` names other ranges to judge the rows by.
        """
        complete = "*".join(f'({name}<>"")*({name}<1E+307)' for name in among or self.sources)
        return f'{function}(IF({complete},{term},""))'


def given_columns(table: DataTable) -> Iterator[Item]:
    """Column A, and the observations with their names and totals. A total takes only rows with a result in D."""
    yield Cell(f"A{table.header}", style=HEADER)
    numbered = None if table.label or table.labels else "row "
    style = replace(QUIET, wrap=bool(table.labels))
    yield Run(f"A{table.first}", table.count, table.labels, style, table.label, numbered=numbered)
    yield Cell(f"A{table.totals}", "Totals", TOTAL.aligned("left"))
    for name, (column, given) in table.sources.items():
        style = (INPUT if given.typed else NUMBER).showing(given.number_format)
        header = f"observed {given.name}" if given.name in ("x", "y") else given.name
        yield DefinedName(name, table.area(column))
        yield Cell(f"{column}{table.header}", header, HEADER)
        yield Run(f"{column}{table.first}", table.count, given.values, style, given.formula, shared=table.long)
        if not given.totalled:
            yield Cell(f"{column}{table.totals}", style=TOTAL)
            continue
        total = float(table.of_scored_rows(given.values).sum())
        formula = f"SUMIF({absolute(table.area(table.column('D')))},{ANY_NUMBER},{table.area(column)})"
        fits = given.number_format == "General" or (given.number_format[0] in "0#" and _near(total, given.values))
        style = TOTAL.showing(given.number_format if fits else result_format(total))
        yield Cell(f"{column}{table.totals}", total, style, formula)


def computed_column(
    table: DataTable,
    usual: str,
    header: str,
    formula: str,
    values: np.ndarray,
    number_format: str,
    inputs: Sequence[str] = (),
    totalled: bool = True,
) -> Iterator[Item]:
    """A header, a formula for each complete row, and their total."""
    column, missing = table.column(usual), np.isnan(values)
    cached: Values = np.where(missing, "", values.astype(object)).tolist() if missing.any() else values
    values = values[~missing] if missing.any() else values
    total = float(values.sum())
    yield Cell(f"{column}{table.header}", header, HEADER)
    style, formula = NUMBER.showing(number_format), table.guarded(formula, inputs)
    yield Run(f"{column}{table.first}", table.count, cached, style, formula, shared=table.long)
    if totalled:
        style = TOTAL.showing(number_format if _near(total, values) else result_format(total))
        yield Cell(table.total(usual), total, style, f"SUM({table.area(column)})")
    else:
        yield Cell(table.total(usual), style=TOTAL)


def header_height(table: DataTable, others: Sequence[str] = ()) -> Height:
    names = [*others, *(given.name for _, given in table.sources.values())]
    lines = max(2, *(lines_needed(name, COLUMN_WIDTH - 1) for name in names))
    return Height(table.header, row_points(lines))


def row_points(lines: int) -> float:
    return min(409, max(15, LINE_HEIGHT * lines + 2))


def _near(total: float, values: np.ndarray) -> bool:
    """Whether a total fits its column's format without turning into ####."""
    return bool(abs(total) <= 30 * np.abs(values).max(initial=0) and abs(total) < 1e9)
