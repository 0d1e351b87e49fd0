"""The built add-in's VBA against xlwings' real DLL and real COM, with only Excel simulated.

Needs Python for Windows, on Windows or under Wine, so pytest does not collect it:

    python -m tests.hosts.excel.real_dll
"""

import ctypes
import datetime
import math
import os
import tempfile
import time
from pathlib import Path

import pythoncom
import win32com.server.policy
import win32com.server.util
import winerror
from pyopenvba.interpreter._objects import VBAObject, method
from pyopenvba.interpreter._values import VBAArray, error
from win32com.client import VARIANT
from win32com.server.exception import COMException

from lsqsheet.hosts.excel.build import build
from tests.support.examples import INTERCEPT, SLOPE, TEXTBOOK
from tests.support.excel import Excel, ShownError, error_value
from tests.support.excel.com import Dispatch, to_python, to_vba


class Policy(win32com.server.policy.DynamicPolicy):
    """xlwings asks each object for its type, and needs only to hear that it is no Range."""

    def _GetTypeInfoCount_(self):
        return 1

    def _GetTypeInfo_(self, index, lcid):
        return 0, pythoncom.LoadTypeLib("stdole2.tlb").GetTypeInfoOfGuid(pythoncom.IID_IEnumVARIANT)


class Served:
    """A simulated Excel object that the Python in the other process can call."""

    def __init__(self, dispatch):
        self.dispatch = dispatch

    def _dynamic_(self, name, lcid, flags, arguments):
        if flags & pythoncom.DISPATCH_PROPERTYPUT:
            return setattr(self.dispatch, name, *arguments)
        if name == "_NewEnum":
            return win32com.server.util.NewEnum(list(map(served, self.dispatch)))
        found = self.dispatch if name == "_value_" else getattr(self.dispatch, name)
        if not isinstance(found, Dispatch) and callable(found) and not flags & pythoncom.DISPATCH_METHOD:
            raise COMException(scode=winerror.DISP_E_MEMBERNOTFOUND)
        given = [self.local(argument) for argument in arguments]
        return served(found(*given) if given else found)

    @staticmethod
    def local(value):
        is_object = isinstance(value, pythoncom.TypeIIDs[pythoncom.IID_IDispatch])
        return win32com.server.util.unwrap(value).dispatch if is_object else value


def served(value):
    return win32com.server.util.wrap(Served(value), usePolicy=Policy) if isinstance(value, Dispatch) else value


def to_com(value):
    """An error goes as an integer: pywin32 receives a VT_ERROR as one, and cannot send a chosen VT_ERROR."""
    if not isinstance(value, VBAArray):
        return served(to_python(value))
    items = list(map(to_com, value.items))
    if value.dimensions == 2:
        height = value.bounds[0][1] - value.bounds[0][0] + 1
        items = [items[row::height] for row in range(height)]
    return VARIANT(pythoncom.VT_ARRAY | pythoncom.VT_VARIANT, items)


class RealServer(VBAObject):
    def __init__(self, dispatch):
        self.dispatch = dispatch

    @method
    def CallUDF(self, *arguments):
        identifier = self.dispatch.GetIDsOfNames("CallUDF")
        try:
            return to_vba(self.dispatch.Invoke(identifier, 0, pythoncom.DISPATCH_METHOD, 1, *map(to_com, arguments)))
        except pythoncom.com_error as failure:
            raise error(failure.hresult, failure.excepinfo[2]) from failure


class ExcelWithRealDll(Excel):
    def load_library(self, path):
        super().load_library(path)
        self.dll = ctypes.WinDLL(path)
        return 1

    def activate(self, command, mode):
        variant = (ctypes.c_size_t * 3)()
        status = self.dll.XLPyDLLActivateAuto(variant, command.encode("mbcs"), mode)
        if status:
            return status, ctypes.wstring_at(variant[1])
        return 0, RealServer(pythoncom.ObjectFromAddress(variant[1], pythoncom.IID_IDispatch))


def check_functions(excel):
    start = time.perf_counter()
    rows = excel.calculate("=LSQ_FIT(B2:C6)")
    print(f"First call, {time.perf_counter() - start:.1f} s: {rows[0][0]}")
    assert math.isclose(next(row[1] for row in rows if row[0] == "slope"), SLOPE)
    assert excel.calculate('=LSQ_STAT("n",(B2:B6,C2:C6))') == 5
    assert math.isclose(excel.calculate('=LSQ_STAT("α",B:C,"α*x + β")'), SLOPE)
    ((first, second),) = excel.calculate("=LSQ_PREDICT({0,1},B2:C6)")
    assert math.isclose(first, INTERCEPT) and math.isclose(second - first, SLOPE)

    excel.put("K20", [*TEXTBOOK, [30.0, error_value("#DIV/0!")]])
    ((value, sentence),) = excel.calculate("=LSQ_FIT(K20:L25)")
    assert isinstance(value, ShownError) and "L25" in sentence

    new_year = (datetime.date(2027, 1, 1) - datetime.date(1899, 12, 30)).days
    excel.put("E2", [[new_year + x, y] for x, y in TEXTBOOK])
    excel.api.Range("E2:E6").NumberFormat = "yyyy-mm-dd"
    assert math.isclose(excel.calculate('=LSQ_PREDICT("2027-01-01",E2:F6)'), INTERCEPT, rel_tol=1e-9)


def check_refit(excel, folder):
    from lsqsheet.grid import Grid
    from lsqsheet.hosts.commands import write_report

    report = folder / "report.xlsx"
    write_report("table", Grid.from_rows([[x, 3 * 2.0**x + 1] for x in range(5)]), report, {"model": "a*b^x + c"})
    sheet = excel.api.Workbooks.Open(str(report)).ActiveSheet
    first = next(row for row in range(1, 99) if sheet.Cells(row, 1).Value2 == "row 1")
    excel.put(f"C{first}", [[5 * 1.5**x - 2] for x in range(5)])
    excel.click("Refit")
    assert excel.messages == []
    assert math.isclose(sheet.Range("p_b").Value2, 1.5)


def main():
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as name:
        folder = Path(name)
        for module in ("lsqsheet", "numpy", "xlwings"):
            (folder / f"{module}.py").write_text("raise SystemExit")
        with (folder / "lsqsheet.xlam").open("wb") as stream:
            build(stream)
        excel = ExcelWithRealDll(folder / "lsqsheet.xlam")
        excel.api.Workbooks.Add()
        excel.put("B2", TEXTBOOK)
        os.chdir(folder)
        try:
            check_functions(excel)
            check_refit(excel, folder)
        finally:
            os.chdir(Path.home())
    print(f"Passed, through {excel.libraries[0]}")


if __name__ == "__main__":
    main()
