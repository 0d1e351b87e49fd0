"""lsqsheet-lite.xlsx: a sheet of instructions, and the parts in which Lite keeps a workbook's Python.

Lite does not document those parts. They follow workbooks that Lite itself has saved, down to their versions.
"""

import io
import json
import zipfile
from typing import BinaryIO
from xml.sax.saxutils import escape

from lsqsheet.hosts.lite.instructions import instructions
from lsqsheet.sheets.render import render

_STORE_ID = "wa200008175"
_VERSIONS = {"pyodideVersion": "0.27.5", "addinVersion": "1.0.0.0-18"}
_REQUIREMENTS = """\
xlwings==0.33.15  # required
python-dotenv==1.1.0  # required
pyodide-http  # required
black  # required
numpy
"""

_PANES, _EXTENSION = "xl/webextensions/taskpanes.xml", "xl/webextensions/webextension1.xml"
_OFFICE, _OPEN_XML = "http://schemas.microsoft.com/office", "http://schemas.openxmlformats.org"
_DECLARATION = '<?xml version="1.0" encoding="UTF-8" standalone="yes"?>\n'

# The parts that must mention the new ones, with the closing tag before which each mention goes.
_MENTIONS = {
    "[Content_Types].xml": (
        "</Types>",
        f'<Override PartName="/{_PANES}" ContentType="application/vnd.ms-office.webextensiontaskpanes+xml"/>'
        f'<Override PartName="/{_EXTENSION}" ContentType="application/vnd.ms-office.webextension+xml"/>',
    ),
    "_rels/.rels": (
        "</Relationships>",
        f'<Relationship Id="rIdLite" Type="{_OFFICE}/2011/relationships/webextensiontaskpanes" Target="{_PANES}"/>',
    ),
}


def write_workbook(main: str, stream: BinaryIO) -> None:
    """`main` is the source of main.py."""
    plain = io.BytesIO()
    render([instructions()], plain)
    with zipfile.ZipFile(plain) as package:
        parts = {name: package.read(name).decode() for name in package.namelist()}
    for name, (end, mention) in _MENTIONS.items():
        parts[name] = parts[name].replace(end, mention + end)
    parts |= {name: _DECLARATION + xml for name, xml in _lite_parts(main).items()}
    with zipfile.ZipFile(stream, "w") as package:
        for name, xml in parts.items():
            package.writestr(zipfile.ZipInfo(name), xml, zipfile.ZIP_DEFLATED)


def _lite_parts(main: str) -> dict[str, str]:
    settings = {"main.py": main, "requirements.txt": _REQUIREMENTS, **_VERSIONS}
    values = {name: escape(json.dumps(text), {'"': "&quot;"}) for name, text in settings.items()}
    properties = "".join(f'<we:property name="{name}" value="{value}"/>' for name, value in values.items())
    return {
        _PANES: (
            f'<wetp:taskpanes xmlns:wetp="{_OFFICE}/webextensions/taskpanes/2010/11">'
            '<wetp:taskpane dockstate="right" visibility="1" width="500" row="0">'
            f'<wetp:webextensionref xmlns:r="{_OPEN_XML}/officeDocument/2006/relationships" r:id="rId1"/>'
            "</wetp:taskpane></wetp:taskpanes>"
        ),
        "xl/webextensions/_rels/taskpanes.xml.rels": (
            f'<Relationships xmlns="{_OPEN_XML}/package/2006/relationships">'
            f'<Relationship Id="rId1" Type="{_OFFICE}/2011/relationships/webextension" Target="webextension1.xml"/>'
            "</Relationships>"
        ),
        _EXTENSION: (
            f'<we:webextension xmlns:we="{_OFFICE}/webextensions/webextension/2010/11" '
            'id="{6B1D0C52-8E47-4A39-9F15-3C7A52D4E8B1}">'
            f'<we:reference id="{_STORE_ID}" version="1.0.0.0" store="en-US" storeType="OMEX"/>'
            f"<we:alternateReferences/><we:properties>{properties}</we:properties><we:bindings/><we:snapshot/>"
            "</we:webextension>"
        ),
    }
