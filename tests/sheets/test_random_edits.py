"""Random edits to every kind of report: the status is never OK beside a number that a fresh fit does not give.

Nothing is read before the first edit, since reading a cell wakes formulas that would otherwise miss it.
"""

import math
from dataclasses import replace

import numpy as np
import pytest

from lsqsheet.analysis.fits import analyse_observations, compare
from lsqsheet.analysis.groups import analyse_groups, read_groups
from lsqsheet.analysis.request import Request
from lsqsheet.grid import Grid
from lsqsheet.reading.observations import Column
from lsqsheet.sheets.addresses import letter
from lsqsheet.sheets.calibration import calibration_sheets
from lsqsheet.sheets.reports import compare_sheet, groups_sheets, report_sheets, residuals_sheet, working_sheet
from lsqsheet.sheets.worksheet import worksheet_sheets
from tests.support.calc import profile_with_extension, run_command
from tests.support.libreoffice import Office
from tests.support.sheets.reports import CASES, PUROMYCIN, analysed, scattered, screen_rows, strayed
from tests.support.sheets.user import ADVISED, OTHERS, SEEDS, User
from tests.support.workbooks import saved

# From 100 rows on, LibreOffice works a column out as a whole, and can then see circles that are not there.
_X = np.repeat(np.arange(1.0, 41), 3)
_LONG = [
    ("x", "y", "s"),
    *zip(_X.tolist(), scattered(_X, lambda x: 9 + x**1.1).tolist(), (1 + _X % 3).tolist(), strict=True),
]
DATA = CASES | {
    "long line": {"rows": [row[:2] for row in _LONG], "weights": "1/x"},
    "long line with sigma": {"rows": _LONG, "sigma": "s"},
    "long curve": {"rows": [row[:2] for row in _LONG], "model": "quadratic", "weights": "1/y"},
    "2,400 rows": {"rows": [("x", "y"), *((x + index / 1e4, y) for index, (x, y, _) in enumerate(_LONG[1:] * 20))]},
    "screen": {"rows": screen_rows(10), "model": "4pl", "by": "Compound"},
    "shared Km": {"rows": PUROMYCIN, "model": "michaelis-menten", "by": "state", "shared": "Km"},
    "weighted groups": {"rows": PUROMYCIN, "model": "logarithmic", "by": "state", "weights": "1/y"},
}
REPORTS = {
    "Residuals": (
        *("line", "origin", "weighted line", "line weighted by formula", "pendulum", "sigma as a share"),
        *("derived from other letters", "line in dates", "fixed term", "half-life", "4pl", "two curves"),
        *("curve weighted by itself", "robust curve with sigma", "errors in x", "weighted predictors"),
        *("long line", "long line with sigma", "long curve", "2,400 rows"),
    ),
    "Working": ("line", "weighted line", "long line"),
    "Calibration": ("4pl", "line weighted by formula", "long curve"),
    "Groups": ("shared Km", "weighted groups", "screen"),
    "Compare": ("exponential", "weighted line"),
    "Key": ("line",),
}
_OPTIONS = {"weights": "weights", "given_weights": "weights", "sigmas": "sigma", "sigmas_x": "sigma_x"}


@pytest.fixture(scope="module")
def calc():
    with profile_with_extension() as profile, Office(profile=profile) as office:
        yield office


class Subject:
    """A report, and what it would be if it were made afresh from the rows that it now holds."""

    def __init__(self, kind, case):
        self.kind, rows = kind, Grid.from_rows(case["rows"])
        request = Request(
            case.get("model", "line"), options={k: v for k, v in case.items() if k not in ("rows", "model")}
        )
        self.made = read_groups(rows, request) if kind == "Groups" else analysed(**case)
        if kind == "Compare":
            self.sheet = compare_sheet(compare(rows, self.made.request, ["line", "quadratic", "exponential"]))
        else:
            self.sheet = self._sheet(self.made)

    def _sheet(self, analysis, **asked):
        if self.kind == "Residuals":
            return residuals_sheet(analysis, **asked)
        if self.kind == "Working":
            return working_sheet(analysis)
        return {"Calibration": calibration_sheets, "Groups": groups_sheets, "Key": worksheet_sheets}[self.kind](
            analysis
        )[-1]

    def afresh(self, user, rows):
        if self.kind in ("Compare", "Key"):  # These cannot be refitted.
            return self.sheet
        old, body = self.made.observations, points(user, rows).values()
        now = dict(zip(user.columns, np.array([each for each, _ in body]).T, strict=True))
        x = tuple(replace(column, values=values) for column, values in zip(old.x, now.values(), strict=False))
        spreads = {_OPTIONS[name]: Column(name, values) for name, values in now.items() if name in _OPTIONS}
        new = replace(old, x=x, y=replace(old.y, values=now["observed_y"]), label=lambda _: "", **spreads)
        if self.kind == "Groups":
            grouping = replace(old.groups, codes=now["group_numbers"].astype(int) - 1)
            return self._sheet(analyse_groups(replace(new, groups=grouping), self.made.request))
        predict = [row[1 : 1 + len(x)] for row in rows if row[0] == "y for x"]
        inverse = [row[1] for row in rows if str(row[0]).startswith("x for y")]
        return self._sheet(analyse_observations(new, self.made.request), predict=predict, inverse=inverse)


def points(user, rows):
    """Each complete row's inputs and cells, by its number."""
    body = {
        number: ([row[at - 1] for at in user.columns.values()], row)
        for number, row in enumerate(rows[user.first - 1 : -1])
    }
    return {number: each for number, each in body.items() if all(isinstance(cell, float) for cell in each[0])}


def figures(user, rows):
    """Each number on a sheet, by its block, its row's label or inputs, and its column. The answer counts as one."""
    found, block = {("answer", index): rows[index][0] for index in (1, 2)}, ""
    typed_rival = any(row[0] == "Your line" for row in rows)  # A fresh report would start from another line.
    for row in rows[4 : user.first - 2]:
        block = row[0] if isinstance(row[1], str) and row[0] else block
        if not (typed_rival and "Your line" in (block, row[0])):
            found |= {(block, row[0], at): cell for at, cell in enumerate(row) if isinstance(cell, float)}
    complete = points(user, rows)
    for number, row in enumerate(rows[user.first - 1 :]):
        key = tuple(complete[number][0]) if number in complete else row[0] if row[0] == "Totals" else "left out"
        for at, (header, cell) in enumerate(zip(rows[user.first - 2], row, strict=True)):
            # A row that is left out may keep what does not come from the fit, or does not need its x.
            spared = at + 1 in user.columns.values() or "weight" in header or header.startswith(("sigma", "conc"))
            if (isinstance(cell, float) or cell == "outlier") and not (typed_rival and 6 <= at <= 8):
                found |= {} if key == "left out" and spared else {(key, at): cell}
    return found


def agree(one, other):
    numbers = isinstance(one, float) and isinstance(other, float)
    return math.isclose(one, other, rel_tol=1e-6, abs_tol=1e-7) if numbers else one == other


def is_ok(book, user, subject, refitted=False):
    """Checks the sheet if it is. After Refit it must also show all that a fresh one does."""
    status, rows = book.value("fit_status"), user.look(book)
    if status != "OK":
        return False
    sheet = subject.afresh(user, rows)
    reader = User(sheet, 0)
    cells = sheet.values(f"A1:{letter(reader.width)}{reader.first + reader.count + 1}")
    cells = [float(cell) if isinstance(cell, int | float | np.number) else cell or "" for cell in cells]
    shown = figures(user, rows)
    wanted = figures(reader, [cells[start : start + reader.width] for start in range(0, len(cells), reader.width)])
    pairs = {key: (shown.get(key), wanted.get(key)) for key in (shown | wanted if refitted else shown)}
    # Refit adds no test of lack of fit to a sheet that was made without one.
    pairs = {key: pair for key, pair in pairs.items() if key in shown or key[0] != "Checks"}
    assert len(pairs) > 30
    assert {key: pair for key, pair in pairs.items() if not agree(*pair)} == {}
    return True


def edit_and_do_as_told(book, user, subject, edit):
    """Refit must mend any edit that the manual advises, and Undo any other."""
    history = book.document.UndoManager
    history.enterUndoContext(edit)
    user.edit(book, edit)
    print(edit, book.value("fit_status"))  # pytest shows the steps that led to a failure.
    was_ok = is_ok(book, user, subject)
    book.recalculate()
    assert is_ok(book, user, subject) == was_ok
    if subject.kind in ("Residuals", "Calibration", "Groups") and (
        edit in ADVISED or "Refit" in book.value("fit_status")
    ):
        run_command(book, "refit")
        was_ok = is_ok(book, user, subject, refitted=edit in ADVISED)
    history.leaveUndoContext()
    if not was_ok:
        assert edit not in ADVISED or subject.kind in ("Compare", "Key") or "chart" in book.value("fit_status")
    if (not was_ok or edit not in ADVISED or user.count < 7) and history.isUndoPossible():
        history.undo()
        assert is_ok(book, user, subject)
    history.clear()


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize(("kind", "data"), [(kind, data) for kind in REPORTS for data in REPORTS[kind]])
def test_the_status_is_never_ok_beside_a_wrong_number(kind, data, seed, calc, tmp_path):
    subject = Subject(kind, DATA[data])
    user, path = User(subject.sheet, [seed, *f"{kind}{data}".encode()]), saved([subject.sheet], tmp_path / "first.xlsx")
    for suffix in user.random.choice(["xlsx", "ods"]), None:
        with calc.open(path) as book:
            for edit in user.random.permutation([*user.random.choice(ADVISED, 1), *user.random.choice(OTHERS, 2)]):
                edit_and_do_as_told(book, user, subject, str(edit))
            path = suffix and book.save(tmp_path / f"again.{suffix}")


@pytest.mark.parametrize("seed", range(3 * len(SEEDS)))
def test_working_is_never_ok_beside_another_line_than_that_of_residuals(seed, calc, tmp_path):
    sheets = report_sheets(analysed(**CASES["weighted line"]))
    user = User(sheets[0], seed)
    with calc.open(saved(sheets, tmp_path / "report.xlsx")) as book:
        for edit in user.random.choice([*ADVISED, "sort_points", "copy_point", "cut_point"], 5):
            user.edit(book, edit)
            user.look(book)
            if book.value("Working!fit_status") == "OK":
                assert book.value("Working!p_slope") == pytest.approx(book.value("Residuals!p_slope"), rel=1e-12)
            else:
                assert user.count > len(CASES["weighted line"]["rows"]) - 1


@pytest.mark.parametrize("seed", range(3 * len(SEEDS)))
def test_the_students_worksheet_is_ok_only_beside_the_points_that_were_set(seed, calc, tmp_path):
    rows, sheet = CASES["line"]["rows"], worksheet_sheets(analysed(**CASES["line"]))[0]
    user = User(sheet, seed)
    with calc.open(saved([sheet], tmp_path / "worksheet.xlsx")) as book:
        for edit in user.random.choice([*ADVISED, "type_text", "sort_one_column", "cut_point", "cut_cell"], 4):
            user.edit(book, edit)
            was_ok, now = book.value("fit_status") == "OK", points(user, user.look(book)).values()
            assert was_ok == (sorted(tuple(point) for point, _ in now) == sorted(rows[1:]))
            book.recalculate()
            assert (book.value("fit_status") == "OK") == was_ok


def test_refit_clears_the_outlier_that_was_left_out_and_undo_puts_all_back(calc, tmp_path):
    sheet = residuals_sheet(analysed(strayed(CASES["power"]["rows"], place=10, by=2), "power"))
    user = User(sheet, 0)
    with calc.open(saved([sheet], tmp_path / "report.xlsx")) as book:
        left_out, stray = user.first + 9, user.first + 7
        assert "outlier" in user.look(book)[left_out - 1]
        book.clear(f"C{left_out}")
        book.range(f"C{stray}").setValue(2 * book.value(f"C{stray}"))
        assert run_command(book, "refit") == ""
        rows = user.look(book)
        assert set(rows[left_out - 1][2:]) == {""} and "outlier" in rows[stray - 1]
        for _ in range(3):
            book.document.UndoManager.undo()
        assert book.value("fit_status") == "OK" and "outlier" not in user.look(book)[stray - 1]
