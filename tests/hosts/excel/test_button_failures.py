"""A button that cannot do its work shows one sentence, and leaves Excel and the disk as they were."""

import gc
import importlib
import weakref

import pytest
from pyopenvba.apps.excel._model import Worksheet
from pyopenvba.interpreter._values import error

from tests.support.excel import Excel, assert_tidy, error_value, started
from tests.support.excel.com import windows_xlwings


def assert_refused(excel, scratch, words):
    (sentence,) = excel.messages
    assert words in sentence
    assert "\n" not in sentence
    assert_tidy(excel, scratch, ["Sheet1"])


def test_an_error_cell_is_named(either, scratch):
    either.put("C4", [[error_value("#DIV/0!")]], select=False)
    either.click("Residual table")
    assert_refused(either, scratch, "C4")
    assert "#DIV/0!" in either.messages[0]


@pytest.mark.parametrize(
    ("label", "model", "selection", "words"),
    [
        ("Residual table", "a*(x", "B2:C6", "bracket"),
        ("Residual table", "", "H20", "no data"),
        ("Compare models", "", "H:I", "no data"),
        ("Residual table", "", "B2:B6,C3:C5", "line up"),
        ("Show working", "", "B2:C2", "point"),
        ("Refit", "", "B2", "Refit works on"),
    ],
)
def test_bad_input_gets_a_sentence(either, scratch, label, model, selection, words):
    either.type_in("Model", model)
    either.api.Range(selection).Select()
    either.click(label)
    assert_refused(either, scratch, words)


def test_a_selected_chart_gets_a_sentence(either, scratch, monkeypatch):
    shape = either.api.ActiveSheet.Shapes.AddShape(1, 0, 0, 50, 50).target
    monkeypatch.setattr(type(either.application)._vba_members["selection"], "getter", lambda self: shape)
    either.click("Residual table")
    assert_refused(either, scratch, "select the cells")


def test_protection_gets_a_sentence(either, scratch):
    either.api.ActiveWorkbook.Protect(Structure=True)
    either.click("Residual table")
    assert_refused(either, scratch, "structure is protected")
    either.api.ActiveSheet.Protect()
    either.click("Refit")
    assert "sheet is protected" in either.messages[1]
    either.api.ActiveWorkbook.Unprotect()
    either.api.Range("B2").Select()
    either.click("Residual table")
    assert "select all of your data" in either.messages[2]


def test_refit_on_a_chart_sheet_gets_a_sentence(excel, scratch, monkeypatch):
    monkeypatch.setattr(excel.api.ActiveSheet.target, "vba_type_name", "Chart")
    excel.click("Refit")
    assert_refused(excel, scratch, "report sheet")


def test_a_full_disk_on_a_mac_leaves_no_request_behind(addin, scratch):
    def full(*_):
        raise error(61, "Disk full")

    excel = started(addin, "mac")
    excel.interpreter._intrinsics["fileprint"] = full
    excel.click("Residual table")
    assert_refused(excel, scratch, "lsqsheet could not finish: Disk full")
    assert excel.commands == []


def test_an_xls_workbook_gets_a_sentence(excel, scratch, monkeypatch):
    monkeypatch.setattr(Worksheet._vba_members["rows"], "getter", lambda sheet, *_: excel.api.Range("A1:A65536").target)
    excel.click("Residual table")
    assert_refused(excel, scratch, ".xlsx")


def test_no_workbook_gets_a_sentence(addin):
    excel = Excel(addin)
    excel.click("Residual table")
    assert "Protected View" in excel.messages[0]


def test_a_copy_that_excel_refuses_leaves_nothing(either, scratch, monkeypatch):
    def refuse(*_):
        raise error(1004, "Copy method of Worksheet class failed")

    monkeypatch.setattr(Worksheet._vba_members["copy"], "getter", refuse)
    either.click("Residual table")
    assert_refused(either, scratch, "lsqsheet could not finish: Copy method of Worksheet class failed")


@pytest.mark.parametrize(
    ("platform", "fault", "reason"),
    [
        ("windows", "python_starts", "(Python process exited before it was possible to create the interface object.)"),
        ("windows", "dll_loads", "dll, with error 126)"),
        ("mac", "script_installed", "(Invalid procedure call or argument)"),
    ],
)
def test_without_python_a_button_says_why_and_points_to_the_doctor(addin, scratch, platform, fault, reason):
    excel = started(addin, platform)
    setattr(excel, fault, False)
    excel.click("Residual table")
    assert_refused(excel, scratch, f"{reason}; run lsqsheet doctor")


@pytest.mark.parametrize("model", ["line", "a*b*x", "a*EXP(b*x+c)", "4pl", "a*(x"])
def test_the_idle_server_keeps_no_hold_on_excel(excel, monkeypatch, model):
    """Nothing collects garbage in a process that is waiting for its next call."""

    def button(application, request):
        held.append(weakref.ref(application))
        return real(application, request)

    real, held = calls().button, []
    button.__xlfunc__ = real.__xlfunc__
    monkeypatch.setattr(calls(), "button", button)
    excel.put("B2", [[x, 2.0 * x] for x in range(1, 7)])
    excel.type_in("Model", model)
    gc.disable()
    try:
        excel.click("Residual table")
        assert [application() for application in held] == [None]
    finally:
        gc.enable()
    assert len(excel.messages) == (model != "line")


def calls():
    windows_xlwings()
    return importlib.import_module("lsqsheet.hosts.excel.calls")
