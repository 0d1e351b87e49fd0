"""Clicks on the real toolbar and dialog. The "svp" plugin gives the office its windows without any screen."""

import os
from pathlib import Path
from urllib.parse import urlparse
from urllib.request import url2pathname

import pytest

from lsqsheet.fitting import PRESETS
from lsqsheet.hosts.commands import BUTTONS
from lsqsheet.sheets.templates import TEMPLATES
from tests.support.calc import (
    PASTA,
    eventually,
    office_with_windows,
    profile_with_extension,
    report,
    run_command,
    select,
)
from tests.support.calc.window import DIALOG, answer, boxes, children, click, dismiss_message, name, showing, toolbar
from tests.support.examples import SLOPE, TEXTBOOK
from tests.support.libreoffice import Book


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    """A folder with the program that the office runs to open a page. This one writes down the address."""
    folder = tmp_path_factory.mktemp("browser")
    (folder / "xdg-open").write_text(f'#!/bin/sh\necho "$1" > "{folder}/shown"\n')
    (folder / "xdg-open").chmod(0o755)
    return folder


@pytest.fixture(scope="module")
def office(browser):
    with (
        profile_with_extension() as profile,
        office_with_windows(profile, PATH=f"{browser}:{os.environ['PATH']}") as office,
    ):
        yield office


@pytest.fixture
def book(office):
    with office.new() as book:
        yield book


def test_the_toolbar_and_the_menu_offer_every_job(book):
    reports = [f"{button.label}…" for button in BUTTONS.values()]
    assert list(toolbar(book)) == [*reports, "Refit", "Templates", "Help"]

    def entries(menu):
        identifiers = [menu.getItemId(place) for place in range(menu.ItemCount)]
        return {menu.getItemText(each).replace("~", ""): menu.getPopupMenu(each) for each in identifiers if each}

    bar = book.document.CurrentController.Frame.LayoutManager.getElement("private:resource/menubar/menubar").XMenuBar
    menu = entries(entries(bar)["Least Squares"])
    assert list(menu) == list(toolbar(book))
    assert list(entries(menu["Templates"])) == [template.title for template in TEMPLATES.values()]


def test_a_click_asks_for_the_model_and_makes_the_sheet(office, book):
    book.set("A1", PASTA)
    select(book, "B5")
    click(toolbar(book)["Residual table…"])
    dialog = eventually(lambda: showing(office, DIALOG))
    assert "Data: A1:C19" in [name(control) for control in children(dialog)]
    assert boxes(dialog)["Model"].getItems() == list(PRESETS)
    answer(office, "OK", Model="y = α·β^x + γ")
    eventually(lambda: book.document.CurrentController.ActiveSheet.Name == "Residuals")
    totals = next(row for row in book.used("Residuals") if row[0] == "Totals")
    assert totals[5] == pytest.approx(41.4732568552554)
    assert book.document.CurrentController.Frame.ContainerWindow.isEnabled()


def test_a_refusal_is_a_message_box_and_what_was_typed_is_kept(office, book):
    book.set("B2", TEXTBOOK)
    select(book, "B2:C6")
    click(toolbar(book)["Residual table…"])
    answer(office, "OK", Model="a*LOG(x)")
    assert "LN" in dismiss_message(office)
    click(toolbar(book)["Residual table…"])
    assert answer(office, "Cancel")["Model"] == "a*LOG(x)"
    eventually(lambda: not showing(office, DIALOG))
    assert book.sheet_names == ["Sheet1"]
    assert book.document.CurrentController.Frame.ContainerWindow.isEnabled()


def test_an_empty_selection_gets_a_sentence_and_no_dialog(office, book):
    click(toolbar(book)["Show working…"])
    assert dismiss_message(office).startswith("The selection is empty")


def test_a_value_that_is_still_being_typed_is_kept_and_fitted(office, book):
    book.set("B2", [*TEXTBOOK[:4], [25, None]])
    select(book, "C6")
    keyboard = office.service("com.sun.star.ui.test.UITest").getTopFocusWindow().getChild("grid_window")
    keyboard.executeAction("TYPE", office.properties(TEXT="22"))
    assert book.value("C6") == ""
    assert run_command(book, "table") == ""
    assert (book.value("C6"), book.value("Residuals!p_slope")) == (22, pytest.approx(SLOPE))


def test_a_script_outside_the_office_can_make_reports_while_functions_are_repainted(book):
    book.set("B2", TEXTBOOK)
    for row in range(1, 15):
        book.enter(f"F{row}", '=LSQ_STAT("slope";B2:C6)+0*RAND()')
    for y in (30, 40, 22):
        book.set("C6", y)
        sheet = report(book, "B2:C6")
    assert book.value(f"{sheet}!p_slope") == pytest.approx(SLOPE)


MACRO = """Sub Main
    frame = ThisComponent.CurrentController.Frame
    createUnoService("com.sun.star.frame.DispatchHelper").executeDispatch(frame, "org.lsqsheet:table", "", 0, Array())
    ThisComponent.Sheets(0).getCellRangeByName("A1").Value = ThisComponent.Sheets.Count
End Sub
Sub InEventLoop
    listener = createUnoListener("Loop_", "com.sun.star.awt.XCallback")
    createUnoService("com.sun.star.awt.AsyncCallback").addCallback(listener, 0)
End Sub
Sub Loop_notify(unused)
    Main
End Sub"""


@pytest.mark.parametrize("macro", ["Main", "InEventLoop"])
def test_a_macro_finds_the_sheet_there_when_its_command_returns(office, book, macro):
    """A user's macros start in the event loop, and those of a script outside the office do not."""
    libraries = office.service("com.sun.star.script.ApplicationScriptLibraryContainer")
    libraries.createLibrary(macro).insertByName("Module1", MACRO)
    book.set("B2", TEXTBOOK)
    select(book, "B2")
    dispatcher, frame = office.service("com.sun.star.frame.DispatchHelper"), book.document.CurrentController.Frame
    dispatcher.executeDispatch(frame, f"macro:///{macro}.Module1.{macro}", "", 0, [])
    assert eventually(lambda: book.value("A1")) == 2


def test_the_drop_down_button_opens_the_template_that_was_chosen(office, book):
    address = office.struct("com.sun.star.util.URL", Protocol="org.lsqsheet:", Path="templates")
    address.Complete = "org.lsqsheet:templates"
    handler = book.document.CurrentController.Frame.queryDispatch(address, "", 0)
    handler.dispatch(address, office.properties(KeyModifier=0, Text=TEMPLATES["curve"].title))

    def opened():
        current = office.desktop.CurrentComponent  # Read once, as it is None while the focus moves.
        return current and current.Sheets.hasByName("Data") and current

    document = eventually(opened)
    office.service("com.sun.star.awt.Toolkit").processEventsToIdle()
    with Book(office, document) as template:
        assert template.value("p_b") == pytest.approx(1.001982191057276)


def test_help_hands_the_manual_to_the_desktops_browser(book, browser):
    click(toolbar(book)["Help"])
    page = eventually(lambda: (browser / "shown").exists() and (browser / "shown").read_text())
    assert "LSQ_FIT" in Path(url2pathname(urlparse(page.strip()).path)).read_text(encoding="utf-8")
