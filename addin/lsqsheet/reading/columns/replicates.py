"""Replicates: the same response measured several times, in columns side by side.

Taken for predictors, they would give a fit that looks excellent and means nothing. So columns that look like a series
are fitted together where both their headers and their values say so, and asked about where only one does.
"""

import re
from collections import defaultdict
from collections.abc import Sequence
from itertools import takewhile

import numpy as np

from lsqsheet.arrays import Floats
from lsqsheet.reading.columns.fields import REPLICATE_WORDS, Field, by_header

_REPEAT = f"{REPLICATE_WORDS}|try"
# These may as well number separate series, so their values must agree more closely.
_READING = (
    r"y|r|run|reading|read|measurement|meas|messung|versuch|essai|resp(?:onse)?|signal|result|abs(?:orbance)?|od\d*"
)
_DERIVED = r"(?:.*[ _])?(?:mean|average|avg|median|sd|stdev|std\.? ?dev\.?|sem?|n|%? ?(?:cv|rsd) ?%?)(?:[ _].*)?"
_BLANK = " "  # The stem of a column with no header.
_CHANCE = 4  # Standard errors by which the means of true replicates may differ.
_MODEST = 0.5  # Replicates differ by less than this share of what the rows do.
_COINCIDING = 0.2  # Columns with no headers raise a doubt if they differ by less than this share of what the rows do.


def find_replicates(candidates: Sequence[Field], *, has_x: bool) -> tuple[list[Field], bool]:
    """Any series that ends the candidates, but for its mean and spread, and whether it is certainly replicates."""
    fields, first = list(candidates), 0 if has_x else 1
    if len(fields) < first + 2:
        return [], False
    if not any(field.header for field in fields):
        return (fields[first:] if _coincide(fields[first:]) and (has_x or not _coincide(fields)) else []), False
    while len(fields) > first + 2 and re.fullmatch(_DERIVED, fields[-1].bare):
        fields.pop()
    stems, marks = zip(*map(_stem, fields), strict=True)
    start = len(fields) - len(list(takewhile(stems[-1].__eq__, reversed(stems))))
    merged = stems[-1] == _BLANK and start > 0  # One header across several columns leaves the later ones blank.
    series = fields[(start := start - merged) :]
    if len(series) < 2 or start < first or (start == 0 and stems[0] == _BLANK):
        return [], False
    groups, order = _groups(series), "".join(marks[start:])
    in_order = order in ("abcdefghijkl"[: len(series)], "".join(str(number + 1) for number in range(len(series))))
    plainly = merged or len({field.header for field in series}) == 1 or (in_order and is_replicate(series[0]))
    perhaps = in_order and bool(groups or _ends_in(_READING, stems[-1]) or (not stems[-1] and order.isdigit()))
    alone = (
        len(groups) < 2
        and _BLANK not in stems[1:start]
        and not (marks[start] and marks[start] in marks[first:start] and stems[0] != "x")
    )
    if not stems[-1] and not order.isdigit() and not (in_order and agree(series, strictly=True)):
        return [], False  # Plain variables that are called a, b and c.
    return series, (plainly or perhaps) and alone and agree(series, strictly=not plainly)


def columns_under(fields: list[Field], text: str) -> list[Field]:
    """The replicates that share this header, whether it is repeated, merged across them or set above them."""
    found = by_header(fields, text)
    if len(found) == 1:
        series = series_of([field for field in fields[fields.index(found[0]) :] if field.content == "numbers"])
        shares = series.get(found[0], "").casefold() in (text.strip().casefold(), found[0].header.casefold())
        found = list(takewhile(lambda field: series[field] == series[found[0]], series)) if shares else []
    together = len(found) > 1 and found[-1].column - found[0].column < len(found)
    return found if together and agree(found, strictly=False) else []


def series_of(fields: Sequence[Field]) -> dict[Field, str]:
    """What each column is a series of. Replicates share a header, or have one above them. Their means are left out."""
    found: dict[Field, str] = {}
    above = own = ""
    marks: defaultdict[str, list[str]] = defaultdict(list)
    for stem, mark in map(_stem, fields):
        marks[stem].append(mark)
    # Control 1, Control 2, Treated 1, Treated 2 are two series, where Sample 1, Sample 2 alone may be as well.
    nested = (
        len(marks) > 1
        and len(set(map(tuple, marks.values()))) == 1
        and all(each[1:] and all(each) for each in marks.values())
    )
    for field in fields:
        stem, mark = _stem(field)
        above = field.table.heading.groups.get(field.column, above)
        if stem != _BLANK and not re.fullmatch(r"\.\d", field.header.removeprefix(own)):  # pandas numbers namesakes.
            own = re.sub(rf"(?i)(?<=\w)[ _(-]+(?:{_REPEAT})[ _.#]*\w\)?$", "", field.header)
            own = own[: len(stem)] if nested and own.casefold().startswith(stem) else own
        repeated = not stem.strip() or (mark and _ends_in(f"{_REPEAT}|{_READING}", stem)) or field.header == above
        if not (above and re.fullmatch(_DERIVED, field.bare) and above in found.values()):
            found[field] = (
                above if above and (repeated or field.bare == "mean") else f"{above} {own}".strip()
            ) or field.name
    return found


def other_responses(fields: list[Field], y: list[Field]) -> list[Field]:
    """The columns that are, like y, one of a series of measurements, and so do not predict it."""
    stem, mark = _stem(y[0])
    found = []
    for before, field in zip([None, *fields], fields, strict=False):
        own_stem, own_mark = _stem(field)
        if own_stem == _BLANK and before and len(y) > 1:
            found += [before, field]
        elif own_mark and (
            (own_stem == stem != "x" and mark and (stem or mark.isdigit()))
            or (is_replicate(field) and re.fullmatch(_DERIVED, y[0].bare))
        ):
            found.append(field)
    return found


def is_replicate(field: Field) -> bool:
    stem, mark = _stem(field)
    return bool(mark) and _ends_in(_REPEAT, stem)


def _ends_in(words: str, stem: str) -> bool:
    return bool(re.fullmatch(rf"(?:.*[ _(-])?(?:{words})", stem))


def replicate_name(series: Sequence[Field]) -> str:
    """What the replicates measure, as far as the headers say."""
    if len(names := set(_groups(series) or series_of(series).values())) == 1 and (series[0].header or _groups(series)):
        return names.pop()
    stems = {_stem(field)[0] for field in series}
    stem = stems.pop() if len(stems) == 1 and not is_replicate(series[0]) else ""
    return series[0].header[: len(stem)] if len(stem) > 1 and series[0].bare.startswith(stem) else "y"


def _groups(series: Sequence[Field]) -> list[str]:
    return list(dict.fromkeys(filter(None, (field.table.heading.groups.get(field.column) for field in series))))


def _stem(field: Field) -> tuple[str, str]:
    """`Rep 2` has the stem "rep" and the mark "2". A header that is in no series is its own stem."""
    if not field.header or re.fullmatch(r"unnamed: \d+", field.bare):
        return _BLANK, ""
    header = field.header.casefold()[:100]
    if match := re.fullmatch(r"(.*?)[ _.#-]*\((?:rep\w* ?)?(\d+)\)", header) or re.fullmatch(
        r"(.*?)[ _.#-]*(\d+(?:[.,]\d+)?|(?<![^\W_])[a-l]|(?<=rep)[a-l])", field.bare[:100]
    ):
        return match[1], match[2]
    if match := re.fullmatch(r"(\d[\d.,]*)(st|nd|rd|th)? ?(\D*)", field.bare):  # 2nd trial, or 10 mg.
        return match[3] if match[2] else f"# {match[3]}", match[1]
    return header, ""


def _offsets(series: Sequence[Field]) -> tuple[Floats, Floats]:
    """For the rows with at least two values: their means, and how far each column is from them."""
    values = np.array([field.sample for field in series])
    values = values[:, np.isfinite(values).sum(axis=0) > 1]
    return (means := np.nansum(values, axis=0) / np.isfinite(values).sum(axis=0)), np.nan_to_num(values - means)


def agree(series: Sequence[Field], *, strictly: bool) -> bool:
    """Whether the columns differ by no more than chance or, less strictly, by much less than the rows do."""
    means, offsets = _offsets(series)
    if len(means) < 2:
        return True
    bias = offsets.mean(axis=1, keepdims=True)
    scatter = np.sqrt(((offsets - bias) ** 2).sum() / (len(means) - 1) / (len(series) - 1))
    by_chance = np.ptp(bias) <= _CHANCE * scatter * np.sqrt(2 / len(means))
    if strictly:
        return bool(by_chance and max(scatter, np.ptp(bias)) <= _MODEST**2 * means.std())
    # Series that differ by a factor also scatter about their offsets, so chance excuses only a modest difference.
    return bool(np.ptp(bias) <= _MODEST * (abs(means).max() if by_chance else means.std()))


def _coincide(series: Sequence[Field]) -> bool:
    means, offsets = _offsets(series)
    return bool(len(means) > 3 and offsets.std() < _COINCIDING * means.std())
