"""xlwings' own Windows code, running on any platform, with pyOpenVBA's simulated Excel behind it.

pywin32 is stood in for: values are converted as it converts them, and `Dispatch` drives a simulated object.
"""

import ctypes
import datetime
import functools
import importlib
import sys
from unittest import mock

from pyopenvba.exceptions import VBARuntimeError
from pyopenvba.interpreter._objects import VBAObject
from pyopenvba.interpreter._values import EMPTY, MISSING, NOTHING, VBAArray, VBADate, VBAErrorValue, VBAInt

from lsqsheet.hosts.excel.connection import import_xlwings

ERROR_BASE = 0x800A0000 - 2**32


class ComError(Exception):
    def __init__(self, description):
        self.hresult, self.excepinfo = -2147352567, (0, "Microsoft Excel", description, "", 0, -2146827284)
        super().__init__(self.hresult, "Exception occurred.", self.excepinfo, None)


class ComTime(datetime.datetime):
    """pywin32's dates are a subclass, in UTC whatever Excel meant."""


class Dispatch:
    def __init__(self, target):
        vars(self)["target"] = target

    def __getattr__(self, name):
        member = self.target.vba_member(name)
        if member is None:
            raise AttributeError(f"{self.target.vba_type_name}.{name}")
        call = functools.partial(self._invoke, name)
        return call if member.kind == "method" or name == "Range" else call()

    def __setattr__(self, name, value):
        _as_com(self.target.vba_set, name, to_vba(value))

    def __call__(self, *arguments):
        return self._invoke("Item", *arguments)

    def __iter__(self):
        return map(to_python, self.target.vba_iterate())

    def _invoke(self, name, *arguments, **named):
        given = [MISSING if argument is None else to_vba(argument) for argument in arguments]
        named = {key: to_vba(value) for key, value in named.items() if value is not None}
        return to_python(_as_com(self.target.vba_get, name, given, named))


def _as_com(function, *arguments):
    try:
        return function(*arguments)
    except VBARuntimeError as failure:
        raise ComError(failure.description) from failure


def to_python(value):
    if isinstance(value, VBAArray):
        items = tuple(map(to_python, value.items))
        if value.dimensions == 1:
            return items
        height = value.bounds[0][1] - value.bounds[0][0] + 1
        return tuple(items[row::height] for row in range(height))
    if isinstance(value, VBAObject):
        return Dispatch(value)
    if isinstance(value, VBAErrorValue):
        return ERROR_BASE + value.number
    if isinstance(value, VBADate):
        moment = VBADate.EPOCH + datetime.timedelta(milliseconds=round(value.serial * 86_400_000))
        return ComTime.combine(moment.date(), moment.time(), datetime.UTC)
    if value is EMPTY or value is NOTHING:
        return None
    return int(value) if isinstance(value, VBAInt) else value


def to_vba(value):
    value = vars(value).get("_inner", value) if hasattr(value, "__dict__") else value  # xlwings' retry wrapper
    if isinstance(value, Dispatch):
        return value.target
    if isinstance(value, list | tuple):
        if value and isinstance(value[0], list | tuple):
            by_column = [to_vba(cell) for column in zip(*value, strict=True) for cell in column]
            return VBAArray([(0, len(value) - 1), (0, len(value[0]) - 1)], items=by_column)
        return VBAArray([(0, len(value) - 1)], items=list(map(to_vba, value)))
    if value is None:
        return EMPTY
    if type(value) is int:
        return VBAInt(value, "Long")
    if not isinstance(value, bool | float | str):
        raise TypeError(f"Objects of type '{type(value).__name__}' can not be converted to a COM VARIANT")
    return value


@functools.cache
def windows_xlwings():
    """xlwings, wired up as its __init__ wires it on Windows."""
    names = "pythoncom pywintypes win32api win32con win32event win32gui win32process win32timezone win32com"
    parts = "client server server.dispatcher server.policy server.util server.exception"
    stand_ins = {
        name: mock.MagicMock(name=name) for name in [*names.split(), *(f"win32com.{p}" for p in parts.split())]
    }
    client, server = stand_ins["win32com.client"], stand_ins["win32com.server"]
    stand_ins["win32com"].configure_mock(client=client, server=server)
    client.configure_mock(CDispatch=Dispatch, DispatchBaseClass=Dispatch, Dispatch=lambda target: target)
    # Plain functions, where a call is frequent: a mock would keep every argument.
    server.util.unwrap = _not_a_server_object
    stand_ins["pywintypes"].configure_mock(com_error=ComError, TimeType=ComTime)
    stand_ins["pythoncom"].configure_mock(__file__="pythoncom.dll", ole_error=ComError, CoInitialize=lambda: None)
    stand_ins["win32process"].GetWindowThreadProcessId = lambda window: (0, window)

    xlwings = import_xlwings()
    libraries = {name: mock.MagicMock() for name in ("windll", "oledll", "PyDLL")}
    sys.modules.update(stand_ins)
    try:
        with mock.patch.multiple(ctypes, create=True, **libraries):
            engine, udfs, _ = (
                importlib.import_module(f"xlwings.{name}") for name in ("_xlwindows", "udfs", "com_server")
            )
    finally:
        for name in stand_ins:
            del sys.modules[name]
    xlwings.engines.add(xlwings.Engine(impl=engine.engine))
    xlwings.engines.active = xlwings.engines["excel"]
    xlwings.func, xlwings.arg, xlwings.ret = udfs.xlfunc, udfs.xlarg, udfs.xlret
    return import_xlwings()


def _not_a_server_object(value):
    raise ValueError("The object is not a PyIUnknown")
