"""Notices a result that has been typed over, and a cell that has been cut from the row whose formulas read it.

A formula is only checked to be one still. Working it out again would raise false alarms, as a saved value has fewer
digits than a fresh one. What Python stored is compared with what the record kept.

A reader may delete rows and columns that are not wanted. So each check lies in the row that it is about, and passes
if its cell has gone.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence

import numpy as np

from lsqsheet.sheets.addresses import letter, position
from lsqsheet.sheets.description import IS_FORMULA, Cell, Item, Run
from lsqsheet.sheets.pieces.sentences import Phrase, quoted
from lsqsheet.sheets.pieces.table import DataTable
from lsqsheet.sheets.reports.blocks import ReportParts
from lsqsheet.sheets.reports.record import MOST_TESTED
from lsqsheet.sheets.reports.status import Fault

FORMULA_LOST: Fault = (
    "damaged_row>0",
    quoted("In row ") + Phrase("damaged_row", "0") + " a formula has been typed over, or a cell has been cut. "
    "Undo that, and move data by copying.",
)
RESULT_LOST: Fault = ("changed_row>0", "A stored result has been typed over or moved. Undo that.")


def guard(parts: ReportParts, items: Sequence[Item]) -> None:
    """Define the names that those faults read, for a sheet that shows these items. Sentences are the reader's own."""
    table, hidden_cells = parts.table, parts.hidden_cells
    formulas = defaultdict(list)
    for cell in items:
        if isinstance(cell, Cell) and cell.formula and cell.span == 1 and position(cell.at)[0] <= table.totals:
            formulas[position(cell.at)[0]].append(f"OR(ISERROR({cell.at}),{IS_FORMULA}({cell.at}))")
    column = _name_last_failure(parts, "damaged_row", formulas)
    each_row = _row_check(table, [run for run in items if isinstance(run, Run) and run.formula])
    hidden_cells.add(Run(f"{column}{table.first}", table.count, np.zeros(table.count), formula=each_row, shared=True))
    _name_last_failure(parts, "changed_row", parts.record.checks)


def _name_last_failure(parts: ReportParts, name: str, checks: Mapping[int, Sequence[str]]) -> str:
    """Of a hidden column that has 0 in each row, or the row's number if one of its checks fails. Returns its letter."""
    column = parts.hidden_cells.spare_column()
    for row, conditions in checks.items():
        passed = ",".join(f"IFERROR({condition},TRUE)" for condition in conditions)
        parts.hidden_cells.add(Cell(f"{column}{row}", 0, formula=f"IF(AND({passed}),0,ROW())"))
    parts.hidden_cells.named(name, 0, f"MAX({column}1:{column}{parts.table.totals + 1})")
    return column


def _row_check(table: DataTable, runs: Sequence[Run]) -> str:
    """0, or the row's number. A reference follows a cell that is cut, and so tells where it has gone."""
    starts = [position(run.at) for run in runs]
    results = [letter(column) for row, column in starts if row == table.first and column > 1]
    inputs = [column for column, _ in table.sources.values()][-MOST_TESTED:]
    tests = {at: f"COLUMN({at}{{row}})=COLUMN(${at}${table.header})" for at in inputs}
    tests |= {at: f"{IS_FORMULA}({at}{{row}})" for at in results}
    checks = (
        f"IF(ISERROR({at}{{row}}),TRUE,AND({test},ROW({at}{{row}})=ROW({table.cell('D')})))"
        for at, test in tests.items()
    )
    return f"IF(AND({','.join(checks)}),0,ROW())"
