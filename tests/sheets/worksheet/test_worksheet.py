"""The Worksheet and its Key, as a teacher makes them and a student fills them in."""

import re
import subprocess
import zipfile

import numpy as np
import openpyxl
import pytest
from numpy.testing import assert_allclose

import lsqsheet
from lsqsheet.sheets.worksheet import worksheet_sheets
from tests.support.sheets.reports import TEXTBOOK, analysed, dated_rows, predictor_rows
from tests.support.workbooks import recalculated, saved, stale_cells, structural_faults

PROPOSED = {"model": "y = 0.5x + 4.5", "versus": "y = x - 3"}
# Columns D to I of the textbook's table, and its totals from B on.
ENTRIES = [[6, 0, 0, 0, 6, 36], [9.5, -2.5, 6.25, 7, 0, 0], [12, 1, 1, 12, 1, 1], [14, 0, 0, 16, -2, 4]]
ENTRIES += [[17, 5, 25, 22, 0, 0]]
TOTALS = [72, 62, 58.5, 3.5, 32.25, 57, 5, 41]
SLOPE, INTERCEPT, LEAST = 1031 / 1416, 113 / 59, 15.0642655367


def written(folder, rows=TEXTBOOK, **request):
    return saved(worksheet_sheets(analysed(rows, **request)), folder / "worksheet.xlsx")


def seeded_rows(seed, count):
    random = np.random.default_rng(seed)
    x = np.sort(random.uniform(0, 30, count)).round(1) + [0, 1990][seed % 2]
    y = (random.normal() * (x - x[0]) + random.normal(size=count)).round(2) * 10.0 ** (seed % 7 - 3)
    return [("Time", "Height"), *zip(x.tolist(), y.tolist(), strict=True)]


def test_the_textbook_s_entries_are_each_marked(libreoffice, tmp_path):
    with libreoffice.open(written(tmp_path, **PROPOSED)) as book:
        book.set("D11", ENTRIES)
        book.set("B17", [TOTALS])
        assert book.value("worksheet_marks") == "38 of the 38 entries are right."
        book.set("F12", 6.3)  # Rounded, and then added up as it stands.
        book.set("F17", 32.3)
        assert book.value("worksheet_marks") == "38 of the 38 entries are right."
        for place, wrong in ("E12", 2.5), ("G11", "nought"), ("I11", 36.1), ("B17", 73):
            book.set(place, wrong)
        book.recalculate()
        assert book.value("worksheet_marks") == "34 of the 38 entries are right."
        pdf = book.save(tmp_path / "marked.pdf")
        page = subprocess.run(["pdftotext", "-layout", pdf, "-"], capture_output=True, check=True).stdout.decode()
        assert {"2.5✗", "36.1✗", "6.3✓", "32.3✓"} <= set(re.sub(" +(?=[✓✗])", "", page).split())
        assert book.value("fit_status") == "OK"


def test_an_entry_that_follows_from_a_wrong_one_is_wrong(libreoffice, tmp_path):
    with libreoffice.open(written(tmp_path, **PROPOSED)) as book:
        book.set("D12", [[9, -2, 4]])
        assert book.value("worksheet_marks").startswith("0 of")


def test_a_student_s_own_line_is_scored_and_its_entries_marked(libreoffice, tmp_path):
    with libreoffice.open(written(tmp_path)) as book:
        book.set("B5", [[1, -3]])
        book.set("G10", [row[3:] for row in ENTRIES])
        assert book.value("D5").startswith(f"Your line scores {100 * LEAST / 41:.0f}.")
        assert book.value("worksheet_marks").startswith("15 of")
        book.set("B5", [[SLOPE, INTERCEPT]])
        assert book.value("D5").startswith("Your line scores 100.")
        assert book.value("worksheet_marks").startswith("0 of")


def test_the_key_has_the_textbook_s_table_and_the_best_line(libreoffice, tmp_path):
    with libreoffice.open(written(tmp_path, **PROPOSED), recalculate=True) as book:
        assert book.sheet_names == ["Worksheet", "Key"]
        assert_allclose(book.values("Key!D11:I15"), ENTRIES)
        assert_allclose(book.values("Key!B17:I17")[0], TOTALS)
        assert_allclose([book.value("Key!p_slope"), book.value("Key!p_intercept")], [SLOPE, INTERCEPT])
        assert book.value("Key!A19") == "Line 1 is better: its squares total 32.25, against 41."
        for place in "Key!B6", "Key!E12", "Key!I15", "Key!C17", "Key!F17":
            assert book.value("Key!fit_status") == "OK"
            formula = book.formula(place)
            book.set(place, 99)
            assert "typed over" in book.value("Key!fit_status")
            book.enter(place, formula)


@pytest.mark.parametrize(
    "rows", [TEXTBOOK, [("x", "y"), (1, 3), (2, 5), (4, 9)], *(seeded_rows(n, 8) for n in range(7))]
)
def test_the_answer_is_nowhere_on_the_worksheet(tmp_path, rows):
    """Not in a cell, hidden or shown, nor in a formula or the chart. Nor is the line that it sets nearly the best."""
    sheet, _ = worksheet_sheets(analysed(rows))
    with zipfile.ZipFile(saved([sheet], tmp_path / "alone.xlsx")) as parts:
        assert not [name for name in parts.namelist() if b"Key!" in parts.read(name)]
        values = [text for name in parts.namelist() for text in re.findall(rb"<(?:c:)?v>([-\d.e]+)<", parts.read(name))]
    x, y = np.transpose(rows[1:])
    line = np.polyfit(x, y, 1)
    misses = y - np.polyval(line, x)
    if misses.std() > 1e-9 * y.std():
        for secret in (*line, misses @ misses, *np.polyval(line, x[[0, -1]])):
            assert not np.isclose(np.array(values, dtype=float), secret, rtol=1e-4, atol=0).any()
    assert ((y - np.polyval(sheet.values("B4:C4"), x)) ** 2).sum() > 1.4 * misses @ misses + 1e-6 * y.var()


@pytest.mark.parametrize(("seed", "count"), [(1, 3), (2, 8), (3, 30)])
def test_each_is_one_legible_portrait_page_and_the_key_earns_full_marks(libreoffice, tmp_path, seed, count):
    path = written(tmp_path, seeded_rows(seed, count))
    assert structural_faults(path) == []
    assert stale_cells(path, recalculated(path).get_cell_value) == []
    assert [sheet.page_setup.orientation for sheet in openpyxl.load_workbook(path)] == ["portrait"] * 2
    with libreoffice.open(path) as book:
        bottom = book.range(f"A{count + 15}").Position.Y / 100
        assert 254 / bottom >= 0.8  # US Letter's height within its margins, in mm, shrinks 10 points to no less than 8.
        assert len(re.findall(rb"/Type\s*/Page\b", book.save(tmp_path / "printed.pdf").read_bytes())) == 2
        book.recalculate()
        assert book.value("Key!fit_status") == "OK"
        book.set("B5", book.values("Key!B5:C5"))
        book.set("D10", book.values(f"Key!D10:I{count + 9}"))
        book.set(f"B{count + 11}", book.values(f"Key!B{count + 11}:I{count + 11}"))
        assert book.value("worksheet_marks").startswith(f"{6 * count + 8} of the {6 * count + 8}")


@pytest.mark.parametrize("sheet", ["Worksheet", "Key"])
@pytest.mark.parametrize(
    "edit",
    [
        lambda book, sheet: book.set(f"{sheet}!C11", 99),
        lambda book, sheet: book.set(f"{sheet}!C10", [[7], [6]]),
        lambda book, sheet: book.set(f"{sheet}!B4", 2),
        lambda book, sheet: book.delete_rows(sheet, 12),
    ],
)
def test_changing_the_exercise_on_one_sheet_is_noticed_at_once(libreoffice, tmp_path, sheet, edit):
    with libreoffice.open(written(tmp_path)) as book:
        edit(book, sheet)
        assert "no longer matches" in book.value(f"{sheet}!fit_status")


@pytest.mark.parametrize(
    ("rows", "options", "words"),
    [
        (TEXTBOOK, {"model": "quadratic"}, "straight lines"),
        (TEXTBOOK, {"versus": "power"}, "straight lines"),
        (predictor_rows(), {}, "straight lines"),
        (TEXTBOOK, {"weights": "1/x"}, "no weights"),
        (TEXTBOOK, {"model": "origin"}, "nothing held fixed"),
        (dated_rows(lambda x: x), {}, "dates"),
        (TEXTBOOK[:3], {}, "from 3 to 30 points, and these are 2"),
        (seeded_rows(0, 31), {}, "these are 31"),
        ([("x", "y"), (1, 2), (2, 2), (3, 2)], {}, "differ in x and in y"),
    ],
)
def test_what_is_not_the_exercise_is_refused(rows, options, words):
    with pytest.raises(lsqsheet.LsqError, match=words):
        worksheet_sheets(analysed(rows, **options))
