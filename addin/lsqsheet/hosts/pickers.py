"""What the boxes for columns offer for a selection, and which columns a fit would take."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from lsqsheet.analysis.groups import is_grouped
from lsqsheet.analysis.options import OPTIONS
from lsqsheet.analysis.preview import preview_columns
from lsqsheet.analysis.request import Request
from lsqsheet.errors import LsqError, Question, listed
from lsqsheet.grid import Grid
from lsqsheet.hosts.boxes import AUTOMATIC, BOXES, COLUMNS, as_request, by_section, refusal_for_boxes

TO_CHOOSE = "(choose)"
_MOST_HEADERS = 400  # A list in the ribbon holds 1,000 entries. Other columns can be typed.


@dataclass(frozen=True)
class Picker:
    shown: str  # While the box is empty.
    entries: tuple[str, ...]


@dataclass(frozen=True)
class Pickers:
    boxes: Mapping[str, Picker]
    sentence: str  # What would be fitted, or why nothing would.
    asked: tuple[str, ...]  # If that is a question, the boxes that would answer it.


def pickers(grid: Grid, typed: Mapping[str, str]) -> Pickers:
    request = as_request(typed)
    try:
        found = preview_columns(grid, request)
    except LsqError as refusal:  # Of what was typed. The lists are still of use.
        found = replace(preview_columns(grid, Request()), x=(), y=(), refusal=refusal)
    taken = {"x": found.x, "y": found.y}
    question = found.refusal if isinstance(found.refusal, Question) else None
    asked = tuple(dict.fromkeys(name for answer in question.answers for name, _ in answer)) if question else ()
    boxes = {
        name: Picker(
            TO_CHOOSE if name in asked else f"({'; '.join(taken[name])})" if taken.get(name) else "",
            _entries(name, [str(each) for each in request.given(name)], found.headers),
        )
        for name in by_section(BOXES)[COLUMNS]
    }
    if found.refusal:
        return Pickers(boxes, refusal_for_boxes(found.refusal), asked)
    against = listed(found.x or ["the order of the rows"])
    manner = f", in groups by {listed(map(str, request.given('by')))}" if is_grouped(request) else ""
    return Pickers(boxes, f"This will fit {listed(found.y)} against {against}{manner}.", ())


def _entries(name: str, chosen: Sequence[str], headers: Sequence[str]) -> tuple[str, ...]:
    """A pick replaces the text, so a box that takes several columns also lists those it has with each of the rest."""
    several = OPTIONS[name].repeats and chosen and set(chosen) <= set(headers)
    more = ["; ".join([*chosen, header]) for header in headers if header not in chosen] if several else []
    return AUTOMATIC, *headers[:_MOST_HEADERS], *more[:_MOST_HEADERS], *BOXES[name].choices
