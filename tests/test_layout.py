"""The source stays easy to find one's way in."""

import ast
from collections import Counter, defaultdict

from lsqsheet.expression.operations import FUNCTIONS
from tests.support.shared import ROOT

MODULES = sorted(path for path in (ROOT / "addin").rglob("*.py"))
TESTS = sorted((ROOT / "tests").rglob("*.py"))


def test_no_folder_has_more_than_16_modules():
    assert [folder for folder, count in Counter(path.parent for path in (*MODULES, *TESTS)).items() if count > 16] == []


def test_a_type_s_name_has_one_meaning():
    homes = defaultdict(list)
    for path in MODULES:
        for node in ast.parse(path.read_text(encoding="utf-8")).body:
            match node:
                case ast.ClassDef(name) | ast.Assign([ast.Name(name)]) | ast.AnnAssign(ast.Name(name)):
                    if name[0].isupper() and not name.isupper():
                        homes[name].append(str(path.relative_to(ROOT)))
    assert "Fit" in homes
    assert {name: paths for name, paths in homes.items() if len(paths) > 1} == {}


def test_no_fitting_module_knows_a_function_s_name():
    """All that a solver needs to know of a function is in its row of the table of operations."""
    trees = {path: ast.parse(path.read_text(encoding="utf-8")) for path in MODULES if "fitting" in path.parts}
    texts = [(path, node.value) for path in trees for node in ast.walk(trees[path]) if isinstance(node, ast.Constant)]
    assert texts
    assert [(path.name, text) for path, text in texts if text in FUNCTIONS] == []
