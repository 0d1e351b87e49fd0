"""Cells that can be read two ways, such as 1,234 and 01/02/2024. The other cells settle them, or the user is asked."""

import re
from collections.abc import Callable, Iterator, Sequence

import numpy as np

from lsqsheet.arrays import Flags, Floats, Indexes
from lsqsheet.errors import CellRefusal, Question, quoted
from lsqsheet.reading.cells.dates import calendar, serials
from lsqsheet.reading.cells.forms import CellKind, Form
from lsqsheet.reading.cells.numbers import complete
from lsqsheet.reading.cells.scan import Scan

_POINT_THOUSANDS = re.compile(r"\D*[1-9]\d{0,2}\.\d{3}(?![\d.,]|[eE][-+\d]| ?%).*")
_ISO = "write dates like 2024-01-31"
_POINT, _COMMA = "decimal point", "decimal comma"
_LEAP = 50  # A jump by this factor, as from 950 to 1.100, suggests that the mark sets off thousands.
_DAY_ORDERS = ("day first", "month first")
_LOOKED_AT = 200  # So many cells show whether a column has decimal points.


class ColumnCells:
    """The data cells of one column. `neighbours` are the columns of its table."""

    def __init__(self, scan: Scan, column: int, rows: Indexes, name: str, neighbours: Sequence[int] = ()) -> None:
        self.scan, self.column, self.rows, self.name, self.neighbours = scan, column, rows, name, neighbours
        self.span = slice(rows[0], rows[-1] + 1) if rows[-1] - rows[0] < len(rows) else rows  # A slice copies nothing.
        pick = column, self.span
        self.values, self.kinds, self.codes = scan.values[pick], scan.kinds[pick], scan.codes[pick]
        used = np.bincount(self.codes).nonzero()[0].tolist() if self.codes.any() else [0]
        self.forms = [scan.forms[code] for code in used]
        self.readings: set[str] = {form.reading for form in self.forms}

    def flag(self, test: Callable[[Form], bool]) -> Flags:
        return self.scan.marked(self.codes, test)

    def having(self, word: str) -> Flags:
        """The values with this meaning or reading."""
        return self.flag(lambda form: form.kind == CellKind.VALUE and word in (form.meaning, form.reading))

    def matching(self, pattern: str | re.Pattern[str]) -> Flags:
        texts, codes = self.texts()
        return np.array([bool(re.fullmatch(pattern, text)) for text in texts])[codes]

    def texts(self) -> tuple[list[str], Indexes]:
        return self.scan.texts(self.column, self.rows)

    def text(self, flags: Flags) -> str:
        return self.scan.text(self.column, self.rows[flags.argmax()])

    def refusal(self, flags: Flags, problem: str) -> CellRefusal:
        """Names the first of the flagged cells."""
        where, (cause, _, advice) = self.scan.address(self.column, self.rows[flags.argmax()]), problem.partition(": ")
        named = f" ({self.name[:60]})" if self.name != self.scan.column_place(self.column) else ""
        return CellRefusal(where + named, quoted(self.text(flags)), cause, advice)

    def question(self, flags: Flags, problem: str, option: str, *values: str) -> Question:
        return Question(str(self.refusal(flags, problem))[:-1], *([(option, value)] for value in values))

    def beside(self) -> list["ColumnCells"]:
        return [ColumnCells(self.scan, each, self.rows, self.name) for each in self.neighbours if each != self.column]


def settle_marks(strip: ColumnCells, notes: list[str]) -> Floats:
    """Decide whether 1,234 and 1.234 are thousands. Until now both have been read as decimals."""
    scan, values, sizes = strip.scan, strip.values, abs(strip.values[: 10 * _LOOKED_AT])
    told = {_POINT, _COMMA}.intersection(scan.told.notation)
    numbers = [form for form in scan.forms if form.meaning == "number"]
    hints = any(form.reading in ("either", "comma") or form.unit == "€" for form in numbers)
    has_hundreds = (sizes[sizes % 1 == 0] >= 100).any() and (sizes < 100).any()
    if not (hints or has_hundreds or told or scan.grid.separator == ";"):
        return values
    _refuse_mixture(strip, "point", "comma", "write all the numbers with one decimal mark")
    own, commas, points = decimal_marks(strip), strip.having("either"), np.zeros(len(values), np.bool_)
    if own != {_POINT} and any(_with_points(strip)):
        points = strip.matching(_POINT_THOUSANDS)
        points[points] = [isinstance(scan.cell(strip.column, row), str) for row in strip.rows[points].tolist()]
    for doubtful, decimal, other in ((commas, _COMMA, _POINT), (points, _POINT, _COMMA)):
        if not doubtful.any():
            continue
        if len(verdict := told or _verdict(strip, own, doubtful, ~commas & ~points, other)) != 1:
            problem = f"which could be {values[doubtful][0]:g} or {values[doubtful][0] * 1000:.0f}"
            raise strip.question(doubtful, problem, "notation", decimal, other)
        values = np.where(doubtful, np.round(values * 1000), values) if other in verdict else values
        if not (own or told) and _COMMA in (decimal, *verdict):
            notes.append(f"In {strip.name}, {quoted(strip.text(doubtful))} was read as {values[doubtful][0]:g}.")
    return values


def _verdict(strip: ColumnCells, own: set[str], doubtful: Flags, plain: Flags, thousands: str) -> set[str]:
    """The decimal marks that the evidence leaves. With the mark `thousands`, the doubtful cells are thousands."""
    sizes, separator = abs(strip.values), strip.scan.grid.separator
    has_hundreds = np.nanmax(sizes[plain], initial=0) >= 100
    if own:  # Among 2.5 and 3.1, however, 1,234 may be a slip for 1.234.
        slip = thousands in own and not has_hundreds and (sizes[doubtful] % 1).any()
        return set() if slip and separator != "," else own
    if around := {mark for other in strip.beside() for mark in decimal_marks(other)}:
        return around
    leaps = abs(complete(np.log(sizes[1:] / sizes[:-1])[np.diff(doubtful)])[0])
    by_size = {thousands} if has_hundreds and len(leaps) and np.median(leaps) > np.log(_LEAP) else set()
    in_euros = {_COMMA} if any(form.unit == "€" for form in strip.forms) and thousands == _COMMA else set()
    by_separator = {",": {_POINT}, ";": {_COMMA}}.get(separator, in_euros)
    # Three decimals after a point are common, even between semicolons, so it takes both signs to say otherwise.
    return by_size | by_separator | (set() if thousands == _POINT or by_size & by_separator else {_POINT})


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
    marks = {f"decimal {reading}" for reading in strip.readings & {"point", "comma"}}
    return marks if all(map(_POINT_THOUSANDS.fullmatch, _with_points(strip))) else marks | {_POINT}


def settle_dates(strip: ColumnCells, notes: list[str]) -> Floats:
    """Decide whether 01/02/2024 is in January. Until now it has been read with the day first."""
    values, own = strip.values, strip.readings
    if "zoned" in own:
        notes.append(f"The times in {strip.name} were converted to UTC.")
    _refuse_short_years(strip)
    _refuse_mixture(strip, *_DAY_ORDERS, _ISO)
    if "either" not in own:
        return values
    doubtful, (year, month, day) = strip.having("either"), calendar(np.nan_to_num(values))
    swapped = np.where(doubtful, serials(year, day, month)[0] + values % 1, values)
    evidence = (own, strip.scan.told.notation, {reading for other in strip.beside() for reading in other.readings})
    orders = next(filter(None, map(set(_DAY_ORDERS).intersection, evidence)), set())
    if not orders and ("month" in strip.name.casefold() or np.ptp(year[values > 0])):
        # The first days of each January make no timetable, so a monthly series that crosses a year shows its order.
        orders = {order for order, each in zip(_DAY_ORDERS, (values, swapped), strict=True) if _is_monthly(each)}
    if len(orders) != 1:
        raise strip.question(doubtful, "which could have the day or the month first", "notation", *_DAY_ORDERS)
    return swapped if orders == {"month first"} else values


def _refuse_short_years(strip: ColumnCells) -> None:
    known = complete(strip.values)[0]
    dates, steps, earliest = np.unique(known), np.diff(known), strip.values == known.min()
    if "short year" in strip.readings and len(dates) > 1 and np.median(np.diff(dates)) > 190:  # Unlike months.
        raise strip.refusal(strip.having("short year"), f"in which the number could be a year or a day: {_ISO}")
    if re.search(r"\d{4}", text := strip.text(earliest)):
        return
    # A year of two digits is taken to lie in 1930 to 2029, which would tear a series in two that runs past 2029.
    if np.diff(dates).max(initial=0) > 50 * 365 or (steps < -50 * 365).sum() == (steps < 0).sum() == 1:
        raise strip.refusal(earliest, f"whose century is not clear: {_ISO}")
    years, _, days = calendar(dates)
    if "day first" in strip.readings and np.ptp(days) < 2 < len(set(years)) and days.max() < 31 and len(text) == 8:
        raise strip.refusal(earliest, f"in which the year could be first or last: {_ISO}")


def _is_monthly(values: Floats) -> bool:
    year, month, day = calendar(np.unique(complete(values)))
    return bool(np.ptp(day) == 0 and np.diff(year * 12 + month).max(initial=1) <= 6)


def _refuse_mixture(strip: ColumnCells, first: str, second: str, remedy: str) -> None:
    if {first, second} <= strip.readings:
        rare, usual = sorted((strip.having(first), strip.having(second)), key=np.count_nonzero)
        raise strip.refusal(rare, f"which is written the other way from {quoted(strip.text(usual))}: {remedy}")
