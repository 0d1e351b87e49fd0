"""The values that a template shows before anything recalculates it: in Protected View, previews and LibreOffice."""

import tempfile
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from itertools import starmap
from pathlib import Path
from typing import TYPE_CHECKING

from lsqsheet.grid import CellError
from lsqsheet.sheets.description import Cell, CellValue, Item, Run, Sheet
from lsqsheet.sheets.render import render
from lsqsheet.sheets.templates.listing import PRINTED_ROWS

if TYPE_CHECKING:
    from ironcalc import Model

CALCULATED_ROWS = PRINTED_ROWS + 1  # The shortest template that has every part of a long one.


def calculated(sheets: Callable[[int], list[Sheet]], rows: int) -> list[Sheet]:
    """A template of so many rows, with each formula's value as IronCalc finds it.

    Every unused row has the same values, so only a short copy is calculated, and its last row is repeated.
    """
    short = _evaluated(sheets(min(rows, CALCULATED_ROWS)))
    return [
        replace(sheet, items=tuple(starmap(_with_values_of, zip(sheet.items, known.items, strict=True))))
        for sheet, known in zip(sheets(rows), short, strict=True)
    ]


def _with_values_of(item: Item, known: Item) -> Item:
    if isinstance(item, Cell) and isinstance(known, Cell):
        return replace(item, value=known.value)
    if isinstance(item, Run) and isinstance(known, Run) and item.formula:
        return replace(item, values=[*known.values, *[known.values[-1]] * (item.count - known.count)])
    return item


def _evaluated(sheets: Sequence[Sheet]) -> list[Sheet]:
    import ironcalc

    with tempfile.TemporaryDirectory(prefix="lsqsheet-") as folder:
        path = Path(folder) / "formulas.xlsx"
        with path.open("wb") as stream:
            # IronCalc prints a warning for each formula that has no value yet.
            render([sheet.with_values(lambda row, column: 0) for sheet in sheets], stream)
        model = ironcalc.load_from_xlsx(str(path), "en", "UTC")
    model.evaluate()
    return [sheet.with_values(partial(_value, model, index)) for index, sheet in enumerate(sheets)]


def _value(model: "Model", sheet: int, row: int, column: int) -> CellValue:
    value = model.get_cell_value(sheet, row, column)
    return CellError(value) if isinstance(value, str) and value.startswith("#") else value
