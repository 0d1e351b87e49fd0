"""Known uncertainties: a column of them, one value for all, or ± in the cells themselves."""

import re
from dataclasses import replace

import numpy as np

from lsqsheet.reading.cells.forms import CellKind
from lsqsheet.reading.cells.numbers import PLUS_MINUS
from lsqsheet.reading.cells.scan import scan
from lsqsheet.reading.columns.conventions import ColumnCells, decimal_marks, settle_marks
from lsqsheet.reading.grid import Grid
from lsqsheet.reading.observations import Column


def as_one_value(text: str) -> str | None:
    """'0.01', '2%' or 'ratio 0.5' as the fit takes it, if the text is one of these."""
    match = re.fullmatch(r"(ratio ?)?±? ?([-+]?\d*[.,]?\d+(?:e[-+]?\d+)?) ?(%?)", " ".join(text.lower().split()))
    return f"{'ratio ' * bool(match[1])}{match[2]}{match[3]}" if match else None


def has_plus_minus(strip: ColumnCells) -> bool:
    return any(form.plus_minus for form in strip.forms())


def plus_minus(strip: ColumnCells, of: Column) -> Column:
    """What follows ± in each cell. A percentage is a share of the value, unless that is a percentage too."""
    lacking = strip.flag(lambda form: form.kind == CellKind.VALUE and not form.plus_minus)
    if lacking.any():
        raise strip.refusal(lacking, "with no ± where others have one: give its uncertainty too")
    texts, codes = strip.texts()
    after = [[PLUS_MINUS.split(text)[-1].replace(")", "") or 0] for text in texts]
    grid, rows = strip.scan.grid, strip.rows
    cells = scan(
        Grid(
            [after[code] for code in codes],
            lambda row, _: grid.locate(*strip.scan.index(strip.column, rows[row])),
            grid.placed,
        )
    )
    # A spread is written as its value is.
    spreads = ColumnCells(
        replace(cells, notation=strip.scan.notation or frozenset(decimal_marks(strip))),
        0,
        np.arange(len(rows)),
        strip.name,
    )
    values, percent = settle_marks(spreads, spreads.values, []), spreads.flag(lambda form: form.unit == "%")
    if of.unit == "%":
        values = np.where(percent, values, values / 100)
    else:
        values = np.where(percent, values * abs(of.values), values)
    return Column(f"± {of.name}", values, unit=of.unit)


def in_units_of(sigma: Column, cells: ColumnCells, of: Column, notes: list[str]) -> Column:
    """A column of percentages, such as `CV (%)`, gives each uncertainty as a share of its value."""
    if not _is_percent(sigma) or (_is_percent(of) and not re.search(r"(?i)\b(?:cv|rsd|rel)", sigma.name)):
        return sigma
    notes.append(f"{sigma.name} was read as a percentage of {of.name}.")
    shares = sigma.values if any(form.unit == "%" for form in cells.forms()) else sigma.values / 100
    return replace(sigma, name=f"± {of.name}", values=shares * abs(of.values), unit=of.unit)


def _is_percent(column: Column) -> bool:
    return "%" in column.unit or "%" in column.name
