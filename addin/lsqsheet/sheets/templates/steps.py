"""A template's arithmetic, written as named steps on a hidden sheet, and the status that stands guard over it.

Formulas compare numbers of the data's own size through SIGN, or as a ratio: IronCalc takes any two numbers closer
than 2e-16 for equal. They hold no IF or INDEX of an array, which Excel 2016 would cut down to a single cell.

A blank column parts each column of steps from the next. In a hard recalculation LibreOffice hands a long run of like
formulas to its threads together with the runs that touch it. If one of those waits for a sum of the first, it finds a
circle that is not there, and gives Err:522.
"""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace

from lsqsheet.grid import column_number
from lsqsheet.sheets.addresses import absolute, letter
from lsqsheet.sheets.description import Cell, DefinedName, Item, Run, Sheet, Width
from lsqsheet.sheets.pieces.sentences import quoted
from lsqsheet.sheets.styles import HEADER, HINT, LABEL

STEPS = "Steps"
FIRST_COLUMN = 5  # Single values take A to C, and the columns with one cell for each row of Data follow.
COLUMN_STRIDE = 2


def sentence(text: str) -> str:
    """A formula for text in which <this> stands for the value of a formula."""
    parts = text.replace(">", "<").split("<")
    return "&".join(f"({part})" if index % 2 else quoted(part).formula for index, part in enumerate(parts) if part)


def when_fitted(formula: str) -> str:
    """Nothing is shown unless the verdict is OK, and a figure that does not exist is left blank."""
    return f'IF(verdict="OK",IFERROR({formula},""),"")'


def blank_unless_fitted(item: Item) -> Item:
    return replace(item, formula=when_fitted(item.formula)) if isinstance(item, Cell | Run) and item.formula else item


def headed_row(row: int, formulas: Mapping[str, str], *, headed: bool) -> Iterator[Item]:
    """A row of a search, from column A. The formulas' headings go in the row above the first."""
    for column, (heading, formula) in enumerate(formulas.items(), 1):
        if headed:
            yield Cell(f"{letter(column)}{row - 1}", heading, HEADER)
        yield Cell(f"{letter(column)}{row}", formula=formula)


@dataclass
class Steps:
    """Collects the steps. Row n of each column belongs to row n of Data. Names are the whole workbook's."""

    rows: int
    _items: list[Item] = field(default_factory=list)
    _columns: dict[str, tuple[str, int]] = field(default_factory=dict)  # Each one's letter and length.
    _places: dict[str, str] = field(default_factory=dict)
    _lines: int = 0
    _refusals: list[tuple[str, str]] = field(default_factory=list)
    _notes: list[str] = field(default_factory=list)

    def value(self, name: str, formula: str, meaning: str = "") -> None:
        self._places[name] = self._line(name, formula, meaning)
        self._items.append(DefinedName(name, self._places[name], workbook=True))

    def lines(self, formulas: Mapping[str, str]) -> tuple[str, str]:
        """Add values that need no names, and return the areas of their labels and of themselves."""
        first = self._lines + 2
        for label, formula in formulas.items():
            self._line(label, formula)
        return f"A{first}:A{self._lines + 1}", f"B{first}:B{self._lines + 1}"

    def address(self, name: str) -> str:
        return absolute(self._places[name], STEPS)

    def column(self, name: str, formula: str, count: int | None = None) -> str:
        """Add a column, and return its cell in the row at hand, for the formulas of later columns."""
        column, count = self._columns[name] = self.next_letter(), count or self.rows
        self._items += [
            Cell(f"{column}1", name, HEADER),
            Run(f"{column}2", count, formula=formula, shared=True),
            DefinedName(name, self.area(name), workbook=True),
            Width(column, 15),
            Width(letter(column_number(column) + 1), 1),
        ]
        return self.cell(name)

    def name_top(self, name: str, rows: int) -> None:
        """Name a column's first rows `top_name`."""
        column, count = self._columns[name]
        self._items.append(DefinedName(f"top_{name}", f"{column}2:{column}{min(rows, count) + 1}", workbook=True))

    def next_letter(self, skipping: int = 0) -> str:
        return letter(FIRST_COLUMN + COLUMN_STRIDE * (len(self._columns) + skipping))

    def cell(self, name: str) -> str:
        return f"{self._columns[name][0]}{{row}}"

    def area(self, name: str) -> str:
        column, count = self._columns[name]
        return f"{column}2:{column}{count + 1}"

    def seen_from(self, name: str, first_row: int) -> str:
        """A column's cell, for a table on another sheet that starts in `first_row`."""
        return f"{STEPS}!{self._columns[name][0]}{{row-{first_row - 2}}}"

    def refuse(self, condition: str, text: str) -> None:
        """The status becomes this sentence, unless an earlier refusal applies."""
        self._refusals.append((condition, text))

    def note(self, condition: str, text: str) -> None:
        self._notes.append(f'IFERROR(IF({condition},{sentence(text + " ")},""),"")')

    def first_refusal(self, refusals: Iterable[tuple[str, str]]) -> str:
        """The cell that holds the sentence of the first condition that is true, or nothing."""
        found = '""'
        for condition, text in refusals:
            found = self._line("refusal", f'IF({found}<>"",{found},IF({condition},{sentence(text)},""))')
        return found

    def finish(self, results: Iterable[str]) -> Sheet:
        """Close with `verdict` and `remarks`. The verdict is OK only if nothing is refused and all `results` exist."""
        found = self.first_refusal(self._refusals)
        failed = sentence("These numbers are too large or too small to fit in cells: change their units.")
        numbers = ",".join(f"ISNUMBER({result})" for result in results)
        self.value("verdict", f'IFERROR(IF({found}<>"",{found},IF(AND({numbers}),"OK",{failed})),{failed})')
        notes = [self._line("note", note) for note in self._notes]
        self.value("remarks", f"TRIM({'&'.join(notes)})")
        heading = Cell("A1", "The steps of the fit. Nothing here needs editing.", LABEL)
        widths = Width("A", 22), Width("B", 20), Width("C", 70)
        return Sheet(STEPS, (heading, *widths, *self._items), frozen_at="A2", hidden=True)

    def _line(self, label: str, formula: str, meaning: str = "") -> str:
        self._lines += 1
        row = self._lines + 1
        self._items += [
            Cell(f"A{row}", label),
            Cell(f"B{row}", formula=formula),
            Cell(f"C{row}", meaning or None, HINT),
        ]
        return f"B{row}"
