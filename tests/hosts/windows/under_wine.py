"""The real installer, from installing to removing. It downloads Python and takes minutes, so it runs only by name:

    pytest tests/hosts/windows/under_wine.py

It needs what `lsqsheet build windows` does, and what tests.hosts.windows.wine.py does.
"""

import json
import re
import shutil
from contextlib import contextmanager
from importlib import metadata
from pathlib import Path

import openpyxl
import pytest

from lsqsheet.hosts.windows.build import pack
from lsqsheet.hosts.windows.contents import PYTHON, assemble
from tests.hosts.windows.wine import Wine
from tests.support.command import run
from tests.support.examples import PASTA_CURVE, SLOPE
from tests.support.shared import ROOT

ENTRY = r"HKCU\Software\Microsoft\Windows\CurrentVersion\Uninstall\lsqsheet"
ADDIN = "AppData/Roaming/Microsoft/Excel/XLSTART/lsqsheet.xlam"
MENU = "AppData/Roaming/Microsoft/Windows/Start Menu/Programs/lsqsheet"
FOLDER = "AppData/Local/Programs/lsqsheet"
RETIRED = "runtime/Lib/site-packages/lsqsheet/retired.py"


@pytest.fixture(scope="module")
def installer(tmp_path_factory):
    path = tmp_path_factory.mktemp("new") / "lsqsheet-setup.exe"
    result = run("build", "windows", "-o", path)
    assert result.exit_code == 0, result.stderr
    return path


@pytest.fixture(scope="module")
def older_installer(tmp_path_factory):
    """A version with a module that has since gone, and with other words on the add-in's tab."""
    folder = tmp_path_factory.mktemp("older")
    assemble(folder / "contents")
    (folder / "contents" / RETIRED).touch()
    for module in (folder / "contents/runtime/Lib/site-packages/lsqsheet/hosts").rglob("*.py"):
        module.write_bytes(module.read_bytes().replace(b"Least Squares", b"Fewest Squares"))
    pack(folder / "contents", folder / "older.exe", "0.0.1", compressor="zlib")
    return folder / "older.exe"


@pytest.fixture
def wine(tmp_path):
    windows = Wine(tmp_path / "wine")
    yield windows
    windows.close()
    shutil.rmtree(tmp_path / "wine", ignore_errors=True)


def fitted(wine, folder, name, *arguments, **variables):
    result = wine.run(folder / "lsqsheet.exe", "fit", wine.path(ROOT / "workbooks" / name), *arguments, **variables)
    assert result.returncode == 0, result.stdout
    record, _ = json.JSONDecoder().raw_decode(result.stdout[result.stdout.index("{") :])
    return {name: term["estimate"] for name, term in record["parameters"].items()}


@contextmanager
def running_python(wine, folder):
    """It opens Wine's desktop too. If a program's child did that, the desktop would hold the child's pipes for ever."""
    program = "import ctypes; ctypes.windll.user32.GetDesktopWindow(); print('running', flush=True); input()"
    with wine.start(folder / "runtime/python.exe", "-c", program) as python:
        assert python.stdout.readline() == "running\n"
        try:
            yield
        finally:
            python.stdin.write("\n")


def uninstall(wine):
    (wine.drive / "windows/remove.bat").write_text(wine.registry(ENTRY)["QuietUninstallString"])
    wine.run("cmd", "/c", r"C:\windows\remove.bat")
    wine.wait()


def test_install_fit_and_uninstall(wine, installer):
    before, folder = wine.files(), wine.home / FOLDER
    assert b'level="asInvoker"' in installer.read_bytes()
    assert wine.run(installer, "/S").returncode == 0
    assert all(path.is_relative_to(wine.home) for path in wine.files() - before)
    assert wine.registry(ENTRY)["DisplayVersion"] == metadata.version("lsqsheet")

    report = wine.drive / "windows/temp/report.xlsx"
    assert fitted(wine, folder, "textbook.csv", "--json", "-o", wine.path(report))["slope"] == SLOPE
    assert openpyxl.load_workbook(report).sheetnames
    assert fitted(wine, folder, "pasta.csv", "--model", "a*b^x+c", "--json") == pytest.approx(PASTA_CURVE, rel=1e-9)
    assert fitted(wine, folder, "textbook.xlsx", "--json")["slope"] == SLOPE
    assert wine.run(folder / "lsqsheet.exe", "template", "line", "-o", r"C:\windows\temp\line.xlsx").returncode == 0

    # There is no Excel, so the last check, a fit in Excel, is the one that fails.
    shortcut = (wine.home / MENU / "lsqsheet doctor.lnk").read_bytes()
    arguments = f'/c ""{wine.path(folder)}\\lsqsheet.exe" doctor & pause"'
    assert arguments.encode("utf-16-le") in shortcut
    (wine.drive / "windows/doctor.bat").write_text(f"@cmd {arguments}")
    with running_python(wine, folder):
        output = wine.run("cmd", "/c", r"C:\windows\doctor.bat").stdout
    findings = re.findall(r"^  (ok|MEND) +(.*)", output, re.MULTILINE)
    assert [verdict for verdict, _ in findings] == ["ok", "ok", "ok", "MEND"], findings
    assert "lsqsheet.xlam is up to date" in findings[2][1] and "Excel could not run" in findings[3][1]

    # The add-in's own VBA reaches the installed Python through xlwings' real DLL. The simulator borrows our pytest.
    borrowed = [wine.path(ROOT), wine.path(Path(pytest.__file__).parents[1])]
    check = f"import sys; sys.path += {borrowed}; import tests.hosts.excel.real_dll as it; it.main()"
    output = wine.run(folder / "runtime/python.exe", "-B", "-c", check).stdout
    assert "Passed, through C:" in output, output

    packages = folder / "runtime/Lib/site-packages"
    carried = {metadata.Distribution.at(path).name for path in packages.glob("*.dist-info")} - {"lsqsheet"}
    assert {"numpy", "pywin32", "xlwings"} < carried
    for name in (*carried, "python", "ucrt", "vc14_runtime", "libffi", "distlib"):
        assert any(path.is_file() and path.stat().st_size for path in (folder / "licences" / name).rglob("*")), name
    assert not (packages / "xlwings/pro").exists()

    uninstall(wine)
    assert wine.files() == before and not folder.exists() and not (wine.home / MENU).exists()
    assert wine.registry(ENTRY) == {}


def test_an_upgrade_stays_in_place_and_spares_the_users_files(wine, older_installer, installer):
    before, folder = wine.files(), wine.drive / "My fits"
    assert wine.run(older_installer, "/S", r"/D=C:\My", "fits").returncode == 0
    assert wine.registry(ENTRY)["DisplayVersion"] == "0.0.1" and (folder / RETIRED).exists()
    older_addin = (wine.home / ADDIN).read_bytes()
    (folder / "mine.csv").write_text("1,2")

    with running_python(wine, folder):
        assert wine.run(installer, "/S").returncode == 2
        assert wine.run(folder / "uninstall-lsqsheet.exe", "/S", r"_?=C:\My", "fits").returncode == 2
    assert wine.registry(ENTRY)["DisplayVersion"] == "0.0.1" and (folder / RETIRED).exists()
    assert (wine.home / ADDIN).read_bytes() == older_addin

    assert wine.run(installer, "/S").returncode == 0
    assert wine.registry(ENTRY)["DisplayVersion"] == metadata.version("lsqsheet")
    assert not (folder / RETIRED).exists() and not (wine.home / FOLDER).exists()
    assert [path.name for path in folder.glob("runtime*")] == ["runtime"]
    assert (wine.home / ADDIN).read_bytes() != older_addin

    # Another Python's packages and settings do not reach this one.
    others = wine.home / f"AppData/Roaming/Python/Python{PYTHON.replace('.', '')}/site-packages"
    others.mkdir(parents=True)
    (others / "numpy.py").write_text("raise SystemExit(9)")
    variables = {"PYTHONPATH": wine.path(others), "PYTHONHOME": r"C:\nowhere"}
    assert fitted(wine, folder, "textbook.csv", "--json", **variables)["slope"] == SLOPE

    uninstall(wine)
    assert wine.files() - before == {folder / "mine.csv", others / "numpy.py"}


def test_files_that_are_not_ours_are_never_replaced(wine, older_installer):
    theirs = wine.drive / "Tools/runtime/theirs.txt"
    for path in (theirs, wine.home / ADDIN):
        path.parent.mkdir(parents=True)
        path.write_text("theirs")
    before = wine.files()
    assert wine.run(older_installer, "/S", r"/D=C:\Tools").returncode == 2
    assert wine.files() == before and wine.registry(ENTRY) == {}

    assert wine.run(older_installer, "/S").returncode == 2
    uninstall(wine)
    assert wine.files() == before and (wine.home / ADDIN).read_text() == "theirs"
