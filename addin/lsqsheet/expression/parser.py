"""Tokens to a tree, by recursive descent, with the precedence of mathematics.

sum       = product {("+" | "-") product}
product   = signed {["*" | "/"] signed}
signed    = ("+" | "-") signed | atom ["^" signed]
atom      = number | name | function "(" condition {"," condition} ")" | "(" condition ")"
condition = sum {("<" | "<=" | ">" | ">=") sum}

As in a cell, a condition that holds is worth 1, and one that does not is worth 0.
"""

import math
from collections.abc import Sequence
from functools import reduce
from itertools import pairwise

from lsqsheet.errors import LsqError, listed, nearest
from lsqsheet.expression.nodes import ONE, ZERO, Apply, Name, Node, Number, call, names
from lsqsheet.expression.operations import COMPARISONS, FUNCTIONS, OPERATIONS
from lsqsheet.expression.products import EVERYDAY_WORDS, is_other_function, raised_to_predictor
from lsqsheet.expression.spelling import header_spellings, read_words
from lsqsheet.expression.tokens import Token, function_named, refusal, tokenize

MAX_NESTING = 32
MAX_HEIGHT = 120  # Operations applied one on top of another, as in a sum of that many terms.
MAX_SIZE = 4000  # Operations in all. Only AND and OR, which repeat their branches, can make more than were typed.

_DECIMALS = "write decimals with a point, as in 0.5"
_STRAY_SIGNS = {
    ")": "this bracket was never opened",
    ",": _DECIMALS,
    ".": "write * to multiply, and _ in place of a dot in a name",
    **dict.fromkeys(COMPARISONS, "put the comparison in IF, as in IF(x < k, a, b)"),
    **dict.fromkeys(("==", "!=", "<>"), "compare with <, <=, > or >= only"),
}
_EXAMPLES = {"POWER": "POWER(x, 2)", "IF": "IF(x < k, a, b)", "AND": "AND(x > a, x < b)", "OR": "OR(x < a, x > b)"}


def parse(text: str, headers: Sequence[str] = ("x",)) -> Node:
    """Read a formula. `headers` name the x columns, and `predictor_symbols` says what they are called in the tree."""
    return parse_tokens(text, read_words(text, headers))


def parse_in(text: str, allowed: Sequence[str]) -> Node:
    """Read a formula in just these names. Like headers, they can be written bare or in square brackets."""
    bare, bracketed = header_spellings(allowed, allowed)
    # Letter case is free where it tells no two names apart.
    other_case = {name.swapcase(): name for name in allowed if len(name) == 1 and name not in "eE"}
    node = parse_tokens(text, tokenize(text, other_case | bare | bracketed))
    if unknown := [name for name in names(node) if name not in allowed]:
        known = f"use {listed(allowed[:12], 'or')}" if allowed else "the model has none"
        raise LsqError(f'The formula "{" ".join(text.split())[:80]}" has {unknown[0]}, which is no parameter; {known}.')
    return node


def parse_tokens(text: str, tokens: list[Token]) -> Node:
    return _Parser(text, tokens).formula()


class _Parser:
    def __init__(self, text: str, tokens: list[Token]) -> None:
        self.text, self.tokens = text, tokens
        self.position = self.depth = 0

    @property
    def ahead(self) -> Token:
        return self.tokens[self.position]

    def take(self, *signs: str) -> str | None:
        if not self.ahead.is_sign(*signs):
            return None
        self.position += 1
        return self.tokens[self.position - 1].text

    def refuse(self, problem: str, token: Token | None = None) -> LsqError:
        return refusal(self.text, (token or self.ahead).start, problem)

    def apply(self, operation: str, *operands: Node) -> Node:
        node = Apply(operation, operands)
        if node.height > MAX_HEIGHT:
            raise self.refuse(f"it chains more than {MAX_HEIGHT} operations, so shorten it")
        if node.size > MAX_SIZE:
            raise self.refuse("its conditions are too involved, so simplify them")
        return node

    def formula(self) -> Node:
        node = self.sum()
        if self.ahead.kind != "end":
            raise self.stray_sign()
        return node

    def condition(self) -> Node:
        """A chain such as a < x < b holds if each link does."""
        sides, signs = [self.sum()], []
        while sign := self.take(*COMPARISONS):
            signs.append(sign)
            sides.append(self.sum())
        match sides, signs:
            case [Apply("ABS", (inside,)), width], ["<" | "<=" as sign]:  # A window's two edges are sought apart.
                sides, signs = [self.apply("negate", width), inside, width], [sign, sign]
            case [Apply("ABS", (inside,)), width], [">" | ">=" as sign]:
                below = self.apply("IF", self.apply(sign, self.apply("negate", width), inside), ONE, ZERO)
                return self.apply("IF", self.apply(sign, inside, width), ONE, below)
        node = ONE if signs else sides[0]
        for sign, pair in reversed(list(zip(signs, pairwise(sides), strict=True))):
            node = self.apply("IF", self.apply(sign, *pair), node, ZERO)
        return node

    def sum(self) -> Node:
        node = self.product()
        while operation := self.take("+", "-"):
            node = self.apply(operation, node, self.product())
        return node

    def product(self) -> Node:
        node = self.signed()
        operation: str | None = None
        while True:
            divided, operation = operation == "/", self.take("*", "/")
            if not operation:
                if self.ahead.kind in ("sign", "end") and not self.ahead.is_sign("(", "√"):
                    return node
                if self.ahead.kind == "number":
                    raise self.refuse("put a sign such as * or ^ before this number")
                if divided:
                    raise self.refuse("this could be above or below the line, so write (1/2)x or 1/(2x)")
            node = self.apply(operation or "*", node, self.signed())

    def signed(self) -> Node:
        self.depth += 1
        if self.depth > MAX_NESTING:
            raise self.refuse(f"it is nested more than {MAX_NESTING} deep, so simplify it")
        if sign := self.take("+", "-"):
            node = self.signed() if sign == "+" else self.apply("negate", self.signed())
        else:
            node = self.atom()
            natural = self.is_euler(node)
            if self.take("^"):
                node = self.apply("EXP", self.exponent()) if natural else self.apply("^", node, self.exponent())
        self.depth -= 1
        return node

    def is_euler(self, node: Node) -> bool:
        """e is Euler's number when it is raised to a power of x, or is never anything but a base.

        So it is a parameter in a + bx + … + ex^4. A capital E has to pass both tests.
        """
        if not (isinstance(node, Name) and node.name in ("e", "E")):
            return False
        only_a_base = all(after.is_sign("^") for token, after in pairwise(self.tokens) if token.text == node.name)
        tests = only_a_base, raised_to_predictor(self.tokens[self.position :])
        return any(tests) if node.name == "e" else all(tests)

    def exponent(self) -> Node:
        node = self.signed()
        last = self.tokens[self.position - 1]
        if self.ahead.kind == "predictor" and self.ahead.start == last.end and not last.is_sign(")"):
            raise self.refuse("this could be inside or outside the power, so write e^(2x) or e^2*x")
        return node

    def atom(self) -> Node:
        token = self.ahead
        if self.take("("):
            return self.close(self.condition(), token)
        if self.take("√"):
            return self.apply("SQRT", self.signed())
        if token.kind in ("sign", "end"):
            raise self.refuse("a number, a name or a bracket is missing")
        self.position += 1
        if token.kind == "number":
            if math.isinf(value := float(token.text)):
                raise self.refuse("this number is too large", token)
            return Number(value)
        if token.kind == "predictor":
            return Name(token.text)
        return self.function(token) if token.kind == "function" else self.word(token)

    def close(self, node: Node, opening: Token) -> Node:
        if self.take(")"):
            return node
        if self.ahead.kind == "sign":
            raise self.stray_sign()
        raise self.refuse("close this bracket", opening)

    def stray_sign(self) -> LsqError:
        sign = "==" if self.ahead.text == "=" and self.depth else self.ahead.text
        return self.refuse(_STRAY_SIGNS.get(sign, f'remove this "{sign}"'))

    def function(self, token: Token) -> Node:
        name, opening = token.text, self.ahead
        if name == "LOG":
            raise self.refuse("which logarithm is LOG? Write LN for the natural one or LOG10 for base 10", token)
        if name == "PI":
            return self.pi()
        self.take("(")
        operands = [self.condition()]
        arity = OPERATIONS[FUNCTIONS[name]].arity if name in FUNCTIONS else 2
        while arity > 1 and self.take(","):
            operands.append(self.condition())
        self.close(ONE, opening)
        if name in ("MIN", "MAX", "AND", "OR") and len(operands) > 1:
            return reduce(lambda left, right: self.paired(name, left, right, token), operands)
        if len(operands) != arity:
            example = _EXAMPLES.get(name, f"{name}(x - k, 0)")
            raise self.refuse(f"{name} takes {arity} values, as in {example}; for a product, put * before the (", token)
        if name == "IF":
            return self.chosen(operands[0], operands[1], operands[2], token)
        return self.apply(FUNCTIONS[name], *operands)

    def paired(self, function: str, left: Node, right: Node, token: Token) -> Node:
        if function in ("MIN", "MAX"):
            return self.apply(function, left, right)
        truth = self.chosen(right, ONE, ZERO, token)
        return self.chosen(left, truth, ZERO, token) if function == "AND" else self.chosen(left, ONE, truth, token)

    def chosen(self, condition: Node, then: Node, otherwise: Node, token: Token) -> Node:
        """A condition is a tree of IFs that ends in ones and zeros. `then` and `otherwise` take their places."""

        def grafted(node: Node) -> Node:
            if node in (ONE, ZERO):
                return then if node == ONE else otherwise
            if not (isinstance(node, Apply) and node.operation == "IF"):
                raise self.refuse(f"{token.text} needs a comparison, as in {_EXAMPLES[token.text]}", token)
            return self.apply("IF", node.operands[0], *map(grafted, node.operands[1:]))

        return grafted(condition)

    def pi(self) -> Node:
        if self.ahead.is_sign("(") and self.tokens[self.position + 1].is_sign(")"):
            self.position += 2
        return call("PI")

    def word(self, token: Token) -> Node:
        if token.text == "π" or token.text.upper() == "PI":
            return self.pi()
        function, ahead = function_named(token.text), self.ahead
        # `sin x`, `sin²(x)` and `exp*(x)` are slips. Elsewhere, with no bracket after it, such a word is a parameter.
        misplaced = ahead.kind not in ("sign", "end") or ahead.is_sign("^")
        misplaced |= ahead.is_sign("*") and self.tokens[self.position + 1].is_sign("(")
        if function and function not in EVERYDAY_WORDS and misplaced:
            example = "LN(x) or LOG10(x)" if function == "LOG" else f"{function}(x)"
            raise self.refuse(f"put what {function} applies to in brackets, as in {example}", token)
        if ahead.is_sign("(") and (sum(map(str.isalpha, token.text)) > 2 or is_other_function(token.text)):
            guess = nearest(token.text, FUNCTIONS, 0.7)
            advice = f"did you mean {guess}, or" if guess else f"use one of {', '.join(FUNCTIONS)}, or write"
            raise self.refuse(f"there is no function {token.text}; {advice} {token.text}*(…) for a product", token)
        return Name(token.text)
