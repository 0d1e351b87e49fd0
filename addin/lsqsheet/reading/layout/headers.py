"""Reading the rows above the data: names, a row of units below them, and group names above them."""

import re
from dataclasses import dataclass, field
from itertools import takewhile

import numpy as np

from lsqsheet.arrays import Floats, Indexes
from lsqsheet.reading.cells.forms import CellKind
from lsqsheet.reading.cells.numbers import CURRENCIES
from lsqsheet.reading.cells.scan import Scan
from lsqsheet.reading.layout.totals import ask_about

_UNIT = re.compile(
    rf"[(\[].*[)\]]|\S*[/%‰°²³·{CURRENCIES}]\S*|-+|[kMGcmµμunpd]?(?:m|g|s|[lL]|M|mol|V|A|W|Wh|J|N|Pa|Hz|K|Ω|eV|bar|S)[23]?"
    r"|(?i:secs?|seconds?|mins?|minutes?|h|hrs?|hours?|d|days?|weeks?|months?|yrs?|years?|in|ft|mi|lbs?|oz|psi|atm|ppm"
    r"|ppb|rpm|mph|db|ohms?|deg ?[cf]?|degrees?|rad|a\.?u\.?|od|rfu|cps|counts?|units?|usd|eur|gbp|percent|volts?|amps?"
    r"|(?:kilo|milli|centi)?(?:met(?:er|re)|gram|lit(?:er|re))s?|mmhg|kcal|yyyy.*|hh:mm.*|[cf])"
)
_YEARS = (1800, 2200)  # Whole numbers in this span, at the top of a column, may be the year that it is for.
_UNIT_SHARE = 0.5  # Of a row of units, at least this share is units that we know.
_HEADER_LEAP = 10  # A whole number this many times the largest below it is a header: a wavelength above absorbances.


@dataclass(frozen=True)
class Heading:
    """The texts above each column of the scan. A column that has none is absent."""

    row: int | None = None
    names: dict[int, str] = field(default_factory=dict)
    units: dict[int, str] = field(default_factory=dict)
    groups: dict[int, str] = field(default_factory=dict)


def read_heading(scan: Scan, columns: list[int], main: list[int], stack: list[int], first: int) -> Heading:
    """`stack` holds the rows of text above the data, from the nearest upwards. `first` is a row of data."""

    def texts(row: int) -> dict[int, str]:
        written = (column for column in columns if scan.kinds[column, row] not in (CellKind.BLANK, CellKind.RULE))
        return {column: scan.text(column, row) for column in written}

    def covers(found: dict[int, str]) -> bool:
        """A title has one cell, at the left. Details that stand apart from the data do not reach its last column."""
        if scan.rows[first] - scan.rows[stack[0]] > first - stack[0] and main[-1] not in found:
            return False
        return len(main) == 1 or len(found) > 1 or main[0] not in found

    rows = [(row, found) for row in stack if covers(found := texts(row))]
    if not rows:
        return Heading()
    if set(main) <= rows[0][1].keys():  # Above a full header, a row that is much longer holds details of the export.
        rows = list(takewhile(lambda row: len(row[1]) <= 2 * len(rows[0][1]), rows))
    units: dict[int, str] = {}
    if len(rows) > 1 and rows[1][0] == rows[0][0] - 1 and _are_units(rows[0][1], rows[1][1], main):
        units = {column: re.sub(r"^[(\[](.*)[)\]]$", r"\1", text) for column, text in rows.pop(0)[1].items()}
    row, names = rows[0]
    groups = rows[1][1] if len(rows) > 1 and scan.rows[rows[1][0]] == scan.rows[row] - 1 else {}
    names = groups | names  # A header that is merged over two rows has its text in the upper one.
    # In a text file, "# time (s)" is a header that was commented out, where "# of cars" is a count.
    commented = re.fullmatch(r"# (\S+(?: [(\[].*)?)", names.get(columns[0], ""))
    if commented and scan.grid.separator and columns[0] in main:
        names[columns[0]] = commented[1]
    return Heading(row, names, units, groups)


def _are_units(lower: dict[int, str], upper: dict[int, str], main: list[int]) -> bool:
    under = [text for column, text in lower.items() if column in main]
    known = sum(bool(_UNIT.fullmatch(text)) for text in under)
    if not lower.keys() & set(main) <= upper.keys() or {"x", "y"} & {text.casefold() for text in under}:
        return known == len(under) > 0
    return known >= _UNIT_SHARE * len(under) or len(set(under)) == 1 < len(under)


def is_header_with_numbers(scan: Scan, main: list[int], row: int, below: Indexes) -> bool:
    """Whether a row with numbers in it names the columns, as in `Dose | 2023 | 2024` or `Time | 10 mg | 20 mg`."""
    kinds = scan.kinds[main, row].tolist()
    valued = [column for column, kind in zip(main, kinds, strict=True) if kind == CellKind.VALUE]
    worded = CellKind.TEXT in kinds
    if not valued or CellKind.BLANK in kinds[1:]:
        return worded and not valued
    values = scan.values[valued, row]
    if all(_written_differently(scan, column, row, below) for column in valued):
        return worded or len(valued) > 1
    steps = set(np.diff(values).tolist())
    if are_years(values) and worded:
        return 0 not in steps
    if are_years(values) and len(steps) == 1 and not any(are_years(scan.values[column, below]) for column in valued):
        labelled = main[0] > 0 and scan.kinds[main[0] - 1, row] == CellKind.TEXT
        if steps == {1} or (labelled and steps <= {-1, 2, 5, 10}):
            return True
        if 0 not in steps and (abs(np.log(abs(scan.values[valued, below[0]]) / values)) > np.log(_HEADER_LEAP)).any():
            ask_about(scan, np.array([row]), "may be a header of years")
        return False
    if kinds[0] != CellKind.TEXT:
        return False
    if len(valued) > 1:
        return bool(min(steps) > 0 or max(steps) < 0)
    column = scan.values[valued[0], below]
    return bool(values[0] % 1 == 0 and values[0] > _HEADER_LEAP * np.abs(column).max())


def _written_differently(scan: Scan, column: int, row: int, below: Indexes) -> bool:
    form, next_form = scan.form(column, row), scan.form(column, below[0])
    if next_form.meaning != "number":
        return False
    if form.meaning != "number":
        return bool(scan.rows[row + 1] - scan.rows[row] == 1)
    return bool(form.unit and form.unit not in CURRENCIES and not next_form.unit)


def are_years(values: Floats) -> bool:
    return all(_YEARS[0] <= value <= _YEARS[1] and value % 1 == 0 for value in values.tolist())
