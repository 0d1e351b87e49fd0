"""The columns that are used unless they are named: y is the last, and those before it are x.

If anything speaks against that rule, the user is asked, and is offered the options that give each reading.
"""

import re
from itertools import pairwise

import numpy as np

from lsqsheet.errors import LsqError, Question
from lsqsheet.reading.columns.doubts import doubts, is_futile, telling_count, unread, without_by_products
from lsqsheet.reading.columns.fields import Field, Fields, counts_rows, handle, names_of, no_values, without
from lsqsheet.reading.columns.labels import grouping_columns
from lsqsheet.reading.columns.relations import are_collinear
from lsqsheet.reading.columns.replicates import agree, columns_under, find_replicates, other_responses, series_of
from lsqsheet.reading.columns.values import read_column
from lsqsheet.reading.layout.regions import blocks
from lsqsheet.reading.places import area_place, sentence, some

Axes = tuple[Fields, Fields]  # The columns for x, and those for y.
_MOST_ANSWERS = 5
_MOST_LISTED = 5
_BY_COLUMNS = [("by", "columns")]
_ROUNDING = 0.001  # A column of totals may be this far, in proportion, from the sum of the others.


class Defaults:
    """Completes the `named` columns from the `free` ones, which have no role yet."""

    def __init__(self, fields: Fields, free: Fields, named: Axes, by: Fields, one_x: bool, weighted: bool) -> None:
        self._fields, self._free, self._named, self._by = fields, free, named, by
        self._one_x, self._weighted = one_x, weighted
        self._x, self._y = named  # These grow by the columns that are headed x or y.
        usable = {*named[0], *named[1], *(field for field in free if field.is_variable), clock_of(free)}
        self._pool = without_by_products([field for field in fields if field in usable], free, by)

    def series(self) -> tuple[list[Field], dict[Field, str]]:
        """For `by columns`: the first column is x, and each of the others is y for a group."""
        others = without(self._pool, self._x + self._y)
        x = self._x or (others[:1] if self._fields[0].content != "months" else []) or [self._makeshift(self._y)]
        y = self._y or without(others, x) or [self._makeshift(x)]
        series = series_of(y[:-1] if _ends_in_total(y) and not self._y else y)
        self._ask_about_groups(self._groups(x, list(series)), (x, list(series)))
        return x, series

    def axes(self) -> Axes:
        called_x, called_y = _called(self._free, "x"), _called(self._free, "y")
        called_x = called_x if len(called_x) < 2 else []
        has_z = bool(called_x and called_y and _called(self._pool[-1:], "z"))
        if len(called_y) == 1 and not has_z and (self._x or called_x or len(self._pool) > 2):
            merged = columns_under(self._free, called_y[0].header)
            # One unnamed column beside y is likelier to be a calculation than a replicate.
            self._y = self._y or (merged if len(merged) > 2 else called_y)
        if self._y:
            self._x = self._x or called_x or _called(self._free, r"x_?\d+")
        if not (self._x and self._y):
            self._ask_about_two_tables()
        x, y = self._rule(self._pool)
        y = y or [self._makeshift(x)]
        x = x or [self._makeshift(y)]
        groups = self._groups(x, y)
        pool = without(self._pool, groups)
        if any(field in x + y for field in groups):
            x, y = self._rule(pool)
        doubted = {pool[-1]: "'z' may depend on both x and y"} if has_z and not self._y else {}
        if not ((self._x and self._y) or doubted):
            columns, named = without(pool, [*y[1:], clock_of(x)]), self._x + self._y
            doubted = unread(self._free, x, y[0], named) or doubts(columns, x, y[0], named + y * bool(y[1:]))
        sure = self._rule(without(pool, list(doubted))) if doubted else (x, y)
        self._ask_about_groups(groups, sure if all(sure) else (x, y), (x, y))
        if doubted:
            raise self._about_columns(doubted, pool, (x, y), sure, has_z=has_z)
        if not self._x and (count := telling_count(self._free, x, y[0])):
            answers = map(self._answer, [([count, *x], y), (x, y), ([count], y)])
            raise self._question(f"{count} may number the rows, or be a predictor of {y[0]}", *answers)
        if self._one_x and not self._named[0] and len(x) - bool(clock_of(x)) > 1:
            doubt = f"The model takes one x, which could be {names_of(x, 'or')}"
            raise self._question(doubt, *(self._answer(([field], y)) for field in x))
        return x, y

    def _about_columns(
        self, doubted: dict[Field, str], pool: list[Field], usual: Axes, sure: Axes, *, has_z: bool
    ) -> Question:
        """`sure` is the reading without the doubted columns. The likeliest answer comes first."""
        x, y = usual
        for field in x + y:
            read_column(field, [])  # A bad cell may be all that is wrong.
        counted = (counts_rows(pool[0]) or (not pool[0].header and bool(pool[-1].header))) and not (self._x or has_z)
        readings = [sure, (self._x or x[:1], y), usual, *(map(self._rule, (pool[1:3], pool[:2])) if counted else ())]
        doubt = some(list(dict.fromkeys(doubted.values()))[:2])
        if not self._y and ("second series" in doubt or len(y) > 1 or _ends_in_total(pool[1:] or pool)):
            together = [(x[:1], pool[1:])] if pool[2:] and pool[0] is x[0] and agree(pool[1:], strictly=True) else []
            return self._question(doubt, _BY_COLUMNS, *map(self._answer, readings[:1] + together + readings[1:]))
        weighted, by_header = self._with_uncertainties(sure, doubted), "may be an uncertainty" in doubt
        if not by_header and all(sure) and sure[1] != y and is_futile(sure[1][0], sure[0], y[0], counted=counted):
            readings.insert(0, readings[3] if counted else usual)
        answers = list(map(self._answer, readings))
        answers.insert(0 if by_header else 1 + readings.index(sure), weighted)
        return self._question(doubt, *answers)

    def _rule(self, pool: list[Field]) -> Axes:
        others = without(pool, self._x + self._y)
        numbers = [field for field in others if field.content == "numbers"]
        is_duration = [field.content for field in others] == ["numbers", "times"]  # The time that each distance took.
        y = self._y or self._replicates(others) or (others if is_duration else numbers or others)[-1:]
        others = without(others, y)
        before = [field for field in others if y and field.column < y[0].column] or others
        rest = without(before, other_responses(before, y)) if y else []
        return self._x or (rest if len(rest) == 1 else before), y

    def _replicates(self, pool: list[Field]) -> list[Field]:
        series, certain = find_replicates(pool, has_x=bool(self._x))
        if series and not certain:
            x, last = self._x or pool[:1], series[-1:]
            together, *apart = map(self._answer, [(x, series), (x, last), (self._x or pool[:-1], last)])
            doubt = f"{names_of(series)} could be replicates, separate series or predictors"
            alike = len(pool) <= len(series) + 1 and agree(series, strictly=True)
            answers = [together, _BY_COLUMNS] if alike else [_BY_COLUMNS, together]
            raise self._question(doubt, *answers, *apart)
        return series

    def _makeshift(self, other: list[Field]) -> Field:
        """Where no variable is left. A faulty column comes first, so that it is refused and not passed over."""
        free = without(self._free, other)
        if empty := [field for field in free if field.content == "empty" and field.header]:
            raise no_values(empty[0])
        for content in ("mostly text", "months", "counter", "stray"):
            if found := [field for field in free if field.content == content]:
                return found[0] if other else found[-1]
        for field in free:
            if field.content == "labels" and field.text(field.kinds > 0)[:1].isdigit():
                read_column(field, [])  # It says which cell is not a number.
        what = f"Only {names_of(other)} has numbers" if other else "There is no column of numbers"
        raise LsqError(f"{what}: a fit needs a column for x as well as one for y.")

    def _ask_about_two_tables(self) -> None:
        """An empty column with at least two variables on each side may part two tables."""
        table = self._fields[0].table
        sides = [[field for field in self._pool if field.column in run] for run in blocks(table.scan)]
        if len(sides := [side for side in sides if len(side) > 1]) > 1:
            rows = table.top, table.rows[-1]
            places = some([area_place(table.scan, [field.column for field in side], rows) for side in sides])
            raise self._question(f"{places} could be separate tables", *map(self._answer, map(self._rule, sides)))

    def _groups(self, x: list[Field], y: list[Field]) -> list[Field]:
        settled = [*self._x, *self._y, *(y if len(y) > 1 else []), *(x if clock_of(x) else [])]
        return grouping_columns(self._free, self._pool, x, y[0], settled, self._by)

    def _ask_about_groups(self, groups: list[Field], axes: Axes, *others: Axes) -> None:
        if groups:
            by, pooled = [("by", handle(self._fields, field)) for field in groups], self._answer(axes)
            unfit = self._one_x or self._named[0] or any(each.content in ("mostly text", "empty") for each in groups)
            categories = [] if unfit else self._answer((groups + axes[0], axes[1]))
            doubt = f"{names_of(groups)} may sort the rows into groups, to be fitted apart or together"
            apart = by if len(self._pool) == 2 else by + pooled
            raise self._question(doubt, apart, pooled, *map(self._answer, others), categories)

    def _answer(self, axes: Axes) -> list[tuple[str, str]]:
        """The options to add for this reading. What is named already needs none."""
        x, y = axes[0][: 1 + bool(clock_of(axes[0]))] if self._one_x else axes[0], axes[1]
        if 1 < len(x) <= _MOST_LISTED and not self._named[0] and _cannot_be_parted(x):
            return []
        roles = zip("xy", (x, y), self._named, strict=True) if x and y and set(x).isdisjoint(y) else ()
        return [(role, each) for role, fields, named in roles if not named for each in self._handles(fields)]

    def _with_uncertainties(self, axes: Axes, doubted: dict[Field, str]) -> list[tuple[str, str]]:
        """The answer that also uses what may be the uncertainties of y and of x, each in the column after it."""
        answer = []
        for option, fitted in (("sigma", axes[1]), ("sigma x", axes[0])) if not self._weighted else ():
            field = next((b for a, b in pairwise(self._fields) if [a] == fitted and b in self._free), None)
            if not field or not ("uncertainty" in doubted.get(field, "") or field.may_be_uncertainty(fitted)):
                break
            if re.search(r"\b(?:ci|var|variance)\b", field.bare):  # These are not standard deviations.
                break
            name = handle(self._fields, field)  # A number would be taken for the uncertainty itself.
            answer += [(option, field.letter if name.isdigit() else name)] if (field.sample > 0).all() else []
        return self._answer(axes) + answer if answer and answer[0][0] == "sigma" else []

    def _handles(self, fields: list[Field]) -> list[str]:
        """A long run of neighbouring columns is given by its ends: B:M."""
        if len(fields) > _MOST_LISTED and all(b.column == a.column + 1 for a, b in pairwise(fields)):
            return [":".join(handle(self._fields, fields[end], by_place=True) for end in (0, -1))]
        return [handle(self._fields, field) for field in fields]

    def _question(self, doubt: str, *answers: list[tuple[str, str]]) -> Question:
        return Question(sentence(doubt)[:-1], *list(dict.fromkeys(map(tuple, filter(None, answers))))[:_MOST_ANSWERS])


def clock_of(x: list[Field]) -> Field | None:
    """The column of times or months that completes the dates or years before it."""
    halves = (("dates", "times"), ("year", "months"))
    return next((b for a, b in pairwise(x) if ("year" if a.bare == "year" else a.content, b.content) in halves), None)


def _cannot_be_parted(x: list[Field]) -> bool:
    """Such as °C and °F."""
    return all(field.content == "numbers" for field in x) and are_collinear([field.sample for field in x])


def _ends_in_total(series: list[Field]) -> bool:
    *parts, last = (np.nan_to_num(field.sample) for field in series)
    return len(parts) > 1 and np.allclose(sum(parts), last, _ROUNDING, 0)


def _called(fields: list[Field], pattern: str) -> list[Field]:
    return [field for field in fields if re.fullmatch(f"(?:observed )?{pattern}(?:[ -]values?)?", field.bare)]
