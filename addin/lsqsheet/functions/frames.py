"""Python's tables and arrays as grids: DataFrames, Series, dicts of columns, arrays, lists and single values."""

from typing import Any

import numpy as np

from lsqsheet.grid import Grid


def as_grid(value: Any) -> Grid:
    """A flat list is a column. A DataFrame's index is its first column, unless it only numbers the rows."""
    if isinstance(value, Grid):
        return value
    if hasattr(value, "to_frame"):
        value = value.to_frame()
    if isinstance(value, dict) or (hasattr(value, "columns") and hasattr(value, "items")):
        columns = list(value.items())
        index = getattr(value, "index", None)
        if index is not None and (index.name or index.dtype.kind in "fMmO") and index.nlevels == 1:
            columns.insert(0, (index.name or "", index))
        headers = [None if name == place else str(name) for place, (name, _) in enumerate(columns)]
        return Grid.from_rows(
            [headers] * any(headers) + list(zip(*(_listed(each) for _, each in columns), strict=True))
        )
    rows = _listed(value)
    rows = rows if isinstance(rows, list | tuple) else [rows]
    return Grid.from_rows(rows if not rows or isinstance(rows[0], list | tuple) else [[cell] for cell in rows])


def _listed(value: Any) -> Any:
    if isinstance(value, np.ndarray | np.generic) and value.dtype.kind in "Mm":
        value = value.astype(f"{value.dtype.kind}8[us]")  # In nanoseconds, they would become bare integers.
    return value.tolist() if hasattr(value, "tolist") else value
