"""Which columns are x, which are y, and which weight them or sort them into groups.

What the user chose comes first, then the headers that the formula names. `defaults` supplies whatever is left open.
"""

import re
from collections import Counter
from dataclasses import dataclass

from lsqsheet.errors import LsqError, Question
from lsqsheet.expression import predictors_named, response_named, stand_in
from lsqsheet.reading.columns.defaults import Defaults, clock_of
from lsqsheet.reading.columns.fields import Field, by_header, find_field, handle, names_of, unknown_field, without
from lsqsheet.reading.columns.replicates import columns_under
from lsqsheet.reading.columns.uncertainties import as_one_value
from lsqsheet.reading.observations import Choice
from lsqsheet.reading.places import quoted, some

_MOST_CHOICES = 8


@dataclass(frozen=True)
class Roles:
    x: list[Field]
    y: list[Field]
    weights: Field | str | None
    sigma: Field | str | None
    sigma_x: Field | str | None
    by: list[Field]
    series: tuple[str, list[str]] | None  # With `by columns`: what the groups are, and that of each y column.
    clock: Field | None  # Times of day or months, which complete the dates or years in the column before.


def assign_roles(fields: list[Field], choice: Choice, formula: str, one_x: bool, notes: list[str]) -> Roles:
    """A range in `choice` has by now become the columns that it takes up in the table."""
    wide = [each for each in choice.by if str(each).strip().lower() == "columns" and not by_header(fields, "columns")]
    # In a table with a row for each group, the labels' header stands at the start of the row of x values.
    corner = [each for each in choice.by if fields[0].scan.turned and by_header(fields[:1], str(each))]
    wide += corner
    x, y, by = (
        [field for item in items if item not in wide for field in _chosen(fields, item, option)]
        for option, items in (("x", choice.x), ("y", choice.y), ("by", choice.by))
    )
    y = list(dict.fromkeys(y))  # A header that is merged across replicates names them all.
    if twice := [field for field, uses in Counter(x + y + by).items() if uses > 1]:
        raise LsqError(f"{twice[0]} is chosen twice: give each column once, as x, as y or for by.")
    sigma = _uncertainty(fields, choice.sigma, "sigma", x + y)
    sigma_x = _uncertainty(fields, choice.sigma_x, "sigma x", x + y)
    weights = _weights(fields, choice.weights)
    _refuse_two_responses(formula, fields, y)
    series: dict[Field, str] = {}
    if wide or not (x and y):
        in_weights = named_in(weights if isinstance(weights, str) else "", fields)
        weighting = [each for each in in_weights if each.says("spread", "uncertainty", "count", "weight")]
        free = without(fields, [*x, *y, *by, weights, sigma, sigma_x, *weighting, *_in_ranges(fields, choice)])
        x, y = _in_formula(formula, free, x, y)
        _ask_about_left_side(formula, fields, without(free, x), x, y)
        defaults = Defaults(
            fields, without(free, x + y), (x, y), by, one_x=one_x, weighted=any((weights, sigma, sigma_x))
        )
        if wide:
            x, series = defaults.series()
            y = list(series)
        elif not x:
            x, y = defaults.axes()
            _ask_about_variable(stand_in(formula), fields, free, x[0], y)
        elif not y:
            x, y = defaults.axes()
        notes += _unused(without(free, x + y), y if not (weights or sigma) else [])
        if x[0].content == "counter" and x[0] in free:
            notes.append(f"{x[0]} numbers the rows, and was used as x since nothing else can be.")
    if clock := clock_of(x):
        notes.append(f"The columns {x[x.index(clock) - 1].name} and {clock.name} were joined as dates.")
    name = fields[0].header if corner else "Column"
    if corner:
        fields[0].header = ""
    return Roles(
        without(x, [clock]), y, weights, sigma, sigma_x, by, (name, list(series.values())) if wide else None, clock
    )


def _in_formula(formula: str, free: list[Field], x: list[Field], y: list[Field]) -> tuple[list[Field], list[Field]]:
    target = response_named(formula, [field.header for field in free])
    y = y or (by_header(free, target)[:1] if formula != "line" else [])
    free = without(free, y)
    if re.search(r"~\s*\.\s*$", formula, re.MULTILINE):  # R's way to say all the other columns.
        return x or [field for field in free if field.is_variable], y
    # After ~ a column of labels is a category. Elsewhere its name may be a parameter's, unless a level follows it.
    levels = [field for field in free if field.content == "labels" and f"[{field.header}: " in formula]
    named = named_in(formula, [field for field in free if field.content != "labels" or "~" in formula])
    variables = [field for field in free if field.is_variable]
    is_only_the_last = len(variables) == 2 and named == variables[1:] and not named[0].says("time")
    if not x and not y and is_only_the_last and stand_in(formula) == "t":
        if not variables[0].says("time"):
            answers = ([("x", handle(free, field))] for field in variables)
            raise Question(f"The formula's variable could be t or {named[0]}", *answers)
        named = variables
    if not x and not y and len(named) > 1 and all(field in named for field in variables):
        named = named[:-1]  # No column would be left for y, so the last is y, and its name is a parameter's.
    return x or [field for field in free if field in named + levels], y


def _ask_about_variable(variable: str, fields: list[Field], free: list[Field], x: Field, y: list[Field]) -> None:
    """The t of a formula, or the V of E(V), may stand for another column than the usual x."""

    def suits(field: Field) -> bool:
        is_time = field.says("time") or field.content in ("dates", "times")
        return is_time if variable == "t" else field.header.startswith(variable)

    if not variable or suits(x):
        return
    others = (each for each in free if each.is_variable and each is not x)
    if rivals := [each for each in others if suits(each) or (x.bare == "x" and each not in y)]:
        answers = ([("x", handle(fields, field))] for field in [*rivals[:_MOST_CHOICES], x])
        raise Question(f"The formula's {variable} could be {names_of([*rivals, x], 'or')}", *answers)


def _refuse_two_responses(formula: str, fields: list[Field], y: list[Field]) -> None:
    target = response_named(formula) if y and formula != "line" else ""
    if target.casefold() != "y" and (given := by_header(fields, target)) and not set(given) & set(y):
        raise LsqError(f"The formula gives {given[0]}, but y is {y[0]}: name the same column in both.")


def _ask_about_left_side(formula: str, fields: list[Field], free: list[Field], x: list[Field], y: list[Field]) -> None:
    """A name for y that is no header may be a slip for any of them."""
    target = response_named(formula) if x and not y else ""
    choices = [field for field in free if field.content == "numbers" and not field.says("spread")]
    if target.casefold() not in ("", "y", "f") and len(choices) > 1:
        answers = ([("y", handle(fields, field))] for field in choices[:_MOST_CHOICES])
        raise Question(f"The formula gives {quoted(target)}, which is no column's header", *answers)


def named_in(formula: str, fields: list[Field]) -> list[Field]:
    named = () if formula in ("", "line") else predictors_named(formula, [f.header for f in fields if f.header])
    return [field for field in fields if field.header in named]


def _chosen(fields: list[Field], item: object, option: str) -> list[Field]:
    if isinstance(item, range):
        if not (found := _in_span(fields, item)):
            raise LsqError(f"The range for {option} is empty: choose the cells that hold its numbers.")
        unfit = ("empty",) if option == "by" else ("labels", "empty")
        return [field for field in found if field.content not in unfit] or found
    text = str(item)
    if option == "y" and (found := columns_under(fields, text)):
        return found
    for parts in ([text], text.split(";"), text.split(",")):
        if len(found := [field for part in parts if (field := find_field(fields, part))]) == len(parts):
            return found
    first, _, last = (find_field(fields, part) for part in text.partition(":"))
    if not (first and last and first.column < last.column):
        raise unknown_field(fields, text, option)
    return [field for field in fields if first.column <= field.column <= last.column and field.is_variable] or [first]


def _in_span(fields: list[Field], span: range) -> list[Field]:
    return [field for field in fields if field.scan.columns[field.column] in span]


def _only(fields: list[Field], item: object, option: str) -> Field:
    if len(found := _chosen(fields, item, option)) > 1:
        raise LsqError(f"The {option} option names {len(found)} columns: give one.")
    return found[0]


def _uncertainty(fields: list[Field], item: object, option: str, fitted: list[Field]) -> Field | str | None:
    """A column, or one value for all. A whole number could be either, unless that column cannot be one of spreads."""
    value = as_one_value(item) if isinstance(item, str) else None
    if value is None:
        return None if item is None else _only(fields, item, option)
    field = find_field(fields, value) if value.isdigit() else None
    if not field or field in fitted or not field.is_variable or sum(each.is_variable for each in fields) < 3:
        return value
    if field.says("spread", "uncertainty") or not field.header:
        return field
    raise LsqError(
        f"The {option} {value} could be that number or the column {field}: write {value}.0 as text for "
        "the number, or the header for the column."
    )


def _weights(fields: list[Field], item: object) -> Field | str | None:
    if isinstance(item, str) and (item.strip().casefold() in ("x", "y") or not find_field(fields, item)):
        if re.fullmatch(r"[^\W\d][\w ]*", item) and not re.fullmatch(r"(?i)x\d*|y|observed", item.strip()):
            raise unknown_field(fields, item, "weights")
        return item.strip() or None
    field = None if item is None else _only(fields, item, "weights")
    if field and (field.says("spread") or (field.may_be_uncertainty(fields) and field.bare != "weights")):
        raise LsqError(
            f"{field} holds uncertainties, and as weights would make the worst points count most: give it "
            f"as sigma instead, or write 1*[{field.header[:60]}] if it does hold weights."
        )
    return field


def _in_ranges(fields: list[Field], choice: Choice) -> list[Field]:
    """The columns of the given ranges, and any column of the data that repeats one of them."""
    given = [field for _, item in choice.items() if isinstance(item, range) for field in _in_span(fields, item)]
    if not given or len(fields) - len(given) < 2:
        return given
    return [
        each
        for each in fields
        if any(
            each.values.tobytes() + each.codes.tobytes() == other.values.tobytes() + other.codes.tobytes()
            for other in given
        )
    ]


def _unused(fields: list[Field], unweighted: list[Field]) -> list[str]:
    reasons = {"empty": " (empty)", "mostly text": " (not numbers)", "counter": " (it numbers the rows)"}
    beside = [each for each in fields if len(unweighted) == 1 and each.column == unweighted[0].column + 1]
    spreads = [each for each in beside if each.says("spread") or each.may_be_uncertainty(unweighted)]
    names = [
        field.name + reasons.get(field.content, " (give it as sigma to use it)" * (field in spreads))
        for field in fields
        if field.content not in ("labels", "months")
        and not (field.content in ("counter", "empty") and (not field.header or field.says("identifier")))
    ]
    return [f"Not used: {some(list(dict.fromkeys(names)))}."] if names else []
