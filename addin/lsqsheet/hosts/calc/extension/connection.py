"""The pipe to the worker: start it once, replace it when it dies, and never wait for it for ever.

Each way goes a stream of pickles of built-in values. A request is `(version, job, arguments)`. It is answered by any
number of `("progress", fraction)` and then by `("result", value)` or `("refusal", sentence)`. At any
time, `("busy", None)` says that the worker is computing, which restarts the wait of every request.
"""

from __future__ import annotations

import collections
import contextlib
import os
import pickle
import queue
import subprocess
import threading
import time
from pathlib import Path
from typing import IO, Any, Callable, cast

VERSION = 2
PICKLE_PROTOCOL = 4  # Read and written by every Python that an office may have.
_BYTES_PER_EXTRA_SECOND = 50_000
_QUIET_SECONDS = 2.0


class Refusal(Exception):
    """A sentence for the user."""


class WorkerFailure(Refusal):
    """The worker is missing, keeps dying or hangs."""


class Connection:
    def __init__(self, python: str, patience: float) -> None:
        self._python, self._patience = python, patience
        self._worker: _Worker | None = None
        self._failure, self._failed_at = "", float("-inf")

    def ask(self, job: str, *arguments: object, progress: Callable[[float], None] | None = None) -> Any:
        """The worker's result. Raises `Refusal`."""
        try:
            # One recalculation may hold hundreds of calls. After a failure the rest of them fail at once.
            if time.monotonic() - self._failed_at < _QUIET_SECONDS:
                raise WorkerFailure(self._failure)
            kind, value = self._exchange(pickle.dumps((VERSION, job, arguments), PICKLE_PROTOCOL), progress)
        except WorkerFailure as failure:
            self._failure, self._failed_at = str(failure), time.monotonic()
            raise
        if kind == "refusal":
            raise Refusal(value)
        return value

    def close(self) -> None:
        if self._worker:
            self._discard(self._worker)

    def _exchange(self, request: bytes, progress: Callable[[float], None] | None) -> tuple[str, Any]:
        patience = self._patience + len(request) / _BYTES_PER_EXTRA_SECOND
        # A job changes nothing but a scratch file, so one that died with its worker is simply given to the next.
        for _ in range(2):
            worker = self._worker = self._worker or self._start()
            replies, start = worker.send(request), time.monotonic()
            try:
                kind, value = replies.get(timeout=patience)
                while kind in ("progress", "busy"):
                    if progress and kind == "progress":
                        progress(value)
                    kind, value = replies.get(timeout=patience)
            except queue.Empty:
                self._discard(worker)
                raise WorkerFailure(
                    f"lsqsheet gave no answer in {int(time.monotonic() - start)} seconds and was stopped: try again "
                    "(Data > Calculate > Recalculate Hard for formulas), with fewer rows or a simpler model if it "
                    "happens twice."
                ) from None
            if kind != "ended":
                return kind, value
            self._discard(worker)
        raise WorkerFailure(
            f"lsqsheet's Python, {self._python}, stopped without an answer: run 'lsqsheet doctor' in a terminal."
        )

    def _start(self) -> _Worker:
        try:
            return _Worker(self._python)
        except OSError as error:
            raise WorkerFailure(
                f"lsqsheet's Python, {self._python}, cannot be started ({error.strerror}): "
                "run 'lsqsheet install' in a terminal, then restart LibreOffice."
            ) from None

    def _discard(self, worker: _Worker) -> None:
        worker.stop()
        if self._worker is worker:
            self._worker = None


class _Worker:
    """One process. Threads do the reading and writing, either of which blocks for ever if the process is frozen."""

    def __init__(self, python: str) -> None:
        # The office points PYTHONHOME and PYTHONPATH at its own Python. -P keeps the current folder off the path.
        environment = {
            name: value
            for name, value in os.environ.items()
            if name == "PYTHONUSERBASE" or not name.startswith(("PYTHON", "__PYVENV"))
        }
        environment.setdefault("OPENBLAS_NUM_THREADS", "1")  # On busy cores, threads slow small products 30-fold.
        self._process = subprocess.Popen(
            [python, "-P", "-m", "lsqsheet.hosts.calc.worker"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            cwd=Path(python).parent,
            env=environment,
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        )
        self._requests: queue.SimpleQueue[bytes] = queue.SimpleQueue()
        # Showing progress lets Calc repaint, and so call a function, while a command still waits for its answer.
        self._waiting: collections.deque[queue.SimpleQueue[tuple[str, Any]]] = collections.deque()
        self._ended, self._lock = False, threading.Lock()
        threading.Thread(target=self._write, daemon=True).start()
        threading.Thread(target=self._read, daemon=True).start()

    def send(self, request: bytes) -> queue.SimpleQueue[tuple[str, Any]]:
        replies: queue.SimpleQueue[tuple[str, Any]] = queue.SimpleQueue()
        with self._lock:
            if self._ended:
                replies.put(("ended", None))
            else:
                self._waiting.append(replies)
                self._requests.put(request)
        return replies

    def stop(self) -> None:
        self._process.kill()
        self._process.wait()
        self._requests.put(b"")

    def _write(self) -> None:
        with contextlib.suppress(OSError), cast(IO[bytes], self._process.stdin) as pipe:
            for request in iter(self._requests.get, b""):
                pipe.write(request)
                pipe.flush()

    def _read(self) -> None:
        # However the stream breaks off, the worker is of no more use.
        with contextlib.suppress(Exception), cast(IO[bytes], self._process.stdout) as pipe:
            while True:
                kind, value = pickle.load(pipe)
                with self._lock:
                    for replies in self._waiting if kind == "busy" else [self._waiting[0]]:
                        replies.put((kind, value))
                    if kind not in ("busy", "progress"):
                        self._waiting.popleft()
        with self._lock:
            self._ended = True
            for replies in self._waiting:
                replies.put(("ended", None))
        self.stop()
