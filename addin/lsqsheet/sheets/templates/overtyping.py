"""Notices a formula that has been typed over or cut, so that the status is never OK beside somebody's own number.

Each formula on a visible sheet is written again among the steps, and compared there with what its cell shows. A
table's arithmetic is only checked to be formulas still, and in place. One check covers a whole row, so an edit can make
it work out afresh what the row has kept from a saved file, whose numbers have fewer digits.
"""

import re
from collections.abc import Iterable, Iterator

from lsqsheet.sheets.addresses import absolute, letter, position
from lsqsheet.sheets.description import IS_FORMULA, ROW_MARK, Cell, DefinedName, Run, Sheet
from lsqsheet.sheets.styles import INPUT
from lsqsheet.sheets.templates.steps import Steps, sentence

_FETCH = re.compile(r"\w+![A-Z]+\{row[-+\d]*\}")
_OPERAND = re.compile(r'"[^"]*"|(?<![\w!:$])(?:(?P<reference>\$?[A-Z]{1,2}\$?\d+)|[a-z]\w*)')


def guard_formulas(steps: Steps, sheets: Iterable[Sheet]) -> None:
    """Add `status`: the verdict, unless a formula on these sheets is no longer there."""
    places = []
    for sheet in sheets:
        checks = {
            f"{sheet.name}!{cell.at}": f"IFERROR(IF({_intact(sheet, cell.at, cell.formula)},1,0),1)"
            for cell in sheet.each(Cell)
            if cell.formula and cell.style.fill != INPUT.fill and "status" not in cell.formula
        }
        labels, results = steps.lines(checks)
        places.append(f'IFERROR(INDEX({labels},MATCH(0,{results},0)),"")')
        if runs := [run for run in sheet.each(Run) if run.formula]:
            places.insert(0, _first_changed_row(steps, sheet, runs))
    found = '""'
    for place in reversed(places):
        found = f'IF({place}="",{found},{place})'
    steps.value("typed_over", found)
    advice = sentence("<typed_over> has been typed over or cut: undo that, and type only in yellow cells.")
    steps.value("status", f'IF(verdict<>"OK",verdict,IF(typed_over="","OK",{advice}))')


def _first_changed_row(steps: Steps, sheet: Sheet, runs: list[Run]) -> str:
    """A sheet's runs are one table, whose first row is checked in row 2 of the steps."""
    lower = position(runs[0].at)[0] - 2
    checks = (check for run in runs for check in _row_checks(sheet, run))
    formula = ROW_MARK.sub(lambda row: f"{{row{int(row[1] or 0) + lower:+}}}", ",".join(checks))
    name = f"{sheet.name.lower()}_intact"
    steps.column(name, f"IFERROR(IF(AND({formula}),1,0),0)", runs[0].count)
    return f'IFERROR("Row "&(MATCH(0,{name},0)+{lower + 1})&" of {sheet.name}","")'


def _row_checks(sheet: Sheet, run: Run) -> Iterator[str]:
    row, column = position(run.at)
    at = f"{letter(column)}{{row}}"
    cell, header = f"{sheet.name}!{at}", absolute(f"{letter(column)}{row - 1}", sheet.name)
    yield f"ROW({cell})=ROW({sheet.name}!A{{row}}),COLUMN({cell})=COLUMN({header})"
    is_fetched = run.formula and _FETCH.fullmatch(run.formula)
    yield f"{cell}={run.formula}" if is_fetched else f"{IS_FORMULA}({cell})"


def _intact(sheet: Sheet, at: str, formula: str) -> str:
    """The comparison, as it must be written on another sheet."""
    own = {name.name: absolute(name.area, sheet.name) for name in sheet.each(DefinedName) if not name.workbook}

    def from_outside(operand: re.Match[str]) -> str:
        return f"{sheet.name}!{operand[0]}" if operand["reference"] else own.get(operand[0], operand[0])

    return _OPERAND.sub(from_outside, f"{at}=({formula})")
