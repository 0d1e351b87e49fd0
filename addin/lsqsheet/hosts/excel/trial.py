"""The last part of `lsqsheet doctor`: use the installed add-in in real Excel, and compare with Python."""

import math
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from lsqsheet.fitting import Fit, fit
from lsqsheet.hosts.checks import TRIAL_POINTS, Check
from lsqsheet.hosts.excel.buttons import STATUS_PREFIX, cause, macro_name
from lsqsheet.hosts.excel.connection import import_xlwings
from lsqsheet.hosts.excel.launch import SEE_THE_DOCTOR

_MAC_WAIT_SECONDS = 60
_WINDOWS_REMEDY = (
    "Check that Excel starts, that its Trust Center allows macros and trusted locations, and that your security "
    "software lets it start python.exe; then run lsqsheet doctor again."
)
_MAC_REMEDY = (
    "Quit and restart Excel, enable its macros if asked, and allow control of Excel under System Settings, "
    "Privacy & Security, Automation; then run lsqsheet doctor again."
)


def try_in_excel(addin: Path, *, on_mac: bool) -> list[Check]:
    remedy = _MAC_REMEDY if on_mac else _WINDOWS_REMEDY
    expected = fit([x for x, _ in TRIAL_POINTS], [y for _, y in TRIAL_POINTS])
    trials = [_try_button] if on_mac else [_try_function, _try_button]
    checks = []
    try:
        with _excel(addin, on_mac) as app, _scratch_book(app) as book:
            book.sheets[0].range("B2:C6").raw_value = list(map(list, TRIAL_POINTS))
            for trial in trials:
                passed, finding = trial(book, addin, expected)
                checks.append(Check(finding, None if passed else remedy))
    except Exception as failure:
        checks.append(Check(f"Excel could not run the add-in: {cause(failure)}", remedy))
    return checks


@contextmanager
def _excel(addin: Path, on_mac: bool) -> Iterator[Any]:
    xlwings = import_xlwings()
    if on_mac:
        # Excel loads the add-in as it starts, and stays open, since the user may have turned to it meanwhile.
        yield xlwings.apps.active or xlwings.App(add_book=False)
        return
    # A second, hidden Excel keeps clear of the user's work. Started this way, it skips its start-up folder.
    app = xlwings.App(visible=False, add_book=False)
    try:
        app.books.open(addin, read_only=True)
        yield app
    finally:
        # xlwings' own quit() goes on to kill every Excel that shows no workbook.
        app.display_alerts = False
        app.api.Quit()


@contextmanager
def _scratch_book(app: Any) -> Iterator[Any]:
    book = app.books.add()
    try:
        yield book
    finally:
        book.close()


def _try_function(book: Any, addin: Path, expected: Fit) -> tuple[bool, str]:
    sheet = book.sheets[0]
    sheet.range("E2").formula = "=LSQ_FIT(B2:C6)"
    shown = sheet.range("E2").options(err_to_str=True).value
    if shown != expected.equation:
        return False, f"In Excel, =LSQ_FIT(B2:C6) gives {shown}, where Python gives {expected.equation}."
    return True, f"In Excel, =LSQ_FIT(B2:C6) gives {shown}, as Python does."


def _try_button(book: Any, addin: Path, expected: Fit) -> tuple[bool, str]:
    before = {sheet.name for sheet in book.sheets}
    book.sheets[0].range("B2:C6").select()
    sentence = book.app.macro(macro_name(addin.name, "LsqPress"))("table")
    if isinstance(sentence, str) and sentence:
        return False, f"In Excel, the Residual table button says: {sentence.replace(SEE_THE_DOCTOR, '.')}"
    # On a Mac the macro returns before the sheet is there, and the work goes on until the status bar is given back.
    deadline = time.monotonic() + _MAC_WAIT_SECONDS
    while not (added := {sheet.name for sheet in book.sheets} - before) or STATUS_PREFIX in str(book.app.status_bar):
        if time.monotonic() > deadline:
            return False, "In Excel, the Residual table button did not finish adding a sheet."
        time.sleep(0.5)
    book.app.calculate()
    rows = book.sheets[added.pop()].used_range.value
    total = next((row[5] for row in rows if row[0] == "Totals"), None)
    if not (isinstance(total, float) and math.isclose(total, expected.rss, rel_tol=1e-9)):
        return False, f"In Excel, the Residual table's squares total {total}, where Python has {expected.rss:.10g}."
    return True, f"In Excel, the Residual table's squares total {total:.10g}, as in Python."
