"""Building lsqsheet-setup.exe, on Linux."""

import shutil
import tempfile
from importlib import metadata
from pathlib import Path
from typing import BinaryIO

from lsqsheet.hosts.windows.contents import assemble
from lsqsheet.hosts.windows.tools import check_tools, run_tool


def build(stream: BinaryIO) -> None:
    check_tools()
    with tempfile.TemporaryDirectory() as folder:
        contents, installer = Path(folder, "contents"), Path(folder, "installer.exe")
        assemble(contents)
        pack(contents, installer, metadata.version("lsqsheet"))
        with installer.open("rb") as built:
            shutil.copyfileobj(built, stream)


def pack(contents: Path, installer: Path, version: str, compressor: str = "lzma") -> None:
    kilobytes = sum(path.stat().st_size for path in contents.rglob("*") if path.is_file()) // 1024
    constants = {
        "CONTENTS": contents,
        "INSTALLER": installer,
        "VERSION": version,
        "KILOBYTES": kilobytes,
        "COMPRESSOR": compressor,
    }
    definitions = (f"-D{name}={value}" for name, value in constants.items())
    run_tool("makensis", "-V2", "-WX", *definitions, Path(__file__).with_name("setup.nsi"))
