"""What a report remembers for Refit, and how it knows that its data have changed.

Refit sees only values, in a sheet where rows and columns may have come and gone. So each cell that it reads or writes
is found by two hidden tags: one in its row, and one in its column. Saved workbooks depend on these tags. Add new ones
freely, but never rename one or give it a new meaning without a new `FORMAT`, and a way to refit the old one.
"""

import json
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field, fields
from typing import Any

import numpy as np

from lsqsheet.analysis.options import options_for
from lsqsheet.analysis.request import Request
from lsqsheet.reading.observations import ColumnKind
from lsqsheet.sheets.addresses import absolute, letter, position
from lsqsheet.sheets.description import Cell, CellValue, DefinedName, Height, Run, Sheet, Values
from lsqsheet.sheets.pieces.hidden import HiddenCells
from lsqsheet.sheets.pieces.table import DataTable
from lsqsheet.sheets.styles import TEXT, Style

FORMAT = 2
MARKER = "lsqsheet report"  # Where the row of column tags crosses the column of row tags.
KEPT = "kept"  # The tag of the hidden column that holds values. Up to I, a column's tag is the letter it was made with.
STORED = "stored "  # Starts the tag of a column of weights that Python arrived at.
MOST_TESTED = 20  # Predictors.

Stored = float | str | None


@dataclass(frozen=True)
class Settings:
    """All that it takes, with the table, to fit again."""

    model: str
    x: list[str]
    y: str
    x_kinds: list[ColumnKind]
    # Of "weights", "sigma" and "sigma_x", those that were given: their text, or None for the column with that tag.
    uncertainties: dict[str, str | None] = field(default_factory=dict)
    options: dict[str, str] = field(default_factory=dict)  # The others, as they were typed.
    origin: float | None = 0.0  # None where each group has its own.
    versus: str | None = None
    versus_origin: float = 0.0
    curve_points: int = 0  # The grid on which the chart's band is kept.
    logarithmic: bool = False
    studentized: bool = True  # Refit sets this to False if the user has deleted that column.
    long: bool = False  # The table was long when it was made, and so lacks some columns.
    groups: dict[str, Any] = field(default_factory=dict)  # What only a Groups sheet needs.
    format: int = FORMAT

    def as_json(self) -> str:
        return json.dumps(asdict(self), ensure_ascii=False)

    @classmethod
    def from_stored(cls, stored: dict[str, Any]) -> "Settings":
        return cls(**{each.name: stored[each.name] for each in fields(cls) if each.name in stored})

    @property
    def request(self) -> Request:
        """The origin is as it was, since it is written into the sheet's formulas."""
        return Request(self.model, self.versus, self.options, self.origin)


def options_to_keep(request: Request) -> dict[str, str]:
    kept = (*options_for("fit", "groups"), *options_for("predictions"))
    return {option.name: text for option in kept if (text := request.text(option.name))}


class Record:
    """Collects the cells that hold Python's results, by their tags."""

    def __init__(self, hidden_cells: HiddenCells) -> None:
        self.stored: dict[tuple[str, str], Stored] = {}
        self.per_point: dict[str, Values] = {}  # Columns of the table, by their tags.
        self.checks: dict[int, list[str]] = defaultdict(list)  # By row. Each holds until a result is typed over.
        self.up_to_date = absolute(
            f"{hidden_cells.column(1)}{hidden_cells.rows('up_to_date')}"
        )  # The address of the cell so named.
        self._hidden_cells = hidden_cells
        self._row_tags: dict[int, str] = {}
        self._column_tags: dict[str, str] = {}

    def tag(self, row: int, tag: str) -> None:
        if row not in self._row_tags:
            self._row_tags[row] = tag
            self._hidden_cells.add(Cell(f"{self._hidden_cells.column(0)}{row}", tag))

    def tag_column(self, column: str, tag: str, values: Values | None = None) -> None:
        """A column of the table. Refit writes its `values`, if it has any."""
        self._column_tags[column] = tag
        if values is not None:
            self.per_point[tag] = values

    def shown(self, tag: str, at: str, value: Stored, style: Style = TEXT, span: int = 1) -> Cell:
        row, column = position(at)
        self.tag(row, tag)
        self.stored[tag, self._column_tags.get(letter(column), letter(column))] = plain(value)
        return Cell(at, plain(value), style, span=span)

    def result(self, tag: str, at: str, value: Stored, style: Style) -> Cell:
        """Shown, and checked against a hidden copy."""
        row, column = position(at)
        self.checks[row].append(f"{at}={self.kept(f'{tag}, copy of {letter(column)}', value)}")
        return self.shown(tag, at, value, style)

    def check_sum(self, tag: str, header: int, formula: str, terms: Sequence[float] | np.ndarray) -> None:
        """For a column that may be sorted, and so can have no copy. `formula` adds up the finite `terms`."""
        finite = np.asarray(terms, dtype=float)[np.isfinite(terms)]
        total, size = self.kept(f"sum {tag}", finite.sum()), self.kept(f"size {tag}", np.abs(finite).sum())
        same = f"IF(ABS({formula}-{total})<=1E-12*{size},1,0)"
        self.checks[header].append(self._hidden_cells.cell(f"same sum {tag}", 1, same) + "=1")

    def kept(self, tag: str, value: Stored) -> str:
        """A hidden cell; returns its address."""
        self.stored[tag, KEPT] = plain(value)
        return self._hidden_cells.cell(tag, plain(value))

    def kept_run(self, tag: str, values: np.ndarray) -> int:
        """Hidden cells one under another, tagged "band 1", "band 2" and so on; returns the first one's row."""
        top, labels, kept = self._hidden_cells.rows(tag, len(values) + 1) + 1, *map(self._hidden_cells.column, (0, 1))
        self.stored.update({(f"{tag} {number}", KEPT): plain(value) for number, value in enumerate(values, 1)})
        self._hidden_cells.add(Run(f"{labels}{top}", len(values), numbered=f"{tag} "))
        self._hidden_cells.add(Run(f"{kept}{top}", len(values), values))
        return top

    def name_up_to_date(self, checks: Sequence[str]) -> None:
        """Define `up_to_date`, which is 1 while each of the checks is, and so all that Python stored still holds."""
        at = self.up_to_date.replace("$", "")
        self._hidden_cells.add(Cell(at, 1, formula=f"IFERROR({'*'.join(checks)},0)"), DefinedName("up_to_date", at))

    def close(self, table: DataTable, settings: Settings, last_column: int) -> None:
        self.tag(table.header, "header")
        self.tag(table.totals, "totals")
        self._hidden_cells.cell("settings", settings.as_json())
        row = self._hidden_cells.rows(MARKER)
        tags = {column: column for column in map(letter, range(1, last_column + 1))} | self._column_tags
        self._hidden_cells.add(*(Cell(f"{column}{row}", tag) for column, tag in tags.items()))
        self._hidden_cells.add(Cell(f"{self._hidden_cells.column(1)}{row}", KEPT), Height(row, hidden=True))


@dataclass(frozen=True)
class Report:
    sheet: Sheet
    record: Record


def same_data(
    table: DataTable, record: Record, hidden_cells: HiddenCells, also: Sequence[tuple[str, np.ndarray]] = ()
) -> str:
    """A formula that is 1 while the complete rows are those that were fitted, in any order.

    Each row is hashed to the sine of a steep mix of its numbers, and the sines are added up. Unlike the totals, that
    sum moves when two values trade places or two edits cancel. Its tolerance covers only rounding: that of a file
    saved with 15 digits, and that of the addition. `also` has the letters and values of further columns that must stay
    with their rows.
    """
    terms, angles, size = [], np.ones(table.count), 0.0
    for index, (name, (_, given)) in enumerate(table.sources.items()):
        values = given.values
        largest, centre, spread = float(np.abs(values).max()), float(values[0]), float(np.ptp(values))
        # What is not typed need only be right to nine digits, since Python and a cell may differ in the rest.
        width = (spread or largest or 1) if given.typed else 1e6 * (largest or 1)
        rate = float(f"{1000 * (index + 2) ** 0.37 / width:.6g}")
        terms.append(f"({name}-{record.kept(f'centre {index + 1}', centre)})*{record.kept(f'rate {index + 1}', rate)}")
        angles += (values - centre) * rate
        size += largest * rate
    for column, values in also:
        terms.append(f"IFERROR(ATAN({table.area(column)}),0)")  # Of any size, and nothing if the column is deleted.
        angles += np.arctan(np.nan_to_num(values, posinf=0, neginf=0))
    # Testing each of many predictors would not fit in a cell. A row's result says as much.
    among = [table.area(table.column("D"))] if len(table.x) > MOST_TESTED else []
    total = float(np.sin(table.of_scored_rows(angles) if among else angles).sum())
    formula = table.over_complete_rows(f"SIN(1+{'+'.join(terms)})", among=among)
    now = hidden_cells.cell("hash now", total, formula, array=True)
    then = record.kept("hash", total)
    tolerance = record.kept("hash tolerance", 2e-14 * table.count**0.5 * (size + 1) + 1e-16 * table.count**2)
    return f"IF(ABS({now}-{then})<={tolerance},1,0)"


def plain(value: CellValue) -> Stored:
    """A Python float, or None for what a cell cannot hold."""
    if value is None or isinstance(value, str):
        return value or None
    return float(value) if np.isfinite(value) else None
