"""A report as Refit sees it: values, in rows and columns that are found by their hidden tags."""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from lsqsheet.errors import LsqError
from lsqsheet.grid import Grid
from lsqsheet.reading.cells.dates import moment
from lsqsheet.reading.observations import Column, Observations
from lsqsheet.sheets.addresses import letter
from lsqsheet.sheets.reports.record import FORMAT, KEPT, MARKER, STORED, Record, Settings, Stored, plain

NO_REPORT = "Refit works on a Groups, Calibration or Residuals sheet, and this is not one; go to that sheet first."
DAMAGED = "A row or column that Refit needs has been deleted from this sheet; undo that, or make a new residual table."


@dataclass(frozen=True)
class Formula:
    """As in a file: no "=", and commas between arguments. It holds no text with a comma."""

    text: str
    array: bool = False


CellChange = tuple[int, int, Stored | Formula]


def holds(grid: Grid, text: str) -> bool:
    return any(text in row for row in reversed(grid.cells))


class TaggedSheet:
    """`rows` and `columns` have the index of each tag, from 0."""

    def __init__(self, grid: Grid, marker: str = MARKER) -> None:
        marked = next((row for row in reversed(grid.cells) if marker in row), None)
        if marked is None:
            raise LsqError(NO_REPORT)
        at = list(marked).index(marker)
        tags = ((index, row[at]) for index, row in enumerate(grid.cells) if len(row) > at)
        self.grid = grid
        self.rows = {tag: index for index, tag in tags if isinstance(tag, str)}
        self.columns = {tag: index for index, tag in enumerate(marked) if isinstance(tag, str)}

    def row(self, tag: str) -> int:
        if tag not in self.rows:
            raise LsqError(DAMAGED)
        return self.rows[tag]

    def column(self, tag: str) -> int:
        if tag not in self.columns:
            raise LsqError(DAMAGED)
        return self.columns[tag]

    def settings(self) -> dict[str, Any]:
        try:
            found: dict[str, Any] = json.loads(str(self.grid.cell(self.row("settings"), self.column(KEPT))))
            if found["format"] > FORMAT:
                raise LsqError("This sheet was made by a later release of lsqsheet; upgrade lsqsheet to refit it.")
        except (json.JSONDecodeError, KeyError, TypeError):
            raise LsqError(DAMAGED) from None
        return found

    def observations(self, settings: Settings, also: Sequence[str] = ()) -> tuple[np.ndarray, Observations]:
        """The complete rows between the header and the totals, hidden or not, as the sheet's own formulas see them.

        Returns their indexes too. A row is complete only with a number in each of the columns tagged `also`.
        """
        rows, predictors = range(self.row("header") + 1, self.row("totals")), len(settings.x)
        tags = [letter(2 + index) for index in range(predictors + 1)]
        typed = [name for name, text in settings.uncertainties.items() if text is None]
        block = np.array([self.numbers(rows, tag) for tag in (*tags, *typed, *also)])
        complete = np.flatnonzero(~np.isnan(block).any(axis=0))
        if not len(complete):
            raise LsqError("No row of the table is complete; type the data in the yellow cells.")
        values, used = block[:, complete], rows.start + complete
        uncertainties: dict[str, Any] = settings.uncertainties.copy()
        uncertainties.update((name, Column(name, each)) for name, each in zip(typed, values[len(tags) :], strict=False))
        x, y = tuple(map(Column, settings.x, values, settings.x_kinds)), Column(settings.y, values[predictors])

        def label(index: int) -> str:
            cell = self.grid.cell(int(used[index]), self.columns["A"]) if "A" in self.columns else None
            return cell if isinstance(cell, str) else ""

        return used, Observations(x, y, place=lambda index: f"row {used[index] + 1}", label=label, **uncertainties)

    def questions(self, settings: Settings) -> tuple[np.ndarray, np.ndarray]:
        """The x and the y that are typed under Read off."""
        x_tags = [letter(2 + index) for index in range(len(settings.x))]
        return self._asked("predict", x_tags), self._asked("inverse", ["B"]).ravel()

    def changes(self, record: Record, rows: np.ndarray) -> list[CellChange]:
        """What `record` holds, wherever the sheet has a place for it. `rows` are those that were fitted."""
        found: list[CellChange] = [
            (self.rows[row] + 1, self.columns[column] + 1, value)
            for (row, column), value in record.stored.items()
            if row in self.rows and column in self.columns
        ]
        left_out = sorted({*range(self.row("header") + 1, self.row("totals"))} - {*rows.tolist()})
        for tag, values in record.per_point.items():
            if (column := self.columns.get(tag)) is not None:
                found += [(row + 1, column + 1, plain(each)) for row, each in zip(rows.tolist(), values, strict=True)]
                # A row with no stored weight would not be noticed when its data came back.
                if not tag.startswith(STORED):
                    found += [
                        (row + 1, column + 1, None) for row in left_out if self.grid.cell(row, column) not in (None, "")
                    ]
        return found

    def numbers(self, rows: Sequence[int], tag: str) -> np.ndarray:
        """What the sheet's formulas take for numbers, with NaN for a blank. Anything else is refused."""
        column = self.column(tag)
        return np.array([self._number(row, column) for row in rows])

    def _number(self, row: int, column: int) -> float:
        cell = self.grid.cell(row, column)
        if cell is None or cell == "":
            return np.nan
        if isinstance(cell, str | bool):
            raise LsqError(f"Cell {letter(column + 1)}{row + 1} holds '{cell}'; type a number there, or clear it.")
        return cell if isinstance(cell, float | int) else moment(cell)[0]

    def _asked(self, kind: str, tags: Sequence[str]) -> np.ndarray:
        """What is typed in the rows tagged "predict 1", "predict 2" and so on. A row that was deleted asks nothing."""
        rows = {int(tag.split()[1]): row for tag, row in self.rows.items() if re.fullmatch(rf"{kind} \d+", tag)}
        asked = np.full((max(rows, default=0), len(tags)), np.nan)
        for number, row in rows.items():
            asked[number - 1] = [self.numbers([row], tag)[0] for tag in tags]
        return asked
