"""No workbook, and no file beside one, has a say in what the add-in runs."""

import os
import re
import shlex
import subprocess
import sys
from importlib.metadata import version

import openpyxl
import pytest
from pyopenvba import ExcelFile

from lsqsheet.hosts.excel import launch
from tests.support.examples import TEXTBOOK
from tests.support.excel import Excel, started

SETTINGS = {"INTERPRETER_WIN": "other.exe", "INTERPRETER_MAC": "other", "PYTHONPATH": ".", "UDF MODULES": "other"}


@pytest.fixture
def folder(tmp_path):
    """A workbook with xlwings' config sheets, beside config files and modules that leave a mark when imported."""
    folder = tmp_path / "downloads"
    folder.mkdir()
    book = openpyxl.Workbook()
    for row, point in enumerate(TEXTBOOK, 2):
        book.active.cell(row, 2, point[0])
        book.active.cell(row, 3, point[1])
    for name in ("xlwings.conf", "myaddin.conf", "lsqsheet.conf"):
        sheet = book.create_sheet(name)
        for setting in SETTINGS.items():
            sheet.append(setting)
        (folder / name).write_text("".join(f'"{key}","{value}"\n' for key, value in SETTINGS.items()))
    book.create_sheet("lsqsheet.py")["A1"] = "raise SystemExit"
    book.save(folder / "it's $(a) & 'b'.xlsx")
    for module in ("lsqsheet", "numpy", "xlwings", "sitecustomize"):
        (folder / f"{module}.py").write_text(f"open({str(tmp_path / 'imported')!r}, 'w').close()")
    return folder


def use(excel):
    excel.api.Range("B2:C6").Select()
    excel.calculate("=LSQ_FIT(B2:C6)")
    excel.click("Residual table")
    assert excel.messages == []
    assert excel.api.ActiveSheet.Name == "Residuals"
    return excel.libraries, excel.commands


@pytest.mark.parametrize("platform", ["windows", "mac"])
def test_a_hostile_workbook_changes_nothing_that_is_loaded_or_started(addin, scratch, folder, monkeypatch, platform):
    usual = use(started(addin, platform))
    monkeypatch.chdir(folder)
    search_path = list(sys.path)
    excel = Excel(addin, platform)
    excel.api.Workbooks.Open(str(next(folder.glob("*.xlsx"))))
    assert use(excel) == usual
    assert sys.path == search_path


def test_on_windows_the_dll_and_python_have_full_paths_and_there_is_no_shell(excel):
    (library,), (command, _) = use(excel)
    assert library == f"{sys.prefix}\\xlwings64-{version('xlwings')}.dll"
    assert command == f'"{sys.executable}" -E -P -m lsqsheet.hosts.excel $(CLSID)'


def run_in(folder, command):
    environment = os.environ | {"PYTHONPATH": "."}
    return subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True, timeout=100)


def test_the_windows_command_imports_nothing_from_the_current_directory(excel, folder):
    command = shlex.split(use(excel)[1][0])
    # Without a real class id, it gets as far as xlwings' server and stops.
    assert ".serve(" in run_in(folder, command).stderr
    assert not (folder.parent / "imported").exists()
    run_in(folder, [part for part in command if part not in launch.ISOLATION])
    assert (folder.parent / "imported").exists()


def shell_command(handler=launch.SCRIPT_HANDLER):
    """What the AppleScript gives the shell, made to wait for its end."""
    script = launch.applescript()
    assert script.isascii()
    (quoted,) = re.findall(rf'on {handler}\(.*\n\treturn \(do shell script "((?:[^"\\]|\\["\\])*)"\)\n', script)
    return re.sub(r"\\(.)", r"\1", quoted) + "\nwait"


def test_when_python_is_gone_the_mac_command_removes_the_request_and_alerts(scratch, folder, monkeypatch):
    monkeypatch.setattr(sys, "executable", str(folder / "deleted" / "python"))
    (launch.mac_container() / launch.REQUEST_FILE).touch()
    run_in(folder, ["/bin/sh", "-c", shell_command().replace("/usr/bin/osascript", "echo > alert.txt")])
    assert scratch() == []
    assert re.search(r'display alert "[^"]*lsqsheet doctor[^"]*"', (folder / "alert.txt").read_text())
    assert re.search("Reason: .*deleted/python.*", (folder / "alert.txt").read_text())


def test_the_mac_command_finds_an_awkward_path_and_imports_nothing_from_the_current_directory(
    scratch, folder, monkeypatch
):
    python = folder.parent / 'Zoë\'s "5%" $(env) & `co` \\1' / "python"
    python.parent.mkdir()
    python.write_text(f'#!/bin/sh\n{shlex.quote(sys.executable)} "$@"\necho "$? $*" > "$0.result"\n')
    python.chmod(0o755)
    monkeypatch.setattr(sys, "executable", str(python))
    run_in(folder, ["/bin/sh", "-c", shell_command()])
    assert python.with_suffix(".result").read_text() == "0 -E -P -m lsqsheet.hosts.excel\n"
    assert not (folder.parent / "imported").exists()


def test_the_vba_names_the_script_and_handler_that_are_installed(addin, scratch):
    _, ((file, handler, _),) = use(started(addin, "mac"))
    assert file == "lsqsheet.applescript"
    assert f"\non {handler}(" in launch.applescript()


def test_no_procedure_is_left_that_starts_what_its_caller_names(addin):
    """A cell can call any public function of an add-in, such as xlwings' RunFrozenPython."""
    with ExcelFile(addin) as project:
        code = re.sub(r"(?m)^\s*'.*", "", "".join(map(project.get_module, ("xlwings", "RibbonMyAddin"))))
    assert re.findall(r"(?i)\b(Run\w*Python|GetConfig|Shell|MacScript|CreateObject)\b", code) == []
    assert re.findall(r"(\w+) Declare", code) == ["Private"] * 3


def test_the_macro_that_opens_a_template_works_only_for_the_menu(excel, folder):
    excel.run("LsqOpenTemplate", str(next(folder.glob("*.xlsx"))))
    assert excel.opened == []


def test_xlwings_is_imported_without_its_paid_part_or_pandas():
    probe = (
        "import sys; from lsqsheet.hosts.excel.connection import import_xlwings; import_xlwings(); "
        "print([name for name in sys.modules if name.startswith(('xlwings.pro', 'pandas'))])"
    )
    assert subprocess.check_output([sys.executable, "-c", probe], text=True) == "[]\n"
