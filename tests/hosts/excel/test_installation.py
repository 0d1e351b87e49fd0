"""Install, upgrade, uninstall and doctor, on the folder layouts of Windows and macOS."""

import sys
import types
from importlib.metadata import version
from pathlib import Path

import pytest

from lsqsheet.errors import LsqError
from lsqsheet.hosts.excel import installation, launch, trial
from lsqsheet.hosts.excel.build import blank_addin
from tests.support.excel import Excel, started
from tests.support.excel.com import windows_xlwings

FILES = {
    "win32": ["AppData/Roaming/Microsoft/Excel/XLSTART/lsqsheet.xlam"],
    "darwin": [
        "Library/Group Containers/UBF8T346G9.Office/User Content.localized/Startup.localized/Excel/lsqsheet.xlam",
        "Library/Application Scripts/com.microsoft.Excel/lsqsheet.applescript",
    ],
}


@pytest.fixture(params=list(FILES))
def system(request, scratch, monkeypatch):
    """A user's home on each system, with a Python environment in it."""
    home = Path.home()
    environment = home / "envs" / "Größe ½"
    environment.mkdir(parents=True)
    for name in launch.dll_names():
        (environment / name).touch()
    monkeypatch.setenv("APPDATA", str(home / "AppData/Roaming"))
    monkeypatch.setattr(sys, "prefix", str(environment))
    monkeypatch.setattr(installation, "_on", lambda platform: platform == request.param)
    files = [home / name for name in FILES[request.param]]
    return types.SimpleNamespace(name=request.param, environment=environment, files=files, addin=files[0])


def files_in_home():
    return {path for path in Path.home().rglob("*") if path.is_file()}


def remedies(checks):
    return [check.remedy for check in checks if check.remedy]


def test_install_adds_only_its_files_and_uninstall_removes_only_those(system):
    system.addin.parent.mkdir(parents=True)
    (system.addin.parent / "xlwings.xlam").write_bytes(b"the ordinary add-in")
    before = files_in_home()
    assert str(system.addin) in installation.install()[0]
    assert files_in_home() == before | set(system.files)
    assert "up to date" in installation.install()[0]
    assert installation.uninstall() == [f"Removed {path}." for path in system.files]
    assert files_in_home() == before
    assert installation.uninstall() == ["The Excel add-in was not installed."]


def test_an_upgrade_points_the_add_in_at_the_new_python_with_its_accents(system, monkeypatch):
    installation.install()
    python = system.environment / "Łukasz 2" / "python.exe"
    monkeypatch.setattr(sys, "executable", str(python))
    assert installation.install()[0].startswith("Installed")
    excel = started(system.addin)
    assert excel.calculate('=LSQ_STAT("n",B2:C6)') == 5
    assert excel.commands[0].startswith(f'"{python}" ')
    assert excel.libraries[0].startswith(f"{system.environment}\\")
    assert system.name == "win32" or r"\\305\\201ukasz\\0402" in system.files[1].read_text()


@pytest.mark.parametrize("system", ["win32"], indirect=True)
def test_while_excel_locks_the_add_in_nothing_changes(system, monkeypatch):
    def locked(path, *target):
        if system.addin in (path, *target):
            raise PermissionError(13, "The process cannot access the file")
        return unlink(path)

    installation.install()
    before = {path: path.read_bytes() for path in files_in_home()}
    unlink = Path.unlink
    monkeypatch.setattr(Path, "replace", locked)
    monkeypatch.setattr(Path, "unlink", locked)
    assert "up to date" in installation.install()[0]
    monkeypatch.setattr(sys, "executable", "/another/python")
    for command in (installation.install, installation.uninstall):
        with pytest.raises(LsqError, match=f"quit Excel, then run lsqsheet {command.__name__} again"):
            command()
    assert {path: path.read_bytes() for path in files_in_home()} == before


@pytest.mark.parametrize("system", ["darwin"], indirect=True)
@pytest.mark.parametrize("command", [installation.install, installation.uninstall, installation.doctor])
def test_when_macos_guards_offices_folders_a_sentence_says_what_to_allow(system, monkeypatch, command):
    def guarded(path, **options):
        if "Group Containers" in path.parts:
            raise PermissionError(1, "Operation not permitted", str(path))
        return stat(path, **options)

    stat = Path.stat
    monkeypatch.setattr(Path, "stat", guarded)
    with pytest.raises(LsqError, match=f"data from other apps.*lsqsheet {command.__name__} again"):
        command()


@pytest.mark.parametrize("content", [b"not even a zip", blank_addin().read_bytes()], ids=["text", "add-in"])
def test_a_file_of_the_same_name_that_is_not_ours_is_left_alone(system, content):
    foreign = system.files[-1]
    foreign.parent.mkdir(parents=True)
    foreign.write_bytes(content)
    with pytest.raises(LsqError, match="left alone"):
        installation.install()
    assert installation.uninstall() == [f"Left {foreign} alone, as it is not lsqsheet's."]
    assert [path.read_bytes() for path in system.files if path.exists()] == [content]


@pytest.mark.parametrize("system", ["win32"], indirect=True)
def test_a_store_python_whose_files_excel_cannot_see_is_refused(system):
    private = Path.home() / "AppData/Local/Packages/Python/LocalCache/Roaming"
    private.mkdir(parents=True)
    (Path.home() / "AppData/Roaming").symlink_to(private)
    with pytest.raises(LsqError, match="Microsoft Store"):
        installation.install()
    assert not system.addin.exists()


@pytest.mark.parametrize("system", ["win32"], indirect=True)
def test_a_missing_dll_is_named_with_its_remedy(system):
    (system.environment / f"xlwings32-{version('xlwings')}.dll").unlink()
    with pytest.raises(LsqError, match=r"lacks xlwings32-0\.37\.8\.dll.*pip install"):
        installation.install()
    assert "--force-reinstall" in remedies(installation.doctor())[0]


def test_the_dlls_are_found_after_pip_install_user(tmp_path, monkeypatch):
    (tmp_path / launch.dll_names()[0]).touch()
    monkeypatch.setattr("site.getuserbase", lambda: str(tmp_path))
    assert launch.dll_folder() == tmp_path


def test_excel_is_present_once_it_has_its_folder(system):
    if system.name == "win32":
        assert not installation.present()
        system.addin.parents[1].mkdir(parents=True)
    assert installation.present()


def test_elsewhere_there_is_no_excel(monkeypatch):
    monkeypatch.setattr(installation, "_on", lambda platform: False)
    assert not installation.present()
    with pytest.raises(LsqError, match="only on Windows and macOS"):
        installation.install()


def test_doctor_tells_a_missing_from_an_outdated_add_in_and_a_broken_python(system, monkeypatch):
    assert any("is not installed" in check.finding for check in installation.doctor())
    installation.install()
    monkeypatch.setattr(launch, "ISOLATION", ("-I", "-S"))
    python, *_, last = installation.doctor()
    assert "No module named 'lsqsheet'" in python.finding
    assert "another version" in last.finding
    assert "lsqsheet install" in last.remedy


@pytest.fixture
def running(system):
    windows_xlwings()
    installation.install()
    excel = Excel(system.addin, "mac" if system.name == "darwin" else "windows")
    with excel.running():
        yield excel


def test_doctor_proves_the_chain_in_a_scratch_workbook(system, running):
    checks = installation.doctor()
    assert remedies(checks) == []
    assert "squares total 15.06426554, as in Python" in checks[-1].finding
    assert ("=LSQ_FIT(B2:C6) gives y = 0.728107" in checks[-2].finding) == (system.name == "win32")
    assert running.api.Workbooks.Count == 0
    assert running.has_quit == (system.name == "win32")


def test_doctor_reports_an_excel_that_cannot_start_python(system, running):
    running.python_starts = running.script_installed = False
    checks = installation.doctor()
    assert "could not start its Python (" in checks[-1].finding
    assert "doctor" not in checks[-1].finding
    assert len(remedies(checks)) == (2 if system.name == "win32" else 1)
    assert (running.api.Workbooks.Count, running.messages) == (0, [])


@pytest.mark.parametrize("system", ["darwin"], indirect=True)
def test_doctor_keeps_its_workbook_open_until_the_button_has_finished_with_it(system, running, monkeypatch):
    def still_working(macro, *arguments):
        result = run(macro, *arguments)
        if macro == "LsqPress":
            running.api.StatusBar = "lsqsheet: adding the sheet..."
        return result

    def finish(seconds):
        books_open.append(running.api.Workbooks.Count)
        running.api.StatusBar = False

    run, books_open = running.run, []
    monkeypatch.setattr(running, "run", still_working)
    monkeypatch.setattr(trial, "time", types.SimpleNamespace(monotonic=lambda: 0, sleep=finish))
    assert remedies(installation.doctor()) == []
    assert books_open == [1]


def test_doctor_reports_a_wrong_answer(system, running, monkeypatch):
    fit = trial.fit
    monkeypatch.setattr(trial, "fit", lambda x, y: fit(x, [value * 1.0001 for value in y]))
    assert len(remedies(installation.doctor())) == (2 if system.name == "win32" else 1)
