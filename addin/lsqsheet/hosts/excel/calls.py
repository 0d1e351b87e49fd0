"""The entries that VBA reaches on Windows, through xlwings' COM server. Text in reply is a refusal."""

import gc
from inspect import signature
from typing import Any

from lsqsheet.errors import LsqError
from lsqsheet.functions import REGISTRY
from lsqsheet.hosts.excel import wire
from lsqsheet.hosts.excel.connection import import_xlwings
from lsqsheet.hosts.formats import refuse_text_dates

xlwings = import_xlwings()


def worksheet_function(name: Any, packed: Any) -> Any:
    function = REGISTRY[name]
    try:
        arguments = [wire.argument(kind, content) for kind, content in packed]
        areas = [area for kind, content in packed if kind == "range" for area in content]
        refuse_text_dates(arguments, wire.first_year(areas))
    except LsqError as refusal:
        return str(refusal)
    omitted = [None] * (len(function.arguments) - len(arguments))
    return wire.result(function.call(*arguments, *omitted))


def button(application: Any, request: Any) -> Any:
    from lsqsheet.hosts.excel.buttons import Press, perform

    sentence = perform(xlwings.App(impl=xlwings._xlwindows.App(xl=application)), Press(*request))
    # An exception that was kept in a variable is in a cycle with its frames, and they hold Application. This process
    # now goes idle and would never free it, so Excel would stay running, unseen, after its user had quit.
    gc.collect()
    return sentence


def preview(request: Any) -> Any:
    return wire.preview(*request)


# Raw both ways: xlwings' own conversion blanks error cells, and takes longer than the fit.
for entry in (worksheet_function, button, preview):
    xlwings.ret("raw")(entry)
    for parameter in signature(entry).parameters:
        xlwings.arg(parameter, "raw")(entry)
