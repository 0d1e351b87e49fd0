"""The columns that are used unless others are named.

Headers called x and y come first. Otherwise y is the last column of numbers, and those before it are x.
"""

import re
from itertools import pairwise

from lsqsheet.errors import LsqError
from lsqsheet.reading.cells.forms import CellKind
from lsqsheet.reading.columns.fields import Field, no_values
from lsqsheet.reading.columns.replicates import columns_under, find_replicates, other_responses
from lsqsheet.reading.layout.regions import blocks
from lsqsheet.reading.layout.tables import Table
from lsqsheet.reading.places import area_place, quoted, some


def default_y(table: Table, free: list[Field], x: list[Field]) -> list[Field]:
    """`free` holds the columns that have no role yet, and `x` those chosen as x, if any."""
    x = x or _called(free, "x")
    called = _called(free, "y")
    pool = [field for field in free if (field.is_variable or field in called) and field not in x]
    pool = _before_residuals(table, pool)
    if len(called) == 1:
        merged = columns_under(table, free, called[0].header)
        return merged if len(merged) > 2 else called  # One unnamed column beside y is likelier to be a calculation.
    replicates = find_replicates(table, pool, has_x=bool(x))
    if replicates and set(called) <= set(replicates):
        return replicates
    if called:
        raise LsqError("Several columns are headed y: name one by its letter or number with the y option.")
    return [_last(table, pool, [field for field in free if field not in x], bool(x))]


def _before_residuals(table: Table, pool: list[Field]) -> list[Field]:
    """In a residual table, the observations come before the expected values, and models or weights may follow them."""
    heads = [(field.bare, table.heading.groups.get(field.column)) for field in pool]
    first = next((index for index, head in enumerate(heads) if "expected" in head), 0)
    return pool[:first] if first and any("observed − expected" in head for head in heads[first:]) else pool


def _last(table: Table, pool: list[Field], free: list[Field], has_x: bool) -> Field:
    numbers = [field for field in pool if field.content == "numbers"]
    fewest = 1 if has_x or len(numbers) < len(pool) else 2
    if len(numbers) > fewest + 1 and numbers[-1].bare == "n" and numbers[-2].is_uncertainty:
        numbers.pop()  # Mean, SD, N.
    while len(numbers) > fewest and (_is_by_product(numbers[-1]) or _is_constant(table, numbers[-1])):
        numbers.pop()
    if len(numbers) > fewest and numbers[-1].may_be_uncertainty:
        name = quoted(numbers[-1].name)
        raise LsqError(f"{name} could be y or say how sure y is: name it with the y, sigma or weights option.")
    if [field.content for field in pool] == ["numbers", "times"]:
        return pool[1]  # A duration, such as the time that each distance took.
    makeshift = [field for field in free if field.content in ("mostly text", "stray", "counter")]
    last = next(reversed(numbers or pool or makeshift), None)
    if last is None:
        raise LsqError("There is no column of numbers for y: give the cells of both x and y.")
    beside = table.scan.columns[last.column] + 1
    following = next((field for field in free if table.scan.columns[field.column] == beside and field.header), None)
    if following and following.content == "empty" and not _is_by_product(following):
        raise no_values(table, following)  # It was meant to be y, and the column before it is no substitute.
    return last


def default_x(table: Table, free: list[Field], y: list[Field], notes: list[str]) -> tuple[list[Field], Field | None]:
    """The predictors, and any column of times or months that completes the dates or years before it."""
    if len(called := _called(free, "x")) > 1:
        raise LsqError("Several columns are headed x: name one by its letter or number with the x option.")
    pool = [field for field in free if field.is_variable]
    if called := called or (_called(pool, r"x_?\d+") if re.fullmatch(r"y_?\d*", y[0].bare) else []):
        return called, None
    x = [field for field in pool if field.column < y[0].column] or pool
    if len(x) > 1:
        responses = other_responses(x, y)
        x = [field for field in x if not field.is_uncertainty and field not in responses] or x
    clock = None
    for first, second in pairwise(free):
        halves = "year" if first.bare == "year" else first.content, second.content
        if first in x and halves in (("dates", "times"), ("year", "months")) and clock is None:
            clock = second
            notes.append(f"The columns {first.name} and {second.name} were joined as dates.")
    if clock:
        x = [field for field in x if field is not clock]
    elif len(x) > 1:
        x = [field for field in x if not _is_constant(table, field)] or x
    if len(x) > 1 and (dated := [field.name for field in x if field.content == "dates"]):
        notes.append(f"The dates in {dated[0]} are a predictor: to leave them out, select or name only the others.")
    return x or [_makeshift_x(table, free, y[0], notes)], clock


def _makeshift_x(table: Table, free: list[Field], y: Field, notes: list[str]) -> Field:
    if empty := [field for field in free if field.content == "empty" and field.header and field.column < y.column]:
        raise no_values(table, empty[0])
    # A faulty column comes first, so that it is refused and not passed over.
    for content in ("mostly text", "months", "counter", "stray"):
        for field in free:
            if field.content == content:
                if content == "counter":
                    notes.append(f"{quoted(field.name)} numbers the rows, and was used as x since nothing else can be.")
                return field
    others = [quoted(field.name) for field in free if field.header]
    detail = f" ({some(others)} {'has' if len(others) == 1 else 'have'} none)" if others else ""
    raise LsqError(f"Only {quoted(y.name)} has numbers{detail}: a fit needs a column for x as well as one for y.")


def refuse_two_tables(table: Table, free: list[Field], x: list[Field], y: list[Field]) -> None:
    """An empty column with at least two variables on each side parts two tables, unless x and y are both named."""
    runs = blocks(table.scan)
    named_x = x or len(_called(free, "x")) == 1 or _called(free, r"x_?\d+")
    if len(runs) == 1 or (named_x and (y or len(_called(free, "y")) == 1)):
        return
    columns = sorted(field.column for field in (*x, *y, *free) if field.is_variable)
    sides = [side for run in runs if len(side := [column for column in columns if run.start <= column < run.stop]) > 1]
    if len(sides) > 1:
        places = some([area_place(table.scan, side, (table.top, table.rows[-1])) for side in sides])
        raise LsqError(f"{places} could be separate tables: give the range of one, or name the x and y columns.")


def unused_note(unused: list[Field]) -> list[str]:
    reasons = {"empty": " (empty)", "mostly text": " (not numbers)", "counter": " (it numbers the rows)"}
    names = [
        field.name + reasons.get(field.content, "")
        for field in unused
        if field.content not in ("labels", "months")
        and not (field.content in ("counter", "empty") and field.is_numbering)
    ]
    return [f"Not used: {some(list(dict.fromkeys(names)))}."] if names else []


def _called(fields: list[Field], pattern: str) -> list[Field]:
    return [field for field in fields if re.fullmatch(pattern, field.bare)] or [
        field for field in fields if re.fullmatch(f"observed {pattern}|{pattern}[ -]values?", field.bare)
    ]


def _is_by_product(field: Field) -> bool:
    """Columns that say how sure y is, or are left from an earlier fit."""
    earlier_fit = r"(?:predicted|fitted|residuals?|y-?hat|ŷ)\b.*|(?:observed . )?expected(?:,.*)?|squared"
    working = r"(?:w·)?(?:[xy](?:²|\^2)|x[·*]?y)"
    return field.is_uncertainty or bool(re.fullmatch(f"{earlier_fit}|{working}", field.bare))


def _is_constant(table: Table, field: Field) -> bool:
    values, kinds = (matrix[field.column][table.pick] for matrix in (table.scan.values, table.scan.kinds))
    return bool(
        len(values) > 2 and values[0] == values[-1] and kinds.min() == CellKind.VALUE and values.min() == values.max()
    )
