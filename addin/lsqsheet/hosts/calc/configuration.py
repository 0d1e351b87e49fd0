"""Writing the office's XML: settings files (.xcu), and the files that describe an extension."""

from collections.abc import Mapping
from typing import TypeAlias
from xml.etree import ElementTree
from xml.etree.ElementTree import Element, SubElement

Configuration: TypeAlias = Mapping[str, "str | Configuration"]


class Member(dict[str, str | Configuration]):
    """A node that we add to one of the office's sets. A plain dictionary is a node that is there already."""


class Worded(str):
    """A value that depends on the language. The office falls back on English."""


def settings_file(component: str, settings: Configuration) -> bytes:
    package, _, name = f"org.openoffice.Office.{component}".rpartition(".")
    names = {"oor:package": package, "oor:name": name}
    root = Element("oor:component-data", {"xmlns:oor": "http://openoffice.org/2001/registry", **names})
    _fill(root, settings)
    return serialised(root)


def _fill(parent: Element, settings: Configuration) -> None:
    for name, content in settings.items():
        if isinstance(content, str):
            language = {"xml:lang": "en-US"} if isinstance(content, Worded) else {}
            SubElement(SubElement(parent, "prop", {"oor:name": name}), "value", language).text = content
        else:
            operation = {"oor:op": "replace"} if isinstance(content, Member) else {}
            _fill(SubElement(parent, "node", {"oor:name": name, **operation}), content)


def element(tag: str, attributes: Mapping[str, str], *children: Element, text: str | None = None) -> Element:
    made = Element(tag, dict(attributes))
    made.extend(children)
    made.text = text
    return made


def serialised(root: Element) -> bytes:
    ElementTree.indent(root)
    return b'<?xml version="1.0" encoding="UTF-8"?>\n' + ElementTree.tostring(root, encoding="unicode").encode()
