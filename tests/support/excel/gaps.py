"""What the add-in needs of Excel and VBA that pyOpenVBA's simulator lacks, written from Microsoft's reference."""

import functools
from dataclasses import replace
from pathlib import Path
from unittest import mock

from pyopenvba.apps.excel import _model, _tables
from pyopenvba.interpreter._objects import MemberSpec, VBAObject, member, method
from pyopenvba.interpreter._runtime import Slot
from pyopenvba.interpreter._values import EMPTY, MISSING, NOTHING, VBAInt, error

from tests.support.excel.com import to_vba

OPEN_PARAMETERS = (
    "Filename UpdateLinks ReadOnly Format Password WriteResPassword IgnoreReadOnlyRecommended Origin Delimiter "
    "Editable Notify Converter AddToMru Local CorruptLoad"
)
MACRO_PARAMETERS = (
    "Macro Description HasMenu MenuText HasShortcutKey ShortcutKey Category StatusBar HelpContextID HelpFile "
    "ArgumentDescriptions"
)

# The interpreter has no event variables, so tests raise events themselves. Statements for files, and assigning text
# to an array of bytes, become calls of the functions below.
REWRITES = {
    "WithEvents ": "",
    r"Err\.LastDllError": "126",
    "raw = letters": "raw = TextBytes(letters)",
    r"Open (\w+) For Output As #(\w+)": r"FileOpen \1, \2",
    r"Print #(\w+), ": r"FilePrint \1, ",
    r"Close #(\w+)": r"FileClose \1",
    r"Kill (\w+)": r"FileKill \1",
}


def missing_functions(settings):
    files = {}
    return {
        "savesetting": lambda application, section, key, text: settings.setdefault(section, {}).update({key: text}),
        "getsetting": lambda application, section, key, default: settings.get(section, {}).get(key, default),
        "deletesetting": lambda application, section: settings.__delitem__(section) if section in settings else None,
        "textbytes": lambda text: to_vba(list(text.encode("utf-16-le"))),
        "freefile": lambda: VBAInt(len(files) + 1, "Integer"),
        "fileopen": lambda path, channel: files.update({channel: Path(path).open("w", encoding="ascii")}),
        "fileprint": lambda channel, text: print(text, file=files[channel]),
        "filekill": lambda path: Path(path).unlink(),
        "fileclose": lambda channel: files.pop(channel).close(),
    }


class RibbonControl(VBAObject):
    vba_type_name = "IRibbonControl"

    def __init__(self, element):
        self.element = element

    @member
    def Tag(self):
        return self.element.get("tag", "")

    @member
    def ID(self):
        return self.element.get("id")


class RibbonUI(VBAObject):
    """The ribbon of another window, which keeps what it has drawn until it is told that something has changed."""

    vba_type_name = "IRibbonUI"

    def __init__(self, excel):
        self.excel, self._drawn = excel, {}

    @method
    def Invalidate(self):
        self._drawn.clear()
        return EMPTY

    def _ask(self, box, callback, *arguments):
        reply = Slot()
        self.excel.run(box.get(callback), RibbonControl(box), *arguments, reply)
        return reply.get()

    def shown(self, label):
        if label not in self._drawn:
            box = self.excel.control(label)
            self._drawn[label] = self._ask(box, "getText" if box.get("getText") else "getPressed")
        return self._drawn[label]

    def entries(self, label):
        """Open a picker's list."""
        box = self.excel.control(label)
        count = int(self._ask(box, "getItemCount"))
        return [self._ask(box, "getItemLabel", VBAInt(index, "Integer")) for index in range(count)]


class TableFilter(VBAObject):
    vba_type_name = "AutoFilter"

    def __init__(self, filtering):
        self.filtering = filtering

    @member
    def FilterMode(self):
        return self.filtering


def _define(kind, name, getter, setter=None, parameters=None):
    member_kind = "property" if parameters is None else "method"
    spec = MemberSpec(name, member_kind, getter, setter, parameters=tuple((parameters or "").split()))
    kind._vba_members[name.lower()] = spec


def _stored(kind, name, default):
    _define(kind, name, lambda self: vars(self).get(name, default), lambda self, value: setattr(self, name, value))


def _open(books, filename, *_):
    excel = books.application.harness
    if filename == str(excel.addin):
        return excel.addin_book
    excel.opened.append(Path(filename).read_bytes())
    return books.Open(filename)


def _add(books, template):
    if template is MISSING:
        return books.Add()
    book = _open(books, template)
    book.name, book.path = f"{Path(template).stem}1", ""
    return book


def _copy(sheet, before, after):
    """The simulator copies cells, formats and names. Charts and the like stay behind, and are checked in the file."""
    with mock.patch.multiple(sheet, shapes_=[], validations=[], notes={}, part_name=""):
        return sheet.Copy(before, after)


def _whole(read):
    """The simulator cuts a block of values at the used range. Excel does not."""

    def values(area, *_):
        with mock.patch.object(type(area), "bounded", lambda self: replace(self.first)):
            return read(area)

    return values


def _run(application, macro, *arguments):
    book, _, name = macro.rpartition("!")
    if book != f"'{application.harness.addin.name}'":
        raise error(1004, f"Cannot run the macro '{macro}'.")
    return application.harness.run(name, *arguments)


def _macro_options(application, *arguments):
    options = dict(zip(MACRO_PARAMETERS.split(), arguments, strict=True))
    excel = application.harness
    if application.active_book is None or (excel.refuses_hidden_macros and excel.addin_book.vba_get("IsAddin")):
        raise error(1004, "Cannot edit a macro on a hidden workbook.")
    excel.descriptions[options["Macro"]] = (
        options["Category"],
        options["Description"],
        options["ArgumentDescriptions"].elements(),
    )
    return EMPTY


def _set_formula(area, text):
    """The simulator's cells cannot call VBA, so the harness calls it and leaves the top-left value."""
    if text.startswith("=LSQ_"):
        result = area.sheet.book.application.harness.evaluate(text)
        area.vba_set("Value", result.items[0] if hasattr(result, "items") else result)
    else:
        area.vba_set("Formula2", text)


@functools.cache
def fill_gaps():
    application, books, area = _model.Application, _model.Workbooks, _model.Range
    _stored(application, "Hwnd", VBAInt(1))
    _stored(application, "EnableCancelKey", VBAInt(1))
    _stored(_model.Workbook, "IsAddin", True)
    _stored(_model.Workbook, "Date1904", False)
    _define(application, "MacroOptions", _macro_options, parameters=MACRO_PARAMETERS)
    application._vba_members["run"].getter = _run
    _define(application, "Quit", lambda self: setattr(self.harness, "has_quit", True), parameters="")
    _define(books, "Open", _open, parameters=OPEN_PARAMETERS)
    _define(books, "Add", _add, parameters="Template")
    _define(_model.Worksheet, "Copy", _copy, parameters="Before After")
    for name, read in (("value", area.Value), ("value2", area.Value2)):
        area._vba_members[name].getter = _whole(read)
    area._vba_members["formula"].setter = _set_formula
    _define(_tables.ListObject, "AutoFilter", _table_filter)


def _table_filter(table):
    filtering = table.vba_get("Parent").book.application.harness.table_filtering
    return NOTHING if filtering is None else TableFilter(filtering)
