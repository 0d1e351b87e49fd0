"""Builds the extension (.oxt) for the Python that runs the build."""

import json
import sys
import zipfile
import zlib
from importlib import metadata
from pathlib import Path
from typing import BinaryIO

from lsqsheet.functions import REGISTRY
from lsqsheet.hosts.calc import declarations, menus
from lsqsheet.hosts.calc.configuration import element, serialised
from lsqsheet.hosts.calc.extension import COMMANDS_SERVICE, FUNCTIONS_SERVICE
from lsqsheet.hosts.commands import manual_page
from lsqsheet.hosts.sums import ROWS_OF_TOTALS

IDENTIFIER = "org.lsqsheet.calc"
PATIENCE_SECONDS = 30.0
_OLDEST_OFFICE = "7.0"
_PACKAGE = "pythonpath/lsqsheet_calc"
_MEDIA_TYPES = {
    ".idl": "application/vnd.sun.star.uno-typelibrary;type=RDB",
    ".components": "application/vnd.sun.star.uno-components",
    ".xcu": "application/vnd.sun.star.configuration-data",
}


def build(stream: BinaryIO, *, python: str = sys.executable, patience: float = PATIENCE_SECONDS) -> None:
    """`patience` is how long a small job may keep the worker silent before Calc gives up on it."""
    files = _contents(python, patience)
    files |= {"description.xml": _description(_version(files)), "META-INF/manifest.xml": _manifest(files)}
    with zipfile.ZipFile(stream, "w") as archive:
        for name, content in sorted(files.items()):
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)


def current_version() -> str:
    """The version that an extension built now would have."""
    return _version(_contents(sys.executable, PATIENCE_SECONDS))


def _version(files: dict[str, bytes]) -> str:
    """Ends in a checksum, by which `doctor` knows an extension that is out of date or made for another Python."""
    return f"{metadata.version('lsqsheet')}.{zlib.crc32(b''.join(files[name] for name in sorted(files)))}"


def _contents(python: str, patience: float) -> dict[str, bytes]:
    here = Path(__file__).parent
    settings = {"python": python, "patience": patience, "functions": list(REGISTRY), **menus.wording()}
    settings["rows of totals"] = ROWS_OF_TOTALS
    settings["take new values"] = [
        name for name, each in REGISTRY.items() if each.arguments[0].name in declarations.NEW_VALUES
    ]
    files = {f"{_PACKAGE}/{path.name}": path.read_bytes() for path in (here / "extension").glob("*.py")}
    files["component.py"] = files.pop(f"{_PACKAGE}/component.py")
    return files | {
        **{f"icons/{path.name}": path.read_bytes() for path in (here / "icons").glob("*.svg")},
        f"{_PACKAGE}/settings.json": json.dumps(settings, indent=1).encode(),
        f"{_PACKAGE}/help.html": manual_page().encode(),
        "functions.idl": declarations.interface(),
        "lsqsheet.components": _components(),
        "CalcAddIns.xcu": declarations.wizard_help(),
        "Addons.xcu": menus.addons(),
        "CalcWindowState.xcu": menus.toolbar_state(),
        "ProtocolHandler.xcu": menus.protocol_handler(),
    }


def _components() -> bytes:
    """Services that are declared, unlike those that register themselves, need no running Python to be installed."""
    services = [
        element("implementation", {"name": name}, element("service", {"name": name}))
        for name in (FUNCTIONS_SERVICE, COMMANDS_SERVICE)
    ]
    component = element("component", {"loader": "com.sun.star.loader.Python", "uri": "./component.py"}, *services)
    return serialised(element("components", {"xmlns": "http://openoffice.org/2010/uno-components"}, component))


def _manifest(files: dict[str, bytes]) -> bytes:
    entries = [
        element("manifest:file-entry", {"manifest:full-path": name, "manifest:media-type": _MEDIA_TYPES[suffix]})
        for name in sorted(files)
        if (suffix := Path(name).suffix) in _MEDIA_TYPES
    ]
    return serialised(element("manifest:manifest", {"xmlns:manifest": "http://openoffice.org/2001/manifest"}, *entries))


def _description(version: str) -> bytes:
    namespaces = {
        "xmlns": "http://openoffice.org/extensions/description/2006",
        "xmlns:d": "http://openoffice.org/extensions/description/2006",
        "xmlns:l": "http://libreoffice.org/extensions/description/2011",
    }
    oldest = {"value": _OLDEST_OFFICE, "d:name": f"LibreOffice {_OLDEST_OFFICE}"}
    return serialised(
        element(
            "description",
            namespaces,
            element("identifier", {"value": IDENTIFIER}),
            element("version", {"value": version}),
            element("display-name", {}, element("name", {"lang": "en"}, text="lsqsheet: least-squares fitting")),
            element("dependencies", {}, element("l:LibreOffice-minimal-version", oldest)),
        )
    )
