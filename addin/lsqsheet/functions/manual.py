"""The reference for the functions and presets, made from their records: Markdown for the manual, HTML for Help."""

import sys

from lsqsheet.analysis.options import OPTIONS
from lsqsheet.analysis.statistics import DETECTION_LIMITS, FURTHER_STATISTICS, STATISTICS
from lsqsheet.fitting import PRESETS
from lsqsheet.functions import REGISTRY


def markdown_table(headers: tuple[str, ...], rows: list[tuple[str, ...]]) -> str:
    return "\n".join(f"| {' | '.join(row)} |" for row in (headers, ("---",) * len(headers), *rows))


def presets_table() -> str:
    rows: list[tuple[str, ...]] = [(f"`{name}`", f"`{each.formula}`", each.summary) for name, each in PRESETS.items()]
    return markdown_table(("preset", "formula", "what it is"), rows)


def options_table() -> str:
    rows: list[tuple[str, ...]] = [
        (f'`"{name}"`', "" if option.concern == "cells" else f"`{option.flag}`", option.help)
        for name, option in OPTIONS.items()
    ]
    return markdown_table(("in a cell", "flag", "value"), rows)


def functions_page() -> str:
    parts = [
        "# Worksheet functions",
        "A result of several cells spills in Excel 2021 and later. In an older Excel, and in Calc, select the cells "
        "first and enter the formula with Ctrl+Shift+Enter. The examples take x in B2:B6 and y in C2:C6.",
        "A failure is a `#VALUE!` that IFERROR catches. LSQ_FIT, LSQ_TABLE and LSQ_COMPARE put a sentence beside it "
        "that says what to mend. To see why another function failed, give LSQ_FIT the same data, model and options.",
    ]
    for function in REGISTRY.values():
        parts += [
            f"## {function.name}",
            f"`{function.signature}`",
            f"{function.summary} {function.details}",
            markdown_table(("argument", "meaning"), [(f"`{each.name}`", each.help) for each in function.arguments]),
            f"Example: `{function.example}`",
        ]
    parts += [
        "## Options",
        "Options follow the other arguments in pairs, as in SUMIFS: "
        '`=LSQ_FIT(C2:C6, "line", "x", B2:B6, "weights", "1/x^2")`. A range can stand for a column, and a range of '
        "names beside values for `start` or `fixed`. The same options are flags of the command, and boxes beside the "
        "buttons.",
        options_table(),
        "## Statistics",
        'LSQ_FIT lists these down to p of F, and LSQ_STAT takes either the name or the label (so `"r2"` works too).',
        markdown_table(
            ("name", "label", "meaning"),
            [
                (f'`"{name}"`', each.label, each.meaning)
                for name, each in (STATISTICS | FURTHER_STATISTICS | DETECTION_LIMITS).items()
            ],
        ),
        "## Presets",
        'A model is one of these names, or any formula in x, such as `"a*EXP(-x/tau) + c"`. Every other name in a '
        "formula is a parameter, and none needs a starting value.",
        presets_table(),
    ]
    return "\n\n".join(parts) + "\n"


if __name__ == "__main__":
    sys.stdout.buffer.write(functions_page().encode())
