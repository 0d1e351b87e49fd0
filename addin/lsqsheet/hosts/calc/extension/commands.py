"""Receives the commands of the menu and the toolbar, such as `org.lsqsheet:table`."""

from __future__ import annotations

from typing import Any

import uno
import unohelper
from com.sun.star.beans import NamedValue
from com.sun.star.frame import (
    ControlCommand,
    DispatchResultEvent,
    FeatureStateEvent,
    XDispatchProvider,
    XNotifyingDispatch,
)
from com.sun.star.frame.DispatchResultState import FAILURE, SUCCESS
from com.sun.star.lang import XInitialization

from . import COMMAND_PROTOCOL, dialog, jobs
from .connection import Refusal
from .selection import selected
from .settings import SETTINGS
from .window import press, show_box

_last_typed = dict.fromkeys(SETTINGS["boxes"], "")


class Commands(unohelper.Base, XInitialization, XDispatchProvider, XNotifyingDispatch):
    def __init__(self, context: Any) -> None:
        self._context = context

    def initialize(self, arguments: Any) -> None:
        self._frame = arguments[0]

    def queryDispatch(self, url: Any, *_: Any) -> Commands | None:
        return self if url.Protocol == COMMAND_PROTOCOL else None

    def queryDispatches(self, requests: Any) -> tuple[Commands | None, ...]:
        return tuple(self.queryDispatch(request.FeatureURL) for request in requests)

    def addStatusListener(self, listener: Any, url: Any) -> None:
        status = FeatureStateEvent(Source=self, FeatureURL=url, IsEnabled=True)
        if url.Path == "templates":
            # This is how a drop-down button is given its list.
            titles = NamedValue(Name="List")
            titles.Value = uno.Any("[]string", tuple(SETTINGS["templates"]))
            status.State = ControlCommand("SetList", (titles,))
        listener.statusChanged(status)

    def removeStatusListener(self, *_: Any) -> None:
        """Commands are always enabled, so no listener is kept."""

    def dispatch(self, url: Any, arguments: Any) -> None:
        """A click. A drop-down button passes the text of the entry that was chosen."""
        chosen = [f"template/{SETTINGS['templates'][each.Value]}" for each in arguments if each.Name == "Text"]
        try:
            self._run(chosen[0] if chosen else url.Path, None)
        except Exception as error:
            show_box(self._frame, _sentence(error))

    def dispatchWithNotification(self, url: Any, arguments: Any, listener: Any) -> None:
        """A macro. Its arguments stand for the dialog, and it gets a refusal as its result."""
        try:
            self._run(url.Path, {each.Name: str(each.Value) for each in arguments if each.Name in SETTINGS["boxes"]})
            state, result = SUCCESS, ""
        except Exception as error:
            state, result = FAILURE, _sentence(error)
        if listener:
            listener.dispatchFinished(DispatchResultEvent(self, state, result))

    def _run(self, command: str, given: dict[str, str] | None) -> None:
        # A value that is still being typed belongs to the data, and changing the sheet would lose it.
        press(self._context, self._frame, "AcceptFormula")
        job, _, template = command.partition("/")
        if job == "help":
            jobs.open_help(self._context)
        elif job == "template":
            jobs.open_template(self._context, self._frame, template)
        elif job == "refit":
            jobs.refit(self._frame)
        else:
            self._report(job, given)

    def _report(self, button: str, given: dict[str, str] | None) -> None:
        document, form = self._frame.Controller.Model, SETTINGS["buttons"][button]
        jobs.check_room_for_sheet(document)
        selection = selected(document)
        if given is None:
            given = dialog.ask(self._context, self._frame, form, selection.address(), _last_typed)
            if given is None:
                return
            _last_typed.update(given)
        jobs.add_report(self._context, self._frame, button, selection, given)


def _sentence(error: Exception) -> str:
    """The office would drop an exception without a word, so even an unforeseen one is put to the user."""
    if isinstance(error, Refusal):
        return str(error)
    return f"LibreOffice could not finish the command ({type(error).__name__}: {error}): run 'lsqsheet doctor'."
