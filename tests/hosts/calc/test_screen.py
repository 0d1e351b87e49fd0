"""What a real 1366×768 screen shows. The office reports a chart at its anchor even when it draws it elsewhere."""

import os
import random
import statistics
import subprocess
from collections import Counter

import pytest
from PIL import ImageChops

from lsqsheet.grid import Grid
from lsqsheet.hosts.commands import write_report
from tests.support.calc import PASTA, eventually, profile_with_extension, report, select
from tests.support.calc.screen import HEIGHT, WIDTH, fill_screen, screen, screenshot
from tests.support.calc.window import DIALOG, boxes, click, showing, toolbar, wait_for_sheet
from tests.support.examples import TEXTBOOK
from tests.support.libreoffice import Office

A4 = (21000, 29700)
CELLS = (0, 110, 1300, 708)  # The part of the screen between the formula bar and the scroll bars.


@pytest.fixture(scope="module")
def display():
    with screen() as display:
        yield display


@pytest.fixture(scope="module")
def office(display):
    with profile_with_extension() as profile, Office(profile=profile, display=display) as office:
        yield office


def seen(book, display):
    """The screen, without the dotted edges of pages that Calc draws once it has counted them; and each printed page."""
    fill_screen(book)
    book.recalculate()
    book.document.CurrentController.ShowPageBreaks = False
    picture = screenshot(book.office, display)
    for name in book.sheet_names:
        page = book.document.StyleFamilies.getByName("PageStyles").getByName(book.sheet(name).PageStyle)
        page.Width, page.Height = sorted(A4, reverse=page.IsLandscape)  # A button's sheet takes the user's paper.
    pdf = book.save(book.office.scratch / "printed.pdf")
    text = subprocess.check_output(["pdftotext", "-raw", pdf, "-"], text=True)
    return picture, [Counter(page.split()) for page in text.split("\f")]


def wide_table():
    draw = random.Random(1)
    return [[f"Factor {n}" for n in range(11)], *([round(draw.gauss(9, 2), 2) for _ in range(11)] for _ in range(70))]


STANDARDS = [["Dose", "Signal"], *([2.0**n, 0.1 + 2 / (1 + 2.0 ** (4 - n)) + n % 3 / 100] for n in range(9))]
SHEETS = {
    "error bars": ("table", PASTA, {"model": "a*b^x+c", "sigma": "2"}),
    "ten predictors": ("table", wide_table(), {}),
    "groups": (
        "table",
        [["Lot", "x", "y"], *([f"Lot {n}", x, y * n] for n in (1, 2) for x, y in TEXTBOOK)],
        {"by": "Lot"},
    ),
    "working": ("working", PASTA, {}),
    "worksheet": ("worksheet", [["Hours", "Score"], *TEXTBOOK], {}),
    "calibration": ("calibration", STANDARDS, {"model": "4pl"}),
}


@pytest.mark.parametrize("name", SHEETS)
def test_a_buttons_sheet_looks_and_prints_as_its_own_file_whatever_the_users_font(office, display, tmp_path, name):
    command, table, typed = SHEETS[name]
    write_report(command, Grid.from_rows(table, top=1, left=1), tmp_path / "own.xlsx", typed)
    with office.open(tmp_path / "own.xlsx") as own:
        expected, expected_pages = seen(own, display)
    with office.new() as book:
        default = book.document.StyleFamilies.getByName("CellStyles").getByName("Default")
        default.CharFontName, default.CharHeight = "DejaVu Serif", 14
        book.set("A1", table)
        report(book, "B2", command, **typed)
        book.clear("A1:K99")  # So that only the report is printed.
        shown, pages = seen(book, display)
    shown.save(tmp_path / "shown.png")
    expected.save(tmp_path / "expected.png")
    changes = ImageChops.difference(shown, expected).crop(CELLS).convert("L").histogram()
    assert sum(changes[64:]) < 100, f"The pictures are in {tmp_path}."
    assert [(page - own, own - page) for page, own in zip(pages, expected_pages, strict=True) if page != own] == []


def test_the_dialog_fits_the_screen_and_takes_the_mouse_and_the_keys(office, display):
    def act(*words):
        subprocess.run(["xdotool", *map(str, words)], env=os.environ | {"DISPLAY": display}, check=True)

    with office.new() as book:
        fill_screen(book)
        book.set("A1", [["Hours", "Score"], *TEXTBOOK])
        select(book, "B2")
        click(toolbar(book)["Residual table…"])
        dialog = eventually(lambda: showing(office, DIALOG))
        size, y = dialog.getPosSize(), boxes(dialog)["Y"]
        screenshot(office, display)
        corner = y.getAccessibleContext().getLocationOnScreen()
        act("mousemove", corner.X + 100, corner.Y + 10, "click", 1)
        eventually(lambda: y.getText() == "")
        act("type", "Hours\t")
        eventually(lambda: boxes(dialog)["X"].getText() == "(Score)")
        act("key", "Return")
        wait_for_sheet(book, "Residuals")
        hours, scores = zip(*TEXTBOOK, strict=True)
        assert book.value("Residuals!p_slope") == pytest.approx(statistics.linear_regression(scores, hours).slope)
    # With room for a title bar, a task bar and a larger font.
    assert 0 < size.Width < 0.8 * WIDTH and 0 < size.Height < 0.75 * HEIGHT
