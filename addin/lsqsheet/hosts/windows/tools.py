"""The three programs that fetch and pack Windows' files without running any of them."""

import os
import shutil
import subprocess
import sysconfig
from pathlib import Path

from lsqsheet.errors import LsqError, listed

_SOURCES = {"micromamba": "conda-forge's micromamba", "uv": "pip install uv", "makensis": "Debian's nsis"}


def check_tools() -> None:
    if missing := [f"{name} ({source})" for name, source in _SOURCES.items() if not _found(name)]:
        raise LsqError(f"Building the installer needs {listed(missing)} on the PATH.")


def run_tool(name: str, *arguments: str | Path) -> None:
    finished = subprocess.run(
        [_found(name) or name, *arguments], capture_output=True, text=True, errors="replace", check=False
    )
    if finished.returncode:
        last_words = " ".join((finished.stdout + finished.stderr).split())[-500:].rstrip(".")
        raise LsqError(f"{name} failed, so no installer was written: {last_words}.")


def _found(name: str) -> str | None:
    """This environment's own programs count, whether or not it is activated."""
    return shutil.which(name, path=os.pathsep.join([sysconfig.get_path("scripts"), *os.get_exec_path()]))
