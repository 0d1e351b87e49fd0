"""Replicates: the same response measured several times, in columns side by side.

Taken for predictors, they would give a fit that looks excellent and means nothing. So columns that look like a series
are fitted together where both their headers and their values say so, and refused where only the headers do.
"""

import re
from collections.abc import Sequence
from itertools import takewhile

import numpy as np

from lsqsheet.arrays import Floats
from lsqsheet.errors import LsqError
from lsqsheet.reading.cells.forms import CellKind
from lsqsheet.reading.columns.fields import Field, by_header
from lsqsheet.reading.layout.tables import Table
from lsqsheet.reading.places import some

_REPLICATE = r"rep|repl|replicate|replica|repeat|repetition|duplicate|dup|triplicate|trial"
_REPEAT = (
    r"rep|repl|replicate|replica|repeat|repetition|trial|run|try|attempt|reading|read|measurement|meas|duplicate|dup"
    r"|triplicate|well|sample|obs|observation|exp|experiment|messung|versuch|essai"
)
_RESPONSE = r"resp(?:onse)?|signal|result|abs(?:orbance)?|od(?:\d{3})?|viability|inhibition|activity|fluorescence"
_DERIVED = r"(?:.*[ _])?(?:mean|average|avg|median|sd|stdev|std ?dev|sem?|n|%? ?(?:cv|rsd) ?%?)(?:[ _].*)?"
_ORDINALS = {"first": "1", "second": "2", "third": "3", "1st": "1", "2nd": "2", "3rd": "3", "4th": "4"}
_BLANK = " "  # The stem of a column with no header.
_CHANCE = 6  # Standard errors by which the means of true replicates may differ, with room for a scatter from few rows.
_MODEST = 0.5  # Replicates differ by less than this share of what the rows do.
_COINCIDING = 0.2  # Columns with no headers raise a doubt if they differ by less than this share of what the rows do.
_COINCIDING_PAIR = 0.05  # Two must be closer, since a predictor often follows y that well.


def find_replicates(table: Table, candidates: Sequence[Field], *, has_x: bool) -> list[Field]:
    """The replicates at the end of the candidates, where nothing but their mean and spread may follow."""
    fields, first = list(candidates), 0 if has_x else 1
    if len(fields) < first + 2:
        return []
    if not any(field.header for field in fields):
        if _coincide(table, fields[first:]) and (has_x or not _coincide(table, fields)):
            raise _undecided(fields[first:])
        return []
    while len(fields) > first + 2 and re.fullmatch(_DERIVED, fields[-1].bare):
        fields.pop()
    stems, marks = zip(*map(_stem, fields), strict=True)
    start = len(fields) - len(list(takewhile(stems[-1].__eq__, reversed(stems))))
    merged = stems[-1] == _BLANK and start > 0  # One header across several columns leaves the later ones blank.
    start -= merged
    series = fields[start:]
    if len(series) < 2 or start < first or (start == 0 and stems[0] == _BLANK):
        return []
    lettered = "".join(marks[start:]) == "abcdefghijkl"[: len(series)]
    numbered = list(marks[start:]) == [str(number + 1) for number in range(len(series))]
    groups = _groups(table, series)
    if merged:
        alone, called_so = _BLANK not in stems[1:start], True
    else:
        alone = len(groups) < 2 and not (marks[start] and marks[start] in marks[first:start] and stems[0] != "x")
        repeats = _is_repeat(stems[-1]) or (not stems[-1] and numbered)
        called_so = len({field.header for field in series}) == 1 or bool((lettered or numbered) and (repeats or groups))
    agree = _agree(table, series)
    if called_so and alone and agree:
        return series
    if not stems[-1] and not marks[-1].isdigit() and not (agree and lettered):
        return []  # Plain variables that are called a, b and c.
    raise _undecided(series)


def _undecided(series: Sequence[Field]) -> LsqError:
    return LsqError(
        f"The values in {some([field.name for field in series])} could be replicates, separate series or predictors: "
        "name the one to fit with the y option, or name each replicate with it to fit them together."
    )


def columns_under(table: Table, fields: list[Field], text: str) -> list[Field]:
    """The replicates that share this header, whether it is repeated, merged across them or set above them."""
    found = by_header(table, fields, text)
    if len(found) != 1:
        return found if found and found[-1].column - found[0].column < len(found) and _agree(table, found) else []
    groups, head = table.heading.groups, found[0]
    is_group = text.strip().casefold() == groups.get(head.column, "").casefold()

    def shares(field: Field) -> bool:
        follows = (
            field.column not in groups and not re.fullmatch(_DERIVED, field.bare) if is_group else not field.header
        )
        return follows and field.content == "numbers"

    series = [head, *takewhile(shares, fields[fields.index(head) + 1 :])]
    return series if len(series) > 1 and _agree(table, series) else []


def series_of(table: Table, fields: Sequence[Field]) -> dict[Field, str]:
    """For `by columns`: each column's group. Replicates share a header, or have one above them. Their means go."""
    found: dict[Field, str] = {}
    above = own = ""
    for field in fields:
        stem, mark = _stem(field)
        above = table.heading.groups.get(field.column, above)
        if stem != _BLANK and not re.fullmatch(rf"{re.escape(own)}\.\d", field.header):  # pandas numbers namesakes.
            own = re.sub(rf"(?i)(?<=\w)[ _(-]+(?:{_REPLICATE})[ _.#]*\w\)?$", "", field.header)
        is_replicate = not stem.strip() or bool(mark and _is_repeat(stem)) or field.header in ("", above)
        if above and re.fullmatch(_DERIVED, field.bare) and above in found.values():
            continue
        label = above if above and (is_replicate or field.bare == "mean") else f"{above} {own}".strip()
        found[field] = label or field.name
    return found


def other_responses(fields: list[Field], y: list[Field]) -> list[Field]:
    """The columns that are, like y, one of a series of measurements, and so do not predict it."""
    stem, mark = _stem(y[0])
    found = []
    for before, field in zip([None, *fields], fields, strict=False):
        own_stem, own_mark = _stem(field)
        if own_stem == _BLANK and before and len(y) > 1:
            found += [before, field]
        elif own_mark and (_is_repeat(own_stem) or (own_stem == stem != "x" and mark and (stem or mark.isdigit()))):
            found.append(field)
    return found


def _is_repeat(stem: str) -> bool:
    return bool(re.fullmatch(rf"(?:.*[ _(-])?(?:{_REPEAT}|{_RESPONSE})|y|r", stem))


def replicate_name(table: Table, series: Sequence[Field]) -> str:
    """What the replicates measure, as far as the headers say."""
    if len(groups := _groups(table, series)) == 1:
        return groups[0]
    if len({field.header for field in series} - {""}) == 1:
        return next(field.header for field in series if field.header)
    stems = {_stem(field)[0] for field in series}
    measured = re.sub(rf"(?:^|[ _(-]+)(?:{_REPEAT})$", "", stems.pop()) if len(stems) == 1 else ""
    return series[0].header[: len(measured)] if len(measured) > 1 and series[0].bare.startswith(measured) else "y"


def _groups(table: Table, series: Sequence[Field]) -> list[str]:
    return list(dict.fromkeys(filter(None, (table.heading.groups.get(field.column) for field in series))))


def _stem(field: Field) -> tuple[str, str]:
    """`Rep 2` has the stem "rep" and the mark "2". A header that is in no series is its own stem."""
    if not field.header or re.fullmatch(r"unnamed: \d+", field.bare):
        return _BLANK, ""
    first, _, rest = field.bare.partition(" ")
    if first in _ORDINALS:
        return rest, _ORDINALS[first]
    header = field.header.casefold()[:100]
    if match := re.fullmatch(r"(.*?)[ _.#-]*\((?:rep\w* ?)?(\d+)\)", header) or re.fullmatch(
        r"(.*?)[ _.#-]*(\d+(?:[.,]\d+)?|(?<![^\W_])[a-l]|(?<=rep)[a-l])", field.bare[:100]
    ):
        return match[1], match[2]
    condition = re.fullmatch(r"(\d[\d.,]*) ?(\D+)", field.bare)  # 10 mg, 20 mg.
    return (f"# {condition[2]}", condition[1]) if condition else (header, "")


def _sampled(table: Table, series: Sequence[Field]) -> list[Floats]:
    """Rows with at least two values, under each reading of cells such as 1,234, which are not yet settled."""
    scan = table.scan
    cells = np.ix_(np.array([field.column for field in series]), table.rows[:: max(1, len(table.rows) // 1000)])
    known = scan.kinds[cells] == CellKind.VALUE
    values = np.where(known, scan.values[cells], np.nan)
    doubtful = scan.marked(scan.codes[cells], lambda form: form.reading == "either")
    readings = [values, np.where(doubtful, values * 1000, values)] if doubtful.any() else [values]
    return [reading[:, known.sum(axis=0) > 1] for reading in readings]


def _agree(table: Table, series: Sequence[Field]) -> bool:
    """Whether the columns differ from each other by less than the rows do, or by no more than chance."""
    for values in _sampled(table, series):
        if values.shape[1] < 2:
            return True
        means = np.nanmean(values, axis=0)
        offsets = np.nan_to_num(values - means)
        bias = offsets.mean(axis=1, keepdims=True)
        chance = _CHANCE * (offsets - bias).std() / np.sqrt(len(means))
        # Series that differ by a factor also scatter about their offsets, so chance excuses only a modest difference.
        if np.ptp(bias) <= max(_MODEST * means.std(), min(chance, _MODEST * np.abs(means).max())):
            return True
    return False


def _coincide(table: Table, series: Sequence[Field]) -> bool:
    """With no headers to go by, only columns that are nearly the same raise a doubt."""
    values = _sampled(table, series)[-1]
    if values.shape[1] < 4:
        return False
    means = np.nanmean(values, axis=0)
    share = _COINCIDING if len(series) > 2 else _COINCIDING_PAIR
    return bool(np.nan_to_num(values - means).std() < share * means.std())
