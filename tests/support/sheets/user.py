"""Someone who edits a report at random, in each of the ways that people do."""

import os

import numpy as np

from lsqsheet.sheets.addresses import corners, letter, position
from lsqsheet.sheets.description import DefinedName, Width
from lsqsheet.sheets.styles import INPUT
from tests.support.sheets.reports import copy_row, find, first_row

SEEDS = range(int(os.environ.get("LSQSHEET_SEEDS", "1")))  # Set it higher for a longer search.
TYPED = ("weights", "given_weights", "sigmas", "sigmas_x", "group_numbers")
# What the manual tells people to do, and what they do besides.
ADVISED = ("type", "clear", "delete", "insert_copy", "insert_blank", "sort_rows")
OTHERS = (
    *("type_text", "insert_numbers", "sort_points", "sort_one_column", "copy_point", "cut_point", "cut_cell"),
    *(
        "cut_block",
        "cut_aside",
        "type_over_summary",
        "type_over_table",
        "type_over_total",
        "clear_result",
        "cut_result",
    ),
)


class User:
    """Knows the sheet from its description, as reading a cell wakes formulas that would otherwise miss an edit."""

    def __init__(self, sheet, seed):
        self.name, self.first, self.random = sheet.name, first_row(sheet), np.random.default_rng(seed)
        self.width = min(position(f"{each.column}1")[1] for each in sheet.each(Width) if each.hidden) - 1
        areas = {each.name: corners(each.area) for each in sheet.each(DefinedName)}
        self.count = areas["observed_y"][2] - self.first
        runs = {position(run.at)[1]: run for run in sheet.runs() if position(run.at)[0] == self.first}
        self.columns = {
            name: column
            for name, (_, column, _, _) in areas.items()
            if name.startswith("observed") or (name in TYPED and runs[column].style.fill == INPUT.fill)
        }
        self._values = {column: runs[column].values for column in self.columns.values()}
        self._results = [column for column in runs if 1 < column <= self.width and column not in self._values]
        self._numeric = [
            column for column in self._results if any(isinstance(each, float) for each in runs[column].values)
        ]
        self.summary = [
            run.at
            for run in sheet.runs()
            if position(run.at)[0] < self.first and run.style.fill != INPUT.fill
            if isinstance(run.values[0], float | int) and np.isfinite(run.values[0])
        ]

    def look(self, book):
        """The sheet's visible cells, down to the totals."""
        rows = book.values(f"{self.name}!A1:{letter(self.width)}{self.first + self.count + 20}")
        self.count = find(rows, "Totals") - 1 - self.first
        return rows[: self.first + self.count + 1]

    def edit(self, book, kind):
        row, other = (self.first + self.random.choice(self.count, 2, replace=False)).tolist()
        column, result = (int(self.random.choice(list(each))) for each in (self._values, self._results))
        y, last = self.columns["observed_y"], self.first + self.count - 1

        def at(left, top, right=None, bottom=None):
            return f"{self.name}!{letter(left)}{top}:{letter(right or left)}{bottom or top}"

        def enter(place, content):
            cell = book.range(place).getCellByPosition(0, 0)
            (cell.setString if isinstance(content, str) else cell.setValue)(content)

        def paste(source, target, how="moveRange"):
            corner = book.range(target).getCellByPosition(0, 0).CellAddress
            getattr(book.sheet(self.name), how)(corner, book.range(source).RangeAddress)

        if kind.startswith("insert"):
            book.insert_rows(self.name, row)
        match kind:
            case "type":
                enter(at(column, row), self._near(column, row))
            case "type_text":
                enter(at(column, row), str(self.random.choice(["7,5", "12", "n/a", " "])))
            case "clear":
                book.clear(at(column, row))
            case "delete":
                book.delete_rows(self.name, row)
            case "insert_copy":
                copy_row(book, self.name, row + 1, row)
                enter(at(y, row), self._near(y, row))
            case "insert_numbers":
                for each in self._values:
                    enter(at(each, row), self._near(each, row))
            case "sort_rows":
                book.sort(at(1, self.first, 200, last), column=y - 1, ascending=bool(row % 2))
            case "sort_points":
                book.sort(at(2, self.first, y, last), column=y - 2, ascending=bool(row % 2))
            case "sort_one_column":
                book.sort(at(int(self.random.choice([column, result])), self.first, None, last), ascending=False)
            case "copy_point":
                paste(at(2, row, y), at(2, other), "copyRange")
            case "cut_point":
                paste(at(2, row, y), at(2, other))
            case "cut_cell":
                paste(at(column, row), at(column, other))
            case "cut_block":
                paste(at(2, min(row, other), y, max(row, other)), at(2, min(row, other) + 1))
            case "cut_aside":
                paste(at(2, row, y), at(2, last + 3))
            case "type_over_summary":
                enter(f"{self.name}!{self.random.choice(self.summary)}", 0.4321)
            case "type_over_table":
                enter(at(int(self.random.choice(self._numeric)), row), 0.4321)
            case "type_over_total":
                enter(at(y + 1 + row % 3, last + 2), 0.4321)
            case "clear_result":
                book.clear(at(result, row))
            case "cut_result":
                paste(at(result, row), at(result, other))

    def _near(self, column, row):
        values = self._values[column]
        if column == self.columns.get("group_numbers"):
            return float(self.random.choice(values))
        step = self.random.uniform(0.001, 0.05) * (np.ptp(values) or values[0])
        return float(values[min(row - self.first, len(values) - 1)] + step)
