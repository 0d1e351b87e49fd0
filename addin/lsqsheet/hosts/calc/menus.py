"""The menu, the toolbar and the wording of the model dialog."""

from collections.abc import Sequence
from dataclasses import asdict

from lsqsheet.fitting import PRESETS
from lsqsheet.hosts.boxes import AUTOMATIC, BOXES, COLUMNS, MODEL, by_section
from lsqsheet.hosts.calc.configuration import Configuration, Member, Worded, settings_file
from lsqsheet.hosts.calc.extension import COMMAND_PROTOCOL, COMMANDS_SERVICE
from lsqsheet.hosts.commands import BUTTONS, COMMANDS
from lsqsheet.sheets.templates import TEMPLATES

_TITLE = "Least Squares"
_NAME = "org.lsqsheet"
_ONLY_IN_CALC = "com.sun.star.sheet.SpreadsheetDocument"
_SEPARATOR = Member(URL="private:separator")


def addons() -> bytes:
    reports = [_item(key, f"{button.label}…") for key, button in BUTTONS.items()]
    templates = [_item(f"template/{name}", template.title) for name, template in TEMPLATES.items()]
    others = {name: _item(name, command.label) for name, command in COMMANDS.items()}

    def entries(for_templates: Member) -> Configuration:
        return _in_order([*reports, _SEPARATOR, *(others | {"templates": for_templates}).values()])

    submenu = entries(Member(others["templates"], Submenu=_in_order(templates)))
    menu = Member(Title=Worded(f"~{_TITLE}"), Context=_ONLY_IN_CALC, Submenu=submenu)
    toolbar = Member(entries(Member(others["templates"], ControlType="DropdownButton")))
    images = {f"{_NAME}.{command}": _image(command) for command in (*BUTTONS, *COMMANDS)}
    layout = {"OfficeMenuBar": {_NAME: menu}, "OfficeToolBar": {_NAME: toolbar}, "Images": images}
    return settings_file("Addons", {"AddonUI": layout})


def toolbar_state() -> bytes:
    """Without this the toolbar is listed as "Add-On 1"."""
    states = {f"private:resource/toolbar/addon_{_NAME}": Member(UIName=Worded(_TITLE))}
    return settings_file("UI.CalcWindowState", {"UIElements": {"States": states}})


def protocol_handler() -> bytes:
    handlers = {COMMANDS_SERVICE: Member(Protocols=f"{COMMAND_PROTOCOL}*")}
    return settings_file("ProtocolHandler", {"HandlerSet": handlers})


def _item(command: str, label: str) -> Member:
    return Member(URL=COMMAND_PROTOCOL + command, Title=Worded(label), Target="_self", Context=_ONLY_IN_CALC)


def _image(command: str) -> Member:
    location = f"%origin%/icons/{command}.svg"
    return Member(
        URL=COMMAND_PROTOCOL + command, UserDefinedImages={"ImageSmallURL": location, "ImageBigURL": location}
    )


def _in_order(items: Sequence[Member]) -> Configuration:
    """The office sorts entries by name."""
    return {f"item{place:02}": item for place, item in enumerate(items)}


def wording() -> dict[str, object]:
    """What the extension needs to fill its dialog and its drop-down button."""
    hints = {name: f"{preset.formula}\n{preset.summary}" for name, preset in PRESETS.items()}
    return {
        "boxes": {
            name: asdict(box) | {"choices": {each: hints.get(each) for each in box.choices}}
            for name, box in BOXES.items()
        },
        "pickers": by_section(BOXES)[COLUMNS],
        "models": by_section(BOXES)[MODEL],
        "automatic": AUTOMATIC,
        "buttons": {
            name: {"label": button.label, "boxes": button.boxes, "sections": by_section(button.boxes)}
            for name, button in BUTTONS.items()
        },
        "templates": {template.title: name for name, template in TEMPLATES.items()},
    }
