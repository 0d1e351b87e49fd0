"""xlwings' own macOS code, running on any platform, with pyOpenVBA's simulated Excel behind it.

appscript is stood in for. As there, a reference is looked up only when a command is sent to it, and a word or a
parameter is refused unless it is in Excel's scripting dictionary, of which xlwings ships a copy.
"""

import functools
import importlib
import struct
import sys
import types
from contextlib import contextmanager
from unittest import mock

from lsqsheet.hosts.excel.connection import import_xlwings
from tests.support.excel.com import ComError

PID = 501
CALCULATION = {"calculation_automatic": -4105, "calculation_manual": -4135, "calculation_semiautomatic": 2}
# Other words are VBA's, with underscores.
MEMBERS = {"cells": "Range", "first_row_index": "Row", "first_column_index": "Column"}


class CommandError(Exception):
    def __init__(self, number, message):
        self.errornumber, self.errormessage = number, message
        super().__init__(f"Command failed:\n\t\tOSERROR: {number}\n\t\tMESSAGE: {message}\n\t\tCOMMAND: app(pid={PID})")


class Keyword(str):
    """A constant of the dictionary, as in `k.no`."""


class Keywords:
    def __getattr__(self, name):
        return Keyword(name)


class Reference:
    def __init__(self, find, parent=None, word=""):
        self._find, self._parent, self._word = find, parent, word

    def __getattr__(self, word):
        nouns, commands = _dictionary()
        if word in commands:
            return functools.partial(self._send, word, commands[word])
        if word not in nouns:
            raise AttributeError(f"Unknown property, element or command: {word!r}")
        return Reference(lambda: getattr(self._find(), _member(word)), self, word)

    def __getitem__(self, key):
        return Reference(lambda: self._parent._find()._invoke(_member(self._word), key))

    def _send(self, command, parameters, /, *direct, timeout=60, **named):
        if unknown := named.keys() - parameters:
            raise TypeError(f"Unknown keyword argument {unknown.pop()!r}.")
        try:
            given = {
                name: each._find() if isinstance(each, Reference) else each
                for name, each in named.items()
                if each is not None
            }
            return vars(Reference)[f"_{command}"](self, *direct, **given)
        except ComError as failure:
            raise CommandError(-50, failure.excepinfo[2]) from failure

    def _get(self):
        value = self._find()
        if self._word == "calculation":
            return Keyword({number: word for word, number in CALCULATION.items()}[value])
        if isinstance(value, tuple):
            return [["" if cell is None else cell for cell in row] for row in value]
        return value

    def _set(self, value):
        setattr(self._parent._find(), _member(self._word), CALCULATION[value] if isinstance(value, Keyword) else value)

    def _exists(self):
        try:
            self._find()
        except ComError:
            return False
        return True

    def _count(self, each):
        return getattr(self._find(), f"{each.title()}s").Count

    def _make(self, new):
        made = getattr(self._find(), f"{new.title()}s").Add()
        return Reference(lambda: made)

    def _open_workbook(self, workbook_file_name, update_links, add_to_mru):
        self._find().Workbooks.Open(workbook_file_name)

    def _run_VB_macro(self, macro, **arguments):
        return self._find().Run(macro, *arguments.values())

    def _copy_worksheet(self, after_):
        self._find().Copy(After=after_)

    def _close(self, saving):
        self._find().Close(SaveChanges=saving != "no")

    def _get_address(self):
        return self._find().Address

    def _select(self):
        self._find().Select()

    def _calculate(self):
        self._find().Calculate()

    def _delete(self):
        self._find().Delete()


def _member(word):
    return MEMBERS.get(word, word.title().replace("_", ""))


@functools.cache
def _dictionary():
    terms = importlib.import_module("xlwings.mac_dict")
    commands = {name: {parameter for parameter, _ in parameters} for name, _, parameters in terms.commands}
    return {name for name, _ in (*terms.properties, *terms.elements)}, {"get": set(), "set": set()} | commands


@functools.cache
def _engine():
    stand_ins = {name: mock.MagicMock(name=name) for name in ("aem", "appscript", "osax", "psutil")}
    stand_ins["appscript"].k = Keywords()
    stand_ins["appscript.reference"] = types.SimpleNamespace(CommandError=CommandError, Reference=Reference)
    import_xlwings()
    sys.modules.update(stand_ins)
    try:
        return importlib.import_module("xlwings._xlmac")
    finally:
        for name in stand_ins:
            del sys.modules[name]


@contextmanager
def on_mac(application):
    """While this lasts, xlwings uses its macOS engine, and finds this Excel running."""
    engine, xlwings = _engine(), import_xlwings()

    def app(name=None, pid=None, terms=None):
        if pid != PID:
            raise CommandError(-1743, f"Not authorized to send Apple events to {name}.")
        root = Reference(lambda: application)
        root.AS_appdata = mock.Mock()
        root.AS_appdata.target().addressdesc.coerce().data = struct.pack("i", PID)
        return root

    def lsappinfo(command):
        return f'"pid"={PID}\n'.encode() if command[1] == "info" else b'ASN:0x0-0x1001-"Microsoft_Excel":'

    active = xlwings.Engine(impl=engine.engine)
    with (
        mock.patch.object(engine.appscript, "app", app),
        mock.patch.object(engine, "subprocess", types.SimpleNamespace(check_output=lsappinfo)),
        mock.patch.multiple(xlwings.engines, active=active, engines_by_name={"excel": active}),
    ):
        yield
