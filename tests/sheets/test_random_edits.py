"""Random edits, made as a user makes them: the status is never OK beside a number that a fresh fit does not give.

Nothing is read before the first edit, since reading a cell wakes formulas that would otherwise miss it.
"""

import math
from collections import Counter
from dataclasses import replace

import numpy as np
import pytest

from lsqsheet.analysis.fits import analyse_observations, compare
from lsqsheet.analysis.groups import read_groups
from lsqsheet.analysis.request import Request
from lsqsheet.reading.grid import Grid
from lsqsheet.reading.observations import Column
from lsqsheet.sheets.addresses import corners, letter
from lsqsheet.sheets.description import DefinedName, Width
from lsqsheet.sheets.reports import compare_sheet, groups_sheets, report_sheets, residuals_sheet, working_sheet
from lsqsheet.sheets.styles import INPUT
from tests.support.sheets.reports import (
    CASES,
    PUROMYCIN,
    analysed,
    copy_row,
    find,
    first_row,
    press_refit,
    scattered,
    table_rows,
)
from tests.support.workbooks import saved

# From 100 rows on, LibreOffice works a column out as a whole, and can then see circles that are not there.
_X = np.repeat(np.arange(1.0, 41), 3)
_LONG = [
    ("x", "y", "s"),
    *zip(_X.tolist(), scattered(_X, lambda x: 9 + x**1.1).tolist(), (1 + _X % 3).tolist(), strict=True),
]
KINDS = {
    name: CASES[name]
    for name in (
        *("line", "origin", "weighted line", "line weighted by formula", "pendulum", "sigma as a share"),
        *("derived from other letters", "line in dates", "fixed term", "half-life", "4pl", "two curves"),
        *("curve weighted by itself", "robust curve with sigma", "errors in x", "weighted predictors"),
    )
} | {
    "long line": {"rows": [row[:2] for row in _LONG], "weights": "1/x"},
    "long line with sigma": {"rows": _LONG, "sigma": "s"},
    "long curve": {"rows": [row[:2] for row in _LONG], "model": "quadratic", "weights": "1/y"},
}
_OPTIONS = {"weights": "weights", "given_weights": "weights", "sigmas": "sigma", "sigmas_x": "sigma_x"}


class User:
    """Edits the table, and remembers how many rows it has."""

    def __init__(self, sheet, count, seed):
        self.name, self.first, self.count = sheet.name, first_row(sheet), count
        self.generator = np.random.default_rng(seed)
        yellow = {run.at: run.values for run in sheet.runs() if run.style.fill == INPUT.fill and run.count == count}
        starts = {each.name: f"{letter(corners(each.area)[1])}{self.first}" for each in sheet.each(DefinedName)}
        sources = {name: at for name, at in starts.items() if name.startswith("observed") or name in _OPTIONS}
        self.columns = {name: corners(at)[1] for name, at in sources.items() if at in yellow}
        self.values = {name: yellow[sources[name]] for name in self.columns}

    def edit(self, book):
        row = self.first + int(self.generator.integers(self.count))
        kind = self.generator.choice(["type", "type", "type", "clear", "delete", "insert", "sort"])
        name = str(self.generator.choice(list(self.columns)))
        place = f"{self.name}!{letter(self.columns[name])}{row}"
        if kind == "insert":
            book.insert_rows(self.name, row)
            copy_row(book, self.name, row + 1, row)
            self.count += 1
        if kind in ("type", "insert"):
            values = self.values[name]
            step = self.generator.uniform(0.001, 0.05) * (np.ptp(values) or values[0])
            book.set(place, float(values[min(row - self.first, len(values) - 1)] + step))
        elif kind == "sort":
            book.sort(f"{self.name}!A{self.first}:BZ{self.first + self.count - 1}", column=2, ascending=False)
        elif self.count > 6 and kind == "delete":
            book.delete_rows(self.name, row)
            self.count -= 1
        elif self.count > 6:
            book.clear(place)

    def observations(self, rows, old):
        """The complete rows as they now stand."""
        body = [[row[column - 1] for column in self.columns.values()] for row in rows[self.first - 1 :][: self.count]]
        now = dict(zip(self.columns, np.array([row for row in body if "" not in row]).T, strict=True))
        x = tuple(replace(column, values=values) for column, values in zip(old.x, now.values(), strict=False))
        spreads = {_OPTIONS[name]: Column(name, values) for name, values in now.items() if name in _OPTIONS}
        return replace(old, x=x, y=replace(old.y, values=now["observed_y"]), label=lambda _: "", **spreads)


def figures(rows, width, typed_rival):
    """Each number on a sheet, by its block, its row's label and its column. The answer's words count as one."""
    body, totals = table_rows(rows)
    found, block = {("answer", index): rows[index][0] for index in (1, 2)}, ""
    for row in rows[4 : find(rows, "Totals") - len(body) - 2]:
        block = row[0] if isinstance(row[1], str) and row[0] else block
        if not (typed_rival and "Your line" in (block, row[0])):
            found |= {(block, row[0] or "", at): cell for at, cell in enumerate(row[:width]) if isinstance(cell, float)}
    complete = [row for row in body if all(isinstance(cell, float) for cell in row[1:5])]
    columns = [at for at in range(1, width) if not (typed_rival and 6 <= at <= 8)]
    for index, row in enumerate([*complete, totals]):
        found |= {("table", index, at): row[at] for at in columns if isinstance(row[at], float) or row[at] == "outlier"}
    return found


def agree(one, other):
    numbers = isinstance(one, float) and isinstance(other, float)
    return math.isclose(one, other, rel_tol=1e-6, abs_tol=1e-7) if numbers else one == other


def check(book, user, analysis, width, refitted=False):
    status = book.value(f"{user.name}!fit_status")
    if status != "OK":
        assert not refitted
        assert "no longer match" in status
        return False
    rows = book.values(f"{user.name}!A1:{letter(width)}{user.first + user.count + 1}")
    fresh = analyse_observations(user.observations(rows, analysis.observations), analysis.request)
    if user.name == "Working":
        sheet = working_sheet(fresh)
    else:
        predict = [row[1 : 1 + fresh.fit.x.shape[1]] for row in rows if row[0] == "y for x"]
        inverse = [row[1] for row in rows if str(row[0]).startswith("x for y")]
        sheet = residuals_sheet(fresh, predict=predict, inverse=inverse)
    cells = [
        float(cell) if isinstance(cell, int | float | np.number) else cell or ""
        for cell in sheet.values(f"A1:{letter(width)}{first_row(sheet) + fresh.fit.n + 1}")
    ]
    expected = [cells[start : start + width] for start in range(0, len(cells), width)]
    for run in sheet.runs():
        if run.numbered and run.at.startswith("A"):
            for row in expected[first_row(sheet) - 1 :][: run.count]:
                row[0] = "row"
    typed_rival = any(row[0] == "Your line" for row in rows)
    shown, wanted = figures(rows, width, typed_rival), figures(expected, width, typed_rival)
    shared = wanted if refitted else shown
    assert len(shared) > 30
    pairs = {key: (shown.get(key), wanted.get(key)) for key in shared}
    assert {key: pair for key, pair in pairs.items() if not agree(*pair)} == {}
    return True


@pytest.mark.parametrize(
    ("kind", "make"),
    [*((kind, residuals_sheet) for kind in KINDS), *((kind, working_sheet) for kind in ("line", "long line"))],
)
def test_the_status_is_never_ok_beside_a_wrong_number(kind, make, libreoffice, tmp_path):
    analysis = analysed(**KINDS[kind])
    sheet = make(analysis)
    user = User(sheet, analysis.fit.n, seed=list(KINDS).index(kind))
    width = min(corners(f"{each.column}1")[1] for each in sheet.each(Width) if each.hidden) - 1
    with libreoffice.open(saved([sheet], tmp_path / "report.xlsx")) as book:
        user.edit(book)
        was_ok = check(book, user, analysis, width)
        book.recalculate()
        assert check(book, user, analysis, width) == was_ok
        user.edit(book)
        if make is residuals_sheet:
            press_refit(book)
        check(book, user, analysis, width, refitted=True)
        path = book.save(tmp_path / "again.xlsx")
    with libreoffice.open(path) as book:
        user.edit(book)
        was_ok = check(book, user, analysis, width)
        book.recalculate()
        assert check(book, user, analysis, width) == was_ok
    with libreoffice.open(path, recalculate=True) as book:
        assert book.value("fit_status") == "OK"


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("kind", ["Compare", "Groups"])
def test_a_stored_sheet_is_ok_only_beside_the_data_that_it_was_made_from(kind, seed, libreoffice, tmp_path):
    grid, options = Grid.from_rows(PUROMYCIN), {"x": "conc", "y": "rate"}
    if kind == "Groups":
        (sheet,) = groups_sheets(read_groups(grid, Request("logarithmic", options=options | {"by": "state"})))
    else:
        sheet = compare_sheet(compare(grid, Request(options=options), ["line", "logarithmic"]))
    user, path = User(sheet, len(PUROMYCIN) - 1, seed), saved([sheet], tmp_path / "report.xlsx")
    with libreoffice.open(path) as book:
        path = book.save(tmp_path / "again.xlsx") if seed else path
    with libreoffice.open(path) as book:
        user.edit(book)
        status = book.value("fit_status")
        book.recalculate()
        assert book.value("fit_status") == status
        points = book.values(f"B{user.first}:C{user.first + user.count - 1}")
    unchanged = Counter(map(tuple, points)) == Counter(row[1:] for row in PUROMYCIN[1:])
    assert ("no longer match" in status) != unchanged


@pytest.mark.parametrize("seed", range(3))
def test_working_is_never_ok_beside_another_line_than_that_of_residuals(seed, libreoffice, tmp_path):
    analysis = analysed(**CASES["weighted line"])
    sheets = report_sheets(analysis)
    user = User(sheets[0], analysis.fit.n, seed)
    with libreoffice.open(saved(sheets, tmp_path / "report.xlsx")) as book:
        for _ in range(5):
            user.edit(book)
            if book.value("Working!fit_status") == "OK":
                assert book.value("Working!p_slope") == pytest.approx(book.value("Residuals!p_slope"), rel=1e-12)
            else:
                assert user.count > analysis.fit.n
