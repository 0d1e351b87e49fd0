"""What the extension can ask of the worker. Each job hands Calc's cells to the code that Excel's add-in uses too."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

from lsqsheet.functions import REGISTRY
from lsqsheet.hosts.areas import joined
from lsqsheet.hosts.calc.values import CalcRange, argument, first_year, grid, result
from lsqsheet.hosts.formats import refuse_text_dates

Progress = Callable[[int, int], None]


def function(_: Progress, name: str, arguments: Sequence[Any]) -> object:
    entry, given = REGISTRY[name], [*map(argument, arguments)]
    refuse_text_dates(given, first_year(arguments))
    while len(given) > len(entry.arguments) and given[-1] is None:
        given.pop()
    for place, declared in enumerate(entry.arguments):
        # Calc turns a reference to one blank cell into 0. As a model, that can only mean that none was given.
        if declared.optional and given[place] == 0:
            given[place] = None
    return result(entry.call(*given))


def report(progress: Progress, button: str, areas: Sequence[CalcRange], typed: Mapping[str, str], path: str) -> None:
    from lsqsheet.hosts.commands import write_report

    selection = joined([grid(area) for area in areas])
    write_report(button, selection, Path(path), typed, progress, first_year=first_year(areas))


def preview(_: Progress, areas: Sequence[CalcRange], typed: Mapping[str, str]) -> object:
    from lsqsheet.hosts.pickers import pickers

    return asdict(pickers(joined([grid(area) for area in areas]), typed))


def free_name(_: Progress, wanted: str, taken: Sequence[str]) -> str:
    from lsqsheet.hosts.commands import free_sheet_name

    return free_sheet_name(wanted, taken)


def refit(_: Progress, sheet: CalcRange) -> object:
    """Each run has its top row, its column, and either its rows or a formula and whether that is an array's."""
    from lsqsheet.hosts.commands import refit_runs

    return [
        (row, column, result([[value] for value in content]), None)
        if isinstance(content, list)
        else (row, column, f"={content.text.replace(',', ';')}", content.array)
        for row, column, content in refit_runs(grid(sheet))
    ]


def template(_: Progress, name: str, path: str) -> None:
    from lsqsheet.sheets.templates import write_template

    with Path(path).open("wb") as stream:
        write_template(name, stream)


JOBS: Mapping[str, Callable[..., object]] = {
    job.__name__: job for job in (function, report, preview, free_name, refit, template)
}
