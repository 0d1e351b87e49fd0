"""What the menu's commands do to the document. The worker makes every sheet, as a file to be imported."""

from __future__ import annotations

import tempfile
from pathlib import Path
from typing import Any

from com.sun.star.beans import PropertyValue
from com.sun.star.system.SystemShellExecuteFlags import URIS_ONLY

from .connection import Refusal
from .importing import import_sheet
from .ranges import block, used_part
from .settings import FOLDER, WORKER
from .window import Working, service


def check_room_for_sheet(document: Any) -> None:
    _check_editable(document)
    if document.isProtected():
        raise Refusal("This spreadsheet takes no new sheets: turn off Tools > Protect Spreadsheet Structure first.")


def add_report(context: Any, frame: Any, button: str, blocks: list[Any], typed: dict[str, str]) -> None:
    view = frame.Controller
    document, sheets = view.Model, view.Model.Sheets
    with Working(frame, "fitting") as progress, tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "report.xlsx")
        WORKER.ask("report", button, blocks, typed, str(path), progress=progress)
        report = _load(context, path, Hidden=True)
        before = sheets.Count
        try:
            for sheet in report.Sheets:
                import_sheet(context, report, sheet, view, WORKER.ask("free_name", sheet.Name, sheets.ElementNames))
        except Exception:
            for name in sheets.ElementNames[before:]:
                sheets.removeByName(name)
            raise
        finally:
            report.close(True)
    view.setActiveSheet(sheets.getByIndex(before))
    document.setModified(True)


def refit(frame: Any) -> None:
    document, sheet = frame.Controller.Model, frame.Controller.ActiveSheet
    _check_editable(document)
    if sheet.isProtected():
        raise Refusal(f"The sheet {sheet.Name} is protected: turn off Tools > Protect Sheet first.")
    with Working(frame, "refitting"):
        changes = WORKER.ask("refit", block(document, used_part(sheet)))
        document.UndoManager.enterUndoContext("Refit")
        document.addActionLock()
        try:
            for row, column, content, is_array in changes:
                _write(sheet, row - 1, column - 1, content, is_array)
        finally:
            document.removeActionLock()
            document.UndoManager.leaveUndoContext()


def _write(sheet: Any, top: int, column: int, content: Any, is_array: bool) -> None:
    if not isinstance(content, str):
        cells = sheet.getCellRangeByPosition(column, top, column, top + len(content) - 1)
        for row, (old, new) in enumerate(zip(cells.getDataArray(), content)):
            if old == ("",) != new:
                cells.getCellByPosition(0, row).setValue(0)  # Undoing the next call would not empty the cell again.
        cells.setDataArray(content)  # Unlike typing, this takes text as text, whatever it starts with.
        return
    cell = sheet.getCellByPosition(column, top)
    if cell.getArrayFormula():
        cell.setArrayFormula("")  # No part of an array can be typed over.
    if is_array:
        cell.setArrayFormula(content)
    else:
        cell.setFormula(content)


def open_template(context: Any, frame: Any, name: str) -> None:
    with Working(frame, "making the template"), tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "template.xlsx")
        WORKER.ask("template", name, str(path))
        _load(context, path, AsTemplate=True)  # Untitled, so that Save asks where.


def open_help(context: Any) -> None:
    service(context, "system.SystemShellExecute").execute((FOLDER / "help.html").as_uri(), "", URIS_ONLY)


def _check_editable(document: Any) -> None:
    if document.isReadonly():
        raise Refusal("This spreadsheet is read-only: turn on Edit > Edit Mode, or save a copy, then try again.")


def _load(context: Any, path: Path, **options: bool) -> Any:
    properties = tuple(PropertyValue(Name=name, Value=value) for name, value in options.items())
    return service(context, "frame.Desktop").loadComponentFromURL(path.as_uri(), "_blank", 0, properties)
