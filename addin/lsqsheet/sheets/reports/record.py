"""What a report remembers for Refit, and how it knows that its data have changed.

Refit sees only values, in a sheet where rows and columns may have come and gone. So each cell that it reads or writes
is found by two hidden tags: one in its row, and one in its column. Saved workbooks depend on these tags. Add new ones
freely, but never rename one or give it a new meaning.
"""

import json
from dataclasses import asdict, dataclass, field, fields
from typing import Any

import numpy as np

from lsqsheet.analysis.options import options_for
from lsqsheet.analysis.request import Request
from lsqsheet.reading.observations import ColumnKind
from lsqsheet.sheets.addresses import letter, position
from lsqsheet.sheets.description import Cell, CellValue, Height
from lsqsheet.sheets.pieces.hidden import HiddenCells
from lsqsheet.sheets.pieces.table import DataTable
from lsqsheet.sheets.styles import TEXT, Style

FORMAT = 1
MARKER = "lsqsheet report"  # Where the row of column tags crosses the column of row tags.
KEPT = "kept"  # The tag of the hidden column that holds values. A visible column's tag is the letter it was made with.

Stored = float | str | None


@dataclass(frozen=True)
class Settings:
    """All that it takes, with the table, to fit again."""

    model: str
    x: list[str]
    y: str
    x_kinds: list[ColumnKind]
    weights_column: str | None = None  # What column J holds, if it is typed: "weights" or "sigma".
    weights_formula: str | None = None
    options: dict[str, Any] = field(default_factory=dict)  # Those that concern the fit, as they were typed.
    origin: float = 0.0
    versus: str | None = None  # Only if the sheet holds estimates for it.
    versus_origin: float = 0.0
    format: int = FORMAT

    def as_json(self) -> str:
        """Each option stands beside the other settings, under its own name."""
        flat: dict[str, Any] = {}
        for name, value in asdict(self).items():
            flat |= value if name == "options" else {name: value}
        return json.dumps(flat, ensure_ascii=False)

    @classmethod
    def from_stored(cls, stored: dict[str, Any]) -> "Settings":
        own = {each.name: stored[each.name] for each in fields(cls) if each.name in stored}
        return cls(**own, options={option.name: stored.get(option.name) for option in options_for("fit")})

    @property
    def request(self) -> Request:
        """The origin is as it was, since it is written into the sheet's formulas."""
        typed = {name: str(value) for name, value in self.options.items() if value}
        return Request(self.model, options=typed, origin=self.origin)


def options_to_keep(request: Request) -> dict[str, Any]:
    return {option.name: request.text(option.name) or option.default for option in options_for("fit")}


class Record:
    """Collects the cells that hold Python's results, by their tags."""

    def __init__(self, hidden_cells: HiddenCells) -> None:
        self.stored: dict[tuple[str, str], Stored] = {}
        self._hidden_cells = hidden_cells
        self._tags: dict[int, str] = {}

    def tag(self, row: int, tag: str) -> None:
        if row not in self._tags:
            self._tags[row] = tag
            self._hidden_cells.add(Cell(f"{self._hidden_cells.column(0)}{row}", tag))

    def shown(self, tag: str, at: str, value: Stored, style: Style = TEXT, span: int = 1) -> Cell:
        row, column = position(at)
        self.tag(row, tag)
        self.stored[tag, letter(column)] = _plain(value)
        return Cell(at, _plain(value), style, span=span)

    def kept(self, tag: str, value: Stored) -> str:
        """A hidden cell; returns its address."""
        self.stored[tag, KEPT] = _plain(value)
        return self._hidden_cells.cell(tag, _plain(value))

    def close(self, table: DataTable, settings: Settings) -> None:
        self.tag(table.header, "header")
        self.tag(table.totals, "totals")
        self._hidden_cells.cell("settings", settings.as_json())
        row = self._hidden_cells.rows(MARKER)
        visible = map(letter, range(2, position(f"{table.column('J')}1")[1] + 1))
        self._hidden_cells.add(*(Cell(f"{column}{row}", column) for column in visible))
        self._hidden_cells.add(Cell(f"{self._hidden_cells.column(1)}{row}", KEPT), Height(row, hidden=True))


def same_data(table: DataTable, record: Record, hidden_cells: HiddenCells) -> str:
    """A formula that is 1 while the complete rows are those that were fitted, in any order.

    Each row is hashed to the sine of a steep mix of its numbers, and the sines are added up. Unlike the totals, that
    sum moves when two values trade places or two edits cancel. Its tolerance covers only rounding: that of a file
    saved with 15 digits, and that of the addition.
    """
    terms, angles, size = [], np.ones(table.count), 0.0
    for index, (name, (_, given)) in enumerate(table.sources.items()):
        largest = float(np.abs(given.values).max())
        centre = float(given.values[0])
        rate = float(f"{1000 * (index + 2) ** 0.37 / (np.ptp(given.values) or largest or 1):.6g}")
        terms.append(f"({name}-{record.kept(f'centre {index + 1}', centre)})*{record.kept(f'rate {index + 1}', rate)}")
        angles += (given.values - centre) * rate
        size += largest * rate
    total = float(np.sin(angles).sum())
    # Testing each of many predictors would not fit in a cell. A row's result says as much.
    among = [table.area(table.column("D"))] if len(table.x) > 1 else []
    formula = table.over_complete_rows(f"SIN(1+{'+'.join(terms)})", among=among)
    now = hidden_cells.cell("hash now", total, formula, array=True)
    then = record.kept("hash", total)
    tolerance = record.kept("hash tolerance", 2e-14 * table.count**0.5 * (size + 1) + 1e-16 * table.count**2)
    return f"IF(ABS({now}-{then})<={tolerance},1,0)"


def _plain(value: CellValue) -> Stored:
    """A Python float, or None for what a cell cannot hold."""
    if value is None or isinstance(value, str):
        return value or None
    return float(value) if np.isfinite(value) else None
