"""Products written without a sign.

`mx+b` and `ab^x` hold products, while `Vmax`, `Km` and `tau` are single names. So a word is split only where
nothing else makes sense: one letter before a predictor or a function, two letters raised to a power of x, or the
`IR` of a formula that has no predictor otherwise. A word that may well hide a predictor is refused.
"""

import re
from collections.abc import Mapping
from dataclasses import replace

from lsqsheet.expression.tokens import Token, function_named, refusal

_GREEK = {"mu", "nu", "xi", "pi"}
# Functions that models cannot use. Read as products, as a*SINH(x) or lg*x, they would fit something else in silence.
OTHER_FUNCTIONS = {"ASINH", "ACOSH", "ATANH", "LG", "LB", "LD", "TG", "SH", "CH", "TH"}
# Functions whose names are also ordinary names of parameters, or parts of them, as in Vmax.
EVERYDAY_WORDS = {"MIN", "MAX", "SIGN", "IF", "POWER", "AND", "OR"}
_COEFFICIENT = r"[^\W\d_]_?\d*"
_BEFORE_X = re.compile(rf"({_COEFFICIENT}|\w+x(?=x))([xX](?:_?\d+)?)")
_BEFORE_LETTER = re.compile(rf"({_COEFFICIENT})([^\W\d_])([2-9]?)")
_BEFORE_HEADER = re.compile(r"([^\W\d_]_?\d+)([^\W\d_]\w+)")
_BEFORE_FUNCTION = re.compile(rf"({_COEFFICIENT})(\w+)")


def is_other_function(word: str) -> bool:
    return word.upper() in OTHER_FUNCTIONS and (word.islower() or word.isupper())


def split_products(text: str, tokens: list[Token], headers: Mapping[str, str]) -> list[Token]:
    """`mx`, `b1x2`, `Asin(`, and `kt` under a header t. `headers` is as for `tokenize`."""
    result: list[Token] = []
    for index, token in enumerate(tokens):
        parts = None
        if token.kind == "function":
            parts = _arc_or_product(text, tokens, index)
        elif token.kind == "word" and not function_named(token.text) and token.text.upper() != "PI":
            parts = _before_function(tokens, index) or _before_predictor(text, tokens, index, headers)
            parts = parts or _before_header(tokens, index, headers)
        result += parts or [token]
    _require_no_hidden_predictor(text, result, headers)
    return _split_triples(result)


def split_whole_terms(tokens: list[Token], headers: Mapping[str, str]) -> list[Token]:
    """`IR` and `E - Ir` under a header I. This is the last resort, for a formula with no other predictor."""
    result: list[Token] = []
    for index, token in enumerate(tokens):
        is_pair = token.kind == "word" and len(token.text) == 2 and token.text.isalpha() and token.text not in _GREEK
        if is_pair and token.text[0] in headers and [token] in _terms_around(tokens, index):
            first, second = _halves(token, 1)
            result += [replace(first, kind="predictor", text=headers[first.text]), second]
        else:
            result.append(token)
    return result


def _before_header(tokens: list[Token], index: int, headers: Mapping[str, str]) -> list[Token] | None:
    """`β1wt`: a numbered coefficient, and a header of several letters."""
    match = _BEFORE_HEADER.fullmatch(tokens[index].text)
    if not match or match[2] not in headers or _shows_as_name(tokens, index, headers[match[2]]):
        return None
    first, second = _halves(tokens[index], match.end(1))
    return [first, replace(second, kind="predictor", text=headers[match[2]])]


def _require_no_hidden_predictor(text: str, tokens: list[Token], headers: Mapping[str, str]) -> None:
    """`VmaxS` and `bCe`, where a capital starts anew; and `vit` or `tv` beside a square, in the linear term's place."""
    for header, symbol in headers.items():
        uses = [at for at, token in enumerate(tokens) if token.kind == "predictor" and token.text == symbol]
        only_squared = all(tokens[at + 1].is_sign("^") and tokens[at + 2].text == "2" for at in uses)
        for index, token in enumerate(tokens if uses else ()):
            if token.kind != "word" or token.text in _GREEK or function_named(token.text):
                continue
            before, after = token.text.removesuffix(header), token.text.removeprefix(header)
            if before != token.text:
                parts, short = (before, header), before.isalpha() and len(before) <= 2
                anew = header[0].isupper() and before.isalpha() and not before.isupper() and len(token.text) > 2
            else:  # Tc and to are names with a subscript.
                parts, anew = (header, after), False
                short = after != token.text and len(after) == 1 and after != "o" and after.isalpha()
                short = short and after.isupper() >= header.isupper()
            is_linear_term = short and only_squared and [token] in _terms_around(tokens, index)
            if (anew or is_linear_term) and not _shows_as_name(tokens, index, symbol):
                advice = f"write {'*'.join(parts)} for a product, or {'_'.join(parts)} for one parameter"
                raise refusal(text, token.start, advice)


def _shows_as_name(tokens: list[Token], index: int, predictor: str) -> bool:
    uses = (at for at, other in enumerate(tokens) if other.kind == "word" and other.text == tokens[index].text)
    return any(_is_one_name(tokens, at) or _is_beside(tokens, at, {predictor}) for at in uses)


def _before_function(tokens: list[Token], index: int) -> list[Token] | None:
    token = tokens[index]
    match = _BEFORE_FUNCTION.fullmatch(token.text)
    if not (match and tokens[index + 1].is_sign("(")) or is_other_function(token.text):
        return None
    function = function_named(match[2])
    if not function or function in EVERYDAY_WORDS:
        return None
    coefficient, rest = _halves(token, match.end(1))
    return [coefficient, replace(rest, kind="function", text=function)]


def _arc_or_product(text: str, tokens: list[Token], index: int) -> list[Token] | None:
    """`Asin(x)` is a textbook's A*SIN(x). `asin(x)` may be that too, unless it has a coefficient already."""
    token = tokens[index]
    typed = text[token.start : token.end]
    if typed in ("Asin", "Acos", "aSIN", "aCOS", "aSin", "aCos"):
        coefficient, rest = _halves(replace(token, text=typed), 1)
        return [coefficient, replace(rest, kind="function", text=rest.text.upper())]
    multiplied = index > 1 and tokens[index - 1].is_sign("*", "/") and tokens[index - 2].kind in ("word", "number")
    if typed in ("asin", "acos") and not multiplied:
        raise refusal(text, token.start, f"write {token.text}(…) for the inverse, or a*{token.text[1:]}(…)")
    return None


def _before_predictor(text: str, tokens: list[Token], index: int, headers: Mapping[str, str]) -> list[Token] | None:
    token = tokens[index]
    uses = [at for at, other in enumerate(tokens) if other.kind == "word" and other.text == token.text]
    if (match := _BEFORE_X.fullmatch(token.text)) and match[2] not in headers:
        return None if _is_one_name(tokens, index) else _halves(token, match.end(1))
    match = match or _BEFORE_LETTER.fullmatch(token.text)
    if not match or match[2] not in headers or any(_is_one_name(tokens, at) for at in uses):
        return None
    coefficient, letter, lost_power = match[1], match[2], token.text[match.end(2) :]
    standing = {other.text for other in tokens if other.kind == "predictor"}
    if letter[0] not in "xX" and standing:
        # Kd, Cp and their like are usually names with a subscript, though t is seldom one.
        subscripted = coefficient.isupper() and letter.islower()
        alike = standing if subscripted else standing & {headers[letter]}
        if token.text in _GREEK or any(_is_beside(tokens, at, alike) for at in uses):
            return None
        spells_out = any(tokens[at + 1].is_sign("*") for at in uses)  # So this writer would have put K*d.
        if subscripted and spells_out and letter != "t":
            return None
        if subscripted and (spells_out or letter != "t"):
            advice = f"write {coefficient}*{letter} for a product, or {coefficient}_{letter} for one parameter"
            raise refusal(text, token.start, advice)
    if lost_power:
        if any(other.text == f"{coefficient}{letter}1" for other in tokens):
            return None
        advice = f"write {coefficient}*{letter}^{lost_power} for a power, or give the parameter another name"
        raise refusal(text, token.start, advice)
    first, second = _halves(token, len(coefficient))
    return [first, replace(second, kind="predictor", text=headers[letter])]


def _is_one_name(tokens: list[Token], index: int) -> bool:
    """`dx` in `(x - m)/dx`, and `kx` in `kx*x`."""
    if index and tokens[index - 1].is_sign("/"):
        return any(map(_is_predictor, tokens))
    return tokens[index + 1].is_sign("*") and _is_predictor(tokens[index + 2])


def _is_predictor(token: Token) -> bool:
    return token.kind == "predictor" or (token.kind == "word" and bool(re.fullmatch(r"[xX]([1-9]\d*)?", token.text)))


def _is_beside(tokens: list[Token], index: int, predictors: set[str]) -> bool:
    """Whether the word multiplies a predictor, or is added to one as in `Kd + d` and `Kd^n + d^n`."""
    terms = _terms_around(tokens, index)
    own = next(term for term in terms if tokens[index] in term)
    if any(token.kind == "predictor" and token.text in predictors for token in own):
        return True
    exponent = [token.text for token in own[1:]] if tokens[index + 1].is_sign("^") else []
    return any(
        term[0].kind == "predictor" and term[0].text in predictors and [token.text for token in term[1:]] == exponent
        for term in terms
    )


def _terms_around(tokens: list[Token], index: int) -> list[list[Token]]:
    """The terms of the innermost sum in brackets, or of the whole formula, that has this token in it."""
    open_sums: list[list[list[Token]]] = [[[]]]  # From the outermost. What lies in a term's brackets is left out of it.
    for token in tokens[:-1]:
        if token.is_sign(")") and len(open_sums) > 1:
            if any(tokens[index] in term for term in open_sums[-1]):
                break
            open_sums.pop()
        elif token.is_sign("+", "-", ",", "<", "<=", ">", ">="):
            open_sums[-1].append([])
        else:
            open_sums[-1][-1].append(token)
            open_sums += [[[]]] if token.is_sign("(") else []
    around = next(each for each in open_sums if any(tokens[index] in term for term in each))
    return [term for term in around if term]


def _split_triples(tokens: list[Token]) -> list[Token]:
    """`abx` in `abx/(1 + bx)`, where the rest of the formula shows that b is a name. `max` stays whole."""
    words = {token.text for token in tokens if token.kind == "word"}
    result: list[Token] = []
    for token in tokens:
        if token.kind == "word" and re.fullmatch(r"[A-Za-z]{2}x", token.text) and token.text.lower() != "max":
            first, rest = _halves(token, 2)
            if first.text in words:
                result += [first, rest]
                continue
            if words & set(first.text):
                result += [*_halves(first, 1), rest]
                continue
        result.append(token)
    return result


def split_bases(tokens: list[Token]) -> list[Token]:
    """`ab^x`, `Ae^(kx)` and `N0e^(-kx)`. The predictors must be marked already."""
    result: list[Token] = []
    for index, token in enumerate(tokens):
        joined = token.kind == "word" and re.fullmatch(rf"{_COEFFICIENT}[a-z]", token.text) and token.text not in _GREEK
        uses = [at for at, other in enumerate(tokens) if other.text == token.text] if joined else []
        if index in uses and all(raised_to_predictor(tokens[at + 1 :]) for at in uses):
            result += _halves(token, len(token.text) - 1)
        else:
            result.append(token)
    return result


def raised_to_predictor(following: list[Token]) -> bool:
    if not following[0].is_sign("^"):
        return False
    depth = 0
    for token in following[1:]:
        if token.kind == "predictor":
            return True
        depth += token.is_sign("(") - token.is_sign(")")
        if depth <= 0 and not token.is_sign("-"):
            break
    return False


def _halves(token: Token, length: int) -> list[Token]:
    middle = token.start + length
    return [
        Token("word", token.text[:length], token.start, middle),
        Token("word", token.text[length:], middle, token.end),
    ]
