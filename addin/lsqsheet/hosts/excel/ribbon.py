"""The Least Squares tab, as customUI XML. Each control's tag tells vba/ribbon.bas what it is for."""

from xml.etree.ElementTree import Element, SubElement, tostring

from lsqsheet.fitting import PRESETS
from lsqsheet.hosts.commands import BOXES, BUTTONS, COMMANDS, ComboBox, Control
from lsqsheet.sheets.templates import TEMPLATES

PART = "customUI/customUI.xml"
TAB_ID = "lsqsheetTab"

# Office's own icons, by imageMso name.
_ICONS = {
    "table": "TableInsert",
    "working": "AutoSum",
    "compare": "ChartTypeXYScatterInsertGallery",
    "refit": "RefreshAll",
    "templates": "FileNew",
    "help": "Help",
}


def ribbon_xml() -> bytes:
    root = Element("customUI", xmlns="http://schemas.microsoft.com/office/2006/01/customui", onLoad="LsqRibbonLoaded")
    tab = SubElement(SubElement(SubElement(root, "ribbon"), "tabs"), "tab", id=TAB_ID, label="Least Squares")

    group = SubElement(tab, "group", id="lsq_group_model", label="Model")
    for name, box in BOXES.items():
        _box(group, name, box)

    group = SubElement(tab, "group", id="lsq_group_fit", label="Fit the selection")
    for action, button in BUTTONS.items():
        _button(group, action, button)

    group = SubElement(tab, "group", id="lsq_group_more", label="More")
    _button(group, "refit", COMMANDS["refit"])
    menu = _control(group, "menu", "templates", COMMANDS["templates"])
    for name, template in TEMPLATES.items():
        _button(menu, f"template:{name}", Control(template.title, template.summary))
    _button(group, "help", COMMANDS["help"])
    xml: bytes = tostring(root, encoding="utf-8")
    return xml


def _control(parent: Element, kind: str, tag: str, words: Control, **attributes: str) -> Element:
    identity = {"id": f"lsq_{tag.replace(':', '_')}", "tag": tag}
    shown = {"label": words.label, "screentip": words.label, "supertip": words.tip}
    icon = {"imageMso": _ICONS[tag], "size": "large"} if tag in _ICONS else {}
    return SubElement(parent, kind, identity | shown | icon | attributes)


def _button(parent: Element, action: str, command: Control) -> None:
    _control(parent, "button", action, command, onAction="LsqButtonPressed")


def _box(parent: Element, name: str, box: ComboBox) -> None:
    control = _control(
        parent, "comboBox", name, box, onChange="LsqBoxChanged", getText="LsqBoxText", sizeString="n" * 26
    )
    for place, choice in enumerate(box.choices):
        tip = {"screentip": choice, "supertip": PRESETS[choice].summary} if choice in PRESETS else {}
        SubElement(control, "item", tip, id=f"lsq_{name}_{place}", label=choice)
