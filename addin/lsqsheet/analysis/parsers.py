"""Options as users type them: "a=1, b=2", "0<a<5, b>0", "95%"."""

import re

from lsqsheet.errors import LsqError

_NUMBER = r"[-+]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?"
_BOUND = re.compile(rf"(?:({_NUMBER})\s*([<>])=?)?([^<>=]+?)(?:([<>])=?\s*({_NUMBER}))?")
_MAX_LENGTH = 4000
_SWITCH = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}
_LIMITS = {"reading": "reading", "prediction": "reading", "mean": "mean", "confidence": "mean"}


def _parts(option: str, text: str | None) -> list[str]:
    if len(text or "") > _MAX_LENGTH:
        raise LsqError(f"{option} is longer than {_MAX_LENGTH:,} characters; shorten it.")
    plain = (text or "").translate({ord("−"): "-", ord("–"): "-", ord("≤"): "<", ord("≥"): ">"})
    return [" ".join(part.split()) for part in re.split("[,;\n]", plain) if part.strip()]


def assignments(option: str, text: str | None) -> dict[str, float] | None:
    values = {}
    for part in _parts(option, text):
        name, _, value = map(str.strip, part.rpartition("="))
        if not name or not re.fullmatch(_NUMBER, value):
            raise LsqError(f'In {option}, "{part}" is not a name and a number; write it like "a=1, b=0.5".')
        values[name] = float(value)
    return values or None


def bounds(text: str | None) -> dict[str, tuple[float | None, float | None]] | None:
    found: dict[str, dict[str, float]] = {}
    for part in _parts("bounds", text):
        match = _BOUND.fullmatch(part)
        if not match or not (match[1] or match[5]) or (match[1] and match[5] and match[2] != match[4]):
            raise LsqError(f'In bounds, "{part}" is not a range for a parameter; write it like "0<a<5, b>0".')
        ends = found.setdefault(match[3].strip(), {})
        if match[1]:
            ends["lower" if match[2] == "<" else "upper"] = float(match[1])
        if match[5]:
            ends["upper" if match[4] == "<" else "lower"] = float(match[5])
    return {name: (ends.get("lower"), ends.get("upper")) for name, ends in found.items()} or None


def level(given: object) -> float:
    """0.95, 95 and "95%" are the same level."""
    text = str(given).strip().removesuffix("%").strip().replace(",", ".")
    value = float(text) if re.fullmatch(_NUMBER, text) else 0.0
    if value >= 50 or str(given).strip().endswith("%"):
        value /= 100
    if not 0 < value < 1:
        raise LsqError(f"The level is {given}; give one between 0 and 1, such as 0.95.")
    return value


def models(text: str) -> list[str]:
    """A list of models, split at semicolons, and at commas that are neither in brackets nor between digits."""
    found, depth, start = [], 0, 0
    for mark in re.finditer(r"[()\[\];\n]|(?<![0-9]),|,(?![0-9])", text):
        depth += (mark[0] in "([") - (mark[0] in ")]")
        if depth <= 0 and mark[0] in ",;\n":
            found.append(text[start : mark.start()])
            start = mark.end()
    return [model.strip() for model in (*found, text[start:]) if model.strip()]


def switch(option: str, text: str, otherwise: str = "") -> bool:
    word = text.strip().lower()
    if word not in _SWITCH:
        raise LsqError(f'The option "{option}" is "{text[:40]}"; give TRUE or FALSE{otherwise}.')
    return _SWITCH[word]


def limits(text: str) -> str | None:
    """Whose limits are wanted: "reading", "mean" or nobody's."""
    return _LIMITS.get(text.strip().lower()) or ("reading" if switch("limits", text, ' or "mean"') else None)
