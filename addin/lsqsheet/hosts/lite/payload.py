"""The part of lsqsheet that the worksheet functions need, as text to put in main.py.

Lite keeps main.py among the workbook's settings, which Office limits to 2 MB. So only the modules that calls.py
imports are carried, without comments and docstrings. Their line numbers stay, for the sake of tracebacks.
Imports become relative, so that a workbook and a personal module can each load their own version under its own name.
"""

import ast
import base64
import bz2
import io
import json
import re
import tokenize
from collections.abc import Iterator
from pathlib import Path

import lsqsheet

ENTRY = "hosts.lite.calls"
_ROOT = Path(lsqsheet.__file__).parent


def payload() -> str:
    """Lines of base64, of bzip2, of JSON that maps each file's path to its source.

    bzip2 packs source as well as LZMA does, which the Pyodide that the workbook asks for has not built in.
    """
    sources = {path.relative_to(_ROOT).as_posix(): _shortened(path) for path in _needed_files()}
    packed = bz2.compress(json.dumps(sources, sort_keys=True, separators=(",", ":")).encode())
    return base64.encodebytes(packed).decode("ascii")


def _needed_files() -> set[Path]:
    found: set[Path] = set()
    waiting = [ENTRY.split(".")]
    while waiting:
        parts = waiting.pop()
        place = _ROOT.joinpath(*parts)
        path = place / "__init__.py" if place.is_dir() else place.with_suffix(".py")
        if path.is_file() and path not in found:  # What is imported from a module need not be a module.
            found.add(path)
            waiting += [parts[:-1], *_imported(path)]
    return found


def _imported(path: Path) -> Iterator[list[str]]:
    for node in ast.walk(ast.parse(path.read_bytes())):
        if isinstance(node, ast.ImportFrom):
            package, *module = (node.module or "").split(".")
            if package == "lsqsheet":
                yield from (module, *([*module, alias.name] for alias in node.names))


def _shortened(path: Path) -> str:
    """Lines are edited, because ast.unparse spells some things differently in each version of Python."""
    source = path.read_text(encoding="utf-8")
    lines = source.split("\n")
    for token in tokenize.generate_tokens(io.StringIO(source).readline):
        if token.type == tokenize.COMMENT:
            row, column = token.start
            lines[row - 1] = lines[row - 1][:column].rstrip()
    dots = "." * len(path.relative_to(_ROOT).parts)
    for node in ast.walk(ast.parse(source)):
        match node:
            case ast.Expr(ast.Constant(str()), lineno=first, end_lineno=int(last)):
                lines[first - 1 : last] = [" " * node.col_offset + '""', *[""] * (last - first)]
            case ast.ImportFrom(lineno=row):
                lines[row - 1] = re.sub(r"from lsqsheet\b\.?", f"from {dots}", lines[row - 1])
    return "\n".join(lines)
