import ast
import base64
import bz2
import json
import re
import sys

import openpyxl
import openxml_audit
import pytest

from lsqsheet.functions import REGISTRY
from lsqsheet.hosts.lite import module, payload
from tests.hosts.lite.runtimes import settings, started
from tests.support.command import run
from tests.support.examples import SLOPE, TEXTBOOK
from tests.support.shared import ROOT


def carried(main):
    return json.loads(bz2.decompress(base64.b64decode(main.rpartition('_SOURCE = """')[2])))


def test_the_shipped_workbook_carries_the_code_that_is_tested(main):
    """If this fails, run: lsqsheet template --all -o workbooks --force"""
    is_current = settings(ROOT / "workbooks/lsqsheet-lite.xlsx")["main.py"] == main
    assert is_current


def test_the_workbook_is_valid_and_has_the_points_where_its_instructions_say(built):
    workbook = built / "lsqsheet-lite.xlsx"
    assert [str(error) for error in openxml_audit.OpenXmlValidator().validate(workbook).errors] == []
    sheet = openpyxl.load_workbook(workbook).worksheets[0]
    assert [[cell.value for cell in row] for row in sheet["B2:C6"]] == TEXTBOOK
    assert "=LSQ_FIT(B2:C6)  in cell B10" in sheet["E4"].value
    assert not any(cell.value for row in sheet["B10:J60"] for cell in row)  # Room for a result to spill.
    assert not any(cell.data_type == "f" for row in sheet.rows for cell in row)
    requirements = settings(workbook)["requirements.txt"].splitlines()
    assert [line for line in requirements if not line.endswith("# required")] == ["numpy"]


def test_the_payload_is_small_and_holds_only_what_the_functions_need(main):
    assert len(main) < 250_000  # An eighth of what Office allows.
    folders = {path.split("/")[0] for path in carried(main) if "/" in path}
    assert folders == {"analysis", "expression", "fitting", "functions", "hosts", "reading"}
    hosts = {path.split("/")[1] for path in carried(main) if path.startswith("hosts/")}
    assert hosts == {"__init__.py", "formats.py", "lite"}


def test_the_payload_is_the_source_line_for_line(main):
    def statements(source):
        tree = ast.parse(source)
        for node in ast.walk(tree):
            match node:
                case ast.Expr(ast.Constant(str()) as docstring):
                    docstring.value = ""
                case ast.ImportFrom(name, level=level) if level or name.startswith("lsqsheet"):
                    node.module, node.level = (name or "").removeprefix("lsqsheet").lstrip("."), 0
        return ast.dump(tree), [node.lineno for node in ast.walk(tree) if isinstance(node, ast.stmt)]

    for path, source in carried(main).items():
        assert statements(source) == statements((ROOT / "addin/lsqsheet" / path).read_text(encoding="utf-8")), path


def test_excel_is_told_of_each_function_and_argument(main, tmp_path):
    with started("this Python", tmp_path) as lite:
        declared = lite.load(main)
    assert list(declared) == list(REGISTRY)
    for name, function in REGISTRY.items():
        helps = [(argument, options["doc"]) for argument, options in declared[name]["arguments"].items()]
        assert declared[name]["help"] == function.summary
        assert helps[: len(function.arguments)] == [(each.name, each.help) for each in function.arguments]
        assert "weights" in dict(helps)["name12"]


def test_the_pyodide_that_the_workbook_asks_for_has_every_module_that_it_imports(built, main, tmp_path):
    names = set(re.findall(r"^ *(?:from|import) (\w+)", "\n".join([main, *carried(main).values()]), re.MULTILINE))
    assert names - sys.stdlib_module_names == {"numpy", "xlwings"}
    version = settings(built / "lsqsheet-lite.xlsx")["pyodideVersion"]
    with started("Lite's Pyodide", tmp_path) as lite:
        lite.load(f"import pyodide, {', '.join(names - {'numpy'})}; assert pyodide.__version__ == {version!r}")
        lite.load(main)
        with pytest.raises(AssertionError, match=r"(?s)lsqsheet_\w+/functions/.*'numpy'"):
            lite("LSQ_FIT", TEXTBOOK)


def test_a_personal_module_of_another_version_and_a_workbook_each_keep_their_own_code(main, tmp_path, monkeypatch):
    shortened = payload._shortened
    monkeypatch.setattr(payload, "_shortened", lambda path: shortened(path).replace('"Totals"', '"Sums"'))
    with started("this Python", tmp_path) as lite:
        lite.load(module.module_source(), "personal")
        for _ in range(2):  # Lite runs main.py again whenever it is edited.
            lite.load(main)
            assert [lite("LSQ_TABLE", TEXTBOOK, module=name)[-1][0] for name in ("personal", "main")] == [
                "Sums",
                "Totals",
            ]
    assert len(list(tmp_path.iterdir())) == 2


def test_the_personal_folder_works_by_itself(built, tmp_path):
    (path,) = (built / "personal").iterdir()
    with started("this Python", tmp_path) as lite:
        lite.load(path.read_text(encoding="utf-8"), path.stem)
        assert lite("LSQ_STAT", "slope", TEXTBOOK, module=path.stem) == [[SLOPE]]


def test_building_again_needs_force_and_spares_other_personal_modules(tmp_path):
    mine, ours = tmp_path / "personal/mine.py", tmp_path / "personal/lsqsheet_functions.py"
    mine.parent.mkdir()
    mine.write_text("mine")
    ours.write_text("older")
    refused = run("build", "lite", "-o", tmp_path)
    assert refused.exit_code == 2 and "--force" in refused.stderr
    assert ours.read_text() == "older" and list(tmp_path.iterdir()) == [mine.parent]
    assert run("build", "lite", "-o", tmp_path, "--force").stdout.count("Wrote") == 2
    assert mine.read_text() == "mine" and "def LSQ_FIT" in ours.read_text()
    assert "cannot be used as a folder" in run("build", "lite", "-o", mine).stderr
