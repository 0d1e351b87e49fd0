"""Writing a file so that nothing is lost: all of it appears at once, or nothing changes."""

import os
import signal
import stat
import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from lsqsheet.errors import LsqError


@contextmanager
def writing(path: Path, *, force: bool = False, inputs: Iterable[Path | None] = ()) -> Iterator[BinaryIO]:
    """A stream that becomes `path` when the block ends without an exception. None in `inputs` is standard input."""
    try:
        target = Path(os.path.realpath(path))  # A link stays a link, and the file behind it is what changes.
        _check(path, target, force, inputs)
        draft = target.with_name(f".lsqsheet-{os.urandom(6).hex()}.part")
        try:
            with _ending_in_order(), draft.open("xb") as stream:
                if target.exists():
                    draft.chmod(stat.S_IMODE(target.stat().st_mode))  # A private file stays private.
                yield stream
                stream.flush()
                os.fsync(stream.fileno())
            _check(path, target, force, ())  # Another program may have made the file in the meantime.
            draft.replace(target)
        finally:
            with suppress(OSError):
                draft.unlink()
    except PermissionError as error:
        raise LsqError(f"{path} cannot be written: close it if it is open, or choose another folder.") from error
    except OSError as error:
        raise LsqError(f"{path} cannot be written ({error.strerror or error}): choose another place.") from error


@contextmanager
def _ending_in_order() -> Iterator[None]:
    """A request to terminate unwinds the program as Ctrl-C does, so that the draft is removed."""

    def end(number: int, _: object) -> None:
        raise SystemExit(128 + number)

    requests = [each for each in signal.Signals if each.name in ("SIGTERM", "SIGHUP", "SIGBREAK")]
    in_main = threading.current_thread() is threading.main_thread()
    fatal = [each for each in requests if in_main and signal.getsignal(each) == signal.SIG_DFL]
    for each in fatal:
        signal.signal(each, end)
    try:
        yield
    finally:
        for each in fatal:
            signal.signal(each, signal.SIG_DFL)


def _check(path: Path, target: Path, force: bool, inputs: Iterable[Path | None]) -> None:
    if not target.parent.is_dir():
        raise LsqError(f"The folder {path.parent} does not exist: create it, or choose another.")
    if not target.exists():
        return
    if not target.is_file():
        raise LsqError(f"{path} is a folder or a device: give the name of a file to write.")
    for source in inputs:
        with suppress(OSError):
            if os.path.samestat(target.stat(), os.fstat(0) if source is None else source.stat()):
                raise LsqError(f"{path} is the input, which is never replaced: choose another name.")
    if not force:
        raise LsqError(f"{path} already exists: choose another name, or add --force to replace it.")
    if not os.access(target, os.W_OK):
        raise LsqError(f"{path} is read-only: choose another name.")
