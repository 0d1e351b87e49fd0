"""The commands by which Excel starts Python. They are fixed when the add-in is built, and no workbook has a say."""

import os
import re
import site
import sys
from importlib import metadata
from pathlib import Path

from lsqsheet.errors import LsqError

# -E and -P keep PYTHONPATH and the current directory, often a workbook's folder, off sys.path. Unlike -I, they
# leave `pip install --user` working.
ISOLATION = ("-E", "-P")
ENTRY = "lsqsheet.hosts.excel"

REQUEST_FILE = "lsqsheet-request.txt"
PREVIEW_FILE = "lsqsheet-preview.txt"
PREVIEW_FLAG = "--preview"
SCRIPT_FILE = "lsqsheet.applescript"
SCRIPT_HANDLER = "startPython"
PREVIEW_HANDLER = "previewTable"
SCRIPT_HEADER = "-- Written by lsqsheet install."
SEE_THE_DOCTOR = "; run lsqsheet doctor in a terminal to see how to mend it."
_MAC_FAILURE = f"lsqsheet could not start its Python, or Python may not control Excel{SEE_THE_DOCTOR}"


def xlwings_version() -> str:
    return metadata.version("xlwings")


def dll_names() -> tuple[str, ...]:
    """Excel's own width decides which one it loads, whatever Python's is."""
    return tuple(f"xlwings{bits}-{xlwings_version()}.dll" for bits in (64, 32))


def dll_folder() -> Path:
    """pip puts xlwings' DLLs at the root of the environment, or in the user base after `--user`."""
    folders = (Path(sys.prefix), Path(sys.executable).parent, Path(site.getuserbase()))
    return next((folder for folder in folders if (folder / dll_names()[0]).is_file()), folders[0])


def server_command() -> str:
    """For xlwings' DLL, which fills in $(CLSID). No shell takes part, as Windows would search for that."""
    return " ".join([f'"{narrow_path(sys.executable)}"', *ISOLATION, "-m", ENTRY, "$(CLSID)"])


def narrow_path(path: str) -> str:
    """A spelling of `path` in Windows' ANSI code page, the only one that VBA and the DLL can pass on."""
    if os.name != "nt" or _is_ansi(path):
        return path
    import win32api

    short: str = win32api.GetShortPathName(path)
    if not _is_ansi(short):
        raise LsqError(
            f"Excel cannot start a program in {path}, as Windows' language setting lacks one of its letters; "
            r"install lsqsheet in a folder with a plain name, such as C:\lsqsheet."
        )
    return short


def _is_ansi(path: str) -> bool:
    return path.encode("mbcs", "replace").decode("mbcs") == path


def mac_container() -> Path:
    """The one folder that sandboxed Excel may use without asking. VBA knows it as HOME."""
    return Path.home() / "Library/Containers/com.microsoft.Excel/Data"


def applescript() -> str:
    """What AppleScriptTask runs. A button's handler leaves Python working in the background, and a preview's waits."""
    python = " ".join([_shell_word(sys.executable), *ISOLATION, "-m", ENTRY])
    tidy = f"/bin/rm -f {_shell_word(mac_container() / REQUEST_FILE)}"
    reason = '"Reason: $(printf %s "$output" | /usr/bin/tail -n 1)"'
    show = f'display alert "{_MAC_FAILURE}" message (item 1 of given)'
    alert = f"/usr/bin/osascript -e 'on run given' -e '{show}' -e 'end run' {reason}"
    start = f"(output=$({python} 2>&1) || ({tidy}; {alert})) > /dev/null 2>&1 &"
    return f"{SCRIPT_HEADER}\n{_handler(SCRIPT_HANDLER, start)}{_handler(PREVIEW_HANDLER, f'{python} {PREVIEW_FLAG}')}"


def _handler(name: str, command: str) -> str:
    """It ignores its parameter, and returns what the command prints."""
    quoted = command.replace("\\", "\\\\").replace('"', '\\"')
    return f'on {name}(unusedText)\n\treturn (do shell script "{quoted}")\nend {name}\n'


def _shell_word(path: str | Path) -> str:
    """A script in plain text declares no encoding, so printf spells out every unusual byte of the path."""
    escaped = re.sub(rb"[^\w/.-]", lambda found: b"\\%03o" % found[0][0], os.fsencode(path))
    return f"\"$(printf '{escaped.decode('ascii')}')\""
