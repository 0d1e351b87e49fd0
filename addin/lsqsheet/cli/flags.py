"""The table of options as flags, and a question's answers in those flags."""

import os
import shlex
import subprocess
from collections.abc import Callable, Mapping
from functools import reduce
from pathlib import Path
from typing import Any

import click

from lsqsheet.analysis.options import OPTIONS, Concern, Option, Typed, options_for
from lsqsheet.errors import Answer, LsqError

Command = Callable[..., None]
Decorator = Callable[[Command], Command]

FORCE = click.option("--force", is_flag=True, help="Replace the output if it exists. The input is never replaced.")


def all_of(*decorators: Decorator) -> Decorator:
    return lambda command: reduce(lambda inner, decorator: decorator(inner), reversed(decorators), command)


def once(*declarations: str, default: Any = None, **attributes: Any) -> Decorator:
    """A flag that is no option of the table. Given twice, click would take the last in silence."""

    def only(context: click.Context, flag: click.Parameter, values: tuple[Any, ...]) -> Any:
        if len(values) > 1:
            raise LsqError(f"{flag.opts[-1]} is given twice; remove one.")
        return values[0] if values else default

    return click.option(*declarations, multiple=True, callback=only, **attributes)


def with_suffix(path: Path, suffix: str) -> Path:
    if path.suffix.lower() != suffix:
        raise LsqError(f"The output '{path}' would not open under that name; give one that ends in {suffix}.")
    return path


def option_flags(*concerns: Concern) -> Decorator:
    return all_of(*map(_flag, options_for(*concerns)))


def _flag(option: Option) -> Decorator:
    if option.is_switch:
        return click.option(option.flag, _parameter(option), flag_value="TRUE", default="", help=option.help)
    metavar = "TEXT" if option.parse else "COLUMN"
    return click.option(option.flag, _parameter(option), multiple=True, metavar=metavar, help=option.help)


def _parameter(option: Option) -> str:
    return "option_" + option.name.replace(" ", "_")


def typed_options(given: Mapping[str, Any]) -> dict[str, Typed]:
    """What was given for each option, among all of a command's parameters."""
    return {name: given[_parameter(option)] for name, option in OPTIONS.items() if given.get(_parameter(option))}


def as_flags(answer: Answer) -> str:
    """The words to add to a command, quoted for this system's shell."""
    words = []
    for name, value in answer:
        words += [OPTIONS[name].flag] if OPTIONS[name].is_switch else [OPTIONS[name].flag, value]
    return subprocess.list2cmdline(words) if os.name == "nt" else shlex.join(words)
