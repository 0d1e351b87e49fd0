"""The one module that Lite is given: a wrapper for each function in the registry, and the payload that they call."""

import hashlib
import textwrap
from importlib import metadata
from pathlib import Path
from string import Template

from lsqsheet.functions import OPTIONS_HELP, REGISTRY, Function
from lsqsheet.hosts.excel.macros import OPTION_PAIRS
from lsqsheet.hosts.lite.payload import ENTRY, payload

# xlwings refuses a function with both optional arguments and *args, so each option has its own pair of arguments.
_OPTION_ARGUMENTS = [f"{part}{pair}" for pair in range(1, OPTION_PAIRS + 1) for part in ("name", "value")]


def module_source() -> str:
    packed = payload()
    return Template(Path(__file__).with_name("main.py.in").read_text(encoding="utf-8")).substitute(
        version=metadata.version("lsqsheet"),
        options_help=ascii(OPTIONS_HELP),
        functions="\n\n\n".join(map(_wrapper, REGISTRY.values())),
        package=f"lsqsheet_{hashlib.sha256(packed.encode()).hexdigest()[:12]}",
        entry=ENTRY,
        payload=packed,
    )


def _wrapper(function: Function) -> str:
    parameters = [f"{each.name}=None" if each.optional else each.name for each in function.arguments]
    parameters += [f"{name}=None" for name in _OPTION_ARGUMENTS]
    names = [*(each.name for each in function.arguments), *_OPTION_ARGUMENTS]
    return "\n".join(
        [
            "@func",
            "@_takes_cells(",
            *(f"    {each.name}={each.help!a}," for each in function.arguments),
            ")",
            f"def {function.name}(",
            _listed(parameters, indent=4),
            "):",
            f"    {function.summary!a}",
            "    return _lsqsheet().call(",
            _listed([f'"{function.name}"', *names], indent=8),
            "    )",
        ]
    )


def _listed(items: list[str], indent: int) -> str:
    return textwrap.indent(textwrap.fill(", ".join(items), 100), " " * indent)
