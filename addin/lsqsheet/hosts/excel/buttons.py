"""What the ribbon's buttons do in Excel, through the calls that xlwings has on both Windows and macOS."""

import os
import subprocess
import tempfile
import webbrowser
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from time import monotonic
from typing import Any

from lsqsheet.errors import LsqError
from lsqsheet.hosts import commands
from lsqsheet.hosts.excel import wire

STATUS_PREFIX = "lsqsheet: "
_PROGRESS_SECONDS = 0.25  # Between updates of the status bar, each of which crosses to Excel's process.


@dataclass(frozen=True)
class Press:
    """A press of a button, as vba/ribbon.bas reports it."""

    action: str
    addin: str
    book: str
    sheet: str
    boxes: Sequence[tuple[str, str]] | None  # The name and the text of each.
    areas: Sequence[Any]

    def macro(self, name: str) -> str:
        return macro_name(self.addin, name)


def macro_name(addin: str, name: str) -> str:
    quoted = addin.replace("'", "''")
    return f"'{quoted}'!{name}"


def perform(app: Any, press: Press, scratch: Path | None = None) -> str:
    """Do the work, with any file in a folder under `scratch`. Returns the sentence to show, or "" for success."""
    try:
        if press.action == "help":
            _open_manual()
        elif press.action == "refit":
            _refit(app, press)
        elif press.action.startswith("template:"):
            _open_template(app, press, scratch)
        else:
            _add_report(app, press, scratch)
    except LsqError as refusal:
        return str(refusal)
    except Exception as failure:  # Excel can refuse any call, and its user has no use for a traceback.
        return f"lsqsheet could not finish: {cause(failure)}"
    return ""


def cause(failure: Exception) -> str:
    """Excel's own words, which pywin32 buries in a tuple, and appscript among several lines."""
    details = getattr(failure, "excepinfo", None)
    words = details[2] if details else getattr(failure, "errormessage", None)
    return " ".join(str(words or failure).split()) or type(failure).__name__


def _pressed_sheet(app: Any, press: Press) -> Any:
    """On a Mac the user can carry on in Excel while Python works."""
    with suppress(KeyError):
        book = app.books[press.book]
        if press.sheet in book.sheet_names:
            return book.sheets[press.sheet]
    raise LsqError(f"{press.sheet} in {press.book} was closed or renamed meanwhile; press the button again.")


@contextmanager
def _private_folder(scratch: Path | None) -> Iterator[Path]:
    # A virus scanner may hold the file for a moment, which is no reason to call finished work a failure.
    with tempfile.TemporaryDirectory(prefix="lsqsheet-", dir=scratch, ignore_cleanup_errors=True) as folder:
        yield Path(folder)


def _add_report(app: Any, press: Press, scratch: Path | None) -> None:
    app.status_bar = f"{STATUS_PREFIX}fitting..."
    selection, typed, first_year = wire.grid(press.areas), dict(press.boxes or ()), wire.first_year(press.areas)
    with _private_folder(scratch) as folder:
        # Excel cannot open two workbooks of one name, so this one takes its folder's random name.
        path = folder / f"{folder.name}.xlsx"
        commands.write_report(press.action, selection, path, typed, _progress(app), first_year=first_year)
        app.status_bar = f"{STATUS_PREFIX}adding the sheet..."
        _copy_sheets(app, path, after=_pressed_sheet(app, press))


def _copy_sheets(app: Any, path: Path, after: Any) -> None:
    """Excel gives each copy a free name, as in "Residuals (2)", and shows it. So the first goes last."""
    copies: list[Any] = []
    with app.properties(screen_updating=False, display_alerts=False):
        report = app.books.open(path, add_to_mru=False)
        try:
            for sheet in reversed(list(report.sheets)):
                copies.append(sheet.copy(after=after))
        except Exception:
            for copy in copies:
                copy.delete()
            raise
        finally:
            report.close()


def _progress(app: Any) -> Callable[[int, int], None]:
    shown_at = monotonic()

    def show(done: int, total: int) -> None:
        nonlocal shown_at
        if monotonic() - shown_at >= _PROGRESS_SECONDS:
            app.status_bar = f"{STATUS_PREFIX}writing the table, {done / total:.0%}"
            shown_at = monotonic()

    return show


def _refit(app: Any, press: Press) -> None:
    app.status_bar = f"{STATUS_PREFIX}refitting..."
    runs = commands.refit_runs(wire.grid(press.areas))
    sheet = _pressed_sheet(app, press)
    # The table is recalculated once, and not after every cell.
    with app.properties(calculation="manual", screen_updating=False):
        for row, column, content in runs:
            if isinstance(content, list):
                cells = sheet.range((row, column), (row + len(content) - 1, column))
                cells.raw_value = [[_as_typed(value)] for value in content] if content[1:] else _as_typed(content[0])
            elif content.array:
                sheet.range((row, column)).formula_array = f"={content.text}"
            else:
                sheet.range((row, column)).formula = f"={content.text}"
    app.macro(press.macro("LsqCalculate"))(press.book, press.sheet)


def _as_typed(value: float | str | None) -> float | str:
    """Excel reads what it is given as if typed. The apostrophe, which it does not keep, makes it text."""
    if isinstance(value, str):
        return value and f"'{value}"
    return "" if value is None else value


def _open_template(app: Any, press: Press, scratch: Path | None) -> None:
    from lsqsheet.sheets.templates import write_template

    name = press.action.removeprefix("template:")
    app.status_bar = f"{STATUS_PREFIX}making the template..."
    with _private_folder(scratch) as folder:
        path = folder / f"{name}.xlsx"
        with path.open("wb") as stream:
            write_template(name, stream)
        # xlwings can only open the file itself. VBA makes an unsaved copy, for which Save asks where to put it.
        app.macro(press.macro("LsqOpenTemplate"))(str(path))


def _open_manual() -> None:
    # The browser reads the page after we have gone, so it stays. On Windows and macOS this folder is the user's own.
    page = Path(tempfile.gettempdir(), "lsqsheet-manual.html")
    page.write_text(commands.manual_page(), encoding="utf-8")
    if os.name == "nt":
        # A browser that we started ourselves would be killed along with us when Excel closes.
        subprocess.Popen(f'"{Path(os.environ["SYSTEMROOT"], "explorer.exe")}" "{page}"')
    else:
        webbrowser.open(page.as_uri())
