"""The process that answers the extension. `extension/connection.py` starts it and describes the messages."""

import os
import pickle
import queue
import threading
import time
from collections.abc import Callable
from typing import Any, BinaryIO

from lsqsheet.errors import LsqError
from lsqsheet.hosts.calc.extension.connection import PICKLE_PROTOCOL, VERSION

Send = Callable[[str, object], None]

_PULSE_SECONDS = 0.5
_BUSY_SECONDS = 0.002  # More of the processor's time than the pulse itself takes.
_LONGEST_JOB_SECONDS = 600  # Calc's window is frozen meanwhile, so even a job that is busy must end.


def main() -> None:
    incoming, outgoing = _private(0, "rb"), _private(1, "wb")
    requests: queue.SimpleQueue[Any] = queue.SimpleQueue()
    threading.Thread(target=_listen, args=(incoming, requests), daemon=True).start()

    lock = threading.Lock()

    def send(kind: str, value: object) -> None:
        with lock:
            outgoing.write(pickle.dumps((kind, value), PICKLE_PROTOCOL))
            outgoing.flush()

    started: list[float] = []  # When the job in hand began, if there is one.
    threading.Thread(target=_pulse, args=(send, started), daemon=True).start()
    while True:
        request = requests.get()
        started.append(time.monotonic())
        _answer(request, send)
        started.clear()


def _pulse(send: Send, started: list[float]) -> None:
    """Tells Calc that a long job, such as a few thousand curves, is being worked on and has not hung."""
    while True:
        before = time.process_time()
        time.sleep(_PULSE_SECONDS)
        is_in_time = any(time.monotonic() - start < _LONGEST_JOB_SECONDS for start in started)
        if is_in_time and time.process_time() - before > _BUSY_SECONDS:
            send("busy", None)


def _private(descriptor: int, mode: str) -> BinaryIO:
    """Takes a standard stream for ourselves, so that a library's stray print cannot get into a message."""
    stream: BinaryIO = os.fdopen(os.dup(descriptor), mode)  # type: ignore[assignment]
    os.dup2(os.open(os.devnull, os.O_RDWR), descriptor)
    return stream


def _listen(incoming: BinaryIO, requests: queue.SimpleQueue[Any]) -> None:
    """However Calc ends, its end of the pipe closes. The worker then ends too, even in the middle of a fit."""
    try:
        while True:
            requests.put(pickle.load(incoming))
    finally:
        os._exit(0)


def _answer(request: Any, send: Send) -> None:
    version, job, arguments = request
    try:
        if version != VERSION:
            raise LsqError("lsqsheet has changed since its extension was installed: run 'lsqsheet install' again.")
        from lsqsheet.hosts.calc.jobs import JOBS

        send("result", JOBS[job](lambda done, total: send("progress", done / total), *arguments))
    except LsqError as refusal:
        send("refusal", str(refusal))
    except Exception as error:
        send("refusal", f"lsqsheet failed ({type(error).__name__}: {error}): run 'lsqsheet doctor' in a terminal.")


if __name__ == "__main__":
    main()
