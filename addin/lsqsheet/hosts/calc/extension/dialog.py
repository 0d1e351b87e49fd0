"""The dialog that asks for the model and the options. Sizes are in the office's dialog units, of about 2 pixels."""

from __future__ import annotations

from typing import Any

import unohelper
from com.sun.star.awt import Selection, XFocusListener, XTextListener
from com.sun.star.awt.PosSize import POS

from .settings import SETTINGS
from .window import service

_WIDTH, _MARGIN, _LABEL_WIDTH, _BUTTON_WIDTH = 450, 8, 50, 50
_LINE_HEIGHT, _ROW_HEIGHT = 10, 17
_BOXES_IN_A_ROW = 3
_BUTTON_TYPES = {"OK": 1, "Cancel": 2}
_BOXES = SETTINGS["boxes"]


def ask(context: Any, frame: Any, form: dict[str, Any], data: str, typed: dict[str, str]) -> dict[str, str] | None:
    """What was typed in each of a button's boxes, or None for Cancel."""
    dialog = service(context, "awt.UnoControlDialog")
    dialog.setModel(_Layout(context, form, data).model)
    dialog.setVisible(False)
    dialog.createPeer(frame.ContainerWindow.Toolkit, frame.ContainerWindow)
    try:
        fields = [_Field(dialog, name, typed[name]) for names in form["sections"].values() for name in names]
        fields[0].focusGained(None)
        _centre(dialog, frame.ContainerWindow)
        return {field.name: field.text() for field in fields} if dialog.execute() else None
    finally:
        dialog.dispose()


def _centre(dialog: Any, window: Any) -> None:
    size, outer = dialog.getPosSize(), window.getPosSize()
    dialog.setPosSize((outer.Width - size.Width) // 2, (outer.Height - size.Height) // 2, 0, 0, POS)


class _Layout:
    """Places the controls from the top down."""

    def __init__(self, context: Any, form: dict[str, Any], data: str) -> None:
        self.model, self._top = service(context, "awt.UnoControlDialogModel"), _MARGIN
        self._across("FixedText", "data", 1, Label=f"Data: {data}", NoLabel=True)
        for title, names in form["sections"].items():
            self._across("FixedLine", f"{title} section", 1, Label=title)
            self._boxes(names)
        self._across("FixedLine", "rule", 1)
        self._across("FixedText", "hint", 2, MultiLine=True, NoLabel=True)
        for place, (label, button_type) in enumerate(_BUTTON_TYPES.items()):
            left = _WIDTH - (len(_BUTTON_TYPES) - place) * (_BUTTON_WIDTH + _MARGIN)
            properties = {"Label": label, "PushButtonType": button_type, "DefaultButton": label == "OK"}
            self._add("Button", label, left, self._top, _BUTTON_WIDTH, 15, **properties)
        self.model.Title, self.model.Width, self.model.Height = form["label"], _WIDTH, self._top + 15 + _MARGIN

    def _add(self, kind: str, name: str, left: int, top: int, width: int, height: int, **properties: Any) -> None:
        control = self.model.createInstance(f"com.sun.star.awt.UnoControl{kind}Model")
        place = {"PositionX": left, "PositionY": top, "Width": width, "Height": height}
        for key, value in {**place, "TabIndex": len(self.model.ElementNames), **properties}.items():
            setattr(control, key, value)
        self.model.insertByName(name, control)

    def _across(self, kind: str, name: str, lines: int, **properties: Any) -> None:
        self._add(kind, f"_{name}", _MARGIN, self._top, _WIDTH - 2 * _MARGIN, lines * _LINE_HEIGHT, **properties)
        self._top += lines * _LINE_HEIGHT + 3

    def _boxes(self, names: list[str]) -> None:
        in_a_row = min(len(names), _BOXES_IN_A_ROW)
        pitch = (_WIDTH - _MARGIN) // in_a_row
        for start in range(0, len(names), in_a_row):
            for column, name in enumerate(names[start : start + in_a_row]):
                self._box(name, _MARGIN + column * pitch, pitch - _MARGIN)
            self._top += _ROW_HEIGHT

    def _box(self, name: str, left: int, width: int) -> None:
        box, top = _BOXES[name], self._top
        if box["is_switch"]:
            self._add("CheckBox", name, left, top + 2, width, _LINE_HEIGHT, Label=box["label"], HelpText=box["tip"])
            return
        self._add("FixedText", f"_{name} label", left, top + 3, _LABEL_WIDTH, _LINE_HEIGHT, Label=box["label"])
        place = left + _LABEL_WIDTH, top, width - _LABEL_WIDTH, 13
        if box["choices"]:
            # Completion would turn a typed "poly1" or "1/x" into a longer choice.
            self._add("ComboBox", name, *place, Dropdown=True, LineCount=20, Autocomplete=False, HelpText=box["tip"])
        else:
            self._add("Edit", name, *place, HelpText=box["tip"])


class _Field(unohelper.Base, XTextListener, XFocusListener):
    """One box. While it has the focus, the hint is about it or about what it holds."""

    def __init__(self, dialog: Any, name: str, text: str) -> None:
        self.name, self._box = name, _BOXES[name]
        self._control, self._hint = dialog.getControl(name), dialog.getControl("_hint")
        self._control.addFocusListener(self)
        if self._box["is_switch"]:
            self._control.setState(int(bool(text)))
            return
        if self._box["choices"]:
            self._control.addItems(tuple(self._box["choices"]), 0)
        self._control.setText(text)
        self._control.setSelection(Selection(0, len(text)))
        self._control.addTextListener(self)

    def text(self) -> str:
        if self._box["is_switch"]:
            return "TRUE" if self._control.getState() else ""
        return str(self._control.getText())

    def focusGained(self, _: Any) -> None:
        self._hint.setText(self._box["choices"].get(self.text()) or self._box["tip"])

    textChanged = focusGained

    def focusLost(self, _: Any) -> None:
        """The hint stays until another box has the focus."""

    def disposing(self, _: Any) -> None:
        """Nothing is held that outlives the dialog."""
