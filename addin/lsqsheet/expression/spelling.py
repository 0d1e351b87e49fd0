"""Which words of a formula are predictors.

The first of these that the formula uses settles it: `x` (or `x1`, `x2`, …), the columns' headers, the variables
declared on the left as in `E(V) =`, and `t`. Every other word is a parameter.
"""

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache

from lsqsheet.errors import LsqError, listed, nearest
from lsqsheet.expression.products import EVERYDAY_WORDS, split_bases, split_products, split_whole_terms
from lsqsheet.expression.sides import LeftSide, joined_words, left_side, require_plain
from lsqsheet.expression.tokens import Token, function_named, refusal, require_short, tokenize

_NUMBERED = re.compile(r"[xX]_?([1-9]\d*)")
_UNIT = re.compile(r"(?<=.)\s*[(\[].*", re.DOTALL)
_SLIP = 0.8  # How alike a word and a header are if one letter in three is extra, or one in five is wrong.
_ANY_COLUMN = ""  # What a variable stands for when there are several columns and it is the header of none.


def predictor_symbols(headers: Sequence[str]) -> tuple[str, ...]:
    """The name of each x column inside an expression. Brackets keep a header apart from a term named after it."""
    if len(headers) == 1:
        return ("x",)
    distinct = len({header.casefold() for header in headers}) == len(headers)
    return tuple(f"[{header if distinct else f'x{place}'}]" for place, header in enumerate(headers, 1))


def predictors_named(text: str, headers: Sequence[str]) -> tuple[str, ...]:
    """The headers that a formula uses as predictors, in the columns' order. A lone word is a preset, and uses none.

    Other models of the same data can follow on further lines. If the first uses headers, theirs are added.
    """
    first, *others = (_headers_used(line, tuple(headers)) for line in text.split("\n"))
    return tuple(header for header in headers if first and header in first.union(*others))


@lru_cache(maxsize=256)
def _headers_used(text: str, headers: tuple[str, ...]) -> set[str]:
    if re.fullmatch(r"\s*[A-Za-z]{3,}(-[A-Za-z]{4,})*\s*", text):
        return set()
    try:
        tokens = _with_headers(text, headers, headers)
    except LsqError:
        return set()
    used = {token.text for token in tokens if token.kind == "predictor"} - {_ANY_COLUMN}
    if used and left_side(text).tilde:  # A column that is misspelt comes along, so that the model can say so.
        used |= {slip for token in tokens if (slip := misspelt_header(token, headers))}
    typed_x = any(token.kind == "predictor" and text[token.start : token.end] == "x" for token in tokens)
    return set() if (len(used) == 1 and typed_x) or any(token.is_sign(".") for token in tokens) else used


def misspelt_header(token: Token, headers: Sequence[str]) -> str | None:
    """The header that a word is a letter or so away from: `hpp`, but not the coefficient `b_hp`."""
    is_plain = token.kind == "word" and len(token.text) > 2 and token.text.isalpha()
    return nearest(token.text, headers, _SLIP) if is_plain else None


def in_one_variable(text: str, headers: Sequence[str] = ()) -> bool:
    """Whether a formula is written in a single predictor, by whatever name."""
    with suppress(LsqError):
        tokens = _with_headers(text, headers, headers)
        words = {token.text for token in tokens if token.kind == "word"}
        if words & {"x", "X"}:
            return True
        if not (any(map(_NUMBERED.fullmatch, words)) or any(token.is_sign(".") for token in tokens)):
            named = {token.text for token in tokens if token.kind == "predictor"}
            return len(named) == 1 and (named != {_ANY_COLUMN} or len(left_side(text).variables) < 2)
    return False


@lru_cache(maxsize=256)
def stand_in(text: str) -> str:
    """The variable that a formula is written in if none of its words is a header, unless that is x: t, or E(V)'s V."""
    with suppress(LsqError):
        used = [token for token in _with_headers(text.partition("\n")[0], ["x"], ["x"]) if token.kind == "predictor"]
        return next((typed for token in used if (typed := text[token.start : token.end]) != "x"), "")
    return ""


def read_words(text: str, headers: Sequence[str]) -> list[Token]:
    """The tokens of the right-hand side, with every predictor marked and every product split."""
    symbols = predictor_symbols(headers)
    tokens = _with_headers(text, headers, symbols)
    words = {token.text for token in tokens if token.kind == "word"}
    # Beside a plain x, x1 and x2 are parameters, such as the centres of two peaks.
    has_x = any(token.kind == "predictor" for token in tokens) or bool(words & {"x", "X"})
    letters = {text[token.start : token.end] for token in tokens if token.kind == "predictor"} | {"x", "X"}
    for index, token in enumerate(tokens):
        typed = text[token.start : token.end]
        is_x = token.kind == "word" and (token.text == "x" or (token.text == "X" and "x" not in words))
        if (is_x and len(symbols) > 1) or (token.kind == "predictor" and token.text == _ANY_COLUMN):
            advice = f"{typed} could be {listed(headers[:6], 'or')}, so choose one as x, or write its header"
            raise refusal(text, token.start, advice)
        if is_x:
            tokens[index] = replace(token, kind="predictor", text=symbols[0])
        elif token.kind == "word":
            if has_x and len(symbols) == 1:
                _require_no_lost_sign(text, tokens, index, letters)
            elif numbered := _NUMBERED.fullmatch(token.text):
                if int(numbered[1]) > len(symbols):
                    power = f"write x^{numbered[1]} for a power, as " if len(symbols) == 1 else ""
                    raise refusal(text, token.start, f"{power}there is no such predictor: the data have {len(symbols)}")
                tokens[index] = replace(token, kind="predictor", text=symbols[int(numbered[1]) - 1])
    return split_bases(tokens)


def _require_no_lost_sign(text: str, tokens: list[Token], index: int, predictors: set[str]) -> None:
    """`3x2` has lost its superscript, and `sinx` its brackets. Neither is a parameter."""
    token = tokens[index]
    stem, last = token.text[:-1], token.text[-1]
    if stem in predictors and last in "123456789" and index and tokens[index - 1].kind != "sign":
        raise refusal(text, token.start, f"write {stem}^{last} for a power, or *{token.text} for a parameter")
    if stem in predictors and last in "23" and not _is_a_place(tokens, index):
        raise refusal(text, token.start, f"write {stem}^{last} for a power, or {stem}_{last} for a parameter")
    function = function_named(stem)
    if function and function not in (*EVERYDAY_WORDS, "PI") and last in predictors:
        raise refusal(text, token.start, f"put what {function} applies to in brackets, as in {function}({last})")


def _is_a_place(tokens: list[Token], index: int) -> bool:
    """Whether x2 is a place on the x axis: it has a fellow such as x1, or is set against x, as in x - x2 and x/x2."""
    word = tokens[index].text
    if any(re.fullmatch(rf"{re.escape(word[:-1])}[01]", token.text) for token in tokens):
        return True
    sides = [each for at, token in enumerate(tokens) if token.text == word for each in (tokens[at::-1], tokens[at:])]
    return any(
        sign.is_sign("-", "/", "<", "<=", ">", ">=") and (other.kind == "predictor" or other.text == word[:-1])
        for _, sign, other, *_ in (each for each in sides if len(each) > 2)
    )


def header_spellings(headers: Sequence[str], symbols: Sequence[str]) -> tuple[dict[str, str], dict[str, str]]:
    """The symbol for each way of writing a header: bare, with or without its unit; and in brackets or backticks."""
    pairs = list(zip(headers, symbols, strict=True))
    whole = {header: symbol for header, symbol in pairs if header[:1].isalpha() or header[:1] == "["}
    shortened: dict[str, str] = {}
    for header, symbol in whole.items():
        unitless = _UNIT.sub("", header)
        substance = re.findall(r"^\[([^\W\d]\w*)\]$", unitless)  # The S of a concentration [S].
        for spelling in (unitless, *joined_words(header), *joined_words(unitless), *substance):
            shortened.setdefault(spelling, symbol)
    enclosed = {form.format(header): symbol for header, symbol in pairs for form in ("[{}]", "`{}`")}
    return shortened | whole, enclosed


def _with_headers(text: str, headers: Sequence[str], symbols: Sequence[str]) -> list[Token]:
    """Headers count as predictors unless the formula is written in x: then `c` is a parameter, even under a header."""
    require_short(text)
    left = left_side(text)
    require_plain(text, left)
    bare, bracketed = header_spellings(headers, symbols)

    def reading(spellings: Mapping[str, str]) -> list[Token]:
        return split_products(text, tokenize(text, {**spellings, **bracketed}, left.end), spellings)

    tokens = reading(bare)
    words = {token.text for token in tokens if token.kind == "word"}
    if words & {"x", "X"}:
        return reading({})
    named = next((token for token in tokens if token.kind == "predictor"), None)
    declared = _declared(left, bare, symbols)
    if named:
        if (used := words & declared.keys()) and not left.may_be_unit and text[named.start : named.end] != "x":
            advice = f"this is a header and {min(used)} is not, so write the formula in x, or rename this parameter"
            raise refusal(text, named.start, advice)
        return tokens
    time = {} if any(map(_NUMBERED.fullmatch, words)) else {"t": _column_for("t", bare, symbols)}
    stand_ins = (time, declared) if left.may_be_unit else (declared, time)
    return next(filter(_has_predictor, map(reading, filter(None, stand_ins))), split_whole_terms(tokens, bare))


def _has_predictor(tokens: list[Token]) -> bool:
    return any(token.kind == "predictor" for token in tokens)


def _declared(left: LeftSide, bare: Mapping[str, str], symbols: Sequence[str]) -> dict[str, str]:
    """The column for each variable on the left, unless they are headers. In `f(u, a, b)` of one x, a and b are not."""
    variables = left.variables
    if not variables or any(variable in bare or variable in ("x", "X") for variable in variables):
        return {}
    if len(variables) == len(symbols) > 1 and symbols[0].startswith("["):
        return dict(zip(variables, symbols, strict=True))
    return {variables[0]: _column_for(variables[0], bare, symbols)}


def _column_for(variable: str, bare: Mapping[str, str], symbols: Sequence[str]) -> str:
    if tuple(symbols) == ("x",):
        return "x"
    times = {symbol for spelling, symbol in bare.items() if spelling.casefold() == "time"}
    return times.pop() if variable == "t" and len(times) == 1 else _ANY_COLUMN
