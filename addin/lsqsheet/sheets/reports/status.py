"""The status cell: OK, or the first reason not to trust the sheet."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from lsqsheet.sheets.description import Cell, DefinedName, Height, Highlight, Item
from lsqsheet.sheets.pieces.hidden import HiddenCells
from lsqsheet.sheets.pieces.sentences import Phrase, quoted
from lsqsheet.sheets.pieces.table import ANY_NUMBER, DataTable, row_points
from lsqsheet.sheets.styles import QUIET, WARNING

Fault = tuple[str, str | Phrase]  # A condition, and what to say when it holds or cannot be worked out.

TOO_FEW = "Too few points are left, or all have the same x."
CHANGED = ("up_to_date=0", "The data no longer match the stored estimates. Press Refit, or fit them again.")
OLD_FIT = "The old fit: press Refit"  # In a legend, since a chart can be copied without the status cell.


def status(row: int, faults: Sequence[Fault], span: int) -> Iterator[Item]:
    """OK is quiet, and anything else is loud. The row has room for two lines."""
    phrase = quoted("OK")
    for condition, sentence in reversed(faults):
        said = quoted(sentence) if isinstance(sentence, str) else sentence
        phrase = said.when(f"IFERROR({condition},TRUE)", False, phrase)
    yield Cell(f"A{row}", "Status", QUIET)
    yield phrase.cell(f"B{row}", replace(QUIET, align="left", wrap=True), span)
    yield DefinedName("fit_status", f"B{row}")
    yield Highlight(f"B{row}", f'$B${row}<>"OK"', WARNING)
    yield Height(row, row_points(2))


def data_faults(table: DataTable, typed: Sequence[str] = ()) -> list[Fault]:
    """`typed` are the areas in which the data are typed, headers and all, if not the table's own."""
    typed = typed or [table.area(column) for column in _typed_columns(table)]
    faults: list[Fault] = [
        (
            f"COUNTA({','.join(typed)})-COUNT({','.join(typed)})>{len(typed)}",
            "A cell among the data holds text or an error. Type a number there, or clear it.",
        )
    ]
    # A robust fit's own weights may be zero, and so may the sigma of an x that is exact.
    allowed = {"weights": "<=0", "sigmas": "<=0", "given_weights": "<=0", "sigmas_x": "<0"}
    counts = [
        f'COUNTIF({table.area(column)},"{allowed[name]}")'
        for name, (column, given) in table.sources.items()
        if name in allowed and not given.stored
    ]
    if counts:
        faults.append(("+".join(counts) + ">0", "A weight or sigma is not above zero. Correct it, or clear its row."))
    return faults


def row_faults(table: DataTable, results: str, excused: str = "0") -> list[Fault]:
    """Counting down to the totals finds a row that was inserted anywhere, even below the blank one.

    `excused` is a formula for how many rows are meant to have no result.
    """
    columns = _typed_columns(table)
    criteria = ",".join(f"{column}{table.header}:{column}{table.totals},{ANY_NUMBER}" for column in columns)
    totals = f"(COUNT({','.join(f'{column}{table.totals}' for column in columns)})={len(columns)})"
    counts = ",".join(f"COUNT({table.area(table.column(column))})" for column in results)
    return [
        (
            f"COUNTIFS({criteria})-{totals}>MIN({counts})+{excused}",
            "A row has numbers but no result. Start a new row as a copy of another, and keep x in the model's domain.",
        ),
        (f"MAX({counts})>MIN({counts})", "A number has been typed among the results. Clear it."),
    ]


def chart_faults(table: DataTable, hidden_cells: HiddenCells) -> list[Fault]:
    """Filling the visible formulas into a new row leaves out the hidden ones that the charts read."""
    if table.long:
        return []
    return [
        (
            f"COUNT({table.area(hidden_cells.column(1))})<COUNT({table.area(table.column('D'))})",
            "The numbers are right, but a chart lacks a new row. Copy a whole row onto it, then type its numbers.",
        )
    ]


def _typed_columns(table: DataTable) -> list[str]:
    return [column for column, given in table.sources.values() if given.typed]
