"""The folder that the installer unpacks.

lsqsheet.exe    the command
runtime/        conda-forge's Python for x64 Windows, with this lsqsheet and the wheels that it needs
licences/       the licence of each of those
"""

import io
import json
import shutil
import sys
import zipfile
from importlib import metadata
from pathlib import Path
from typing import Any

import lsqsheet
from lsqsheet.hosts.windows.licences import Component, conda_component, wheel_component, write_licences
from lsqsheet.hosts.windows.tools import run_tool

PYTHON = "3.13"
_PACKAGES = "Lib/site-packages"

# Python brings these for windows, databases, the network and installing packages. lsqsheet does none of that.
_UNUSED_PACKAGES = {"ca-certificates", "libsqlite", "openssl", "pip", "tk", "tzdata", "vcomp14"}
_UNUSED_FILES = (
    *("conda-meta", "bin", "etc", "include", "libs", "Library", "Scripts", "share", "Tools", "*.pdb"),
    *(f"DLLs/{name}.pyd" for name in ("_hashlib", "_sqlite3", "_ssl", "_tkinter", "*_test*", "xx*")),
    *(f"Lib/{name}" for name in ("ensurepip", "idlelib", "pydoc_data", "test", "tkinter", "turtledemo", "venv")),
    *(f"{_PACKAGES}/{name}" for name in ("bin", "pip", "pip-*", "*.chm", "numpy/**/tests")),
    "**/__pycache__",
)
_NOT_FREE = (f"{_PACKAGES}/xlwings/pro", f"{_PACKAGES}/xlwings/xlwingslib*")  # xlwings PRO may not be passed on.


def assemble(folder: Path) -> None:
    runtime = folder / "runtime"
    components = [*_add_python(runtime), *_add_wheels(runtime)]
    _add_lsqsheet(runtime / _PACKAGES)

    distlib = runtime / _PACKAGES / "pip/_vendor/distlib"
    (folder / "lsqsheet.exe").write_bytes((distlib / "t64.exe").read_bytes() + _launched_script())
    components.append(Component("distlib", "(the launcher in lsqsheet.exe)", distlib, [distlib / "LICENSE.txt"]))
    write_licences(components, folder / "licences")

    for pattern in (*_UNUSED_FILES, *_NOT_FREE):
        for path in list(runtime.glob(pattern)):
            shutil.rmtree(path) if path.is_dir() else path.unlink()


def _add_python(runtime: Path) -> list[Component]:
    source = "--platform", "win-64", "--override-channels", "--channel", "conda-forge"
    run_tool("micromamba", "create", "--yes", "--prefix", runtime, *source, f"python={PYTHON}", "pip")
    records: list[dict[str, Any]] = [json.loads(path.read_bytes()) for path in runtime.glob("conda-meta/*.json")]
    used = [record for record in records if record["files"] and record["name"] not in _UNUSED_PACKAGES]
    for record in records:
        for path in (runtime / name for name in record["files"] if name.endswith(".dll")):
            if record not in used:
                path.unlink()
            elif path.parent.name == "bin" and not (runtime / path.name).exists():
                path.rename(runtime / "DLLs" / path.name)  # Beside the modules that need it, no PATH has to lead there.

    # With this file Python looks only here, whatever other Python the user has, and ignores the PYTHON variables.
    search_path = ["Lib", "DLLs", _PACKAGES.replace("/", "\\"), "import site", ""]
    (runtime / f"python{PYTHON.replace('.', '')}._pth").write_text("\n".join(search_path), encoding="ascii")
    return list(map(conda_component, used))


def _add_wheels(runtime: Path) -> list[Component]:
    """pip would judge "only on Windows" by the system that it runs on, and leave out pywin32."""
    packages = runtime / _PACKAGES
    requirements = [each for each in metadata.requires("lsqsheet") or () if "extra ==" not in each]
    target = "--python-platform", "x86_64-pc-windows-msvc", "--python-version", PYTHON, "--only-binary", ":all:"
    run_tool("uv", "pip", "install", "--python", sys.executable, "--target", packages, *target, *requirements)
    for library in packages.glob("xlwings*.dll"):
        library.rename(runtime / library.name)
    return [wheel_component(path) for path in packages.glob("*.dist-info") if not path.name.startswith("pip-")]


def _add_lsqsheet(packages: Path) -> None:
    """The very code that is running, with the record from which it learns its version."""
    shutil.copytree(Path(lsqsheet.__file__).parent, packages / "lsqsheet")
    version = metadata.version("lsqsheet")
    record = packages / f"lsqsheet-{version}.dist-info"
    record.mkdir()
    (record / "METADATA").write_text(f"Metadata-Version: 2.1\nName: lsqsheet\nVersion: {version}\n", encoding="ascii")


def _launched_script() -> bytes:
    """What follows pip's launcher in the file. A .cmd file would let the shell take the ^ out of a*b^x."""
    script = io.BytesIO()
    with zipfile.ZipFile(script, "w") as archive:
        archive.writestr(zipfile.ZipInfo("__main__.py"), "from lsqsheet.__main__ import run\nrun()\n")
    return b"#!<launcher_dir>\\runtime\\python.exe\r\n" + script.getvalue()
