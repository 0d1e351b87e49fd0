"""The record of a worksheet function, from which its VBA wrapper, its Calc metadata and its manual entry are made."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import wraps
from typing import Any

from lsqsheet.errors import LsqError
from lsqsheet.grid import CellError


@dataclass(frozen=True)
class Argument:
    name: str
    help: str
    optional: bool = False


@dataclass(frozen=True)
class Function:
    """Pairs of an option's name and its value may follow the arguments. `details` and `example` are for the manual."""

    name: str
    summary: str
    arguments: tuple[Argument, ...]
    details: str
    example: str
    call: Callable[..., Any]

    @property
    def signature(self) -> str:
        names = (f"[{argument.name}]" if argument.optional else argument.name for argument in self.arguments)
        return f"{self.name}({', '.join(names)}, [name, value]…)"


REGISTRY: dict[str, Function] = {}


def worksheet_function(
    *arguments: Argument, example: str, failure: Callable[[str], Any]
) -> Callable[[Callable[..., Any]], Callable[..., Any]]:
    """Register a function under its own name. Its docstring's first paragraph is the summary, and the rest the details.

    `failure` makes the cells that stand in for the result, from the sentence that says what went wrong.
    """

    def register(compute: Callable[..., Any]) -> Callable[..., Any]:
        @wraps(compute)
        def call(*values: Any, **named: Any) -> Any:
            try:
                return compute(*values, **named)
            except LsqError as refusal:
                return failure(str(refusal))
            except MemoryError:
                return failure("There is not enough memory for this fit; close other programs, or use fewer rows.")

        summary, _, details = (compute.__doc__ or "").partition("\n\n")
        name = compute.__name__
        REGISTRY[name] = Function(name, " ".join(summary.split()), arguments, " ".join(details.split()), example, call)
        return call

    return register


def with_sentence(sentence: str) -> list[list[str]]:
    return [[CellError.VALUE, sentence]]
