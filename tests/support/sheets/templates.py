"""A template open in LibreOffice or in IronCalc, behind the same few methods."""

import numpy as np

from lsqsheet.sheets.addresses import corners, position
from tests.support.workbooks import recalculated

ROWS = 60  # The size of the templates that most tests paste into.


class IronBook:
    """The part of `Book` that pasting and reading need."""

    def __init__(self, path):
        self.model = recalculated(path)
        self.sheets = [sheet["name"] for sheet in self.model.get_worksheets_properties()]
        self.names = {name["name"]: name["formula"] for name in self.model.get_defined_name_list()}
        self.stale = False

    def _find(self, place):
        sheet, area = self.names.get(place, place).split("!")
        return self.sheets.index(sheet.strip("'")), area

    def values(self, place):
        if self.stale:
            self.model.evaluate()
            self.stale = False
        sheet, area = self._find(place)
        top, left, bottom, right = corners(area)
        cell = self.model.get_cell_value
        return [[cell(sheet, row, column) for column in range(left, right + 1)] for row in range(top, bottom + 1)]

    def value(self, place):
        return self.values(place)[0][0]

    def clear(self, place):
        sheet, area = self._find(place)
        self.model.range_clear_contents(sheet, *corners(area))
        self.stale = True

    def set(self, place, content):
        sheet, address = self._find(place)
        top, left = position(address)
        for row, cells in enumerate(content if isinstance(content, list) else [[content]], top):
            for column, cell in enumerate(cells, left):
                if cell is None:
                    self.model.clear_cell_contents(sheet, row, column)
                elif isinstance(cell, str):
                    self.model.update_cell_with_text(sheet, row, column, cell)
                else:
                    self.model.update_cell_with_number(sheet, row, column, cell)
        self.stale = True


def paste(book, x, y):
    """Clear columns B and C and put in x and y, with any further predictors from column D on."""
    x = np.asarray(x, dtype=float).reshape(len(y), -1)
    book.clear(f"Data!B2:C{ROWS + 1}")
    book.set("Data!B2", np.column_stack([x[:, 0], y, x[:, 1:]]).tolist())


def paste_rows(book, rows):
    book.clear(f"Data!A2:H{ROWS + 1}")
    book.set("Data!B2", [list(row) for row in rows])


def assert_agrees(book, fit, names=None):
    """The template's status, estimates, RSS and count are those of a Fit, to eight digits."""
    assert book.value("fit_status") == "OK"
    found = [book.value(name) for name in (*(names or (f"p_{name}" for name in fit.parameters)), "fit_rss", "fit_n")]
    np.testing.assert_allclose(found, [*fit.parameters.values(), fit.rss, fit.n], rtol=1e-8, atol=1e-20 * fit.y.var())
