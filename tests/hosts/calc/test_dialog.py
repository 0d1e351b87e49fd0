"""Choosing columns in the dialog before fitting, and what becomes of a choice afterwards."""

import pytest

from tests.support.calc import eventually, office_with_windows, profile_with_extension, select
from tests.support.calc.window import DIALOG, answer, boxes, children, click, name, showing, toolbar, wait_for_sheet
from tests.support.examples import SLOPE, TEXTBOOK

HEADERS = ["Dose", "Größe", "Mass"]
TABLE = [HEADERS, *([x, y, mass] for (x, y), mass in zip(TEXTBOOK, [21, 29, 52, 58, 93], strict=True))]


@pytest.fixture(scope="module")
def office():
    with profile_with_extension() as profile, office_with_windows(profile) as office:
        yield office


@pytest.fixture
def book(office):
    with office.new() as book:
        book.set("A1", TABLE)
        yield book


def opened(book, place):
    book.document.CurrentController.setActiveSheet(book.sheet())
    select(book, place)
    click(toolbar(book)["Residual table…"])
    return eventually(lambda: showing(book.office, DIALOG))


def words(dialog):
    return " ".join(map(name, children(dialog)))


def cancel(office):
    held = answer(office, "Cancel")
    eventually(lambda: not showing(office, DIALOG))
    return held


def test_the_pickers_list_the_headers_and_show_the_choice(office, book):
    dialog = opened(book, "B3")
    found = boxes(dialog)
    for label in ("Y", "X", "Uncertainty", "Groups"):
        assert found[label].getItems()[:4] == ["(automatic)", *HEADERS]
    assert [found[label].getText() for label in ("Y", "X", "Uncertainty")] == ["(Mass)", "(Dose; Größe)", ""]
    assert "This will fit Mass against Dose and Größe." in words(dialog)
    cancel(office)


def test_what_is_picked_is_fitted_and_is_offered_again_only_for_the_same_table(office, book):
    book.set("F1", TABLE)
    opened(book, "B3")
    answer(office, "OK", Model="line", Y="Größe", X="Dose", Level="99%")
    wait_for_sheet(book, "Residuals")
    assert book.value("Residuals!p_slope") == pytest.approx(SLOPE)

    def held(place):
        opened(book, place)
        found = cancel(office)
        return [found[label] for label in ("Model", "Y", "Level")]

    book.set("A7", [[30, 25, 104]])
    assert held("A2") == ["line", "Größe", "99%"]
    assert held("G3") == ["line", "(Mass)", ""]
    book.set("A1", [["Time", "Height", "Width"]])
    assert held("A2") == ["line", "(Width)", ""]


def test_when_the_reader_has_to_ask_the_dialog_stays_open_until_it_is_answered(office, book):
    book.set("F1", [["Dose", "Response", "Spread"], *([x, y, 0.05 * y + x % 2 / 10] for x, y in TEXTBOOK)])
    dialog = opened(book, "F2")
    assert "(choose)" in [boxes(dialog)[label].getText() for label in "XY"]
    assert '"Response" in Y' in words(dialog)
    answer(office, "OK")
    office.service("com.sun.star.awt.Toolkit").processEventsToIdle()
    assert book.sheet_names == ["Sheet1"]
    answer(office, "OK", Y="Response", X="Dose")
    wait_for_sheet(book, "Residuals")
    assert book.value("Residuals!p_slope") == pytest.approx(SLOPE)
