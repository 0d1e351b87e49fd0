"""The observations as charts need them: with gaps that stay gaps, as the means of replicates, or as a sample."""

from collections.abc import Sequence

import numpy as np

from lsqsheet.sheets.description import Run, Series
from lsqsheet.sheets.pieces.hidden import HiddenCells
from lsqsheet.sheets.pieces.table import ANY_NUMBER, LONG_TABLE, DataTable, Given

BANDS = 60
MOST_REPLICATES = 500  # Rows. Each looks through all the others for its own x.


class ChartPoints:
    """Hidden copies of the table's columns for charts, with #N/A for a gap, since Excel draws text as zero.

    A short table has them in its own rows. A long one has a `sample` of its rows, beneath it.
    """

    def __init__(self, table: DataTable, hidden_cells: HiddenCells, sample: np.ndarray | None) -> None:
        self._table, self._hidden_cells, self._sample, self._used = table, hidden_cells, sample, 0
        if sample is not None:
            self._top = hidden_cells.rows("sample for the charts", len(sample))

    def given(self, column: str, given: Given) -> str:
        """Typed numbers need no copy, since a cleared cell is a gap already."""
        if self._sample is None and given.typed:
            return f"{column}{self._table.first}:{column}{self._table.last + 1}"
        return self.area(f"{column}{{row}}", given.values)

    def area(self, formula: str, values: np.ndarray, needs: str = "D", gap: str = "NA()") -> str:
        """Where a chart finds `formula`, for the rows that have a number in the column `needs`."""
        table, hidden_cells = self._table, self._hidden_cells
        self._used += 1
        column, guarded = hidden_cells.column(self._used), f"IF(ISNUMBER({table.cell(needs)}),{formula},{gap})"
        if self._sample is None:
            hidden_cells.add(Run(f"{column}{table.first}", table.count, values, formula=guarded))
            return f"{column}{table.first}:{column}{table.last + 1}"
        rows = (table.first + self._sample).tolist()
        hidden_cells.add(Run(f"{column}{self._top}", len(rows), values[self._sample], formula=guarded, sources=rows))
        return f"{column}{self._top}:{column}{self._top + len(self._sample) - 1}"

    def error_bars(self, needs: str = "D") -> dict[str, str]:
        """Where their half-lengths are, by the names of the table's columns of sigmas."""
        return {
            name: self.area(f"{column}{{row}}", given.values, needs, gap="0")
            for name, (column, given) in self._table.sources.items()
            if name == "sigmas" or (name == "sigmas_x" and len(self._table.x) == 1)
        }

    def means(self, x: str, colour: str) -> Series | None:
        """The mean and standard deviation at each x, if most x were read several times. Each row has its x's own."""
        table, y = self._table, self._table.y.values
        if table.count > MOST_REPLICATES:
            return None
        _, level, counts = np.unique(table.x[0].values, return_inverse=True, return_counts=True)
        if len(counts) < 3 or np.median(counts) < 2:
            return None
        mean = (np.bincount(level, y) / counts)[level]
        sd = np.sqrt(np.bincount(level, (y - mean) ** 2) / np.maximum(1, counts - 1))[level]
        count = f"COUNTIFS(observed_x,B{{row}},observed_y,{ANY_NUMBER})"
        means = self.area(f"SUMIF(observed_x,B{{row}},observed_y)/{count}", mean)
        self.area(f"(C{{row}}-{self._last_column}{{row}})^2", (y - mean) ** 2, gap="0")
        squares = f"${self._last_column}${table.header}:${self._last_column}${table.last + 1}"
        self._used += 1  # LibreOffice takes a long column for circular if its neighbour adds it up.
        sds = self.area(f"SQRT(SUMIF(observed_x,B{{row}},{squares})/MAX(1,{count}-1))", sd, gap="0")
        return Series("Mean ± SD", x, means, "points", colour, y_error=sds)

    @property
    def _last_column(self) -> str:
        return self._hidden_cells.column(self._used)


def sample(x: np.ndarray, columns: Sequence[np.ndarray], most: int = LONG_TABLE) -> np.ndarray:
    """Indexes of both ends, of each column's least and greatest in each band of x, and of random others."""
    order = np.argsort(x, kind="stable")
    kept = {int(order[0]), int(order[-1])}
    for band in np.array_split(order, min(BANDS, len(order))):
        for column in columns:
            values = column[band]
            kept.update((int(band[values.argmin()]), int(band[values.argmax()])))
    # Multiples of the golden ratio spread evenly, yet cannot fall into step with a periodic signal.
    for index in order[(np.arange(4 * most) * 0.6180339887498949 % 1 * len(x)).astype(int)].tolist():
        if len(kept) < most:
            kept.add(index)
    return np.array(sorted(kept))
