"""What the user asked for, as it was typed. Every interface makes one of these, and knows no option by name."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from lsqsheet.analysis.options import OPTIONS, Concern, Typed, options_for
from lsqsheet.grid import Grid
from lsqsheet.reading.observations import Choice


@dataclass(frozen=True)
class Request:
    """`options` holds, by name, what was given once or several times. An `origin` of None is chosen automatically."""

    model: str = "line"
    versus: str | None = None
    options: Mapping[str, Typed | Sequence[Typed] | None] = field(default_factory=dict)
    origin: float | None = None

    def given(self, name: str) -> list[Typed]:
        """Empty text counts as not given, as an empty box or cell does."""
        found = self.options.get(name) or ()
        several = [found] if isinstance(found, str | Grid) else found
        return [each for each in several if isinstance(each, Grid) or each.strip()]

    def text(self, name: str) -> str | None:
        """An option that takes no range, as one text that gives the same value."""
        return "\n".join(map(str, self.given(name))) or None

    def value(self, name: str) -> Any:
        option = OPTIONS[name]
        return option.value(self.given(name) if name in self.options else ())

    def keywords(self, concern: Concern) -> dict[str, Any]:
        """The values of the options of this concern that were given."""
        given = (option for option in options_for(concern) if option.name in self.options and self.given(option.name))
        return {option.keyword: self.value(option.name) for option in given}

    @property
    def columns(self) -> Choice:
        return Choice(**self.keywords("reading"))
