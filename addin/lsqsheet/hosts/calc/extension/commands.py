"""Receives the commands of the menu and the toolbar, such as `org.lsqsheet:table`."""

from __future__ import annotations

from functools import partial
from typing import Any, Hashable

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
from .settings import SETTINGS, WORKER
from .window import later, press, show_box, with_the_mutex

# The dialog opens with what it last held. A model suits any table, but columns and options belong to one.
_models_typed: dict[str, str] = {}
_options_typed: dict[Hashable, dict[str, str]] = {}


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

        def respond() -> None:
            if refusal := self._attempt(chosen[0] if chosen else url.Path, None):
                show_box(self._frame, refusal)

        later(self._context, respond)

    def dispatchWithNotification(self, url: Any, arguments: Any, listener: Any) -> None:
        """A macro. Its arguments stand for the dialog, and it gets a refusal as its result."""
        given = {each.Name: str(each.Value) for each in arguments if each.Name in SETTINGS["boxes"]}
        refusal = with_the_mutex(self._context, self._frame, lambda: self._attempt(url.Path, given))
        if listener:
            listener.dispatchFinished(DispatchResultEvent(self, FAILURE if refusal else SUCCESS, refusal))

    def _attempt(self, command: str, given: dict[str, str] | None) -> str:
        """The reason why the command failed, or ""."""
        try:
            self._run(command, given)
        except Exception as error:
            return _sentence(error)
        return ""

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
        blocks = selection.blocks(document)
        if given is None:
            table = selection.table(document)
            typed = {**_models_typed, **_options_typed.get(table, {})}
            given = dialog.ask(
                self._context, self._frame, form, selection.address(), typed, partial(WORKER.ask, "preview", blocks)
            )
            if given is None:
                return
            for name, text in given.items():
                (_models_typed if name in SETTINGS["models"] else _options_typed.setdefault(table, {}))[name] = text
        jobs.add_report(self._context, self._frame, button, blocks, given)


def _sentence(error: Exception) -> str:
    """The office would drop an exception without a word, so even an unforeseen one is put to the user."""
    if isinstance(error, Refusal):
        return str(error)
    return f"LibreOffice could not finish the command ({type(error).__name__}: {error}): run 'lsqsheet doctor'."
