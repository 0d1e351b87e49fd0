"""One button's work on a Mac, where VBA leaves its request in a file (vba/request_file.bas) and starts us."""

import fcntl
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from lsqsheet.grid import CellError
from lsqsheet.hosts.excel import launch, wire
from lsqsheet.hosts.excel.buttons import Press, perform
from lsqsheet.hosts.excel.connection import import_xlwings


def answer_request() -> None:
    """If Excel cannot be reached this raises, and the AppleScript that started us tells the user."""
    container = launch.mac_container()
    claimed = container / f"{launch.REQUEST_FILE}.{os.getpid()}"
    try:
        (container / launch.REQUEST_FILE).rename(claimed)
    except FileNotFoundError:
        return  # After a double click, the other process has it.
    try:
        press = Press(*read_value(iter(claimed.read_text("ascii").split())))
    finally:
        claimed.unlink()
    app = import_xlwings().apps.active
    finish = app.macro(press.macro("LsqFinish"))
    with _in_turn(container):
        sentence = perform(app, press, scratch=container)
        finish()
    if sentence:
        # The call times out when its dialog stays open for long.
        with suppress(Exception):
            finish(sentence)


def answer_preview() -> str:
    """VBA waits for this, and then removes the file."""
    words = (launch.mac_container() / launch.PREVIEW_FILE).read_text("ascii").split()
    return wire.preview(*read_value(iter(words)))


@contextmanager
def _in_turn(folder: Path) -> Iterator[None]:
    """Two presses at once would each take the other's changes to Excel's settings for the user's, and keep them."""
    lock = os.open(folder, os.O_RDONLY)
    try:
        fcntl.flock(lock, fcntl.LOCK_EX)
        yield
    finally:
        os.close(lock)


def read_value(words: Iterator[str]) -> Any:
    """The next value, in the form that COM would have given it."""
    word = next(words)
    kind, content = word[0], word[1:]
    match kind:
        case "[":
            return tuple([read_value(words) for _ in range(int(content))])
        case "n":
            return _number(content)
        case "t":
            return bytes.fromhex(content).decode("utf-16-le", "replace")
        case "b":
            return content == "1"
        case "e":
            return CellError.from_number(int(content))
    return None


def _number(digits: str) -> float:
    rounded, remainder = digits.split(",")
    return float(rounded) + float(remainder)
