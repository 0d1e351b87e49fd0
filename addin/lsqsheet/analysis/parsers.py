"""Options as users type them: "a=1, b=2", "0<a<5, b>0", "95%"."""

import re
from itertools import pairwise

from lsqsheet.errors import LsqError
from lsqsheet.fitting.arguments import given_twice

_NUMBER = r"[-+]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?"
_is_number = re.compile(_NUMBER).fullmatch
_MAX_LENGTH = 4000
_SWITCH = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}
_LIMITS = {"reading": "reading", "prediction": "reading", "mean": "mean", "confidence": "mean"}


def _parts(option: str, text: str | None) -> list[str]:
    if len(text or "") > _MAX_LENGTH:
        raise LsqError(f"{option} is longer than {_MAX_LENGTH:,} characters; shorten it.")
    plain = (text or "").translate({ord("−"): "-", ord("–"): "-", ord("≤"): "<", ord("≥"): ">"})
    return split(plain)


def split(text: str, marks: str = "[,;\n]") -> list[str]:
    """The items of a list, with single spaces."""
    return [" ".join(part.split()) for part in re.split(marks, text) if part.strip()]


def assignments(option: str, text: str | None) -> dict[str, float] | None:
    values: dict[str, float] = {}
    for part in _parts(option, text):
        name, _, value = map(str.strip, part.rpartition("="))
        if not name or not re.fullmatch(_NUMBER, value):
            raise LsqError(f'In {option}, "{part}" is not a name and a number; write it like "a=1, b=0.5".')
        if values.setdefault(name, float(value)) != float(value):
            raise given_twice(option, name)
    return values or None


def bounds(text: str | None) -> dict[str, tuple[float | None, float | None]] | None:
    """Every bound holds, so of two on one side the tighter counts."""
    lowers: dict[str, list[float]] = {}
    uppers: dict[str, list[float]] = {}
    for part in _parts("bounds", text):
        pieces = re.split(r"\s*([<>])=?\s*", part)
        ends, signs = pieces[::2], set(pieces[1::2])
        links = list(pairwise(ends if signs == {"<"} else ends[::-1]))
        if (
            len(signs) != 1
            or not all(ends)
            or "=" in "".join(ends)
            or any(all(map(_is_number, pair)) for pair in links)
        ):
            raise LsqError(f'In bounds, "{part}" is not a range for a parameter; write it like "0<a<5, b>0, ka>ke".')
        for lesser, greater in links:
            if _is_number(lesser):
                lowers.setdefault(greater, []).append(float(lesser))
            elif _is_number(greater):
                uppers.setdefault(lesser, []).append(float(greater))
            else:
                lowers.setdefault(f"{greater} - {lesser}", []).append(0.0)
    return {
        name: (max(lowers.get(name, ()), default=None), min(uppers.get(name, ()), default=None))
        for name in lowers | uppers
    } or None


def level(given: object) -> float:
    """0.95, 95 and "95%" are the same level."""
    text = str(given).strip().removesuffix("%").strip().replace(",", ".")
    value = float(text) if re.fullmatch(_NUMBER, text) else 0.0
    if value >= 50 or str(given).strip().endswith("%"):
        value /= 100
    if not 0 < value < 1:
        raise LsqError(f"The level is {given}; give one between 0 and 1, such as 0.95.")
    return value


def formulas(text: str) -> tuple[str, ...]:
    """A list of them, split at semicolons, and at commas that are neither in brackets nor between digits."""
    found, depth, start = [], 0, 0
    for mark in re.finditer(r"[()\[\];\n]|(?<![0-9]),|,(?![0-9])", text):
        depth += (mark[0] in "([") - (mark[0] in ")]")
        if depth <= 0 and mark[0] in ",;\n":
            found.append(text[start : mark.start()])
            start = mark.end()
    return tuple(each.strip() for each in (*found, text[start:]) if each.strip())


def switch(option: str, text: str, otherwise: str = "") -> bool:
    word = text.strip().lower()
    if word not in _SWITCH:
        raise LsqError(f'The option "{option}" is "{text[:40]}"; give TRUE or FALSE{otherwise}.')
    return _SWITCH[word]


def limits(text: str) -> str | None:
    """Whose limits are wanted: "reading", "mean" or nobody's."""
    return _LIMITS.get(text.strip().lower()) or ("reading" if switch("limits", text, ' or "mean"') else None)


def names(option: str, text: str) -> tuple[str, ...]:
    return tuple(_parts(option, text))


def count(option: str, text: str) -> int:
    if not re.fullmatch("[1-9][0-9]{0,8}", text.strip()):
        raise LsqError(f'The option "{option}" is "{text[:40]}"; give a whole number, such as 3.')
    return int(text)
