"""The built add-in's own VBA, run by pyOpenVBA's interpreter against its simulated Excel.

Stood in for: Excel, xlwings' DLL (by a direct call of xlwings' real COM server class), and on a Mac the AppleScript
and appscript.
"""

import functools
import re
import zipfile
from unittest import mock
from xml.etree import ElementTree

import pytest
from pyopenvba import ExcelFile
from pyopenvba.apps.excel import ExcelApplication
from pyopenvba.apps.excel._io import load_workbook
from pyopenvba.interpreter._objects import VBAObject, method
from pyopenvba.interpreter._parse import parse_module
from pyopenvba.interpreter._preprocess import strip_directives
from pyopenvba.interpreter._values import EMPTY, MISSING, VBAArray, VBAErrorValue, VBAInt, error

from lsqsheet.hosts.excel import launch
from lsqsheet.hosts.excel.build import build
from tests.support.examples import TEXTBOOK
from tests.support.excel import gaps
from tests.support.excel.com import Dispatch, to_python, to_vba, windows_xlwings
from tests.support.excel.mac import on_mac

ERRORS = {2007: "#DIV/0!", 2015: "#VALUE!", 2023: "#REF!", 2029: "#NAME?", 2036: "#NUM!", 2042: "#N/A"}
PLATFORMS = {
    "windows": {"Mac": False, "Win32": True, "Win64": True},
    "windows32": {"Mac": False, "Win32": True, "Win64": False},
    "mac": {"Mac": True, "Win32": False, "Win64": True},
}

PYTHON_EXITED = (  # As xlwings' DLL words it.
    "Python process exited before it was possible to create the interface object.\nCommand: python\nWorking Dir: "
)

_parse_once = functools.cache(parse_module)


def error_value(text):
    return VBAErrorValue({shown: number for number, shown in ERRORS.items()}[text])


class Server(VBAObject):
    """What the DLL hands to VBA."""

    @method
    def CallUDF(self, *arguments):
        try:
            return to_vba(windows_xlwings().com_server.XLPython().CallUDF(*map(to_python, arguments)))
        except Exception as failure:
            raise error(
                -2147467259, f"{type(failure).__name__}: {failure}\nTraceback (most recent call last):"
            ) from failure


class Excel:
    def __init__(self, addin, platform="windows", settings=None):
        gaps.fill_gaps()
        self.settings = {} if settings is None else settings  # Those of SaveSetting, which every Excel shares.
        self.addin, self.platform, self.simulator = addin, platform, ExcelApplication()
        self.application, self.interpreter = self.simulator.application, self.simulator.interpreter
        self.application.harness = self
        self.addin_book = self.application._this_workbook = load_workbook(self.application, addin)
        self.python_starts, self.dll_loads, self.script_installed = True, True, True
        self.refuses_hidden_macros, self.table_filtering, self.has_quit = False, None, False
        self.libraries, self.commands, self.opened, self.descriptions = [], [], [], {}
        self._python_waiting = False
        with zipfile.ZipFile(addin) as package:
            self.ribbon = ElementTree.fromstring(package.read("customUI/customUI.xml"))
        self._load_vba(PLATFORMS[platform])
        self.other_window = gaps.RibbonUI(self)
        self.run(self.ribbon.get("onLoad"), self.other_window)

    def _load_vba(self, constants):
        natives = gaps.missing_functions(self.settings) | {
            "environ": lambda name: {"HOME": str(launch.mac_container())}[name],
            "applescripttask": self._run_script,
        }
        self.interpreter._intrinsics = self.interpreter._intrinsics | {
            name: lambda _, arguments, __, native=native: _or_empty(native(*arguments))
            for name, native in natives.items()
        }
        with ExcelFile(self.addin) as project:
            for name, kind in (("xlwings", "standard"), ("RibbonMyAddin", "standard"), ("ThisWorkbook", "document")):
                source = strip_directives(project.get_module(name), constants=constants)
                for statement, call in gaps.REWRITES.items():
                    source = re.sub(statement, call, source)
                with mock.patch("pyopenvba.interpreter._runtime.parse_module", _parse_once):
                    self.simulator.add_module(source, name=name, kind=kind)
        self._answer_declares()

    def reset_vba(self):
        """As the editor's Reset button does: every variable is emptied, and the ribbon does not load again."""
        for name in ("xlwings", "ribbonmyaddin"):
            self.interpreter.modules[name]._initialised = False
        self.interpreter.initialise()

    def _answer_declares(self):
        interpreter, call_name = self.interpreter, self.interpreter._call_name

        def call(callee, arguments, frame, **options):
            if callee.name.lower() not in frame.module.declares:
                return call_name(callee, arguments, frame, **options)
            values = [interpreter.evaluate(argument.value, frame) for argument in arguments]
            if callee.name == "LoadLibrary":
                return VBAInt(self.load_library(*values))
            assert self.libraries[-1].endswith("\\" + frame.module.declares[callee.name.lower()].library)
            status, result = self.activate(*values[1:])
            interpreter.lookup(arguments[0].value.name, frame, want_slot=True).set(result)
            return VBAInt(status)

        interpreter._call_name = call

    def load_library(self, path):
        self.libraries.append(path)
        return int(self.dll_loads)

    def activate(self, command, mode):
        self.commands.append(command)
        return (0, Server()) if self.python_starts else (-2147467259, PYTHON_EXITED)

    def _run_script(self, file, handler, parameter):
        if not self.script_installed:
            raise error(5)
        if handler == launch.PREVIEW_HANDLER:
            from lsqsheet.hosts.excel.mac import answer_preview

            return answer_preview()
        self.commands.append((file, handler, parameter))
        self._python_waiting = True
        return ""

    def run(self, macro, *arguments):
        result = self.interpreter.run(macro, list(arguments))
        if self._python_waiting:
            from lsqsheet.hosts.excel.mac import answer_request

            self._python_waiting = False
            with self.running():
                answer_request()
        return result

    def running(self):
        """While this lasts, xlwings finds this Excel among the running ones, or starts it."""
        if self.platform == "mac":
            return on_mac(self.api)
        engine = windows_xlwings()._xlwindows
        return mock.patch.multiple(
            engine,
            get_excel_hwnds=lambda: iter([1]),
            get_xl_app_from_hwnd=lambda _: self.api,
            DispatchEx=lambda _: self.api,
        )

    @property
    def api(self):
        """Excel's Application object, to act as the user would."""
        return Dispatch(self.application)

    @property
    def messages(self):
        return [prompt for _, prompt, _, _ in self.simulator.dialogs]

    @property
    def sheet_names(self):
        return [sheet.Name for sheet in self.api.ActiveWorkbook.Worksheets]

    def put(self, address, rows, select=True):
        """Enter rows from a top-left cell."""
        block = self.api.Range(address).target.vba_get("Resize", [VBAInt(len(rows)), VBAInt(len(rows[0]))])
        cells = [
            cell if isinstance(cell, VBAErrorValue) else to_vba(cell)
            for column in zip(*rows, strict=True)
            for cell in column
        ]
        block.vba_set("Value2", VBAArray([(1, len(rows)), (1, len(rows[0]))], items=cells))
        if select:
            block.vba_get("Select")

    def control(self, label, inside="group"):
        (element,) = self.ribbon.findall(f".//{{*}}{inside}/*[@label='{label}']")
        return element

    def type_in(self, label, text):
        box = self.control(label)
        self.run(box.get("onChange"), gaps.RibbonControl(box), text)

    def select(self, address):
        """As the user does, which raises an event."""
        cells = self.api.Range(address)
        cells.Select()
        self.run("ThisWorkbook.watchedExcel_SheetSelectionChange", self.api.ActiveSheet.target, cells.target)

    def tick(self, label, pressed=True):
        box = self.control(label)
        self.run(box.get("onAction"), gaps.RibbonControl(box), pressed)

    def click(self, label, inside="group"):
        button = self.control(label, inside)
        self.run(button.get("onAction"), gaps.RibbonControl(button))

    def evaluate(self, formula):
        name, inside = re.fullmatch(r"=(\w+)\((.*)\)", formula).groups()
        texts = re.findall(r'((?:"[^"]*"|\([^)]*\)|\{[^}]*\}|[^,])*),', inside + ",")
        return self.run(name, *(self._argument(text.strip()) for text in texts))

    def _argument(self, text):
        if text.startswith("("):
            return self.api.Range(text[1:-1]).target
        return self.application.evaluate_text(text) if text else MISSING

    def calculate(self, formula):
        """What a formula that calls one of the add-in's functions spills: rows, or one value."""
        result = self.evaluate(formula)
        if not isinstance(result, VBAArray):
            return _shown(result)
        rows = to_python(VBAArray(result.bounds, items=list(map(_shown, result.items))))
        return [list(row) for row in (rows if result.dimensions == 2 else [rows])]


class ShownError(str):
    """A real error value, unlike text that only looks like one."""


def _shown(value):
    return ShownError(ERRORS[value.number]) if isinstance(value, VBAErrorValue) else value


def _or_empty(value):
    return EMPTY if value is None else value


@pytest.fixture(scope="session")
def addin(tmp_path_factory):
    path = tmp_path_factory.mktemp("addin") / "lsqsheet.xlam"
    with path.open("wb") as stream:
        build(stream)
    return path


@pytest.fixture
def scratch(tmp_path, monkeypatch):
    """A home and a temporary folder of the test's own. Gives a function that lists the files left in them."""
    home = tmp_path / "Zoë O'Neil & co"
    monkeypatch.setenv("HOME", str(home))
    launch.mac_container().mkdir(parents=True)
    (home / "temp").mkdir()
    monkeypatch.setattr("tempfile.tempdir", str(home / "temp"))
    return lambda: [*(home / "temp").iterdir(), *launch.mac_container().iterdir()]


def started(addin, platform="windows"):
    """Excel with a new workbook, which has the textbook's five points selected in B2:C6."""
    excel = Excel(addin, platform)
    excel.api.Workbooks.Add()
    excel.put("B2", TEXTBOOK)
    return excel


def assert_tidy(excel, scratch, sheets):
    application = excel.api
    assert excel.sheet_names == sheets
    assert application.Workbooks.Count == 1
    assert (application.ScreenUpdating, application.DisplayAlerts, application.StatusBar) == (True, True, False)
    assert application.Calculation == -4105  # Automatic
    assert scratch() == []
