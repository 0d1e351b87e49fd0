"""Cells that can be read two ways, such as 1,234 and 01/02/2024. The other cells settle them, or the user is asked."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from lsqsheet.arrays import Flags, Floats, Indexes
from lsqsheet.errors import CellRefusal, Question
from lsqsheet.reading.cells.dates import calendar, serials
from lsqsheet.reading.cells.forms import CellKind, Form
from lsqsheet.reading.cells.scan import Scan
from lsqsheet.reading.places import cell_refusal, quoted

_POINT_THOUSANDS = re.compile(r"\D*[1-9]\d{0,2}\.\d{3}(?![\d.,]|[eE][-+\d]| ?%).*")
_ISO = "write dates like 2024-01-31"
_POINT, _COMMA = "decimal point", "decimal comma"
_LEAP = 50  # A jump by this factor, as from 950 to 1.100, suggests that the mark sets off thousands.
_DAY_ORDERS = ("day first", "month first")
_LOOKED_AT = 200  # So many cells show whether a column has decimal points.


@dataclass(frozen=True, eq=False)
class ColumnCells:
    """The data cells of one column."""

    scan: Scan
    column: int
    rows: Indexes
    name: str
    neighbours: Sequence[int] = ()  # The columns of its table.

    @cached_property
    def _pick(self) -> tuple[int, slice | Indexes]:
        """Selects the cells from the scan, without copying where they are consecutive."""
        first, last = int(self.rows[0]), int(self.rows[-1])
        return self.column, slice(first, last + 1) if last - first < len(self.rows) else self.rows

    @property
    def values(self) -> Floats:
        return self.scan.values[self._pick]

    @property
    def kinds(self) -> NDArray[np.uint8]:
        return self.scan.kinds[self._pick]

    @property
    def codes(self) -> NDArray[np.uint32]:
        return self.scan.codes[self._pick]

    def forms(self) -> list[Form]:
        codes = self.codes
        return [self.scan.forms[code] for code in (np.bincount(codes).nonzero()[0].tolist() if codes.any() else [0])]

    def readings(self) -> set[str]:
        return {form.reading for form in self.forms()}

    def flag(self, test: Callable[[Form], bool]) -> Flags:
        return self.scan.marked(self.codes, test)

    def where(self, reading: str) -> Flags:
        return self.flag(lambda form: form.kind == CellKind.VALUE and form.reading == reading)

    def texts(self) -> tuple[list[str], Indexes]:
        return self.scan.texts(self.column, self.rows)

    def text(self, flags: Flags) -> str:
        return self.scan.text(self.column, self.rows[flags.argmax()])

    def refusal(self, flags: Flags, problem: str) -> CellRefusal:
        """Names the first of the flagged cells."""
        return cell_refusal(self.scan, self.column, self.rows[flags.argmax()], self.name, problem)

    def question(self, flags: Flags, problem: str, option: str, *values: str) -> Question:
        return Question(str(self.refusal(flags, problem))[:-1], *([(option, value)] for value in values))

    def beside(self) -> list["ColumnCells"]:
        return [replace(self, column=column) for column in self.neighbours if column != self.column]

    def holds_the_same(self, other: "ColumnCells") -> bool:
        return np.array_equal(self.values, other.values, equal_nan=True) and np.array_equal(self.codes, other.codes)


def settle_marks(strip: ColumnCells, values: Floats, notes: list[str]) -> Floats:
    """Decide whether 1,234 and 1.234 are thousands. Until now both have been read as decimals."""
    scan, sizes = strip.scan, abs(values[: 10 * _LOOKED_AT])
    hints_at_commas = any(
        (form.reading in ("either", "comma") or form.unit == "€") and form.meaning == "number" for form in scan.forms
    )
    has_hundreds = (sizes[sizes % 1 == 0] >= 100).any() and (sizes < 100).any()
    if not (hints_at_commas or has_hundreds or scan.notation or scan.grid.separator == ";"):
        return values
    _refuse_mixture(strip, strip.readings(), "point", "comma", "write all the numbers with one decimal mark")
    own, commas = decimal_marks(strip), strip.where("either")
    points = np.zeros_like(commas)
    if own != {_POINT} and any(_with_points(strip)):
        texts, codes = strip.texts()
        points = np.array([bool(_POINT_THOUSANDS.fullmatch(text)) for text in texts])[codes]
        points[points] = [isinstance(scan.cell(strip.column, row), str) for row in strip.rows[points].tolist()]
    for doubtful, decimal, other in ((commas, _COMMA, _POINT), (points, _POINT, _COMMA)):
        if not doubtful.any():
            continue
        verdict = scan.notation & {_POINT, _COMMA} or _verdict(strip, own, doubtful, ~commas & ~points, other)
        value = values[doubtful.argmax()]
        if len(verdict) != 1:
            raise strip.question(
                doubtful, f"which could be {value:g} or {value * 1000:.0f}", "notation", decimal, other
            )
        values = np.where(doubtful, np.round(values * 1000), values) if other in verdict else values
        if not own and not scan.notation and (decimal, *verdict) != (_POINT, _POINT):
            notes.append(f"In {strip.name}, {quoted(strip.text(doubtful))} was read as {values[doubtful.argmax()]:g}.")
    return values


def _verdict(strip: ColumnCells, own: set[str], doubtful: Flags, plain: Flags, thousands: str) -> set[str]:
    """The decimal marks that the evidence leaves. With the mark `thousands`, the doubtful cells are thousands."""
    sizes, separator = abs(strip.values), strip.scan.grid.separator
    if own:  # Among 2.5 and 3.1, however, 1,234 may be a slip for 1.234.
        slip = thousands in own and np.nanmax(sizes[plain], initial=0) < 100 and (sizes[doubtful] % 1).any()
        return set() if slip and separator != "," else own
    if around := {mark for other in strip.beside() for mark in decimal_marks(other)}:
        return around
    leaps = np.maximum(sizes[1:], sizes[:-1]) / np.minimum(sizes[1:], sizes[:-1])
    leaps = leaps[(doubtful[1:] != doubtful[:-1]) & np.isfinite(leaps)]
    by_size = (
        {thousands} if len(leaps) and np.median(leaps) > _LEAP and np.nanmax(sizes[plain], initial=0) >= 100 else set()
    )
    in_euros = {_COMMA} if any(form.unit == "€" for form in strip.forms()) and thousands != _POINT else set()
    by_separator = {",": {_POINT}, ";": {_COMMA}}.get(separator, in_euros)
    if thousands == _POINT:
        return by_size | by_separator
    # Three decimals after a point are common, even between semicolons, so it takes both signs to say otherwise.
    return by_size if by_size and by_size == by_separator else by_size | by_separator | {_POINT}


def _with_points(strip: ColumnCells) -> Iterator[str]:
    """The first numerals that are text with a point in it, and do not say by themselves what the point means."""
    if strip.scan.grid.separator and "." not in getattr(strip.scan.grid.cells, "text", "."):
        return
    plain = strip.flag(lambda form: form.meaning == "number" and not form.reading)
    fractional = strip.values % 1 > 0
    for row in strip.rows[plain & (fractional if fractional[plain].any() else abs(strip.values) < 1000)][:_LOOKED_AT]:
        if isinstance(cell := strip.scan.cell(strip.column, row), str) and re.search(r"\.\d", cell):
            yield cell


def decimal_marks(strip: ColumnCells) -> set[str]:
    """The marks that some cell can only have as its decimal mark."""
    marks = {f"decimal {reading}" for reading in strip.readings() & {"point", "comma"}}
    return marks if all(map(_POINT_THOUSANDS.fullmatch, _with_points(strip))) else marks | {_POINT}


def settle_dates(strip: ColumnCells, values: Floats, notes: list[str]) -> None:
    """Decide, in place, whether 01/02/2024 is in January. Until now it has been read with the day first."""
    own, dates = strip.readings(), np.unique(values[~np.isnan(values)])
    if "zoned" in own:
        notes.append(f"The times in {strip.name} were converted to UTC.")
    if "short year" in own and len(dates) > 1 and np.median(np.diff(dates)) > 190:  # Jan-24 is a month among months.
        raise strip.refusal(strip.where("short year"), f"in which the number could be a year or a day: {_ISO}")
    # A year of two digits is taken to lie in 1930 to 2029, which would tear a series in two that runs past 2029.
    earliest = values == dates[0]
    steps = np.diff(values[~np.isnan(values)])
    is_torn = np.diff(dates).max(initial=0) > 50 * 365 or ((steps < -50 * 365).sum() == (steps < 0).sum() == 1)
    if is_torn and not re.search(r"\d{4}", strip.text(earliest)):
        raise strip.refusal(earliest, f"whose century is not clear: {_ISO}")
    years, _, days = calendar(dates)
    if "day first" in own and np.ptp(days) < 2 < len(set(years)) and days.max() < 31 and len(strip.text(earliest)) == 8:
        raise strip.refusal(earliest, f"in which the year could be first or last: {_ISO}")
    _refuse_mixture(strip, own, *_DAY_ORDERS, _ISO)
    if "either" not in own:
        return
    doubtful = strip.where("either")
    year, month, day = calendar(values[doubtful])
    swapped = values.copy()
    swapped[doubtful] = serials(year, day, month)[0] + values[doubtful] % 1
    evidence = (own, strip.scan.notation, {reading for other in strip.beside() for reading in other.readings()})
    orders = next(filter(None, (set(_DAY_ORDERS) & each for each in evidence)), set())
    if not orders and ("month" in strip.name.casefold() or np.ptp(years)):
        # The first days of each January make no timetable, so a monthly series that crosses a year shows its order.
        orders = {order for order, each in zip(_DAY_ORDERS, (values, swapped), strict=True) if _is_monthly(each)}
    if len(orders) != 1:
        raise strip.question(doubtful, "which could have the day or the month first", "notation", *_DAY_ORDERS)
    if orders == {"month first"}:
        values[:] = swapped


def _is_monthly(values: Floats) -> bool:
    year, month, day = calendar(np.unique(values[~np.isnan(values)]))
    return bool(np.ptp(day) == 0 and np.diff(year * 12 + month).max(initial=1) <= 6)


def _refuse_mixture(strip: ColumnCells, own: set[str], first: str, second: str, remedy: str) -> None:
    if {first, second} <= own:
        rare, usual = sorted((strip.where(first), strip.where(second)), key=np.count_nonzero)
        raise strip.refusal(rare, f"which is written the other way from {quoted(strip.text(usual))}: {remedy}")
