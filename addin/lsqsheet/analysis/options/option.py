"""The record of one option."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from lsqsheet.errors import LsqError
from lsqsheet.grid import Grid

Typed = str | Grid  # What a user gives for an option: text or, in a worksheet function, a range.

# Where an option's value goes, which also says where it is offered.
#   reading      a keyword of `Choice`. Offered everywhere.
#   fit          a keyword of `fitting.fit`. Offered everywhere, and a report keeps it for Refit.
#   groups       a keyword of `fitting.fit_groups`. Likewise.
#   predictions  to what answers for a new x or y: the worksheet functions and `lsqsheet fit`.
#   cells        to the worksheet functions alone.
Concern = Literal["reading", "fit", "groups", "predictions", "cells"]


@dataclass(frozen=True)
class Option:
    """All that any interface needs to offer an option, and to pass it on.

    `parse` turns the text into its value, and gets the texts of a repeated option on separate lines. An option without
    one names columns, so its text or its range is passed on as it is. `choices` are suggestions to pick from.
    """

    name: str
    concern: Concern
    help: str
    parse: Callable[[str], Any] | None = None
    default: Any = None
    choices: tuple[str, ...] = ()
    repeats: bool = False
    assigns: bool = False  # Each of its values can be `name = value`, so a range can have names beside values.
    label: str = ""  # Beside its box in the ribbon or the dialog, if that is not just its name.
    passed_as: str = ""  # Its keyword, if that is not just its name.

    @property
    def keyword(self) -> str:
        return self.passed_as or self.name.replace(" ", "_")

    @property
    def flag(self) -> str:
        return "--" + self.name.replace(" ", "-")

    @property
    def title(self) -> str:
        return self.label or self.name.capitalize()

    @property
    def is_switch(self) -> bool:
        """On the command line a switch is a flag with no value."""
        return self.default is False

    def value(self, given: Sequence[Typed]) -> Any:
        if len(given) > 1 and not self.repeats:
            raise LsqError(f'The option "{self.name}" is given twice; remove one.')
        if self.parse:
            return self.parse("\n".join(map(str, given))) if given else self.default
        return tuple(given) if self.repeats else given[0] if given else self.default
