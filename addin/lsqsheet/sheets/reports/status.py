"""The status cell: OK, or the first reason not to trust the sheet."""

from collections.abc import Iterator, Sequence

from lsqsheet.sheets.description import Cell, DefinedName, Highlight, Item
from lsqsheet.sheets.pieces.hidden import HiddenCells
from lsqsheet.sheets.pieces.sentences import quoted
from lsqsheet.sheets.pieces.table import ANY_NUMBER, DataTable
from lsqsheet.sheets.reports.charts import MOST_POINTS
from lsqsheet.sheets.styles import GOOD, LABEL, WARNING

Fault = tuple[str, str]  # A condition, and what to say when it holds or cannot be worked out.

TOO_FEW = "Too few points are left, or all have the same x."


def status(row: int, faults: Sequence[Fault], span: int = 8) -> Iterator[Item]:
    phrase = quoted("OK")
    for condition, sentence in reversed(faults):
        phrase = quoted(sentence).when(f"IFERROR({condition},TRUE)", False, phrase)
    yield Cell(f"A{row}", "Status", LABEL)
    yield phrase.cell(f"B{row}", span=span)
    yield DefinedName("fit_status", f"B{row}")
    yield Highlight(f"B{row}", f'$B${row}="OK"', GOOD)
    yield Highlight(f"B{row}", f'$B${row}<>"OK"', WARNING)


def data_faults(table: DataTable) -> list[Fault]:
    columns = [column for column, given in table.sources.values() if given.formula is None]
    bodies = ",".join(table.area(column) for column in columns)
    faults = [
        (
            f"COUNTA({bodies})-COUNT({bodies})>{len(columns)}",
            "A cell among the data holds text or an error. Type a number there, or clear it.",
        )
    ]
    if table.weights:
        area = table.area(table.column("J"))
        faults.append(
            (f'COUNTIF({area},"<=0")>0', "A weight or sigma is not above zero. Correct it, or clear its row.")
        )
    return faults


def row_fault(table: DataTable, results: str) -> Fault:
    """Counting down to the totals finds a row that was inserted anywhere, even below the blank one."""
    columns = [column for column, given in table.sources.values() if given.formula is None]
    criteria = ",".join(f"{column}{table.header}:{column}{table.totals},{ANY_NUMBER}" for column in columns)
    counts = ",".join(f"COUNT({table.area(table.column(column))})" for column in results)
    return (
        f"COUNTIFS({criteria})-1>MIN({counts})",
        "A row has numbers but no result. Start a new row as a copy of another, and keep x in the model's domain.",
    )


def chart_faults(table: DataTable, hidden_cells: HiddenCells) -> list[Fault]:
    """Filling the visible formulas into a new row leaves out the hidden ones that the charts read."""
    if table.count > MOST_POINTS:
        return []
    return [
        (
            f"COUNT({table.area(hidden_cells.column(1))})<COUNT({table.area(table.column('D'))})",
            "The numbers are right, but a chart lacks a new row. Copy a whole row onto it, then type its numbers.",
        )
    ]
