"""The licences of everything that the installer carries, gathered in one folder."""

import re
import shutil
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from importlib import metadata
from pathlib import Path
from typing import Any

from lsqsheet.errors import LsqError, listed

_INTRODUCTION = "lsqsheet is installed with the software below. Each has its licence in the folder of its name."


@dataclass(frozen=True)
class Component:
    name: str
    version: str
    folder: Path
    texts: Sequence[Path]  # Somewhere below the folder.


def conda_component(record: Mapping[str, Any]) -> Component:
    """A conda package's licence stays behind in the download, where the package's record points."""
    folder = Path(record["extracted_package_dir"], "info", "licenses")
    return Component(record["name"], record["version"], folder, _files(folder))


def wheel_component(record: Path) -> Component:
    """Newer wheels have a folder of licences. Older ones put them among their other records."""
    distribution, folder = metadata.Distribution.at(record), record / "licenses"
    if folder.is_dir():
        return Component(distribution.name, distribution.version, folder, _files(folder))
    texts = [path for path in _files(record) if re.match("LICEN[CS]E|COPYING|NOTICE|AUTHORS", path.name)]
    return Component(distribution.name, distribution.version, record, texts)


def write_licences(components: Sequence[Component], folder: Path) -> None:
    if lacking := [component.name for component in components if not component.texts]:
        raise LsqError(f"No licence came with {listed(lacking)}, so it may not be passed on in an installer.")
    for component in components:
        for text in component.texts:
            copy = folder / component.name / text.relative_to(component.folder)
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(text, copy)
    lines = sorted((f"{component.name} {component.version}" for component in components), key=str.lower)
    (folder / "README.txt").write_text("\n".join([_INTRODUCTION, "", *lines, ""]), encoding="utf-8", newline="\r\n")


def _files(folder: Path) -> list[Path]:
    return [path for path in folder.rglob("*") if path.is_file()]
