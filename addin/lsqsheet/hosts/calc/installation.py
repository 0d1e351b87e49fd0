"""Installing, removing and checking the extension, through LibreOffice's own `unopkg`."""

import math
import os
import re
import sys
import tempfile
from pathlib import Path

from lsqsheet.errors import LsqError
from lsqsheet.hosts.calc.extension import FUNCTIONS_SERVICE
from lsqsheet.hosts.calc.extension.connection import Connection, Refusal
from lsqsheet.hosts.calc.offices import Office, find_office, find_sandboxed
from lsqsheet.hosts.checks import TRIAL_POINTS, Check

_INSTALL = "Run 'lsqsheet install', then restart LibreOffice."
_START_PLAINLY = (
    "Start it from the desktop: in a shell where a Python environment is activated, it cannot load extensions."
)
_SLOPE = 1031 / 1416  # Of the trial points, by hand.


def present() -> bool:
    return find_office() is not None or find_sandboxed() is not None


def install() -> list[str]:
    from lsqsheet.hosts.calc.build import build

    office = _office()
    with tempfile.TemporaryDirectory() as folder:
        extension = Path(folder) / "lsqsheet.oxt"
        with extension.open("wb") as stream:
            build(stream)
        _unopkg(office, "add", "--force", extension)
    return [
        f"Installed the extension for the LibreOffice in {office.folder}.",
        "If LibreOffice is open, close all of it: the functions and the Least Squares menu work from its next start.",
        *([_START_PLAINLY] if sys.platform == "linux" else []),
    ]


def uninstall() -> list[str]:
    from lsqsheet.hosts.calc.build import IDENTIFIER

    office = find_office()
    if office is None or _installed(office) is None:
        return ["The extension for LibreOffice is not installed."]
    _unopkg(office, "remove", IDENTIFIER)
    return ["Removed the extension from LibreOffice."]


def doctor() -> list[Check]:
    """Follows a formula's path from the office to the worker, and stops at the first link that is broken."""
    checks: list[Check] = []
    try:
        office = _office()
        checks.append(Check(f"LibreOffice is in {office.folder}."))
        for look in (_check_python_support, _check_extension, _check_worker, _check_formula):
            checks.append(look(office))
            if checks[-1].remedy:
                break
    except LsqError as refusal:
        checks.append(Check("The extension for LibreOffice could not be checked.", str(refusal)))
    return checks


def _office() -> Office:
    if office := find_office():
        return office
    if sandboxed := find_sandboxed():
        raise LsqError(
            f"The LibreOffice in {sandboxed} runs in a sandbox, where it cannot start lsqsheet: "
            "install your system's own LibreOffice package, or the one from libreoffice.org."
        )
    raise LsqError("LibreOffice was not found: install it, or put the folder of its soffice program on the PATH.")


def _unopkg(office: Office, *arguments: str | Path) -> str:
    succeeded, output = office.run("unopkg", *arguments)
    if succeeded:
        return output
    if sys.platform != "win32" and os.geteuid() == 0 and "--shared" in output:
        raise LsqError(
            "LibreOffice keeps no extensions for root: run this as the user who will use Calc, without sudo."
        )
    cause = " ".join(output.split()).rstrip(".")
    raise LsqError(f"LibreOffice's unopkg refused ({cause}): close all of LibreOffice and try again.")


def _installed(office: Office) -> dict[str, str] | None:
    """The first lines of what `unopkg` lists about the extension: Version, URL and "is registered"."""
    from lsqsheet.hosts.calc.build import IDENTIFIER

    entry = re.search(rf"Identifier: {re.escape(IDENTIFIER)}\n((?: .*\n){{3}})", _unopkg(office, "list"))
    return dict(re.findall(r" +(.*?): (.*)", entry[1])) if entry else None


def _check_python_support(office: Office) -> Check:
    # Only Linux distributions leave it out.
    if sys.platform == "linux" and not (office.folder / "pythonloader.py").exists():
        return Check(
            "LibreOffice cannot run extensions written in Python.",
            "Install the package python3-uno (Debian, Ubuntu) or libreoffice-pyuno (Fedora, openSUSE).",
        )
    return Check("LibreOffice can run extensions written in Python.")


def _check_extension(office: Office) -> Check:
    from lsqsheet.hosts.calc.build import current_version

    installed = _installed(office)
    if installed is None:
        return Check("The extension is not installed.", _INSTALL)
    if installed.get("is registered") != "yes":
        return Check("The extension is switched off.", "Enable lsqsheet under Tools > Extension Manager in Calc.")
    if installed.get("Version") != current_version():
        return Check("The extension is from another version of lsqsheet, or another Python.", _INSTALL)
    return Check(f"The extension is installed and up to date (version {installed['Version']}).")


def _check_worker(_: Office) -> Check:
    from lsqsheet.hosts.calc.build import PATIENCE_SECONDS

    connection = Connection(sys.executable, PATIENCE_SECONDS)
    try:
        [[slope]] = connection.ask("function", "LSQ_STAT", ["slope", TRIAL_POINTS, None])
    except Refusal as refusal:
        slope = refusal
    finally:
        connection.close()
    if isinstance(slope, float) and math.isclose(slope, _SLOPE):
        return Check(f"The worker runs in {sys.executable}.")
    return Check(
        f"The worker did not fit a line. Its answer was: {slope}",
        f"Install lsqsheet again with '{sys.executable} -m pip'. The worker does not read PYTHONPATH.",
    )


def _check_formula(office: Office) -> Check:
    """Has the office itself, with the user's own profile, open a sheet that holds a formula and save its value."""
    with tempfile.TemporaryDirectory() as folder:
        sheet = Path(folder) / "check.fods"
        sheet.write_text(_trial_sheet(), encoding="utf-8")
        office.run("soffice", "--headless", "--convert-to", "csv", "--outdir", folder, sheet)
        result = sheet.with_suffix(".csv")
        shown = result.read_text(errors="replace").splitlines()[-1].strip(",") if result.exists() else "nothing"
    if shown == str(round(_SLOPE * 1e9)):
        return Check("LSQ_STAT gave the right slope in Calc.")
    return Check(f"LSQ_STAT gave {shown} in Calc.", "Close all of LibreOffice, run 'lsqsheet install' and check again.")


def _trial_sheet() -> str:
    # A whole number is written alike in every language.
    formula = f'of:=ROUND(1E9*{FUNCTIONS_SERVICE.upper()}.LSQ_STAT("slope";[.A1:.B{len(TRIAL_POINTS)}]))'
    cells = [
        "".join(f'<table:table-cell office:value-type="float" office:value="{value}"/>' for value in point)
        for point in TRIAL_POINTS
    ]
    rows = "".join(
        f"<table:table-row>{row}</table:table-row>"
        for row in (*cells, f"<table:table-cell table:formula='{formula}'/>")
    )
    prefixes = {"office": "1.0", "table": "1.0", "of": "1.2"}
    namespaces = " ".join(f'xmlns:{p}="urn:oasis:names:tc:opendocument:xmlns:{p}:{v}"' for p, v in prefixes.items())
    return (
        f'<?xml version="1.0" encoding="UTF-8"?><office:document {namespaces} office:version="1.2" '
        'office:mimetype="application/vnd.oasis.opendocument.spreadsheet"><office:body><office:spreadsheet>'
        f"<table:table>{rows}</table:table></office:spreadsheet></office:body></office:document>"
    )
