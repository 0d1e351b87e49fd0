"""The columns that are used unless they are named: y is the last, and those before it are x.

If anything speaks against that rule, the user is asked, and is offered the options that give each reading.
"""

import re
from itertools import pairwise

import numpy as np

from lsqsheet.errors import LsqError, Question, some
from lsqsheet.reading.columns.doubts import doubts, is_futile, telling_count, unread, without_by_products
from lsqsheet.reading.columns.fields import Field, Fields, handle, names_of, without
from lsqsheet.reading.columns.labels import grouping_columns
from lsqsheet.reading.columns.relations import are_collinear
from lsqsheet.reading.columns.replicates import agree, columns_under, find_replicates, is_alongside, series_of
from lsqsheet.reading.columns.values import read_column
from lsqsheet.reading.layout.regions import blocks

Axes = tuple[Fields, Fields]  # The columns for x, and those for y.
Options = list[tuple[str, str]]
_MOST_LISTED = 5  # Answers in a question, or columns in an answer. More are not read.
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

    def series(self) -> tuple[Fields, dict[Field, str]]:
        """For `by columns`: the first column is x, and each of the others is y for a group."""
        others = without(self._pool, self._x + self._y)
        x = self._x or (others[:1] if self._fields[0].content != "months" else []) or [self._makeshift(self._y)]
        y = self._y or without(others, x) or [self._makeshift(x)]
        series = series_of(y[:-1] if _ends_in_total(y) and not self._y else y)
        self._ask_about_groups(self._groups(x, list(series)), (x, list(series)))
        return x, series

    def axes(self) -> Axes:
        has_z = self._follow_headers()
        if not (self._x and self._y):
            self._ask_about_two_tables()
        x, y = self._rule(self._pool)
        y = y or [self._makeshift(x)]
        x = x or [self._makeshift(y)]
        pool = without(self._pool, groups := self._groups(x, y))
        x, y = self._rule(pool) if set(groups) & {*x, *y} else (x, y)
        doubted = {pool[-1]: "'z' may depend on both x and y"} if has_z and not self._y else {}
        if not ((self._x and self._y) or doubted):
            columns, named = without(pool, [*y[1:], clock_of(x)]), self._x + self._y
            doubted = unread(self._free, x, y[0], named) or doubts(columns, x, y[0], named + y * bool(y[1:]))
        for field in without(x + y, [clock_of(x)]) if groups or doubted else ():
            read_column(field, [])  # A bad cell may be all that is wrong, and no answer would get past it.
        sure = self._rule(without(pool, list(doubted))) if doubted else (x, y)
        self._ask_about_groups(groups, sure if all(sure) else (x, y), (x, y))
        if doubted:
            raise self._about_columns(doubted, pool, (x, y), sure)
        if not self._x and (count := telling_count(self._free, x, y[0])):
            doubt = f"{count} may number the rows, or be a predictor of {y[0]}"
            raise self._question(doubt, ([count, *x], y), (x, y), ([count], y))
        if self._one_x and not self._named[0] and len(x) - bool(clock_of(x)) > 1:
            doubt = f"The model takes one x, which could be {names_of(x, 'or')}"
            raise self._question(doubt, *(([field], y) for field in x))
        return x, y

    def _follow_headers(self) -> bool:
        """Take the columns that are headed x and y, unless a z follows them. Returns whether one does."""
        x, y = _called(self._free, "x"), _called(self._free, "y")
        has_z = bool(len(x) == 1 and y and _called(self._pool[-1:], "z"))
        if len(y) == 1 and not (has_z or self._y) and (self._x or len(x) == 1 or len(self._pool) > 2):
            merged = columns_under(self._free, y[0].header)
            self._y = merged if len(merged) > 2 else y  # One unnamed column beside y is likelier to be a calculation.
        if self._y and not self._x:
            self._x = x if len(x) == 1 else _called(self._free, r"x_?\d+")
        return has_z

    def _about_columns(self, doubted: dict[Field, str], pool: Fields, usual: Axes, sure: Axes) -> Question:
        """`sure` is the reading without the doubted columns. The likeliest answer comes first."""
        counted = not self._x and (pool[0].counts_rows() or (pool[-1].header and not pool[0].header))
        uncounted = [self._rule(pool[1:3]), self._rule(pool[:2])] if counted else []
        readings = [sure, (self._x or pool[:1], usual[1]), usual, *uncounted]
        doubt = some(list(dict.fromkeys(doubted.values()))[:2])
        if not self._y and ("second series" in doubt or len(usual[1]) > 1 or _ends_in_total(pool[1:] or pool)):
            together = [(pool[:1], pool[1:])] if pool[2:] and pool[0] in usual[0] and agree(pool[1:]) else []
            return self._question(doubt, _BY_COLUMNS, sure, *together, *readings)
        weighted = self._with_uncertainties(sure, doubted)
        if "may be an uncertainty" in doubt:
            return self._question(doubt, weighted, *readings)
        if all(sure) and sure[1] != usual[1] and is_futile(sure[1][0], sure[0], usual[1][0]):
            return self._question(doubt, *uncounted[:1] or [usual], sure, weighted, *readings)
        return self._question(doubt, sure, weighted, *readings)

    def _rule(self, pool: Fields) -> Axes:
        others = without(pool, self._x + self._y)
        numbers = [field for field in others if field.content == "numbers"]
        is_duration = [field.content for field in others] == ["numbers", "times"]  # The time that each distance took.
        y = self._y or self._replicates(others) or (others if is_duration else numbers or others)[-1:]
        others = without(others, y)
        before = [field for field in others if y and field.column < y[0].column] or others
        rest = [field for field in before if y and not is_alongside(field, y[0])]
        return self._x or (rest if len(rest) == 1 else before), y

    def _replicates(self, pool: Fields) -> Fields:
        series, certain = find_replicates(pool, has_x=bool(self._x))
        if series and not certain:
            x, last = self._x or pool[:1], series[-1:]
            alike = [(x, series)] if len(pool) <= len(series) + 1 and agree(series) else []
            doubt = f"{names_of(series)} could be replicates, separate series or predictors"
            raise self._question(doubt, *alike, _BY_COLUMNS, (x, series), (x, last), (self._x or pool[:-1], last))
        return series

    def _makeshift(self, other: Fields) -> Field:
        """Where no variable is left. A faulty column comes first, so that it is refused and not passed over."""
        free = without(self._free, other)
        if empty := [field for field in free if field.content == "empty" and field.header]:
            raise empty[0].no_values()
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
            places = some([table.scan.area_place([field.column for field in side], rows) for side in sides])
            raise self._question(f"{places} could be separate tables", *map(self._rule, sides))

    def _groups(self, x: Fields, y: Fields) -> Fields:
        settled = [*self._x, *self._y, *(y if len(y) > 1 else []), *(x if clock_of(x) else [])]
        return grouping_columns(self._free, self._pool, x, y[0], settled, self._by)

    def _ask_about_groups(self, groups: Fields, axes: Axes, *others: Axes) -> None:
        if groups:
            by = [("by", handle(self._fields, field)) for field in groups]
            unfit = self._one_x or self._named[0] or any(each.content in ("mostly text", "empty") for each in groups)
            doubt = f"{names_of(groups)} may sort the rows into groups, to be fitted apart or together"
            apart = by if len(self._pool) == 2 else by + self._answer(axes)
            raise self._question(doubt, apart, axes, *others, [] if unfit else (groups + axes[0], axes[1]))

    def _answer(self, axes: Axes) -> Options:
        """The options to add for this reading, if it can be fitted. What is named already needs none."""
        x, y = axes[0][: 1 + bool(clock_of(axes[0]))] if self._one_x else axes[0], axes[1]
        numbers = [field.sample for field in x if field.content == "numbers"]
        collinear = 1 < len(numbers) <= _MOST_LISTED and are_collinear(numbers)
        if not (x and y and set(x).isdisjoint(y)) or (collinear and not self._named[0]):
            return []
        roles = zip("xy", (x, y), self._named, strict=True)
        return [(role, each) for role, fields, named in roles if not named for each in self._handles(fields)]

    def _with_uncertainties(self, axes: Axes, doubted: dict[Field, str]) -> Options:
        """The answer that also uses what may be the uncertainties of y and of x, each in the column after it."""
        answer: Options = []
        for option, fitted in (("sigma", axes[1]), ("sigma x", axes[0])) if not self._weighted else ():
            field = next((b for a, b in pairwise(self._fields) if [a] == fitted and b in self._free), None)
            suits = field and ("uncertainty" in doubted.get(field, "") or field.may_be_uncertainty(fitted))
            if not (field and suits and (field.sample > 0).all()) or re.search(r"\b(?:ci|var|variance)\b", field.bare):
                break
            name = handle(self._fields, field)  # A number would be taken for the uncertainty itself.
            answer.append((option, field.letter if name.isdigit() else name))
        return answer and self._answer(axes) + answer

    def _handles(self, fields: Fields) -> list[str]:
        """A long run of neighbouring columns is given by its ends: B:M."""
        if len(fields) > _MOST_LISTED and all(b.column == a.column + 1 for a, b in pairwise(fields)):
            return [":".join(handle(self._fields, fields[end], by_place=True) for end in (0, -1))]
        return [handle(self._fields, field) for field in fields]

    def _question(self, doubt: str, *answers: Axes | Options) -> Question:
        worded = (tuple(each if isinstance(each, list) else self._answer(each)) for each in answers)
        return Question(doubt, *[*filter(None, dict.fromkeys(worded))][:_MOST_LISTED])


def clock_of(x: Fields) -> Field | None:
    """The column of times or months that completes the dates or years before it."""
    halves = (("dates", "times"), ("year", "months"))
    return next((b for a, b in pairwise(x) if ("year" if a.bare == "year" else a.content, b.content) in halves), None)


def _ends_in_total(series: Fields) -> bool:
    *parts, last = (np.nan_to_num(field.sample) for field in series)
    return len(parts) > 1 and np.allclose(sum(parts), last, _ROUNDING, 0)


def _called(fields: Fields, pattern: str) -> Fields:
    return [field for field in fields if re.fullmatch(f"(?:observed )?{pattern}(?:[ -]values?)?", field.bare)]
