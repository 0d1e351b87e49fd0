"""The dialog that asks for the model and the options. Sizes are in the office's dialog units, of about 2 pixels."""

from __future__ import annotations

from typing import Any, Callable, Dict

import unohelper
from com.sun.star.awt import Selection, XFocusListener, XItemListener, XTextListener
from com.sun.star.awt.FontWeight import BOLD
from com.sun.star.awt.PosSize import POS

from .connection import Refusal
from .settings import SETTINGS
from .window import service

_WIDTH, _MARGIN, _LABEL_WIDTH, _BUTTON_WIDTH = 470, 8, 58, 50
_LINE_HEIGHT, _ROW_HEIGHT = 10, 17
_BOXES_IN_A_ROW = 3
_BUTTON_TYPES = {"OK": 1, "Cancel": 2}
_BOXES, _PICKERS = SETTINGS["boxes"], SETTINGS["pickers"]


# From the text of each box to `pickers.Pickers`, as a dictionary.
Previewer = Callable[[Dict[str, str]], Dict[str, Any]]


def ask(
    context: Any, frame: Any, form: dict[str, Any], data: str, typed: dict[str, str], preview: Previewer
) -> dict[str, str] | None:
    """What was typed in each of a button's boxes, or None for Cancel. It stays open while the reader has a question."""
    dialog = service(context, "awt.UnoControlDialog")
    dialog.setModel(_Layout(context, form, data).model)
    dialog.setVisible(False)
    dialog.createPeer(frame.ContainerWindow.Toolkit, frame.ContainerWindow)
    try:
        fields = _Fields(dialog, {name: typed.get(name, "") for name in form["boxes"]}, preview)
        _centre(dialog, frame.ContainerWindow)
        while dialog.execute():
            fields.refresh()
            if not fields.has_question:
                return fields.typed()
            fields.focus_on_the_question()
        return None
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
        self._across("FixedText", "preview", 3, MultiLine=True, NoLabel=True, FontWeight=BOLD)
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
            self._add("CheckBox", name, left, top + 2, width, _LINE_HEIGHT, Label=box["label"])
            return
        self._add("FixedText", f"_{name} label", left, top + 3, _LABEL_WIDTH, _LINE_HEIGHT, Label=box["label"])
        place = left + _LABEL_WIDTH, top, width - _LABEL_WIDTH, 13
        if box["choices"] or name in _PICKERS:
            # Completion would turn a typed "poly1" or "1/x" into a longer choice.
            self._add("ComboBox", name, *place, Dropdown=True, LineCount=20, Autocomplete=False)
        else:
            self._add("Edit", name, *place)


class _Fields:
    """All of the boxes, with the pickers and the sentence above them kept true to what the others hold."""

    def __init__(self, dialog: Any, typed: dict[str, str], preview: Previewer) -> None:
        self._preview, self._sentence = preview, dialog.getControl("_preview")
        self._fields = {name: _Field(dialog, name, text, self.refresh) for name, text in typed.items()}
        self._previewed: dict[str, str] | None = None
        self._asked: list[_Field] = []
        self.refresh()
        next(iter(self._fields.values())).focus()
        self.focus_on_the_question()

    @property
    def has_question(self) -> bool:
        return bool(self._asked)

    def typed(self) -> dict[str, str]:
        return {name: field.text() for name, field in self._fields.items()}

    def refresh(self) -> None:
        typed = self.typed()
        if typed != self._previewed:
            self._previewed = typed
            try:
                self._found = self._preview(typed)
            except Refusal as refusal:
                self._found = {"boxes": {}, "sentence": str(refusal), "asked": ()}
        self._sentence.setText(self._found["sentence"])
        self._asked = [self._fields[name] for name in self._found["asked"] if name in self._fields]
        for name, picker in self._found["boxes"].items():
            if name in self._fields:
                self._fields[name].offer(picker["shown"], picker["entries"])

    def focus_on_the_question(self) -> None:
        if self._asked:
            self._asked[0].focus()


class _Field(unohelper.Base, XTextListener, XFocusListener, XItemListener):
    """One box. While it has the focus, the hint is about it or about what it holds."""

    def __init__(self, dialog: Any, name: str, text: str, changed: Callable[[], None]) -> None:
        self._box, self._changed = _BOXES[name], changed
        self._control, self._hint = dialog.getControl(name), dialog.getControl("_hint")
        self._shown_if_empty, self._entries, self._has_focus = "", tuple(self._box["choices"]), False
        if self._box["is_switch"]:
            self._control.setState(int(bool(text)))
        else:
            if self._entries:
                self._control.addItems(self._entries, 0)
            self._control.setText(text)
            self._control.addTextListener(self)
        if hasattr(self._control, "addItemListener"):
            self._control.addItemListener(self)
        self._control.addFocusListener(self)

    def text(self) -> str:
        if self._box["is_switch"]:
            return "TRUE" if self._control.getState() else ""
        text = str(self._control.getText())
        return "" if text in (self._shown_if_empty, SETTINGS["automatic"]) else text

    def offer(self, shown_if_empty: str, entries: tuple[str, ...]) -> None:
        """What stands for an empty box gives way while the box has the focus, or typing would add to it."""
        text = self.text() or ("" if self._has_focus else shown_if_empty)
        self._shown_if_empty = shown_if_empty
        if entries != self._entries:
            self._control.Model.StringItemList = self._entries = entries
        if text != self._control.getText():
            self._control.setText(text)

    def focus(self) -> None:
        self._control.setFocus()
        self.focusGained(None)
        if not self._box["is_switch"]:
            self._control.setSelection(Selection(0, len(self._control.getText())))

    def focusGained(self, _: Any) -> None:
        self._has_focus = True
        if self._shown_if_empty and not self.text():
            self._control.setText("")
        self.textChanged(None)

    def textChanged(self, _: Any) -> None:
        if self._has_focus:
            self._hint.setText(self._box["choices"].get(self.text()) or self._box["tip"])

    def focusLost(self, _: Any) -> None:
        self._has_focus = False
        self._changed()

    def itemStateChanged(self, _: Any) -> None:
        self._changed()

    def disposing(self, _: Any) -> None:
        """Nothing is held that outlives the dialog."""
