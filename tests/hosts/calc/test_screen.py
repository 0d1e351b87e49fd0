"""What a real 1366×768 screen shows. The office reports a chart at its anchor even when it draws it elsewhere."""

import pytest

from lsqsheet.hosts.commands import write_report
from lsqsheet.reading.grid import Grid
from tests.support.calc import PASTA, eventually, profile_with_extension, report, select
from tests.support.calc_window import DIALOG, answer, click, showing, toolbar
from tests.support.libreoffice import Office
from tests.support.screen import HEIGHT, WIDTH, fill_screen, screen, screenshot

CELLS = (0, 110, 1300, 708)  # The part of the screen between the formula bar and the scroll bars.


@pytest.fixture(scope="module")
def display():
    with screen() as display:
        yield display


@pytest.fixture(scope="module")
def office(display):
    with profile_with_extension() as profile, Office(profile=profile, display=display) as office:
        yield office


@pytest.mark.parametrize(("command", "typed"), [("table", {"model": "a*b^x+c"}), ("working", {})])
def test_a_buttons_sheet_looks_as_its_own_file_does_whatever_the_users_font(office, display, tmp_path, command, typed):
    from PIL import ImageChops

    write_report(command, Grid.from_rows(PASTA, top=1, left=1), tmp_path / "own.xlsx", typed)
    with office.open(tmp_path / "own.xlsx") as own:
        fill_screen(own)
        expected = screenshot(office, display)
    with office.new() as book:
        fill_screen(book)
        default = book.document.StyleFamilies.getByName("CellStyles").getByName("Default")
        default.CharFontName, default.CharHeight = "DejaVu Serif", 14
        book.set("A1", PASTA)
        report(book, "B2", command, **typed)
        shown = screenshot(office, display)
    shown.save(tmp_path / "shown.png")
    expected.save(tmp_path / "expected.png")
    changes = ImageChops.difference(shown, expected).crop(CELLS).convert("L").histogram()
    assert sum(changes[64:]) < 100, f"The pictures are in {tmp_path}."


def test_the_dialog_fits_the_screen(office):
    with office.new() as book:
        fill_screen(book)
        book.set("A1", PASTA)
        select(book, "B2")
        click(toolbar(book)["Residual table…"])
        size = eventually(lambda: showing(office, DIALOG)).getPosSize()
        answer(office, "Cancel")
        eventually(lambda: not showing(office, DIALOG))
    # With room for a title bar, a task bar and a larger font.
    assert 0 < size.Width < 0.8 * WIDTH and 0 < size.Height < 0.75 * HEIGHT
