"""Replicates: the same response measured several times, in columns side by side.

Taken for predictors, they would give a fit that looks excellent and means nothing. So columns that look like a series
are fitted together where both their headers and their values say so, and asked about where only one does.
"""

import re
from itertools import groupby, takewhile

import numpy as np

from lsqsheet.arrays import Floats
from lsqsheet.reading.columns.fields import REPLICATE_WORDS, Field, Fields, by_header, read_header

_DERIVED = r"(?:.*[ _])?(?:mean|average|avg|median|sd|stdev|std\.? ?dev\.?|sem?|n|%? ?(?:cv|rsd) ?%?)(?:[ _].*)?"
_MARK_IN_BRACKETS = re.compile(r"(.*?)[ _.#-]*\((?:rep\w* ?)?(\d+)\)")
_MARK_AT_END = re.compile(r"(.*?)[ _.#-]*(\d+(?:[.,]\d+)?|(?<![^\W_])[a-l]|(?<=rep)[a-l])")
_BLANK = " "  # The stem of a column with no header.
_CHANCE = 4  # Standard errors by which the means of true replicates may differ.
_MODEST = 0.5  # Replicates differ by less than this share of what the rows do.
_COINCIDING = 0.2  # Columns with no headers raise a doubt if they differ by less than this share of what the rows do.


def find_replicates(candidates: Fields, *, has_x: bool) -> tuple[Fields, bool]:
    """Any series that ends the candidates, but for its mean and spread, and whether it is certainly replicates."""
    fields, first = list(candidates), 0 if has_x else 1
    while len(fields) > first + 2 and re.fullmatch(_DERIVED, fields[-1].bare):
        fields.pop()
    if len(fields) < first + 2:
        return [], False
    if not any(field.header for field in fields):
        return (fields[first:] if _coincide(fields[first:]) and (has_x or not _coincide(fields)) else []), False
    stems, marks = zip(*map(_stem, fields), strict=True)
    stem, start = stems[-1], len(fields) - len(list(takewhile(stems[-1].__eq__, reversed(stems))))
    merged = stem == _BLANK  # One header across several columns leaves the later ones blank.
    series, order = fields[(start := start - merged) :], "".join(marks[start:])
    in_order = order in ("abcdefghijkl"[: len(series)], "".join(map(str, range(1, len(series) + 1))))
    if len(series) < 2 or start < first or not (stem or order.isdigit() or (in_order and agree(series))):
        return [], False  # The last are plain variables that are called a, b and c.
    groups = {field.group for field in series} - {""}
    plainly = merged or len({field.header for field in series}) == 1 or (in_order and is_replicate(series[0]))
    perhaps = in_order and bool(groups or "reading" in read_header(stem)[1] or (not stem and order.isdigit()))
    # Another series before it may be a second group's.
    second = _BLANK in stems[1:start] or (marks[start] and marks[start] in marks[first:start] and stems[0] != "x")
    return series, (plainly or perhaps) and len(groups) < 2 and not second and agree(series, strictly=not plainly)


def columns_under(fields: Fields, text: str) -> Fields:
    """The replicates that share this header, whether it is repeated, merged across them or set above them."""
    found = by_header(fields, text)
    if len(found) == 1:
        series = series_of([field for field in fields[fields.index(found[0]) :] if field.content == "numbers"])
        shares = series.get(found[0], "").casefold() in (text.strip().casefold(), found[0].header.casefold())
        found = list(takewhile(lambda field: series[field] == series[found[0]], series)) if shares else []
    together = len(found) > 1 and found[-1].column - found[0].column < len(found)
    return found if together and agree(found, strictly=False) else []


def series_of(fields: Fields) -> dict[Field, str]:
    """What each column is a series of. Replicates share a header, or have one above them. Their means are left out."""
    found: dict[Field, str] = {}
    above, own, first = "", "", 0
    by_stem = groupby(sorted(map(_stem, fields)), lambda pair: pair[0])
    marks = [tuple(mark for _, mark in run) for _, run in by_stem]
    # Control 1, Control 2, Treated 1, Treated 2 are two series, where Sample 1, Sample 2 alone may be as well.
    nested = len(marks) > len(set(marks)) == 1 and len(marks[0]) > 1 and all(marks[0])
    for field in fields:
        (stem, mark), above = _stem(field), field.group or above
        if stem != _BLANK and field.header != f"{own}.{field.column - first}":  # pandas numbers namesakes.
            own = re.sub(rf"(?i)(?<=\w)[ _(-]+(?:{REPLICATE_WORDS})[ _.#]*\w\)?$", "", field.header)
            own, first = own[: len(stem)] if nested and own.casefold().startswith(stem) else own, field.column
        alike = not stem.strip() or field.header == above or (mark and read_header(stem)[1] & {"replicate", "reading"})
        name = above if above and (alike or field.bare == "mean") else f"{above} {own}".strip()
        if not (above and re.fullmatch(_DERIVED, field.bare) and above in found.values()):
            found[field] = name or field.name
    return found


def is_alongside(field: Field, y: Field) -> bool:
    """Whether it is, like y, one of a series of measurements, and so does not predict it."""
    (stem, mark), (y_stem, y_mark) = _stem(field), _stem(y)
    same_series = stem == y_stem != "x" and mark and y_mark and (stem or mark.isdigit())
    return bool(same_series or (is_replicate(field) and re.fullmatch(_DERIVED, y.bare)))


def is_replicate(field: Field) -> bool:
    stem, mark = _stem(field)
    return bool(mark) and "replicate" in read_header(stem)[1]


def replicate_name(series: Fields) -> str:
    """What the replicates measure, as far as the headers say."""
    names = {field.group for field in series} - {""} or set(series_of(series).values())
    if len(names) == 1 and (series[0].header or series[0].group):
        return names.pop()
    stem, *others = {_stem(field)[0] for field in series}
    is_name = len(stem) > 1 and not others and not is_replicate(series[0]) and series[0].bare.startswith(stem)
    return series[0].header[: len(stem)] if is_name else "y"


def _stem(field: Field) -> tuple[str, str]:
    """`Rep 2` has the stem "rep" and the mark "2". A header that is in no series is its own stem."""
    if not field.header or re.fullmatch(r"unnamed: \d+", field.bare):
        return _BLANK, ""
    header = field.header.casefold()[:100]
    if match := _MARK_IN_BRACKETS.fullmatch(header) or _MARK_AT_END.fullmatch(field.bare[:100]):
        return match[1], match[2]
    if match := re.fullmatch(r"(\d[\d.,]*)(st|nd|rd|th)? ?(\D*)", field.bare):  # 2nd trial, or 10 mg.
        return match[3] if match[2] else f"# {match[3]}", match[1]
    return header, ""


def _offsets(series: Fields) -> tuple[Floats, Floats]:
    """For the rows with at least two values: their means, and how far each column is from them."""
    values = np.array([field.sample for field in series])
    values = values[:, np.isfinite(values).sum(axis=0) > 1]
    return (means := np.nansum(values, axis=0) / np.isfinite(values).sum(axis=0)), np.nan_to_num(values - means)


def agree(series: Fields, *, strictly: bool = True) -> bool:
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


def _coincide(series: Fields) -> bool:
    means, offsets = _offsets(series)
    return bool(len(means) > 3 and offsets.std() < _COINCIDING * means.std())
