"""What the user has said about the cells: the marks for a missing value, the notation, and the rows to skip."""

import re
from collections.abc import Collection
from dataclasses import replace

import numpy as np

from lsqsheet.errors import LsqError
from lsqsheet.reading.cells.forms import GAP, CellKind
from lsqsheet.reading.cells.scan import Scan, scan
from lsqsheet.reading.grid import Grid


def as_told(cells: Scan, missing: Collection[str], notation: Collection[str]) -> Scan:
    cells = replace(cells, forms=[*cells.forms, GAP] if missing else cells.forms, notation=frozenset(notation))
    marks = {mark.casefold() for mark in missing}
    numbers = scan(Grid.from_rows([list(missing)])).values if missing else ()
    for column in range(len(cells.columns) if missing or "ratios" in notation else 0):
        values, kinds, codes = cells.values[column], cells.kinds[column], cells.codes[column]
        texts, which = cells.texts(column, np.arange(len(cells.rows)))
        if "ratios" in notation:
            found = (re.fullmatch(r"(\d+) ?: ?0?([1-9]\d*)(?::00)?", re.sub(r",(?=000)", "", text)) for text in texts)
            ratios = np.array([float(each[1]) / float(each[2]) if each else np.nan for each in found])[which]
            at = ~np.isnan(ratios)
            values[at], kinds[at], codes[at] = ratios[at], CellKind.VALUE, 0
        at = np.array([text.casefold() in marks for text in texts])[which] | (np.isin(values, numbers) & (codes == 0))
        kinds[at], codes[at] = CellKind.GAP, len(cells.forms) - 1
    return cells


def skipped(cells: Scan, spans: Collection[range]) -> list[int]:
    """The rows of the scan that have these numbers on the sheet. In a table that runs along rows, they are columns."""
    numbers = np.array([cells.grid.locate(*cells.index(0, row))[cells.turned] for row in range(len(cells.rows))])
    found = [((numbers >= span.start) & (numbers < span.stop)).nonzero()[0].tolist() for span in spans]
    if lacking := [span.start for span, rows in zip(spans, found, strict=True) if not rows]:
        raise LsqError(f"The data have no row {lacking[0]} to skip: give its number as the sheet shows it.")
    return sorted({row for rows in found for row in rows})
