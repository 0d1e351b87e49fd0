"""A progress bar on a terminal, for work that has many steps."""

import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, BinaryIO

if TYPE_CHECKING:
    from lsqsheet.sheets.description import Sheet

_MANY_ROWS = 20_000


@contextmanager
def progress_bar(title: str, many: int) -> Iterator[Callable[[int, int], None]]:
    """Gives a function to call with the steps done and their total. Nothing shows unless there are over `many`."""
    if not sys.stderr.isatty():
        yield lambda done, total: None
        return
    from rich.console import Console
    from rich.progress import Progress

    with Progress(console=Console(stderr=True), transient=True) as bar:
        task = bar.add_task(title, visible=False)
        yield lambda done, total: bar.update(task, completed=done, total=total, visible=total > many)


def render_with_progress(sheets: Sequence["Sheet"], stream: BinaryIO) -> None:
    from lsqsheet.sheets.render import render

    with progress_bar("Writing the workbook", _MANY_ROWS) as report:
        render(sheets, stream, report)
