"""Which columns are x, which are y, and which weight them or sort them into groups.

What the user chose comes first, then the headers that the formula names. `defaults` supplies whatever is left open.
"""

import re
from collections import Counter
from itertools import product

import numpy as np

from lsqsheet.errors import MOST_LISTED, LsqError, Question, nearest, quoted, some
from lsqsheet.expression import predictors_named, response_named, stand_in
from lsqsheet.reading.columns.defaults import Axes, Defaults, clock_of
from lsqsheet.reading.columns.fields import Field, Fields, by_header, find_field, handle, names_of, without
from lsqsheet.reading.columns.replicates import columns_under
from lsqsheet.reading.columns.uncertainties import as_one_value
from lsqsheet.reading.observations import Choice

_WEIGHTING = ("spread", "uncertainty", "count", "weight")  # Such a column in the weights' formula is no predictor.


class Roles:
    """A range in `choice` has by now become the columns that it takes up in the table."""

    def __init__(self, fields: Fields, choice: Choice, formula: str, one_x: bool, notes: list[str]) -> None:
        # In a table with a row for each group, the labels' header stands at the start of the row of x values.
        corner = [each for each in choice.by if fields[0].scan.turned and by_header(fields[:1], str(each))]
        word = "" if by_header(fields, "columns") else "columns"
        wide = corner or [each for each in choice.by if str(each).strip().lower() == word]
        x = [field for item in choice.x for field in _chosen(fields, item, "x")]
        y = list(dict.fromkeys(field for item in choice.y for field in _chosen(fields, item, "y")))
        self.by = [field for item in choice.by if item not in wide for field in _chosen(fields, item, "by")]
        if twice := [field for field, uses in Counter(x + y + self.by).items() if uses > 1]:
            raise LsqError(f"{twice[0]} is chosen twice: give each column once, as x, as y or for by.")
        self.sigma = _uncertainty(fields, choice.sigma, "sigma", x + y)
        self.sigma_x = _uncertainty(fields, choice.sigma_x, "sigma x", x + y)
        self.weights = _weights(fields, choice.weights)
        self.series: tuple[str, list[str]] | None = None  # With `by columns`: what the groups are, and each y's.
        _refuse_two_responses(formula, fields, y)
        if wide or not (x and y):
            spreads = [self.weights, self.sigma, self.sigma_x]
            weighting = [each for each in named_in(self.weights, fields) if each.says(*_WEIGHTING)]
            free = without(fields, [*x, *y, *self.by, *spreads, *weighting, *_in_ranges(fields, choice)])
            x, y = named = _in_formula(formula, fields, free, x, y)
            defaults = Defaults(fields, without(free, x + y), named, self.by, one_x, any(spreads))
            if wide:
                x, series = defaults.series()
                y, self.series = list(series), (fields[0].header if corner else "Column", list(series.values()))
                fields[0].header = "" if corner else fields[0].header
            elif not (x and y):
                x, y = defaults.axes()
                if formula and not named[0]:
                    _ask_about_letters(formula, fields, free, x[0], y)
            notes += _unused(without(free, x + y), y if not (self.weights or self.sigma) else [])
            if x[0].content == "counter" and x[0] in free:
                notes.append(f"{x[0]} numbers the rows, and was used as x since nothing else can be.")
        if clock := clock_of(x):
            notes.append(f"The columns {x[x.index(clock) - 1].name} and {clock.name} were joined as dates.")
        self.x, self.y, self.clock = without(x, [clock]), y, clock


def _in_formula(formula: str, fields: Fields, free: Fields, x: Fields, y: Fields) -> Axes:
    """The chosen columns, and where none is chosen those that the formula names."""
    target = response_named(formula, [field.header for field in free]) if formula != "line" else ""
    free = without(free, y := y or by_header(free, target)[:1])
    variables = [field for field in free if field.is_variable]
    if re.search(r"~\s*\.\s*$", formula, re.MULTILINE):  # R's way to say all the other columns.
        return x or variables, y
    # After ~ a column of labels is a category. Elsewhere its name may be a parameter's, unless a level follows it.
    levels = [field for field in free if field.content == "labels" and f"[{field.header}: " in formula]
    named = named_in(formula, [field for field in free if field.content != "labels" or "~" in formula])
    if not (x or y) and len(variables) == 2 and named == variables[1:] and stand_in(formula) == "t":
        if not any(each.says("time") for each in variables):
            raise _which(fields, f"The formula's variable could be t or {named[0]}", "x", variables)
        named = named if named[0].says("time") else variables
    if not (x or y) and len(named) > 1 and set(variables) <= set(named):
        named = named[:-1]  # No column would be left for y, so the last is y, and its name is a parameter's.
    x = x or [field for field in free if field in named + levels]
    choices = [field for field in without(free, x) if field.content == "numbers" and not field.says("spread")]
    if x and not y and target.casefold() not in ("", "y", "f") and len(choices) > 1:  # It may be a slip for any.
        raise _which(fields, f"The formula gives {quoted(target)}, which is no column's header", "y", choices)
    return x, y


def _ask_about_letters(formula: str, fields: Fields, free: Fields, x: Field, y: Fields) -> None:
    """The t of a formula, or the V of E(V), may stand for another column than the usual x, and its E for that x."""
    variable, others = stand_in(formula), [each for each in free if each.is_variable and each is not x]
    timed = [each for each in fields if each.says("time") or each.content in ("dates", "times")]
    suited = timed if variable == "t" else [each for each in fields if each.header.startswith(variable)]
    if x not in suited and (rivals := [each for each in others if each in suited or (x.bare == "x" and each not in y)]):
        raise _which(fields, f"The formula's {variable} could be {names_of([*rivals, x], 'or')}", "x", [*rivals, x])
    target = response_named(formula)
    suits_only_x = x.header.startswith(target) and not y[0].header.startswith(target) and y[0] in free
    if suits_only_x and target not in ("y", "Y", "f") and (variable or "x" in formula):
        raise _which(fields, f"The formula's {target} could be {x} or {y[0]}", "y", [x, y[0]])


def _which(fields: Fields, doubt: str, option: str, choices: Fields) -> Question:
    return Question(doubt, *([(option, handle(fields, field))] for field in choices[:MOST_LISTED]))


def _refuse_two_responses(formula: str, fields: Fields, y: Fields) -> None:
    target = response_named(formula) if y and formula != "line" else ""
    if target.casefold() != "y" and (given := by_header(fields, target)) and not set(given) & set(y):
        raise LsqError(f"The formula gives {given[0]}, but y is {y[0]}: name the same column in both.")


def named_in(formula: object, fields: Fields) -> Fields:
    is_formula = isinstance(formula, str) and formula not in ("", "line")
    named = predictors_named(str(formula), [each.header for each in fields if each.header]) if is_formula else ()
    return [field for field in fields if field.header in named]


def _chosen(fields: Fields, item: object, option: str) -> Fields:
    if isinstance(item, range):
        if not (found := [field for field in fields if field.scan.columns[field.column] in item]):
            raise LsqError(f"The range for {option} is empty: choose the cells that hold its numbers.")
        unfit = ("empty",) if option == "by" else ("labels", "empty")
        return [field for field in found if field.content not in unfit] or found
    if option == "y" and (found := columns_under(fields, str(item))):
        return found
    for parts in ([text := str(item)], text.split(";"), text.split(",")):
        if len(found := [field for part in parts if (field := find_field(fields, part))]) == len(parts):
            return found
    first, _, last = (find_field(fields, part) for part in text.partition(":"))
    if not (first and last and first.column < last.column):
        raise _unknown(fields, text, option)
    return [field for field in fields if first.column <= field.column <= last.column and field.is_variable] or [first]


def _unknown(fields: Fields, text: str, option: str) -> LsqError:
    headers = [field.header for field in fields if field.header]
    advice = f"the table has no headers, so give a column's letter, or its number from 1 to {len(fields)}."
    if headers:
        guess = nearest(text[:200], headers)
        advice = f"did you mean {quoted(guess)}?" if guess else f"choose {some(list(map(quoted, headers)), 'or')}."
    return LsqError(f"There is no column {quoted(text)} for {option}: {advice}")


def _only(fields: Fields, item: object, option: str) -> Field | None:
    if len(found := [] if item is None else _chosen(fields, item, option)) > 1:
        raise LsqError(f"The {option} option names {len(found)} columns: give one.")
    return found[0] if found else None


def _uncertainty(fields: Fields, item: object, option: str, fitted: Fields) -> Field | str | None:
    """A column, or one value for all. A whole number could be either, unless that column cannot be one of spreads."""
    if not (isinstance(item, str) and (value := as_one_value(item))):
        return _only(fields, item, option)
    field = find_field(fields, value) if value.isdigit() else None
    if not field or field in fitted or not field.is_variable or sum(each.is_variable for each in fields) < 3:
        return value
    if field.says("spread", "uncertainty") or not field.header:
        return field
    advice = f"write {value}.0 as text for the number, or the header for the column"
    raise LsqError(f"The {option} {value} could be that number or the column {field}: {advice}.")


def _weights(fields: Fields, item: object) -> Field | str | None:
    if isinstance(item, str) and (item.strip().casefold() in ("x", "y") or not find_field(fields, item)):
        if re.fullmatch(r"[^\W\d][\w ]*", item) and not re.fullmatch(r"(?i)x\d*|y|observed", item.strip()):
            raise _unknown(fields, item, "weights")
        return item.strip() or None
    field = _only(fields, item, "weights")
    if field and (field.says("spread") or (field.may_be_uncertainty(fields) and field.bare != "weights")):
        advice = f"give it as sigma instead, or write 1*[{field.header[:60]}] if it does hold weights"
        raise LsqError(f"{field} holds uncertainties, and as weights would make the worst points count most: {advice}.")
    return field


def _in_ranges(fields: Fields, choice: Choice) -> Fields:
    """The columns of the given ranges, and any column of the data that repeats one of them."""
    spans = [item for _, item in choice.items() if isinstance(item, range)]
    given = [field for field in fields if any(field.scan.columns[field.column] in span for span in spans)]
    pairs = product(without(fields, given), given) if len(fields) - len(given) > 1 else ()
    return given + [a for a, b in pairs if np.array_equal(a.values, b.values, True) and (a.codes == b.codes).all()]


def _unused(fields: Fields, unweighted: Fields) -> list[str]:
    reasons = {"empty": " (empty)", "mostly text": " (not numbers)", "counter": " (it numbers the rows)"}
    names = []
    for field in (each for each in fields if each.content not in ("labels", "months")):
        is_spread = field.says("spread") or field.may_be_uncertainty(unweighted)
        hint = " (give it as sigma to use it)" * (is_spread and [y.column + 1 for y in unweighted] == [field.column])
        if field.content not in ("counter", "empty") or (field.header and not field.says("identifier")):
            names.append(field.name + reasons.get(field.content, hint))
    return [f"Not used: {some(list(dict.fromkeys(names)))}."] if names else []
