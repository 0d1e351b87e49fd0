"""What comes before the `=`, or before the `~` of R and Desmos: a name for y, and perhaps the variables, as in E(V)."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from lsqsheet.expression.tokens import MAX_LENGTH, function_named, refusal

_MARK = re.compile(r"[(\[]|[)\]]|<-|:=|[<>!=]=|[=~≈∼]")
_ANONYMOUS = re.compile(r"\s*(?:lambda\s[\w\s,]*:|@\([\w\s,]*\))")  # Functions of Python and MATLAB start so.
_CALL = re.compile(r"([^()\[\]]*?)(\s*)\((.*)\)", re.DOTALL)
_ARITHMETIC = re.compile(r"[-+*/^√–—−×·÷²³<>]|(?<![\w.{])\d")


@dataclass(frozen=True)
class LeftSide:
    text: str = ""
    end: int = 0  # Where the right side starts.
    tilde: bool = False

    @property
    def in_brackets(self) -> bool:
        return self.text[:1] + self.text[-1:] in ("[]", "``")

    @property
    def name(self) -> str:
        call = _CALL.fullmatch(self.text)
        return self.text[1:-1] if self.in_brackets else call[1] if call else self.text

    @property
    def variables(self) -> list[str]:
        """The V of `E(V)`."""
        call = _CALL.fullmatch(self.text)
        inside = [word.strip() for word in re.split("[,;]", call[3])] if call else []
        return inside if all(map(str.isidentifier, inside)) else []

    @property
    def may_be_unit(self) -> bool:
        """The m of `Height (m)`, which a space sets apart."""
        call = _CALL.fullmatch(self.text)
        return bool(call and call[2])


def left_side(text: str) -> LeftSide:
    """Empty if the formula has none."""
    if anonymous := _ANONYMOUS.match(text, 0, MAX_LENGTH):
        return LeftSide("", anonymous.end())
    depth = 0
    for mark in _MARK.finditer(text, 0, MAX_LENGTH):
        depth += (mark[0] in "([") - (mark[0] in ")]")
        if not depth and mark[0] in ("=", "==", ":=", "<-", "≈", "~", "∼"):
            return LeftSide(text[: mark.start()].strip(), mark.end(), mark[0] in "~∼")
    return LeftSide()


def require_plain(text: str, left: LeftSide) -> None:
    """A left side that computes something cannot just be dropped."""
    if left.in_brackets:
        return
    is_call = left.name != left.text
    function = function_named(left.name) if is_call and not left.may_be_unit else None
    if function or _ARITHMETIC.search(left.name if left.may_be_unit else left.text) or _applies_function(left):
        advice = "put a transformed y in its own column, and a header with signs in it in square brackets"
        raise refusal(text, 0, f"the left side must be y alone, so {advice}")


def _applies_function(left: LeftSide) -> bool:
    """`ln y` and `log (y)`, but not the headers `Abs`, `Abs (AU)` or `Max speed`."""
    first, *rest = re.findall(r"\w+", left.text) or [""]
    function = function_named(first)
    return bool(function and rest) and (function not in ("ABS", "MIN", "MAX", "POWER", "SIGN") or rest == ["y"])


def response_named(text: str, headers: Sequence[str] = ()) -> str:
    """The name that a formula gives to y, if any. A whole header, such as `Time (s)`, comes before its part."""
    left = left_side(text.partition("\n")[0])
    respelled = (header for header in headers if left.name in joined_words(header) and left.name not in headers)
    return left.text if left.text in headers else next(respelled, left.name)


def joined_words(header: str) -> tuple[str, str]:
    """`Sale price` as it is typed in Python, and as R renames it."""
    return header.replace(" ", "_"), header.replace(" ", ".")
