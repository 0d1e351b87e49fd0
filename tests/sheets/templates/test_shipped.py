"""The shipped files, at their shipped size, in LibreOffice with its default settings, as people use them.

Nothing is read before the first edit, since reading a cell can mend what loading left undone.
"""

import numpy as np
import pytest

import lsqsheet
from lsqsheet.sheets.templates import TEMPLATES
from tests.support.libreoffice import Office
from tests.support.shared import ROOT
from tests.support.sheets.templates import assert_agrees
from tests.support.sheets.user import SEEDS

ERRORS = 4  # com.sun.star.sheet.FormulaResult
X = np.array([1.0, 2, 3, 5, 6, 8, 9, 11])
Y = 3 * 1.3**X + 2 + np.cos(X)
SAMPLE_RSS = {"line": 15.0642655367, "curve": 41.4732568553, "multiple": 57.6258263481, "calibration": 1.540516311e-4}


def shipped(name):
    return ROOT / "workbooks" / f"{name}.xlsx"


def model_of(name):
    return "exponential-offset" if name == "curve" else "line"


def errors_in_sight(book):
    sheets = [book.sheet(name) for name in book.sheet_names]
    return [area for sheet in sheets if sheet.IsVisible for area in sheet.queryFormulaCells(ERRORS).ElementNames]


def assert_shows_the_sample(book, name):
    assert [book.value("fit_status"), book.value("fit_rss")] == ["OK", pytest.approx(SAMPLE_RSS[name])]
    assert errors_in_sight(book) == []
    assert book.value("A2").startswith("These are sample data.")


@pytest.fixture(scope="module")
def always_recalculating():
    with Office() as office:
        settings = office.service("com.sun.star.configuration.ConfigurationProvider").createInstanceWithArguments(
            "com.sun.star.configuration.ConfigurationUpdateAccess",
            office.properties(nodepath="/org.openoffice.Office.Calc/Formula/Load"),
        )
        settings.OOXMLRecalcMode = settings.ODFRecalcMode = 0
        settings.commitChanges()
        yield office


@pytest.mark.parametrize("name", TEMPLATES)
def test_a_hard_recalculation_changes_nothing(libreoffice, name):
    with libreoffice.open(shipped(name), recalculate=True) as book:
        assert_shows_the_sample(book, name)


@pytest.mark.parametrize("name", TEMPLATES)
def test_recalculating_on_loading_changes_nothing(always_recalculating, name):
    with always_recalculating.open(shipped(name)) as book:
        assert_shows_the_sample(book, name)


@pytest.mark.parametrize("name", TEMPLATES)
def test_a_paste_is_fitted_alone_and_stays_so(libreoffice, always_recalculating, tmp_path, name):
    fit = lsqsheet.fit(X, Y, model_of(name))
    with libreoffice.open(shipped(name)) as book:
        book.set("Data!B2", np.column_stack([X, Y]).tolist())
        assert_agrees(book, fit)
        assert "sample" not in book.value("A2")
        book.recalculate()
        assert_agrees(book, fit)
        saved = book.save(tmp_path / ("saved.ods" if name in ("line", "multiple") else "saved.xlsx"))
    for office in libreoffice, always_recalculating:
        with office.open(saved) as book:
            book.set("Data!C3", 7)
            assert_agrees(book, lsqsheet.fit(X, [Y[0], 7, *Y[2:]], model_of(name)))
            assert errors_in_sight(book) == []


@pytest.mark.parametrize("name", TEMPLATES)
def test_two_columns_pasted_at_a1_are_fitted_alone(libreoffice, name):
    with libreoffice.open(shipped(name)) as book:
        book.set("Data!A1", [["t", "h"], *np.column_stack([X, Y]).tolist()])
        assert_agrees(book, lsqsheet.fit(X, Y, model_of(name)))


def test_a_student_s_line_in_a_saved_copy_is_not_taken_for_typing_over(libreoffice, tmp_path):
    with libreoffice.open(shipped("line")) as book:
        book.set("Data!B2", np.column_stack([X, Y]).tolist())
        path = book.save(tmp_path / "handout.xlsx")
    with libreoffice.open(path) as book:
        book.set("your_slope", 3)
        assert book.value("fit_status") == "OK"


SETTINGS = {
    "line": ("your_slope", [1, 2.5]),
    "curve": ("fit_model", ["a*b^x + c", "a*b^x", "a*x^b"]),
    "multiple": ("fit_degree", [1, 2, 3]),
    "calibration": ("fit_weights", ["1", "1/x", "1/x^2", "1/y^2"]),
}


def fresh_fit(book, name):
    """Python's fit of whatever Data now holds, and the template's names for its parameters."""
    rows = [row for row in book.values("Data!B2:D60") if isinstance(row[0], float)]
    setting = book.value(SETTINGS[name][0])
    readings = (1, 2) if name == "calibration" else (1,)
    x, y = np.transpose([(row[0], row[at]) for row in rows for at in readings if isinstance(row[at], float)])
    if name == "curve":
        return lsqsheet.fit(x, y, setting), None
    if name == "calibration":
        return lsqsheet.fit(x, y, weights=None if setting == "1" else setting), None
    if name == "multiple" and (third := [row for row in rows if row[1] != "" != row[2]]):
        table = np.array(third)
        return lsqsheet.fit(table[:, [0, 2]], table[:, 1]), ["p_intercept", "p_x1", "p_x2"]
    degree = int(setting) if name == "multiple" else 1
    return lsqsheet.fit(x, y, ["line", "quadratic", "cubic"][degree - 1]), None


def cut_and_paste(book, source, target):
    cells = book.range(source)
    cells.Spreadsheet.moveRange(book.range(target).CellAddress, cells.RangeAddress)


def edit_at_random(book, name, random):
    row, other = random.integers(2, 16, 2).tolist()
    x = round(random.uniform(0.5, 12), 2)
    y = round(3 * 1.3**x + 2 + random.normal(), 2)
    setting, choices = SETTINGS[name]
    edits = [
        lambda: book.set(f"Data!B{row}", [[x, y]]),
        lambda: book.set(f"Data!B{row}", [[x, y], [x + 1, 1.3 * y], [x / 2, y / 2]]),
        lambda: book.set(f"Data!B{row}", [[x, y, y + 0.4]]),
        lambda: book.clear(f"Data!{'BC'[row % 2]}{row}"),
        lambda: book.clear("Data!D2:D60"),
        lambda: book.set(f"Data!C{row}", "NA"),
        lambda: book.delete_rows("Data", row),
        lambda: book.insert_rows("Data", row),
        lambda: book.sort("Data!A2:D60", column=1 + row % 2),
        lambda: cut_and_paste(book, f"Data!B{row}:C{row + 1}", f"Data!B{other}"),
        lambda: cut_and_paste(book, f"Data!C{row}", f"Data!C{other}"),
        lambda: book.document.UndoManager.isUndoPossible() and book.document.UndoManager.undo(),
        lambda: book.set(setting, choices[row % len(choices)]),
        book.recalculate,
    ]
    edits[random.integers(len(edits))]()


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("name", TEMPLATES)
def test_after_random_edits_the_status_is_never_ok_beside_a_wrong_number(libreoffice, tmp_path, name, seed):
    random, path, agreed = np.random.default_rng([seed, *name.encode()]), shipped(name), 0
    for sitting in range(2):
        with libreoffice.open(path) as book:
            book.set("Data!B2", np.column_stack([X, Y + sitting]).tolist())
            for _ in range(15):
                for _ in range(random.integers(1, 4)):
                    edit_at_random(book, name, random)
                assert "typed over" not in book.value("fit_status")
                if book.value("fit_status") == "OK":
                    assert_agrees(book, *fresh_fit(book, name))
                    agreed += 1
            status = book.value("fit_status")
            book.recalculate()
            assert book.value("fit_status") == status
            path = book.save(tmp_path / f"sitting-{sitting}.xlsx")
    assert agreed >= 10


@pytest.mark.parametrize("name", TEMPLATES)
def test_typing_over_any_figure_is_noticed(libreoffice, name):
    with libreoffice.open(shipped(name)) as book:
        sheet = book.sheet_names[0]
        figures = [
            f"{sheet}!{chr(65 + column)}{row}"
            for row, cells in enumerate(book.values("A4:J40"), 4)
            for column, cell in enumerate(cells)
            if isinstance(cell, float)
        ]
        for place in np.random.default_rng(1).choice(figures, 8, replace=False).tolist():
            formula = book.formula(place)
            book.set(place, 12345)
            assert "typed over" in book.value("fit_status"), place
            book.enter(place, formula)
            assert book.value("fit_status") == "OK", place


@pytest.mark.parametrize("name", TEMPLATES)
def test_the_first_screen_has_rows_of_data_and_the_whole_chart(libreoffice, name):
    """A Calc window of 1366 by 768 pixels shows 335 by 155 mm of a sheet, and a title bar and a task bar take 18."""
    with libreoffice.open(shipped(name)) as book:
        third = book.column("A1:A40").index("row 3") + 1
        assert book.range(f"A{third + 1}").Position.Y < 13_700
        chart = book.sheet().DrawPage.getByIndex(0)
        assert chart.Position.X + chart.Size.Width < 33_500
