"""What can be checked of the installer with no download. under_wine.py checks the real thing."""

import os
import sysconfig
from importlib import metadata

import pytest

from lsqsheet.errors import LsqError
from lsqsheet.hosts.windows.licences import Component, wheel_component, write_licences
from tests.support.command import run


def test_missing_tools_are_named_and_nothing_is_written(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setattr(sysconfig, "get_path", lambda name: str(tmp_path))
    result = run("build", "windows", "-o", tmp_path / "lsqsheet-setup.exe")
    assert result.exit_code == 2 and all(name in result.stderr for name in ("micromamba", "uv", "nsis"))
    assert list(tmp_path.iterdir()) == []


def test_a_tool_that_fails_is_quoted_and_the_last_installer_stays(tmp_path, monkeypatch):
    for name in ("micromamba", "uv", "makensis"):
        (tmp_path / name).write_text("#!/bin/sh\necho 'Download error:' >&2; echo 'no route' >&2; exit 1\n")
        (tmp_path / name).chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path), prepend=os.pathsep)
    (installer := tmp_path / "lsqsheet-setup.exe").write_text("older")
    result = run("build", "windows", "-o", installer, "--force")
    assert result.stderr == "micromamba failed, so no installer was written: Download error: no route.\n"
    assert installer.read_text() == "older"


def test_licences_are_gathered_from_old_and_new_wheels(tmp_path):
    packages = metadata.distribution("numpy").locate_file("")
    components = [wheel_component(next(packages.glob(f"{name}-*.dist-info"))) for name in ("openpyxl", "numpy")]
    write_licences(components, tmp_path)
    assert "MIT" in (tmp_path / "openpyxl/LICENCE.rst").read_text()
    assert "NumPy Developers" in (tmp_path / "numpy/LICENSE.txt").read_text(encoding="utf-8")
    assert f"numpy {metadata.version('numpy')}" in (tmp_path / "README.txt").read_text().splitlines()
    with pytest.raises(LsqError, match="No licence came with secret"):
        write_licences([*components, Component("secret", "1", tmp_path, [])], tmp_path)
