"""The Least Squares tab, as customUI XML. Each control's tag tells vba/ribbon.bas what it is for."""

import re
from xml.etree.ElementTree import Element, SubElement, tostring

from lsqsheet.fitting import PRESETS
from lsqsheet.hosts.boxes import BOXES, COLUMNS, MODEL, OTHER_OPTIONS, Control, by_section
from lsqsheet.hosts.commands import BUTTONS, COMMANDS
from lsqsheet.sheets.templates import TEMPLATES

PART = "customUI/customUI.xml"
TAB_ID = "lsqsheetTab"
_BOXES_IN_A_GROUP = 6  # Excel stacks three controls in a column.
_LETTERS_WIDE = {MODEL: 20, COLUMNS: 12, OTHER_OPTIONS: 9}

# Office's own icons, by imageMso name.
_ICONS = {
    "table": "TableInsert",
    "working": "AutoSum",
    "compare": "ChartTypeXYScatterInsertGallery",
    "worksheet": "ReviewTrackChanges",
    "calibration": "ChartTrendline",
    "refit": "RefreshAll",
    "templates": "FileNew",
    "help": "Help",
}
_LARGE = ("table", "compare", "refit")  # The rest are stacked, to leave room for the boxes.


def ribbon_xml() -> bytes:
    root = Element("customUI", xmlns="http://schemas.microsoft.com/office/2006/01/customui", onLoad="LsqRibbonLoaded")
    tab = SubElement(SubElement(SubElement(root, "ribbon"), "tabs"), "tab", id=TAB_ID, label="Least Squares")

    sections = by_section(BOXES)
    for section in (MODEL, COLUMNS):
        _boxes(tab, section, sections[section])

    group = SubElement(tab, "group", id="lsq_group_fit", label="Fit the selection")
    for action, button in BUTTONS.items():
        _button(group, action, button)

    group = SubElement(tab, "group", id="lsq_group_more", label="More")
    _button(group, "refit", COMMANDS["refit"])
    menu = _control(group, "menu", "templates", COMMANDS["templates"])
    for name, template in TEMPLATES.items():
        _button(menu, f"template:{name}", Control(template.title, template.summary))
    _button(group, "help", COMMANDS["help"])

    # In a narrow window Excel folds groups into drop-down buttons, so the least used come last, in small groups.
    others = sections[OTHER_OPTIONS]
    for start in range(0, len(others), _BOXES_IN_A_GROUP):
        title = f"{OTHER_OPTIONS} {start // _BOXES_IN_A_GROUP + 1}" if start else OTHER_OPTIONS
        _boxes(tab, title, others[start : start + _BOXES_IN_A_GROUP])
    xml: bytes = tostring(root, encoding="utf-8")
    return xml


def _control(parent: Element, kind: str, tag: str, words: Control, **attributes: str) -> Element:
    identity = {"id": _identifier(tag), "tag": tag}
    shown = {"label": words.label, "screentip": words.label, "supertip": words.tip}
    icon = {"imageMso": _ICONS[tag], "size": "large" if tag in _LARGE else "normal"} if tag in _ICONS else {}
    return SubElement(parent, kind, identity | shown | icon | attributes)


def _button(parent: Element, action: str, command: Control) -> None:
    _control(parent, "button", action, command, onAction="LsqButtonPressed")


def _identifier(*words: object) -> str:
    return re.sub(r"\W", "_", " ".join(map(str, ("lsq", *words))), flags=re.ASCII)


def _boxes(tab: Element, title: str, names: list[str]) -> None:
    group = SubElement(tab, "group", id=_identifier("group", title), label=title)
    for name in names:
        box = BOXES[name]
        if box.is_switch:
            _control(group, "checkBox", name, box, onAction="LsqBoxTicked", getPressed="LsqBoxIsTicked")
            continue
        callbacks = {"onChange": "LsqBoxChanged", "getText": "LsqBoxText"}
        size = "n" * _LETTERS_WIDE[box.section]
        if box.section == COLUMNS:
            items = {"getItemCount": "LsqItemCount", "getItemLabel": "LsqItemLabel", "invalidateContentOnDrop": "true"}
            _control(group, "comboBox", name, box, sizeString=size, **callbacks, **items)
            continue
        control = _control(group, "comboBox" if box.choices else "editBox", name, box, sizeString=size, **callbacks)
        for place, choice in enumerate(box.choices):
            tip = {"screentip": choice, "supertip": PRESETS[choice].summary} if choice in PRESETS else {}
            SubElement(control, "item", tip, id=_identifier(name, place), label=choice)
