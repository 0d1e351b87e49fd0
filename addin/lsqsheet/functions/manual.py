"""The reference for the functions and presets, made from their records: Markdown for the manual, HTML for Help."""

import sys

from lsqsheet.analysis.options import OPTIONS
from lsqsheet.analysis.statistics import DETECTION_LIMITS, FURTHER_STATISTICS, STATISTICS
from lsqsheet.fitting import PRESETS
from lsqsheet.functions import REGISTRY, Argument


def markdown_table(headers: tuple[str, ...], rows: list[tuple[str, ...]]) -> str:
    return "\n".join(f"| {' | '.join(row)} |" for row in (headers, ("---",) * len(headers), *rows))


def presets_table() -> str:
    rows: list[tuple[str, ...]] = [(f"`{name}`", f"`{each.formula}`", each.summary) for name, each in PRESETS.items()]
    return markdown_table(("preset", "formula", "what it is"), rows)


def options_table() -> str:
    return markdown_table(("name", "value"), [(f"`{name}`", option.help) for name, option in OPTIONS.items()])


def functions_page() -> str:
    parts = [
        "# Worksheet functions",
        "Results spill in Excel 2021 and later. In an older Excel, and in Calc, select the cells first and press "
        "Ctrl+Shift+Enter. They have not been run in real Excel. The examples have x in B2:B6 and y in C2:C6.",
        "A failure is a `#VALUE!` that IFERROR catches. To see what to mend, give LSQ_FIT the same data, model and "
        "options: it puts a sentence beside the error.",
    ]
    described: set[Argument] = set()
    for function in REGISTRY.values():
        arguments = [f"- `{each.name}`: {each.help}" for each in function.arguments if each not in described]
        described.update(function.arguments)
        parts += [f"## {function.name}", f"`{function.signature}`", f"{function.summary} {function.details}"]
        parts += ["\n".join([*arguments, f"- Example: `{function.example}`"])]
    statistics = STATISTICS | FURTHER_STATISTICS | DETECTION_LIMITS
    parts += [
        "## Options",
        'Options come last, in pairs: `=LSQ_FIT(C2:C6, "line", "x", B2:B6, "weights", "1/x^2")`. A range can stand '
        "for a column, or hold names beside values. Each is also a flag, such as `--sigma-x`, and all but the last two "
        "are boxes beside the buttons.",
        options_table(),
        "## Statistics",
        "LSQ_STAT takes these names, or LSQ_FIT's labels.",
        markdown_table(("name", "meaning"), [(f"`{name}`", each.meaning) for name, each in statistics.items()]),
        "## Presets",
        presets_table(),
    ]
    return "\n\n".join(parts) + "\n"


if __name__ == "__main__":
    sys.stdout.buffer.write(functions_page().encode())
