"""The boxes of Excel's ribbon and of Calc's dialog: one for each model, and one for each option."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from lsqsheet.analysis.options import OPTIONS, Option, options_for
from lsqsheet.analysis.request import Request
from lsqsheet.errors import Answer, LsqError, Question, listed
from lsqsheet.fitting import PRESETS

# The headings that the boxes stand under, the most used first.
MODEL, COLUMNS, OTHER_OPTIONS = SECTIONS = "Model", "Columns", "Options"
AUTOMATIC = "(automatic)"  # The first entry of a picker's list, which empties it.


@dataclass(frozen=True)
class Control:
    label: str
    tip: str


@dataclass(frozen=True)
class InputBox(Control):
    """Somewhere to type, with a list to pick from. A switch is ticked instead, and then holds "TRUE"."""

    section: str
    choices: tuple[str, ...] = ()
    is_switch: bool = False


def _box(option: Option) -> InputBox:
    several = "Separate several with semicolons."
    tip = option.help.replace("Repeat it for several.", several)
    tip += f" {several}" if option.repeats and several not in tip else ""
    return InputBox(option.title, tip, OTHER_OPTIONS if option.parse else COLUMNS, option.choices, option.is_switch)


BOXES = {
    "model": InputBox(
        "Model", "Pick a preset, or type a formula such as a*b^x+c. Empty means a straight line.", MODEL, (*PRESETS,)
    ),
    "versus": InputBox(
        "Versus",
        "A second model to set beside the first, such as y = x - 3. Empty means the best line for a curve, "
        "and a line of your own for a line.",
        MODEL,
        (*PRESETS,),
    ),
    **{option.name: _box(option) for option in options_for("reading", "fit", "groups")},
}


def by_section(names: Iterable[str]) -> dict[str, list[str]]:
    sections: dict[str, list[str]] = {section: [] for section in SECTIONS}
    for name in names:
        sections[BOXES[name].section].append(name)
    return {section: members for section, members in sections.items() if members}


def as_request(typed: Mapping[str, str]) -> Request:
    """`typed` has the text of some boxes, by their names."""
    options = {name: _values(OPTIONS[name], text) for name, text in typed.items() if name in OPTIONS}
    return Request(typed.get("model", "").strip() or "line", typed.get("versus", "").strip() or None, options)


def _values(option: Option, text: str) -> list[str]:
    """A box cannot be repeated, so semicolons part its values. One in brackets belongs to a header or a formula."""
    return [value.strip() for value in (re.split(r";(?![^()]*\))", text) if option.repeats else [text])]


def refusal_for_boxes(refusal: LsqError) -> str:
    """A question's answers become what to put in which box."""
    if not isinstance(refusal, Question):
        return str(refusal)
    return f"{refusal.doubt}: {', or '.join(map(_in_boxes, refusal.answers))}."


def _in_boxes(answer: Answer) -> str:
    values: dict[str, list[str]] = {}
    for name, value in answer:
        values.setdefault(name, []).append(value)
    typed = [
        f'"{"; ".join(each)}" in {BOXES[name].label}' for name, each in values.items() if not BOXES[name].is_switch
    ]
    ticks = [f"a tick in {BOXES[name].label}" for name in values if BOXES[name].is_switch]
    return f"put {listed([*typed, *ticks])}"
