"""Calc's window: a box after a command, a banner from a formula, progress in the status bar, and its own commands."""

from __future__ import annotations

import contextlib
import queue
import threading
from typing import Any, Callable

import unohelper
from com.sun.star.awt import XCallback
from com.sun.star.awt.MessageBoxButtons import BUTTONS_OK
from com.sun.star.awt.MessageBoxType import WARNINGBOX
from com.sun.star.frame.InfobarType import WARNING

TITLE = "lsqsheet"
_CHANCES, _SECONDS_FOR_A_CHANCE = 10, 0.05  # Ample for a loop that is free to turn, and little delay for a macro.


def service(context: Any, name: str) -> Any:
    return context.ServiceManager.createInstanceWithContext(f"com.sun.star.{name}", context)


def press(context: Any, frame: Any, command: str) -> None:
    """Runs one of Calc's own commands."""
    service(context, "frame.DispatchHelper").executeDispatch(frame, f".uno:{command}", "", 0, ())


def show_box(frame: Any, sentence: str) -> None:
    window = frame.ContainerWindow
    box = window.Toolkit.createMessageBox(window, WARNINGBOX, BUTTONS_OK, TITLE, sentence)
    box.execute()
    box.dispose()


def later(context: Any, work: Callable[[], None]) -> None:
    """Has the office's event loop do the work, once whatever it is doing now is over."""
    service(context, "awt.AsyncCallback").addCallback(_Callback(work), None)


class _Callback(unohelper.Base, XCallback):
    def __init__(self, work: Callable[[], None]) -> None:
        self._work = work

    def notify(self, _: Any) -> None:
        self._work()


def with_the_mutex(context: Any, frame: Any, work: Callable[[], str]) -> str:
    """The result of work that raises nothing, done by a thread that holds the office's mutex throughout.

    A script outside the office calls us without the mutex. Python would then take it while holding the GIL, and a
    repaint that meets one of our functions takes the two in the other order. So the work is offered to the event loop,
    which has the mutex. If the loop stays still though nothing makes us wait, we hold it ourselves, as a macro does.
    """
    results: queue.SimpleQueue[str] = queue.SimpleQueue()
    once = threading.Lock()

    def take() -> None:
        if once.acquire(blocking=False):
            results.put(work())

    later(context, take)
    for _ in range(_CHANCES):
        frame.isActive()  # This waits, without the GIL, for any other thread that has the mutex.
        with contextlib.suppress(queue.Empty):
            return results.get(timeout=_SECONDS_FOR_A_CHANCE)
    take()
    return results.get()


def show_banner(context: Any, document: Any, sentence: str) -> None:
    """A bar above the cells, added once the recalculation is over: it may be part of loading or of painting."""

    def show() -> None:
        # By now the document may be closed, or it may never have had a window. The cells carry the sentence too.
        with contextlib.suppress(Exception):
            view = document.CurrentController
            if not view.hasInfobar(TITLE):
                view.appendInfobar(TITLE, "", sentence, WARNING, (), True)

    later(context, show)


class Working:
    """Shows progress. Calc handles clicks while it does so, hence the window takes none until the work is done.

    Not a generator: `contextlib` sets `__traceback__` on an exception that passes, which UNO's exceptions refuse.
    """

    def __init__(self, frame: Any, text: str) -> None:
        self._indicator, self._window, self._text = frame.createStatusIndicator(), frame.ContainerWindow, text

    def __enter__(self) -> Callable[[float], None]:
        self._window.setEnable(False)
        self._indicator.start(f"{TITLE}: {self._text}", 100)
        return lambda fraction: self._indicator.setValue(round(100 * fraction))

    def __exit__(self, *_: object) -> None:
        self._indicator.end()
        self._window.setEnable(True)
