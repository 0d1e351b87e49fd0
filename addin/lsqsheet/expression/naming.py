"""How an equation writes the user's own names for x and y, so that it reads back as the same formula."""

import re
from collections.abc import Sequence
from contextlib import suppress
from functools import lru_cache

from lsqsheet.errors import LsqError
from lsqsheet.expression.nodes import Name
from lsqsheet.expression.parser import parse
from lsqsheet.expression.sides import left_side
from lsqsheet.expression.spelling import predictor_symbols
from lsqsheet.expression.tokens import function_named


@lru_cache(maxsize=256)
def written_predictors(headers: tuple[str, ...]) -> dict[str, str]:
    """For each symbol: its header, bare if it is a plain word and else in square brackets; or failing that, x or x1."""
    written = {}
    for place, (header, symbol) in enumerate(zip(headers, predictor_symbols(headers), strict=True), 1):
        choices = [header] * _can_go_bare(header, headers) + [f"[{header}]"] * _is_usable(header, headers)
        choices += ["x"] if len(headers) == 1 else [f"x{place}", f"x_{place}"]
        written[symbol] = next((each for each in choices if _reads_back(each, headers, symbol)), choices[-1])
    return written


def written_response(name: str, headers: Sequence[str]) -> str:
    text = name if name.isidentifier() else f"[{name}]"
    return text if _is_usable(name, [name, *headers]) and left_side(f"{text} = 0").name == name else "y"


def _is_usable(header: str, headers: Sequence[str]) -> bool:
    return bool(header.strip()) and header.isprintable() and headers.count(header) == 1


def _can_go_bare(header: str, headers: Sequence[str]) -> bool:
    """Not beside a header such as LN(header), which the equation might spell out by chance."""
    is_word = header.isidentifier() and not function_named(header)
    if not (_is_usable(header, headers) and (is_word or re.fullmatch(r"\[\w+\]", header))):
        return False
    within = re.compile(rf"(?<!\w){re.escape(header)}(?!\w)", re.IGNORECASE)
    return not any(within.search(other) for other in headers if len(other) > len(header))


def _reads_back(text: str, headers: Sequence[str], symbol: str) -> bool:
    with suppress(LsqError):
        return parse(f"y = {text}", headers) == Name(symbol)
    return False
