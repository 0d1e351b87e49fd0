"""The Pythons that main.py is run in. All but this one are in the folder that `.ci/lite-runtimes` fills."""

import json
import os
import subprocess
import sys
import xml.etree.ElementTree as ET
import zipfile
from contextlib import contextmanager
from pathlib import Path, PurePosixPath

import pytest

from tests.hosts.lite.stand_in import ERROR_TYPES

HERE = Path(__file__).parent
_ERROR_TEXTS = {kind: text for text, kind in ERROR_TYPES.items()}


class Error(str):
    """An error value in a cell, as opposed to text that looks like one."""


def settings(workbook):
    """What Lite finds in a workbook, by following its relationships as Excel does."""

    def target(part, kind):
        relationships = ET.fromstring(package.read(str(part.parent / "_rels" / f"{part.name}.rels")))
        (found,) = (each for each in relationships if each.get("Type").endswith(f"/office/2011/relationships/{kind}"))
        return part.parent / found.get("Target")

    with zipfile.ZipFile(workbook) as package:
        part = target(target(PurePosixPath(), "webextensiontaskpanes"), "webextension")
        extension = ET.fromstring(package.read(str(part)))
    assert extension.find("{*}reference").get("id") == "wa200008175"
    return {each.get("name"): json.loads(each.get("value")) for each in extension.find("{*}properties")}


class Lite:
    def __init__(self, process):
        self.process = process

    def ask(self, *request):
        print(json.dumps(request), file=self.process.stdin, flush=True)
        answer = json.loads(self.process.stdout.readline())
        assert "failure" not in answer, answer["failure"]
        return answer["result"]

    def load(self, source, module="main"):
        return self.ask("load", module, source)

    def __call__(self, name, *arguments, module="main"):
        """A formula's result, as rows. An argument is rows, one value, or None where it is omitted."""
        ranges = [each if each is None or isinstance(each, list) else [[each]] for each in arguments]
        sent = [rows and [[_sent(cell) for cell in row] for row in rows] for rows in ranges]
        return [[_received(cell) for cell in row] for row in self.ask("call", module, name, sent)]


def _sent(cell):
    if isinstance(cell, Error):
        return {"type": "Error", "basicType": "Error", "basicValue": cell}
    return int(cell) if isinstance(cell, float) and cell.is_integer() and abs(cell) < 2**53 else cell


def _received(cell):
    return Error(_ERROR_TEXTS[cell["errorType"]]) if isinstance(cell, dict) else cell


def _command(runtime):
    if runtime == "this Python":
        return [sys.executable, "-I", HERE / "stand_in.py"]
    if "LITE_RUNTIMES" not in os.environ:
        pytest.skip("run `bash .ci/lite-runtimes FOLDER`, and set LITE_RUNTIMES to that folder")
    folder, node = Path(os.environ["LITE_RUNTIMES"]).resolve(), ["node", HERE / "pyodide.mjs"]
    return {
        "Pyodide": [*node, folder / "node_modules/pyodide", *folder.glob("numpy-*.whl")],
        "Lite's Pyodide": [*node, folder / "node_modules/lite-pyodide"],  # No registry has its build of numpy.
        "Lite's Python and numpy": [folder / "python/bin/python", "-I", HERE / "stand_in.py"],
    }[runtime]


@contextmanager
def started(runtime, temporary_folder):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "encoding": "utf-8"}
    environment = os.environ | {"TMPDIR": str(temporary_folder), "OPENBLAS_NUM_THREADS": "1"}
    with subprocess.Popen(_command(runtime), env=environment, **pipes) as process:
        try:
            yield Lite(process)
        finally:
            process.kill()
