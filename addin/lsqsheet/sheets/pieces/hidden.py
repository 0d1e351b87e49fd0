"""Hidden columns for the working that a reader need not see.

It lies beneath all that is visible, because anything beside the table would go when a row of data is deleted.
"""

import re
from collections.abc import Iterator

from lsqsheet.sheets.addresses import absolute, letter
from lsqsheet.sheets.description import Cell, CellValue, DefinedName, Item, Width

MOST_ARGUMENTS = 255  # Of a spreadsheet function.

# Ranges, addresses and defined names, once text and functions' names are passed over.
_OPERAND = re.compile(r'"[^"]*"|[A-Z][A-Z0-9.]*\(|(\$?[A-Z]+\$?\d+(?::\$?[A-Z]+\$?\d+)?|[a-z]\w*)')


def relay(at: str, array_formula: str) -> str:
    """A plain formula for the value of the array formula in `at`, which changes whenever that one's inputs do.

    After LibreOffice loads an xlsx file, an array formula passes on no change until something has read it. What
    depends on it alone would keep its old value after the first edit. So nothing but its relay reads one.
    """
    inputs = list(dict.fromkeys(filter(None, _OPERAND.findall(array_formula))))
    lists = (",".join(inputs[start : start + MOST_ARGUMENTS]) for start in range(0, len(inputs), MOST_ARGUMENTS))
    return at + "".join(f"+0*IFERROR(COUNT({listed}),0)" for listed in lists)


class HiddenCells:
    """Hands out hidden cells from `column` and `row` on. The first column holds labels, and the rest the working."""

    def __init__(self, column: int, row: int) -> None:
        self._left = self._right = column
        self._row = row
        self._items: list[Item] = []

    def column(self, index: int) -> str:
        self._right = max(self._right, self._left + index)
        return letter(self._left + index)

    def spare_column(self) -> str:
        """One beyond all that are in use so far."""
        return self.column(self._right - self._left + 1)

    def rows(self, label: str, count: int = 1) -> int:
        """The first of `count` free rows."""
        self._items.append(Cell(f"{self.column(0)}{self._row}", label))
        self._row += count
        return self._row - count

    def add(self, *items: Item) -> None:
        self._items.extend(items)

    def cell(self, label: str, value: CellValue, formula: str | None = None, *, array: bool = False) -> str:
        """A cell of its own; returns its absolute address. An array formula must give a number."""
        row = self.rows(label)
        at = f"{self.column(1)}{row}"
        if formula and array:
            beside = f"{self.column(2)}{row}"
            # After a row is deleted or inserted and that is undone, LibreOffice saves an array formula as a plain one.
            # Inside SUMPRODUCT it works on arrays all the same.
            self.add(Cell(beside, value, formula=f"SUMPRODUCT({formula})", array=True))
            formula = relay(beside, formula)
        self.add(Cell(at, value, formula=formula))
        return absolute(at)

    def named(self, name: str, value: CellValue, formula: str | None = None, *, array: bool = False) -> str:
        at = self.cell(name, value, formula, array=array)
        self.add(DefinedName(name, at))
        return at

    def items(self) -> Iterator[Item]:
        yield from self._items
        yield from (Width(letter(column), hidden=True) for column in range(self._left, self._right + 1))
