"""An option is one record. These add one to a copy of the package, and find it at work in every interface."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import lsqsheet
from tests.support.libreoffice import find_office
from tests.support.shared import ROOT

# Two records, as a box and a switch are drawn differently. Each holds a parameter, which any interface can show.
RECORDS = """
FITTING_OPTIONS += [
    Option("start at", "fit", "Holds the intercept.", lambda text: {"intercept": float(text)}, passed_as="fixed"),
    Option("unit slope", "fit", "Holds the slope at 1.", lambda text: {"slope": 1.0}, default=False, passed_as="fixed"),
]
"""


def test_a_new_record_reaches_every_interface_with_no_host_edited(tmp_path):
    find_office()
    # Calc's worker ignores PYTHONPATH, so the copy is installed in an environment that borrows our libraries.
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", tmp_path], check=True)
    (libraries,) = tmp_path.glob("lib/python*/site-packages")
    (libraries / "borrowed.pth").write_text("\n".join(path for path in sys.path if path.endswith("-packages")))
    copy = shutil.copytree(Path(lsqsheet.__file__).parent, libraries / "lsqsheet")
    with (copy / "analysis/options/fitting.py").open("a", encoding="utf-8") as table:
        table.write(RECORDS)
    checks = subprocess.run(
        [tmp_path / "bin/python", "-m", "pytest", "-q", "-p", "no:cacheprovider", "tests/hosts/with_new_option.py"],
        cwd=ROOT,
        env={name: value for name, value in os.environ.items() if not name.startswith(("PYTHON", "PYTEST"))},
        capture_output=True,
        text=True,
    )
    assert checks.returncode == 0, checks.stdout + checks.stderr
    assert "skipped" not in checks.stdout
