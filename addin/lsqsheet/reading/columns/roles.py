"""Which columns are x, which are y, and which weight them.

What the user chose comes first, then the headers that the formula names. `defaults` supplies whatever is left open.
"""

import re
from dataclasses import dataclass

import numpy as np

from lsqsheet.errors import LsqError
from lsqsheet.expression import predictors_named
from lsqsheet.reading.columns.defaults import default_x, default_y, refuse_two_tables, unused_note
from lsqsheet.reading.columns.fields import Field, by_header, find_field, unknown_field
from lsqsheet.reading.columns.replicates import columns_under, series_of
from lsqsheet.reading.columns.uncertainties import as_one_value
from lsqsheet.reading.layout.tables import Table
from lsqsheet.reading.places import quoted

_SPREAD = re.compile(r"[suwn]|var(?:iance)?|weight")


@dataclass(frozen=True)
class Wanted:
    """A `Choice` in which each range has become the columns of the joined grid that it takes up."""

    x: tuple[str | range, ...] = ()
    y: tuple[str | range, ...] = ()
    weights: str | range | None = None
    sigma: str | range | None = None
    sigma_x: str | range | None = None
    by: tuple[str | range, ...] = ()
    formula: str = ""
    one_x: bool = False  # Whether the model takes a single predictor.

    @property
    def texts(self) -> list[str]:
        return [item for item in (*self.x, *self.y) if isinstance(item, str)]

    @property
    def ranges(self) -> list[range]:
        items = (*self.x, *self.y, *self.by, self.weights, self.sigma, self.sigma_x)
        return [item for item in items if isinstance(item, range)]


@dataclass(frozen=True)
class Roles:
    x: list[Field]
    y: list[Field]
    weights: Field | str | None
    sigma: Field | str | None
    sigma_x: Field | str | None
    by: list[Field]
    series: list[str]  # With `by columns`: the group of each y column.
    clock: Field | None  # Times of day or months, which complete the dates or years in the column before.


def assign_roles(table: Table, fields: list[Field], wish: Wanted, notes: list[str]) -> Roles:
    x = [field for item in wish.x for field in _chosen(table, fields, item, "x")]
    y = [field for item in wish.y for field in _chosen(table, fields, item, "y")]
    wide = [
        item
        for item in wish.by
        if str(item).strip().casefold() == "columns" and not by_header(table, fields, "columns")
    ]
    by = [field for item in wish.by if item not in wide for field in _chosen(table, fields, item, "by")]
    sigma = _uncertainty(table, fields, wish.sigma, "sigma", x + y)
    sigma_x = _uncertainty(table, fields, wish.sigma_x, "sigma x", x + y)
    weights = _weights(table, fields, wish.weights)
    if twice := [field for field in x + y + by if (x + y + by).count(field) > 1]:
        raise LsqError(f"{quoted(twice[0].name)} is chosen twice: give each column once, as x, as y or for by.")

    weighting: list[Field | str | None] = [weights, sigma, sigma_x]
    if isinstance(weights, str):
        weighting += [field for field in named_in(weights, fields) if _measures_spread(field)]
    taken = [*x, *y, *by, *_in_ranges(table, fields, wish.ranges), *weighting]
    free = [] if x and y else [field for field in fields if field not in taken]
    target, equals, _ = wish.formula.partition("=")
    if not y and equals and target.strip().casefold() != "y":
        y = by_header(table, free, target)[:1]
    x = x or named_in(wish.formula, [field for field in free if field not in y and field.content != "labels"])
    free = [field for field in free if field not in x + y]
    series, clock = {}, None
    if wide:
        x = x or [next((field for field in free if field.is_variable and field not in y), None) or fields[0]]
        series = series_of(
            table, y or [each for each in free if each.is_variable and each not in x and not each.is_uncertainty]
        )
        y = list(series)
    else:
        refuse_two_tables(table, free, x, y)
    y = y or default_y(table, free, x)
    if not x:
        x, clock = default_x(table, [field for field in free if field not in y], y, notes)
    notes += unused_note([field for field in free if field not in (*x, *y, clock)])
    return Roles(x, y, weights, sigma, sigma_x, by, list(series.values()), clock)


def named_in(formula: str, fields: list[Field]) -> list[Field]:
    if not formula or formula == "line":
        return []
    named = predictors_named(formula, [field.header for field in fields if field.header])
    return [field for field in fields if field.header in named]


def _measures_spread(field: Field) -> bool:
    return field.is_uncertainty or field.may_be_uncertainty or bool(_SPREAD.fullmatch(field.bare))


def _chosen(table: Table, fields: list[Field], item: str | range, option: str) -> list[Field]:
    if isinstance(item, range):
        found = [field for field in fields if table.scan.columns[field.column] in item]
        if not found:
            raise LsqError(f"The range for {option} is empty: choose the cells that hold its numbers.")
        unfit = ("empty",) if option == "by" else ("labels", "empty")
        return [field for field in found if field.content not in unfit] or found
    if option == "y" and len(found := columns_under(table, fields, item)) > 1:
        return found
    if field := find_field(table, fields, item):
        return [field]
    parts = [find_field(table, fields, part) for part in re.split("[,;]", item)]
    if None in parts:
        raise unknown_field(fields, item, option)
    return [field for field in parts if field]


def _only(found: list[Field], option: str) -> Field:
    if len(found) > 1:
        raise LsqError(f"The {option} option names {len(found)} columns: give one.")
    return found[0]


def _uncertainty(
    table: Table, fields: list[Field], item: str | range | None, option: str, fitted: list[Field]
) -> Field | str | None:
    """A column, or one value for all. A whole number could be either, unless that column cannot be one of spreads."""
    value = as_one_value(item) if isinstance(item, str) else None
    if value is None:
        return None if item is None else _only(_chosen(table, fields, item, option), option)
    field = find_field(table, fields, value) if value.isdigit() else None
    if not field or field in fitted or not field.is_variable or sum(each.is_variable for each in fields) < 3:
        return value
    if _measures_spread(field) or not field.header:
        return field
    raise LsqError(
        f"The {option} {value} could be that number or the column {quoted(field.name)}: write {value}.0 as text for "
        "the number, or the header for the column."
    )


def _weights(table: Table, fields: list[Field], item: str | range | None) -> Field | str | None:
    if not isinstance(item, str):
        return None if item is None else _only(_chosen(table, fields, item, "weights"), "weights")
    if item.strip().casefold() in ("x", "y"):
        return item
    if field := find_field(table, fields, item):
        return field
    if re.fullmatch(r"[^\W\d][\w ]*", item) and not re.fullmatch(r"x\d+", item):
        raise unknown_field(fields, item, "weights")
    return item.strip() or None


def _in_ranges(table: Table, fields: list[Field], ranges: list[range]) -> list[Field]:
    """The columns of the given ranges, and any column of the data that repeats one of them."""
    scan = table.scan
    given = [field for field in fields if any(scan.columns[field.column] in item for item in ranges)]
    if not given or len(fields) - len(given) < 2:
        return given
    values = {field: scan.values[field.column][table.pick] for field in fields}
    return [f for f in fields if any(np.array_equal(values[f], values[other], equal_nan=True) for other in given)]
