"""`lsqsheet fit` and `lsqsheet compare`."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, Any, BinaryIO

import click
import numpy as np

from lsqsheet.analysis import fits
from lsqsheet.analysis.groups import is_grouped
from lsqsheet.analysis.new_values import in_order, read_values
from lsqsheet.analysis.plates import Unknown, analyse_plate
from lsqsheet.analysis.request import Request
from lsqsheet.arrays import Floats
from lsqsheet.cli import records
from lsqsheet.cli.flags import FORCE, all_of, once, option_flags, typed_options, with_suffix
from lsqsheet.cli.terminal import say
from lsqsheet.errors import CellRefusal, LsqError
from lsqsheet.fitting import PRESETS
from lsqsheet.grid import Grid
from lsqsheet.hosts.files import read_grid, writing
from lsqsheet.reading.observations import Column, Observations

if TYPE_CHECKING:
    from lsqsheet.sheets.description import Sheet


_PRESET_LIST = "\b\nPresets:\n" + "\n".join(
    f"  {name:20}{preset.summary}\n  {'':22}{preset.formula}" for name, preset in PRESETS.items()
)


_FILE_FLAGS = all_of(
    click.argument("file"),
    once("--sheet", metavar="NAME", help="The sheet of a workbook that holds the data."),
    once("--range", "area", metavar="A1", help="The cells that hold the data, such as B2:C19."),
    click.option("--json", "as_json", is_flag=True, help="Print JSON instead of tables."),
    once("-o", "--output", type=Path, metavar="OUT.xlsx", help="Also write a workbook with formulas and charts."),
    FORCE,
)


@click.command(epilog=_PRESET_LIST, short_help="Fit a model to the data in a file.")
@once("--model", default="line", metavar="M", help='A preset, or a formula such as "a*b^x+c".  [default: line]')
@once(
    "--versus",
    metavar="M",
    help="A second model for the residual table. By default the best line for a curve, endpoints for a line, "
    "and the mean for several x.",
)
@option_flags("reading", "fit", "groups", "predictions")
@click.option(
    "--predict", multiple=True, metavar="X", help="Give y at this x; with several, as wt=3,hp=150. Repeatable."
)
@click.option("--inverse", multiple=True, metavar="Y", help="Give the x at which the fit reaches this y. Repeatable.")
@click.option(
    "--diagnostics", is_flag=True, help="Give each point's leverage, studentized residual and Cook's distance."
)
@click.option("--worksheet", is_flag=True, help="With -o: write an exercise for a class, and its key.")
@click.option("--calibration", is_flag=True, help="With -o: write a standard curve, and read back the rows with no x.")
@_FILE_FLAGS
def fit(model: str, versus: str | None, predict: Sequence[str], inverse: Sequence[str], **given: Any) -> None:
    """Fit a model to the data in FILE: CSV or other text, xlsx, xls, xlsb or ods, or - for standard input.

    Two columns are x and y. With more, y is the last, and you are asked if the table leaves a doubt. In a formula,
    predictors are x, or x1, x2, ..., or headers. Every other name is a parameter, and none needs a starting value.

    \b
    lsqsheet fit pasta.csv --model "a*b^x+c" --predict 2300 --inverse 100 -o pasta.xlsx
    """
    request = Request(model, versus, typed_options(given))
    mean = request.value("limits") == "mean"
    _check_sheet_flags(request, given)
    if is_grouped(request):
        _fit_groups(request, predict, inverse, given)
        return
    with _output(given) as stream:
        grid = _grid(given)
        found, unknowns = analyse_plate(grid, request) if given["calibration"] else (fits.analyse(grid, request), [])
        xs, ys = _asked(predict, inverse, found.observations)
        answers = records.answers(found, xs, ys, mean)
        if request.versus:
            _ = found.versus  # A second model that cannot be fitted is refused before anything is printed.
        if stream:
            from lsqsheet.cli.progress import render_with_progress

            render_with_progress(_sheets(found, xs, ys, unknowns, given), stream)
    if given["as_json"]:
        say(records.fit_json(found, answers, given["diagnostics"]))
    else:
        from lsqsheet.cli.display import show_fit

        show_fit(found, answers, given["diagnostics"], given["output"])


def _check_sheet_flags(request: Request, given: dict[str, Any]) -> None:
    flags = [f"--{name}" for name in ("worksheet", "calibration") if given[name]]
    if len(flags) > 1:
        raise LsqError("--worksheet and --calibration make different workbooks; choose one.")
    if flags and given["output"] is None:
        raise LsqError(f"{flags[0]} makes a workbook; name it, as in -o {flags[0][2:]}.xlsx.")
    if flags and is_grouped(request):
        raise LsqError(f"{flags[0]} is for one set of points; leave out --by.")


def _sheets(
    found: fits.Analysis, xs: Floats, ys: Floats, unknowns: list[Unknown], given: dict[str, Any]
) -> list[Sheet]:
    from lsqsheet.sheets.calibration import calibration_sheets
    from lsqsheet.sheets.reports import report_sheets
    from lsqsheet.sheets.worksheet import worksheet_sheets

    if given["worksheet"]:
        return worksheet_sheets(found)
    if given["calibration"]:
        return calibration_sheets(found, [*unknowns, *(Unknown("", (y,)) for y in ys.tolist())])
    return report_sheets(found, predict=xs, inverse=ys)


def _fit_groups(request: Request, predict: Sequence[str], inverse: Sequence[str], given: dict[str, Any]) -> None:
    from lsqsheet.cli import grouped

    with _output(given) as stream:
        found = grouped.analyse_with_progress(_grid(given), request)
        xs, ys = _asked(predict, inverse, found.observations)
        answers = grouped.group_answers(found, xs, ys, request.value("limits") == "mean")
        if stream:
            from lsqsheet.cli.progress import render_with_progress
            from lsqsheet.sheets.reports import groups_sheets

            render_with_progress(groups_sheets(found, predict=xs, inverse=ys), stream)
    if given["as_json"]:
        say(grouped.groups_json(found, answers, given["diagnostics"]))
    else:
        grouped.show_groups(found, answers, given["diagnostics"], given["output"])


@click.command(epilog=_PRESET_LIST, short_help="Rank several models of the data in a file.")
@click.option(
    "--model", "--models", "models", multiple=True, metavar="M", help="A preset or formula to rank. Repeatable."
)
@option_flags("reading", "fit")
@_FILE_FLAGS
def compare(models: Sequence[str], **given: Any) -> None:
    """Fit several models to the data in FILE and rank them by AICc, best first.

    Without --model, every preset that suits the data is tried. FILE and the columns are read as by `lsqsheet fit`.
    """
    with _output(given) as stream:
        ranked = fits.compare(_grid(given), Request(options=typed_options(given)), models)
        if stream:
            from lsqsheet.cli.progress import render_with_progress
            from lsqsheet.sheets.reports import compare_sheet

            render_with_progress([compare_sheet(ranked)], stream)
    if given["as_json"]:
        say(records.comparison_json(ranked))
        for note in ranked.notes:
            say(note, aside=True)
    else:
        from lsqsheet.cli.display import show_comparison

        show_comparison(ranked, given["output"])


def _source(given: dict[str, Any]) -> Path | None:
    return None if given["file"] == "-" else Path(given["file"])


def _grid(given: dict[str, Any]) -> Grid:
    return read_grid(_source(given), sheet=given["sheet"], area=given["area"])


def _output(given: dict[str, Any]) -> AbstractContextManager[BinaryIO | None]:
    if given["output"] is None:
        return nullcontext()
    return writing(with_suffix(given["output"], ".xlsx"), force=given["force"], inputs=[_source(given)])


def _asked(predict: Sequence[str], inverse: Sequence[str], observations: Observations) -> tuple[Floats, Floats]:
    return _new_values("--predict", predict, observations.x), _new_values("--inverse", inverse, [observations.y])[:, 0]


def _new_values(option: str, texts: Sequence[str], like: Sequence[Column]) -> Floats:
    """A row for each use of the option, read as cells under these columns would be."""
    rows = []
    for text in texts:
        try:
            rows.append(read_values(Grid.from_rows([in_order(text, like)]), like)[0])
        except CellRefusal as refusal:  # Its own place and advice are for a cell.
            form = "a date as 2027-03-01" if any(column.kind != "number" for column in like) else "a number as 1234.5"
            advice = f"; write {form}" if refusal.advice else ""
            raise LsqError(f"{option} has {refusal.content}, {refusal.cause}{advice}.") from None
    return np.reshape(rows, (len(texts), len(like)))
