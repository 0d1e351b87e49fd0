"""Hidden working in the same rows as a visible table, so that a row can be copied or deleted whole."""

from dataclasses import dataclass

import numpy as np

from lsqsheet.analysis.results import shown_limit
from lsqsheet.sheets.description import CellValue, Run
from lsqsheet.sheets.pieces.hidden import HiddenCells

FIRST_COLUMN = 12  # Of the hidden ones. The charts' copies of the standards come before.


@dataclass(frozen=True, eq=False)
class Worked:
    """A column's letter, and its values, with NaN where it shows nothing."""

    column: str
    values: np.ndarray

    @property
    def cell(self) -> str:
        return f"{self.column}{{row}}"


class RowWorking:
    def __init__(self, hidden_cells: HiddenCells, top: int, count: int) -> None:
        self._hidden_cells, self._top, self._count = hidden_cells, top, count
        self._next = FIRST_COLUMN

    def add(self, formula: str, values: np.ndarray, needs: Worked | None = None) -> Worked:
        """The formula, or nothing where it fails or `needs` has no number."""
        column, formula = self._hidden_cells.column(self._next), f'IFERROR({formula},"")'
        self._next += 1
        values = np.where(np.isfinite(values), values, np.nan)
        if needs:
            formula, values = (
                f'IF(ISNUMBER({needs.cell}),{formula},"")',
                np.where(np.isnan(needs.values), np.nan, values),
            )
        self._hidden_cells.add(Run(f"{column}{self._top}", self._count, shown(values), formula=formula, shared=True))
        return Worked(column, values)


def shown(values: np.ndarray) -> list[CellValue]:
    """As cached values: an infinite limit is open."""
    return ["" if np.isnan(value) else shown_limit(value) for value in values.tolist()]
