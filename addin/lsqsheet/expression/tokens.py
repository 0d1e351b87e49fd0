"""A formula's text as numbers, words, functions, column headers and signs, however another program would spell them."""

import re
import unicodedata
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Literal

from lsqsheet.errors import LsqError
from lsqsheet.expression.operations import FUNCTIONS

MAX_LENGTH = 2000

# One character for one, so that positions still point into what was typed.
_PLAIN = str.maketrans("–—−‐‑×·⋅∙∗÷{}₀₁₂₃₄₅₆₇₈₉", "-----*****/()0123456789")
_RAISED = "⁰¹²³⁴⁵⁶⁷⁸⁹"
_LOWERED = str.maketrans(_RAISED + "⁻", "0123456789-")
_FRACTIONS = "½⅓⅔¼¾⅕⅖⅗⅘⅙⅚⅛⅜⅝⅞"
_LETTER = rf"[^\W{_RAISED}{_FRACTIONS}]"
_TOKEN = re.compile(
    rf"""(?P<number>(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?)
       | (?P<fraction>[{_FRACTIONS}])
       | (?P<raised>⁻?[{_RAISED}]+)
       | (?P<library>(?:(?:np|numpy|[mM]ath|sp|scipy|special)\.)+)?(?P<word>π|(?!\d)(?:(?!π){_LETTER})+)
       | (?P<sign>\.?\*\*|\.[*/^]|[<>=!]=|<>|[-+*/^(),;=~:.<>≤≥\[\]√])""",
    re.VERBOSE,
)
_SIGNS = {"**": "^", ".**": "^", ".^": "^", ".*": "*", "./": "/", "[": "(", "]": ")", ";": ",", "≤": "<=", "≥": ">="}
_OPENING = re.compile(r"\s*[(\[]")
_INDEX = re.compile(r"\(([0-9]+)\)|\[([0-9]+)\]")
_ADVICE = {"|": "write ABS(…) in place of bars", "\\": "this is LaTeX, so type the formula as you would in a cell"}
# What numpy, R and MATLAB call our functions.
_ALIASES = {
    "ARCSIN": "ASIN",
    "ARCCOS": "ACOS",
    "ARCTAN": "ATAN",
    "POW": "POWER",
    "FABS": "ABS",
    "ABSOLUTE": "ABS",
    "SGN": "SIGN",
    "MINIMUM": "MIN",
    "MAXIMUM": "MAX",
    "PMIN": "MIN",
    "PMAX": "MAX",
    "WHERE": "IF",
    "IFELSE": "IF",
}


@dataclass(frozen=True)
class Token:
    """A word is a "function" only before a bracket. Its text is then the function's proper name."""

    kind: Literal["number", "word", "function", "predictor", "sign", "end"]
    text: str
    start: int
    end: int

    def is_sign(self, *signs: str) -> bool:
        return self.kind == "sign" and self.text in signs


def refusal(text: str, position: int, problem: str) -> LsqError:
    """A sentence that points at a place in the formula."""
    shown = " ".join(text.split())
    subject = f'The formula "{shown}"' if len(shown) <= 80 else "The formula"
    rest = " ".join(text[position : position + 12].split())
    place = f'at character {position + 1} ("{rest}")' if rest else "at its end"
    return LsqError(f"{subject} cannot be read {place}: {problem}.")


def require_short(text: str) -> None:
    if len(text) > MAX_LENGTH:
        raise LsqError(f"The formula has {len(text):,} characters and the limit is {MAX_LENGTH:,}; shorten it.")


def function_named(word: str) -> str | None:
    name = _ALIASES.get(word.upper(), word.upper())
    return name if name in FUNCTIONS or name in ("LOG", "AND", "OR") else None


def tokenize(text: str, headers: Mapping[str, str], position: int = 0) -> list[Token]:
    """From `position` on. `headers` maps each way of writing a column's header to the text of its predictor token."""
    require_short(text)
    plain = text.translate(_PLAIN).rstrip().removesuffix(";")
    tokens: list[Token] = []
    while position < len(plain):
        if text[position].isspace():
            position += 1
            continue
        if header := _header_at(headers, text, position):
            tokens.append(Token("predictor", headers[header], position, position + len(header)))
        elif "[0]" in plain and (match := _INDEX.match(plain, position)) and match[2]:  # ROOT's parameters.
            tokens.append(Token("word", f"p{match[2]}", *match.span()))
        elif not (match := _TOKEN.match(plain, position)):
            sign = text[position]
            raise refusal(text, position, _ADVICE.get(sign, f"{sign!r} has no meaning in a model, so remove it"))
        elif match["word"]:
            tokens.append(_word(match))
        elif match["fraction"]:
            tokens.append(Token("number", repr(unicodedata.numeric(match[0])), *match.span()))
        elif match["raised"]:
            exponent = match[0].translate(_LOWERED)
            tokens += [Token("sign", "^", position, position), Token("number", exponent, *match.span())]
        else:
            tokens.append(Token("number" if match["number"] else "sign", _SIGNS.get(match[0], match[0]), *match.span()))
        position = tokens[-1].end
    return [*tokens, Token("end", "", len(text), len(text))]


def _word(match: re.Match[str]) -> Token:
    word, (start, end) = match["word"], match.span()
    function = function_named(word)
    if function and _OPENING.match(match.string, end):
        # In a programming language's library, log is always the natural one.
        return Token("function", "LN" if function == "LOG" and match["library"] else function, start, end)
    if index := _INDEX.match(match.string, end):  # p(1) and p[1] are the parameter p1, and never p times 1.
        return Token("word", word + (index[1] or index[2]), start, index.end())
    return Token("word", word, start, end)


def _header_at(spellings: Iterable[str], text: str, start: int) -> str | None:
    """The longest, and of those the one in the same letter case. A function's name before a bracket is no header."""
    found = [header for header in spellings if _stands_at(header, text, start)]
    header = max(found, key=lambda each: (len(each), text.startswith(each, start)), default=None)
    return None if header and function_named(header) and _OPENING.match(text, start + len(header)) else header


def _stands_at(header: str, text: str, start: int) -> bool:
    """Letter case is free, but for a single letter: T and t are often two things."""
    end = start + len(header)
    found = text[start:end]
    same = found == header or (len(header) > 1 and found.casefold() == header.casefold())
    return same and not re.fullmatch(_LETTER * 2, text[end - 1 : end + 1])
