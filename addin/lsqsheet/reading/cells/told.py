"""What the user has said about the cells: the marks for a missing value, and that 1:10 is a ratio."""

import re
from dataclasses import replace

import numpy as np

from lsqsheet.reading.cells.forms import GAP, CellKind
from lsqsheet.reading.cells.scan import Scan, scan
from lsqsheet.reading.grid import Grid
from lsqsheet.reading.observations import Choice


def as_told(cells: Scan, told: Choice) -> Scan:
    cells, marks = replace(cells, forms=[*cells.forms, GAP], told=told), [*map(str.casefold, told.missing or ())]
    for column in range(len(cells.columns) if marks or "ratios" in told.notation else 0):
        values, kinds, codes = cells.values[column], cells.kinds[column], cells.codes[column]
        texts, which = cells.texts(column, np.arange(len(cells.rows)))
        if "ratios" in told.notation:
            found = (re.fullmatch(r"(\d+) ?: ?0?([1-9]\d*)(?::00)?", re.sub(r",(?=000)", "", text)) for text in texts)
            ratios = np.array([float(each[1]) / float(each[2]) if each else np.nan for each in found])[which]
            at = ~np.isnan(ratios)
            values[at], kinds[at], codes[at] = ratios[at], CellKind.VALUE, 0
        at = np.array([text.casefold() in marks for text in texts])[which]
        at |= np.isin(values, scan(Grid.from_rows([marks])).values) & (codes == 0)  # -99 stands for -99.0 as well.
        values[at], kinds[at], codes[at] = np.nan, CellKind.GAP, len(cells.forms) - 1
    return cells
