"""Stands in for xlwings Lite's own layer, which is not free software: its decorators, and its conversion of cells.

It follows Lite's documentation of custom functions, and what xlwings' source shows of them. It runs in Pyodide or as
a program, on values shaped as Office.js passes them: rows, null for an empty cell or an omitted argument, and a
record for an error.
"""

import inspect
import json
import math
import sys
import traceback
import types
import warnings

ERROR_TYPES = {
    "#DIV/0!": "Div0",
    "#N/A": "NotAvailable",
    "#NAME?": "Name",
    "#NULL!": "Null",
    "#NUM!": "Num",
    "#REF!": "Ref",
    "#VALUE!": "Value",
}
modules = {}


def func(function):
    if not hasattr(function, "options"):
        parameters = inspect.signature(function).parameters.values()
        kinds = {each.kind for each in parameters}
        assert kinds <= {inspect.Parameter.POSITIONAL_OR_KEYWORD, inspect.Parameter.VAR_POSITIONAL}
        assert len(kinds) == 1 or all(each.default is each.empty for each in parameters), "optional and *args"
        function.options = {each.name: {} for each in parameters}
    return function


def arg(name, **options):
    def declare(function):
        func(function).options[name].update(options)
        return function

    return declare


def load(name, source):
    """Runs a module, and gives what Excel would be told of its functions."""
    sys.modules["xlwings"] = types.SimpleNamespace(func=func, arg=arg)
    modules[name] = {"__name__": name}
    exec(compile(source, f"{name}.py", "exec"), modules[name])
    return {
        function.__name__: {"help": function.__doc__, "arguments": function.options}
        for function in modules[name].values()
        if inspect.isfunction(function) and hasattr(function, "options")
    }


def call(module, name, arguments):
    function = modules[module][name]
    padded = [*arguments, *[None] * (len(function.options) - len(arguments))]
    result = function(*(_read(*pair) for pair in zip(padded, function.options.values(), strict=True)))
    rows = result if isinstance(result, list) else [[result]]
    assert len({len(row) for row in rows}) == 1
    return [[_written(cell) for cell in row] for row in rows]


def _is_null(value):
    return value is None or type(value).__name__ == "JsNull"


def _read(rows, options):
    if _is_null(rows) or (len(rows) == len(rows[0]) == 1 and _is_null(rows[0][0])):
        return None
    rows = [[_read_cell(cell, options) for cell in row] for row in rows]
    if options.get("ndim") == 2 or min(len(rows), len(rows[0])) > 1:
        return rows
    flat = [cell for row in rows for cell in row]
    return flat if len(flat) > 1 else flat[0]


def _read_cell(cell, options):
    if isinstance(cell, dict):
        return cell["basicValue"] if cell["type"] != "Error" or options.get("err_to_str") else None
    return None if _is_null(cell) or cell == "" else cell


def _written(cell):
    assert type(cell) is str or (type(cell) is float and math.isfinite(cell)), f"Excel cannot take {cell!r}"
    return {"type": "Error", "errorType": ERROR_TYPES[cell]} if cell in ERROR_TYPES else cell


def answer(request):
    """A warning fails too: the newest numpy is among those that this runs with."""
    job, *arguments = request
    try:
        with warnings.catch_warnings(action="error"):
            return {"result": {"load": load, "call": call}[job](*arguments)}
    except Exception:
        return {"failure": traceback.format_exc()}


class OnlyNumpy:
    """Keeps out of CPython the packages that Lite lacks."""

    @staticmethod
    def find_spec(name, path, target=None):
        if not (path or name in (*sys.stdlib_module_names, "numpy") or name.startswith(("lsqsheet_", "_"))):
            raise ModuleNotFoundError(f"Lite has no {name}")


if __name__ == "__main__":
    sys.meta_path.insert(0, OnlyNumpy)
    for line in sys.stdin:
        print(json.dumps(answer(json.loads(line))), flush=True)
