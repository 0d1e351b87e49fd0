"""Known uncertainties: a column of them, one value for all, or ± in the cells themselves."""

import re
from dataclasses import replace

import numpy as np

from lsqsheet.grid import Grid
from lsqsheet.reading.cells.conversion import scan
from lsqsheet.reading.cells.forms import CellKind
from lsqsheet.reading.cells.numbers import PLUS_MINUS
from lsqsheet.reading.columns.conventions import ColumnCells, decimal_marks, settle_marks
from lsqsheet.reading.observations import Choice, Column


def as_one_value(text: str) -> str | None:
    """'0.01', '2%' or 'ratio 0.5' as the fit takes it, if the text is one of these."""
    match = re.fullmatch(r"(ratio ?)?±? ?([-+]?\d*[.,]?\d+(?:e[-+]?\d+)?) ?(%?)", " ".join(text.lower().split()))
    return f"{'ratio ' * bool(match[1])}{match[2]}{match[3]}" if match else None


def plus_minus(strip: ColumnCells, of: Column) -> Column:
    """What follows ± in each cell. A percentage is a share of the value, unless that is a percentage too."""
    if (lacking := strip.flag(lambda form: form.kind == CellKind.VALUE and not form.plus_minus)).any():
        raise strip.refusal(lacking, "with no ± where others have one: give its uncertainty too")
    (texts, codes), whole = strip.texts(), strip.scan
    after = [[PLUS_MINUS.split(texts[code])[-1].replace(")", "") or 0] for code in codes]
    grid = Grid(after, lambda row, _: whole.position(strip.column, strip.rows[row]), whole.grid.placed)
    told = Choice(notation=whole.told.notation or tuple(decimal_marks(strip)))  # A spread is written as its value is.
    spreads = ColumnCells(replace(scan(grid), told=told), 0, np.arange(len(after)), strip.name)
    values, percent = settle_marks(spreads, []), spreads.flag(lambda form: form.unit == "%")
    with_sign, without_sign = (values, values / 100) if of.unit == "%" else (values * abs(of.values), values)
    return Column(f"± {of.name}", np.where(percent, with_sign, without_sign), unit=of.unit)


def in_units_of(sigma: Column, cells: ColumnCells, of: Column, notes: list[str]) -> Column:
    """A column of percentages, such as `CV (%)`, gives each uncertainty as a share of its value."""
    is_relative = re.search(r"(?i)\b(?:cv|rsd|rel)", sigma.name)
    if "%" not in sigma.unit + sigma.name or ("%" in of.unit + of.name and not is_relative):
        return sigma
    notes.append(f"{sigma.name} was read as a percentage of {of.name}.")
    shares = sigma.values if any(form.unit == "%" for form in cells.forms) else sigma.values / 100
    return replace(sigma, name=f"± {of.name}", values=shares * abs(of.values), unit=of.unit)
