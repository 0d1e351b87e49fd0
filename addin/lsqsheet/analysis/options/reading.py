"""The options that say how to read the cells. Each is a field of `Choice`."""

import re

from lsqsheet.analysis.options.option import Option
from lsqsheet.analysis.parsers import split
from lsqsheet.errors import LsqError, listed

_NOTATIONS = ("decimal point", "decimal comma", "day first", "month first", "times", "ratios")


def _rows(text: str) -> tuple[range, ...]:
    spans = []
    for part in split(text.lower()):
        match = re.fullmatch(r"([0-9]{1,9})(?: ?(?:-|–|:|to) ?([0-9]{1,9}))?|none", part)
        if not match:
            raise LsqError(f'In skip, "{part[:40]}" is not a row; give numbers such as "7, 12-15", or "none".')
        ends = [int(end) for end in match.groups() if end]
        spans.append(range(min(ends), max(ends) + 1) if ends else range(0))
    return tuple(spans)


def _marks(text: str) -> tuple[str, ...]:
    return tuple(part for part in split(text, "[;\n]|, ") if part.lower() != "none")


def _notations(text: str) -> tuple[str, ...]:
    given = split(text.lower().replace("-", " "))
    if unknown := [part for part in given if part not in _NOTATIONS]:
        raise LsqError(f'There is no notation "{unknown[0][:40]}"; use {listed(_NOTATIONS, "or")}.')
    for one, other in zip(_NOTATIONS[::2], _NOTATIONS[1::2], strict=True):
        if one in given and other in given:
            raise LsqError(f'The notation cannot be both "{one}" and "{other}"; remove one.')
    return tuple(given)


READING_OPTIONS = [
    Option("x", "reading", "The predictor: a column's header, letter or number. Repeat it for several.", repeats=True),
    Option("y", "reading", "The response. Several columns are replicates, fitted together.", repeats=True),
    Option(
        "weights",
        "reading",
        "A column of weights, or a formula such as 1/x^2. Only their ratios matter.",
        choices=("1/x", "1/x^2", "1/y", "1/y^2"),
    ),
    Option(
        "sigma",
        "reading",
        "Known standard deviations of y: a column, one number (0.01) or a share of y (2%). Standard errors then come "
        "from these, not the scatter. Cells such as 0.905 ± 0.010 bring their own.",
        label="Uncertainty",
    ),
    Option(
        "sigma x",
        "reading",
        "The same for x, to allow for errors in both. If only x's standard deviation over y's is known, give it as "
        "ratio 1 (Deming regression).",
        label="Uncertainty of x",
    ),
    Option(
        "by",
        "reading",
        "A column of labels, for one fit to each group. Repeat it for several. The word columns makes each y column a "
        "group.",
        choices=("columns",),
        repeats=True,
        label="Groups",
    ),
    Option(
        "skip",
        "reading",
        "Rows to leave out, by their numbers on the sheet: 7, 12-15. With none, a row that looks like a total is data.",
        _rows,
        default=(),
        choices=("none",),
        repeats=True,
        label="Skip rows",
    ),
    Option(
        "missing",
        "reading",
        "What the data write for a missing value, such as -999 or n.d. With none, no number is such a code.",
        _marks,
        choices=("none", "-999", "-"),
        repeats=True,
    ),
    Option(
        "notation",
        "reading",
        f"How to read cells such as 1,234 or 01/02/2024 or 1:10: {listed(_NOTATIONS, 'or')}.",
        _notations,
        default=(),
        choices=_NOTATIONS,
        repeats=True,
    ),
]
