"""Cells that can be read two ways, such as 1,234 and 01/02/2024. The other cells settle them, or they are refused."""

import re
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from lsqsheet.arrays import Flags, Floats, Indexes
from lsqsheet.errors import LsqError
from lsqsheet.reading.cells.dates import calendar, serials
from lsqsheet.reading.cells.forms import CellKind, Form
from lsqsheet.reading.cells.scan import Scan, TextRows
from lsqsheet.reading.places import cell_refusal, quoted

_POINT_THOUSANDS = re.compile(r"\D*[1-9]\d{0,2}\.\d{3}(?![\d.]|[eE][-+\d]).*")
_ISO = "write dates like 2024-01-31"


@dataclass(frozen=True, eq=False)
class ColumnCells:
    """The data cells of one column."""

    scan: Scan
    column: int
    rows: Indexes
    pick: slice | Indexes  # The same rows, as a slice where possible.
    name: str
    neighbours: tuple[int, ...] = ()  # The table's other columns of numbers or dates.

    @property
    def codes(self) -> NDArray[np.uint32]:
        return self.scan.codes[self.column][self.pick]  # type: ignore[no-any-return]

    def forms(self) -> list[Form]:
        codes = self.codes
        return [self.scan.forms[code] for code in (np.bincount(codes).nonzero()[0].tolist() if codes.any() else [0])]

    def readings(self) -> set[str]:
        return {form.reading for form in self.forms()}

    def where(self, reading: str) -> Flags:
        return self.scan.marked(self.codes, lambda form: form.kind == CellKind.VALUE and form.reading == reading)

    def text(self, flags: Flags) -> str:
        return self.scan.text(self.column, self.rows[flags.argmax()])

    def refusal(self, flags: Flags, problem: str) -> LsqError:
        """Names the first of the flagged cells."""
        return cell_refusal(self.scan, self.column, self.rows[flags.argmax()], self.name, problem)

    def beside(self) -> list["ColumnCells"]:
        return [replace(self, column=column) for column in self.neighbours if column != self.column]


def has_doubtful_marks(scan: Scan) -> bool:
    return any(form.reading in ("either", "comma") and form.meaning == "number" for form in scan.forms)


def settle_marks(strip: ColumnCells, values: Floats, notes: list[str]) -> None:
    """Decide, in place, whether 1,234 and 1.234 are thousands. Until now both have been read as decimals."""
    if not has_doubtful_marks(strip.scan):
        return
    own = strip.readings()
    _refuse_mixture(strip, own, "point", "comma", "write all the numbers with one decimal mark")
    commas = strip.where("either")
    if not commas.any() and "comma" not in own and not any("comma" in other.readings() for other in strip.beside()):
        return
    has_point, points = _points(strip, values)
    has_point, has_comma = has_point or "point" in own, "comma" in own
    if not commas.any() and (not points.any() or (has_point and not has_comma)):
        return
    doubtful = commas if commas.any() else points
    separator, others = strip.scan.grid.separator, np.abs(values[~commas & ~points & ~np.isnan(values)])
    # Thousands are likely beside hundreds. Beside units, 1,234 is more likely a slip for 1.234.
    sizeable = bool(others.max(initial=0) >= 100) or not (values[doubtful] % 1).any()
    hundreds = others.any() and others[others > 0].min() >= 100
    if has_point == has_comma and (has_point or (commas.any() and points.any())):
        thousands = None
    elif not commas.any():
        thousands = True if sizeable or (separator == ";" and not has_comma) else None
    elif has_comma:
        thousands, doubtful = (True if sizeable else None, points) if points.any() else (False, commas)
    elif has_point:
        thousands = True if sizeable or "point" in own or separator == "," else None
    else:
        thousands = True if hundreds else _comma_in_file(strip)
    text = strip.text(doubtful)
    if thousands is None:
        value = values[doubtful.argmax()]
        ways = f"which could be {value:g} or {value * 1000:.0f}"
        raise strip.refusal(doubtful, f"{ways}: write the column with decimal points and no thousands separators")
    if thousands:
        values[doubtful] = np.round(values[doubtful] * 1000)
    if not has_point and not has_comma:
        notes.append(f"In {strip.name}, {quoted(text)} was read as {values[doubtful.argmax()]:g}.")


def _comma_in_file(strip: ColumnCells) -> bool | None:
    """Whether a comma marks thousands, to judge by the other columns or else by the separator."""
    habits = set()
    for other in strip.beside():
        habits |= other.readings() & {"point", "comma"}
        if "comma" not in other.readings() and _points(other, other.scan.values[other.column][other.pick])[0]:
            habits.add("point")
    if habits:
        return habits == {"point"} if len(habits) == 1 else None
    return {",": True, ";": False}.get(strip.scan.grid.separator)


def _points(strip: ColumnCells, values: Floats) -> tuple[bool, Flags]:
    """Whether some text has what can only be a decimal point, and cells such as 1.234 that need not."""
    scan, grouped, certain = strip.scan, np.zeros(len(values), np.bool_), False
    if isinstance(scan.grid.cells, TextRows) and "." not in scan.grid.cells.text:
        return False, grouped
    size, mixed = np.abs(values), "comma" in strip.readings()
    numbers = scan.marked(strip.codes, lambda form: form.meaning == "number" and not form.reading)
    for position in (numbers & ((size % 1 > 0) | (size < 1000))).nonzero()[0].tolist():
        cell = scan.cell(strip.column, strip.rows[position])
        if isinstance(cell, str) and re.search(r"\.\d", cell):
            grouped[position] = bool(_POINT_THOUSANDS.fullmatch(cell)) and "%" not in cell
            certain |= not grouped[position]
            if certain and not mixed:
                break
    return certain, grouped


def settle_dates(strip: ColumnCells, values: Floats, notes: list[str]) -> None:
    """Decide, in place, whether 01/02/2024 is in January. Until now it has been read with the day first."""
    own = strip.readings()
    if "zoned" in own:
        notes.append(f"The times in {strip.name} were converted to UTC.")
    if "short year" in own:
        _check_short_years(strip, values)
    _refuse_mixture(strip, own, "day first", "month first", _ISO)
    if "either" not in own:
        return
    doubtful = strip.where("either")
    year, month, day = calendar(values[doubtful])
    swapped = values.copy()
    swapped[doubtful] = serials(year, day, month)[0] + values[doubtful] % 1
    both = {"day first", "month first"}
    orders = own & both or {reading for other in strip.beside() for reading in other.readings() & both}
    if not orders and ("month" in strip.name.casefold() or np.ptp(calendar(values[~np.isnan(values)])[0])):
        # The first days of each January make no timetable, so a monthly series that crosses a year shows its order.
        orders = {order for order, dates in (("day first", values), ("month first", swapped)) if _is_monthly(dates)}
    if len(orders) != 1:
        raise strip.refusal(doubtful, f"which could have the day or the month first: {_ISO}")
    if orders == {"month first"}:
        values[:] = swapped


def _is_monthly(values: Floats) -> bool:
    year, month, day = calendar(np.unique(values[~np.isnan(values)]))
    return bool(np.ptp(day) == 0 and np.diff(year * 12 + month).max(initial=1) <= 6)


def _check_short_years(strip: ColumnCells, values: Floats) -> None:
    """Jan-24 is a month if the column runs from month to month. Otherwise 24 may be the day."""
    dates = np.unique(values[~np.isnan(values)])
    if len(dates) > 1 and np.median(np.diff(dates)) > 190:
        raise strip.refusal(strip.where("short year"), f"in which the number could be a year or a day: {_ISO}")


def _refuse_mixture(strip: ColumnCells, own: set[str], first: str, second: str, remedy: str) -> None:
    if {first, second} <= own:
        rare, usual = sorted((strip.where(first), strip.where(second)), key=np.count_nonzero)
        raise strip.refusal(rare, f"which is written the other way from {quoted(strip.text(usual))}: {remedy}")
