"""R's way of writing a regression, in which coefficients go unsaid: `mpg ~ wt + hp`.

A formula is read so if it has a `~` and no parameter. Then `a:b` is an interaction, `a*b` is `a + b + a:b`, `I(…)`
holds arithmetic, `.` is every column, and `- 1` or `+ 0` takes out the intercept. A category means its 0/1 columns.
"""

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import reduce
from itertools import combinations, product

from lsqsheet.errors import listed
from lsqsheet.expression.nodes import ONE, Name, Node, multiply, names
from lsqsheet.expression.parser import parse_tokens
from lsqsheet.expression.sides import left_side
from lsqsheet.expression.spelling import misspelt_header, predictor_symbols, read_words
from lsqsheet.expression.tokens import Token, refusal

Regressors = dict[str, Node]  # What each coefficient multiplies, under the coefficient's name.

_MAX_TERMS = 100
_TOO_MANY = f"it has more than {_MAX_TERMS} terms, so take some out"


def regression_terms(text: str, headers: Sequence[str]) -> Regressors | None:
    """None for any other kind of formula."""
    if not left_side(text).tilde:
        _require_no_bare_list(text, read_words(text, headers)[:-1])
        return None
    # A category is read as one more column, so that its own name can be written.
    categories = dict.fromkeys(header.partition(": ")[0] for header in headers if ": " in header)
    known = [*headers, *(category for category in categories if category not in headers)]
    columns = {header: Name(symbol) for header, symbol in zip(headers, predictor_symbols(headers), strict=True)}
    meanings: dict[str, Regressors] = {
        symbol: {header: node for header, node in columns.items() if header == name or header.startswith(f"{name}: ")}
        for name, symbol in zip(known, predictor_symbols(known), strict=True)
    }
    tokens = read_words(text, known)[:-1]
    summands = _split(tokens, "+", "-")
    if parameters := _parameters(tokens):
        _require_coefficients(text, tokens, parameters, known)
        return None
    if any(_has_coefficient(term) for _, term in summands):
        return None

    found: Regressors = {"intercept": ONE}
    for sign, term in summands:
        if [token.text for token in term] in (["0"], ["1"]):
            expanded: Regressors = {"intercept": ONE}
            sign = sign if term[0].text == "1" else "-"
        else:
            expanded = _expanded(text, term, meanings | {".": dict(columns)})
        for name, node in expanded.items():
            if sign == "-":
                found.pop(name, None)
            elif node not in found.values():
                found[name] = node
        if len(found) > _MAX_TERMS:
            raise refusal(text, term[0].start, _TOO_MANY)
    return found if any(map(names, found.values())) else None


def _in_x(text: str, tokens: list[Token]) -> bool:
    typed = (text[token.start : token.end] for token in tokens if token.kind == "predictor")
    return any(re.fullmatch(r"[xX]_?\d*", each) for each in typed)


def _require_no_bare_list(text: str, tokens: list[Token]) -> None:
    """`mpg = wt + hp` and `mpg = wt hp` are how other programs ask for a regression."""
    columns = [token for token in tokens if not token.is_sign("+")]
    if len(columns) > 1 and all(token.kind == "predictor" for token in columns) and not _in_x(text, tokens):
        total = " + ".join(text[token.start : token.end] for token in columns[:6])
        advice = f"write {left_side(text).text or 'y'} ~ {total} for a regression, or put 1* first to score it as it is"
        raise refusal(text, tokens[0].start, advice)


def _require_coefficients(text: str, tokens: list[Token], parameters: list[Token], known: Sequence[str]) -> None:
    """A formula in R's manner has no parameters, so its other words are slips, or functions that only R has."""
    if _in_x(text, tokens):
        return
    for at, token in enumerate(tokens[:-3]):
        opening, inside, after = tokens[at + 1 : at + 4]
        if token in parameters and opening.is_sign("(") and inside.kind == "predictor" and after.is_sign(")", ","):
            advice = "name a column of labels for a category, write powers as I(x^2), or put * before the ("
            raise refusal(text, token.start, f"there is no function {token.text}; {advice}")
    used = {token.text for token in tokens if token.kind == "predictor"}
    unused = [header for header, symbol in zip(known, predictor_symbols(known), strict=True) if symbol not in used]
    for token in parameters:
        if meant := misspelt_header(token, unused):
            raise refusal(text, token.start, f"there is no such column; write {meant}, or = in place of ~")
    alone = [term[0] for _, term in _split(tokens, "+", "-") if len(term) == 1]
    if set(parameters) <= set(alone) or any(token.kind == "predictor" for token in alone):
        advice = f"there is no such column; use {listed(known[:6], 'or')}, or write = in place of ~"
        raise refusal(text, parameters[0].start, advice)


def _parameters(tokens: list[Token]) -> list[Token]:
    return [token for token in tokens if token.kind == "word" and token.text not in ("I", "pi", "π")]


def _has_coefficient(term: list[Token]) -> bool:
    """`2*x + 3`, as Desmos would have it, is a formula to score."""
    factors = [factor for _, factor in _split(term, "*", "/")]
    return [token.text for token in term] not in (["0"], ["1"]) and any(each[0].kind == "number" for each in factors)


def _split(tokens: list[Token], *signs: str) -> list[tuple[str, list[Token]]]:
    """The parts between these signs, outside brackets, each with the sign before it."""
    parts: list[tuple[str, list[Token]]] = [(signs[0], [])]
    depth = 0
    for token in tokens:
        depth += token.is_sign("(") - token.is_sign(")")
        if not depth and token.is_sign(*signs):
            parts.append((token.text, []))
        else:
            parts[-1][1].append(token)
    return [(sign, part) for sign, part in parts if part]


def _expanded(text: str, term: list[Token], meanings: dict[str, Regressors]) -> Regressors:
    crossed = [
        _interaction(text, term, [_factor(text, factor, meanings) for _, factor in _split(part, ":")])
        for _, part in _split(term, "*")
    ]
    found: Regressors = {}
    for order in range(1, len(crossed) + 1):
        for chosen in combinations(crossed, order):
            found |= _interaction(text, term, chosen)
            if len(found) > _MAX_TERMS or len(crossed) > _MAX_TERMS.bit_length():
                raise refusal(text, term[0].start, _TOO_MANY)
    return found


def _interaction(text: str, term: list[Token], factors: Sequence[Regressors]) -> Regressors:
    found: Regressors = {}
    for chosen in product(*(factor.items() for factor in factors)):
        if not chosen:
            raise refusal(text, term[0].start, "a column's name is missing")
        found[":".join(name for name, _ in chosen)] = reduce(multiply, (node for _, node in chosen))
        if len(found) > _MAX_TERMS or len(chosen) > _MAX_TERMS.bit_length():
            raise refusal(text, term[0].start, _TOO_MANY)
    return found


def _factor(text: str, tokens: list[Token], meanings: dict[str, Regressors]) -> Regressors:
    first, last = tokens[0], tokens[-1]
    typed = text[first.start : last.end]
    if len(tokens) == 1 and first.text in meanings:
        return meanings[first.text]
    is_call = (first.kind == "function" or first.text == "I") and len(_split(tokens, "^", "/")) == 1
    if not (is_call and last.is_sign(")")):
        raise refusal(text, first.start, f"after ~, write I({typed}) for one term, or give the formula its parameters")
    plain = []
    for token in tokens[first.text == "I" :]:
        if token.kind == "predictor":
            meaning, *others = meanings[token.text].values()
            if others:
                raise refusal(text, token.start, "this is a category, so it cannot go inside a function")
            token = replace(token, text=names(meaning)[0])
        plain.append(replace(token, text="LN") if (token.kind, token.text) == ("function", "LOG") else token)
    return {typed: parse_tokens(text, [*plain, Token("end", "", last.end, last.end)])}
