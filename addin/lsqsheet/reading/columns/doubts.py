"""Columns that may be neither x nor y. One is passed over if its header and its values both say so, or else doubted."""

from itertools import chain

import numpy as np

from lsqsheet.reading.cells.numbers import common_step, complete, last_digit
from lsqsheet.reading.columns.fields import Field, Fields, without
from lsqsheet.reading.columns.labels import is_constant
from lsqsheet.reading.columns.relations import helps, is_computed, relative_size, unexplained
from lsqsheet.reading.columns.replicates import is_replicate

_HARDLY = 0.75  # A column of which others leave more than this share unexplained hardly depends on them.
_LOOSELY = 0.25  # A column of which x leaves less than this share unexplained could be what was measured.
_CLOSELY = 0.1  # With less than this it is likelier to be that than to be another predictor.
_TIGHTLY = 0.05  # With less than this it is as good as a calibration.
_BETTER = 3  # Predictors often follow each other a little more closely than y does, but not by this factor.
_LIKELY = 100  # The odds against chance at which x has an effect of its own on what looks like a spread.
_ODDS = 1e5  # Beside a good predictor, what looks like a count or a spread is another at these odds against chance.
_SMALL = 0.4  # The uncertainty of y is seldom more than this share of its largest value.
_TINY = 0.1  # Nor that of x more than this share of its range.
_STEADY = 0.35  # An uncertainty that is a share of its value keeps that share to within this much of itself.
_FALLING = -0.5  # At this correlation, one column plainly falls as the other rises.
_FINER = (50, 1e5)  # A spread is written to about as many places as its value, or in full, and not in between.
_ALIKE = 3  # Series of the same quantity differ in size by less than this factor.
_FEW = 3  # Among more predictors than this, a small one is only in other units.
_MOST_EXAMINED = 30  # Beyond so many columns the table is plainly one for a regression.


def without_by_products(pool: Fields, free: Fields, by: Fields) -> Fields:
    """Without spreads, the counts behind them, replicates' numbers, an earlier fit, and columns that never change."""
    fewest = 1 if any(field.content in ("counter", "months") and field.header for field in free) else 2
    kept: Fields = []
    spare = set(free)
    for index, field in enumerate(pool if len(pool) > fewest else []):
        values, largest = complete(field.sample)[0], np.inf if "%" in field.header or "rsd" in field.bare else 1
        if field not in spare or not len(values):
            kept.append(field)
        elif field.says("earlier fit") and _is_residual(field, kept):  # What follows it is more of that working.
            kept = [each for each in pool if each not in spare or (each in kept and not each.says("earlier fit"))]
            break
        elif not (
            (len(values) > 2 and is_constant(field, by))
            or (kept and not complete(field.sample, kept[0].sample).size)  # It shares no row with x.
            or (field.says("replicate") and set(values) == set(range(1, len(set(values)) + 1)))
            or (kept and field.says("spread") and relative_size(field.sample, kept[-1].sample) < largest)
            or (field.says("count") and index > len(kept) and pool[index - 1].says("spread") and not (values % 1).any())
        ):
            kept.append(field)
    return kept if len(kept) >= fewest else [field for field in pool if field in kept + pool[:fewest]]


def _is_residual(field: Field, before: Fields) -> bool:
    """Whether y less this column is a column of fitted values, or follows x much better than y does."""
    *x, y = [each.sample for each in before if not each.says("earlier fit")] or [field.sample]
    fitted = [each.sample for each in before if each.says("earlier fit")] or x
    shares = [unexplained(y + sign * field.sample, fitted) for sign in (0, 1, -1)]
    return min(shares[1:]) < _CLOSELY * shares[0]


def unread(free: Fields, x: Fields, y: Field, named: Fields) -> dict[Field, str]:
    """Columns that have too few numbers to be fitted, and stand where one that is fitted would."""
    found = {}
    for field in (field for field in free if field.content in ("mostly text", "empty")):
        follows_y = y not in named and np.diff(field.scan.columns[[y.column, field.column]]) == 1
        if field.content == "mostly text" and field not in (*x, y) and (y not in named or field.column < y.column):
            found[field] = f"{field} has text where numbers may be meant"
        if field.content == "empty" and field.header and follows_y and not field.says("earlier fit", "spread"):
            found[field] = f"{field} may be meant for y, but has no values"
    return found


def doubts(columns: Fields, x: Fields, y: Field, named: Fields) -> dict[Field, str]:
    """The columns that speak against this reading, and how. Those that remain are looked at again each time."""
    columns, x = columns[-_MOST_EXAMINED:], x[-_MOST_EXAMINED:]
    if len(columns) < 3 or not x:
        return {}
    open_to_doubt = [field for field in without([*x, y], named) if not is_replicate(field)]
    before = {field: columns[:index] for index, field in enumerate(columns) if field in open_to_doubt}
    plain = ((field, why) for field in reversed(before) if (why := _by_itself(field, before[field])))
    rivalled = ((y, why) for y in before.keys() & {y} if (why := _rival(columns, x, y)))
    idle = ((field, why) for field in before if field is not y and (why := _idle(field, before[field], x, y)))
    for field, why in chain(plain, rivalled, idle):
        rest = without(columns, [field])
        y = (without(rest, named) or rest)[-1] if field is y else y
        return {field: f"{field} {why}"} | doubts(rest, without(x, [field, y]), y, named)
    if len(x) > 1 and any(field.bare == "x" for field in x):
        return {field: "The column headed x may be the only predictor" for field in x if field.bare != "x"}
    if len(x) > 1 and y in named and (x[-1].column < y.column < columns[-1].column or _rival(columns, x, y)):
        return dict.fromkeys(x[1:], f"{x[-1]} may be a predictor of {y}, or something else that was measured")
    return {}


def telling_count(free: Fields, x: Fields, y: Field) -> Field | None:
    """An n that counts 1, 2, 3, and that y follows much more closely than it does x."""
    counts = [field for field in free if field.content == "counter" and field.says("count") and field not in x]
    return next((count for count in counts if _left_by([count], y) < _CLOSELY < _left_by(x, y)), None)


def is_futile(rival: Field, x: Fields, y: Field) -> bool:
    """Whether x says next to nothing of y's rival, and either only counts the rows, or y is no mere by-product."""
    return _left_by(x, rival) > _HARDLY and (x[0].counts_rows() or _left_by([rival], y) > _LOOSELY)


def _left_by(others: Fields, field: Field) -> float:
    """The share of a column's variance that others leave unexplained."""
    return unexplained(field.sample, [each.sample for each in others])


def _by_itself(field: Field, before: Fields) -> str:
    if before and (field.says("spread") or field.may_be_uncertainty(before)):
        return "may be an uncertainty"
    if before and field.says("earlier fit"):
        return "may be left from an earlier fit"
    if field.says("identifier") and not (field.sample % 1 > 0).any():
        return "may only name the rows"
    computed = before and is_computed(field.sample, [each.sample for each in before])
    return "is computed from other columns" if computed else ""


def _rival(columns: Fields, x: Fields, y: Field) -> str:
    """A column before y that depends on x, as a response would, may be the one that was measured."""
    earlier = [field for field in columns if field.column < y.column and field.content == "numbers"]
    follows = {each: _left_by(x[:1], each) for each in earlier if each is not x[0]}
    # A column that follows x exactly, or goes up in even steps, was not measured.
    measured = [each for each in follows if follows[each] > 1e-12 and np.diff(np.unique(each.sample), 2).round(9).any()]
    if not measured:
        return ""
    best, last, own = min(measured, key=follows.__getitem__), measured[-1], _left_by([*dict.fromkeys(x + earlier)], y)
    sizes = [np.fmax.reduce(abs(each.sample)) for each in (*follows, y)]
    is_timeline = (x[0].content == "dates" or x[0].says("time")) and (np.diff(x[0].sample) > 0).all()
    # Among predictors that do not follow x, one that happens to is no sign of anything.
    telling = last is earlier[-1] and (len(follows) == 1 or max(follows.values()) < _LOOSELY)
    alike = sizes[-2:] if telling and follows[last] < _CLOSELY else sizes if is_timeline and sizes[2:] else []
    if alike and max(alike) < _ALIKE * min(alike):
        return f"may be a second series beside {last}"
    if telling and _is_like_spread(y, last, x[0], follows[last], own):
        return f"may be the uncertainty of {last}"
    clearly = follows[best] < own / _BETTER or (telling and follows[best] < min(own, _TIGHTLY))
    worse = follows[best] < _CLOSELY and clearly and (telling or own > _TIGHTLY)
    unrelated = follows[best] < _LOOSELY and own > _HARDLY
    return f"looks less like y than {best} does" if is_replicate(last) or worse or unrelated else ""


def _is_like_spread(y: Field, measured: Field, x: Field, follows: float, own: float) -> bool:
    """`follows` is the share of `measured` that x leaves unexplained, and `own` that of y that both leave."""
    values, beside = complete(y.sample, measured.sample)
    if not (size := relative_size(values, beside)) < _SMALL:
        return False
    # Nobody rounds to steps far above the uncertainty, and a large one does not fall as the value rises.
    falls = len(values) > 2 and size > _TINY / 2 and np.corrcoef(values, beside)[0, 1] < _FALLING
    if own < _LOOSELY and (falls or values.max() < common_step(beside) / 2):
        return False
    # A spread is not mostly zero, and depends on x only through what was measured.
    if follows > _CLOSELY and (not size or helps([x.sample], y.sample, [measured.sample], _LIKELY)):
        return False
    shares, finer = complete(values / abs(beside)), last_digit(beside) / last_digit(values)
    steady = shares.std() < _STEADY * shares.mean() or (follows < 2 * _LOOSELY and own < _CLOSELY)
    return bool(follows < _LOOSELY or ((steady or own > 2 * _LOOSELY) and not _FINER[0] < finer < _FINER[1]))


def _idle(field: Field, before: Fields, x: Fields, y: Field) -> str:
    """A predictor that looks like a count of the rows or like a spread, and that y can do without."""
    values, rest = field.sample, without(x, [field])
    counting = field.content == "numbers" and not field.says("time") and field.counts_rows()
    small = bool(before and len(x) <= _FEW and (values % 1 > 0).any())
    small = small and relative_size(values, before[-1].sample - np.fmin.reduce(before[-1].sample)) < _TINY
    if not rest or not (counting or small) or helps([values], y.sample, [each.sample for each in rest], _ODDS):
        return ""
    if counting and (_left_by(rest, y) < _LOOSELY or _left_by(x, y) > _LOOSELY * _left_by(rest, y)):
        return "may only number the rows"
    return f"may be the uncertainty of {before[-1]}" if small and _left_by(rest, y) < _CLOSELY else ""
