"""The source stays easy to find one's way in."""

import ast
from collections import Counter, defaultdict

from tests.support.shared import ROOT

MODULES = sorted(path for path in (ROOT / "addin").rglob("*.py"))


def test_no_folder_has_more_than_16_modules():
    assert [folder for folder, count in Counter(path.parent for path in MODULES).items() if count > 16] == []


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
