"""Everything in workbooks/: the templates, the Lite workbook, and each worked example as a workbook and a CSV file."""

import csv
import io
from collections.abc import Callable, Mapping
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import BinaryIO

from lsqsheet.errors import LsqError
from lsqsheet.hosts.files import writing
from lsqsheet.hosts.lite.module import module_source
from lsqsheet.hosts.lite.workbook import write_workbook
from lsqsheet.sheets.examples import EXAMPLES, TABLES
from lsqsheet.sheets.render import render
from lsqsheet.sheets.templates import DEFAULT_ROWS, TEMPLATES, check_rows, write_template

LITE_WORKBOOK = "lsqsheet-lite.xlsx"
LITE_MODULE = "personal/lsqsheet_functions.py"


def write_all(folder: Path, *, rows: int = DEFAULT_ROWS, force: bool = False) -> list[Path]:
    check_rows(rows)
    writers = {
        **{f"{name}.xlsx": partial(write_template, name, rows=rows) for name in TEMPLATES},
        **{f"{name}.xlsx": partial(_write_example, name) for name in EXAMPLES},
        **{f"{name}.csv": partial(_write_table, name) for name in TABLES},
        LITE_WORKBOOK: partial(write_workbook, module_source()),
    }
    return _write_together(folder, writers, force)


def write_lite(folder: Path, *, force: bool = False) -> list[Path]:
    """The same module twice: as a workbook's main.py, and as a personal module, which serves every workbook."""
    source = module_source()
    writers = {LITE_WORKBOOK: partial(write_workbook, source), LITE_MODULE: partial(_write_text, source)}
    return _write_together(folder, writers, force)


def _write_together(folder: Path, writers: Mapping[str, Callable[[BinaryIO], None]], force: bool) -> list[Path]:
    """Folders are made if need be. If one file is refused or fails, none is changed."""
    paths = [folder / name for name in writers]
    with ExitStack() as drafts:
        streams = [drafts.enter_context(writing(_with_folder(path), force=force)) for path in paths]
        for write, stream in zip(writers.values(), streams, strict=True):
            write(stream)
    return paths


def _with_folder(path: Path) -> Path:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise LsqError(f"{path.parent} cannot be used as a folder ({error.strerror}): choose another.") from error
    return path


def _write_example(name: str, stream: BinaryIO) -> None:
    render(EXAMPLES[name](), stream)


def _write_table(name: str, stream: BinaryIO) -> None:
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(TABLES[name])
    _write_text(text.getvalue(), stream)


def _write_text(text: str, stream: BinaryIO) -> None:
    stream.write(text.encode())
