"""CSV, TSV and pasted text: from bytes to lines and their separator."""

import re

import chardet

from lsqsheet.errors import LsqError
from lsqsheet.grid import Grid
from lsqsheet.hosts.files.lines import Lines
from lsqsheet.hosts.files.spaced import in_columns, with_single_tabs

_ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252")
_SEPARATORS = ",;\t| "
_SAMPLE = 6000
_ENCODING_SAMPLE = 1_000_000


def text_grid(data: bytes, name: str) -> Grid:
    # Instruments pad with NULs, and DOS with Ctrl-Z.
    head = re.sub(rb"\0\0\0\0+", b"", data[:_ENCODING_SAMPLE].replace(b"\x1a", b""))
    encoding = chardet.detect(head, include_encodings=_ENCODINGS, max_bytes=_ENCODING_SAMPLE)["encoding"]
    # A stray byte becomes U+FFFD, which is harmless in a label and is refused in a number.
    text = data.decode(encoding, "replace").rstrip("\0\x1a") if encoding else ""
    if "\0" in text:
        text = re.sub(r"(?<!\0)\0+(?=[\r\n])", "", text)
    if not encoding or "\0" in text:
        raise LsqError(f"{name} is not text or a workbook, or it is damaged: save it again as CSV or xlsx.")
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    if stated := re.match(r'"?sep=(.)"?[^\w\n]*(?=\n)', text, re.IGNORECASE):  # Excel's way of naming the separator.
        separator, text = stated[1], text[stated.end() :]
    else:
        separator = _separator(_sample(text), name)
    if separator == "\t" and _has_spaces_for_tabs(text[-_SAMPLE:]):
        separator, text = " ", text.expandtabs()
    if separator == "\t":
        text = with_single_tabs(text, name)
    rows = Lines(*in_columns(text)) if separator == " " else Lines(text, separator)
    return Grid(rows, lambda row, column: (row + 1, column + 1), placed=True, separator=separator)


def _separator(sample: str, name: str) -> str:
    marks = [mark for mark in _SEPARATORS if mark in sample]
    if len(marks) < 2:
        return marks[0] if marks else "\t"
    from clevercsv import Detector  # Its import takes longer than most fits.

    dialect = Detector().detect(sample, delimiters=marks)
    if dialect is None:
        raise LsqError(f"It is not clear what separates the columns of {name}: add a first line such as sep=;")
    return dialect.delimiter or "\t"


def _has_spaces_for_tabs(text: str) -> bool:
    """Whether spaces part numbers as tabs do, in most lines. In `1 234,5` and `1 Jan 2024` they do not."""
    lines = [line for line in text.split("\n") if re.fullmatch(r"[-+.\deE\s]*\d\.?\s*", line)]
    parted = [line for line in lines if re.search(r"\.\d+ +[-+.\d]|\d +(?!\d{3}\b)[-+.\d]", line)]
    return 2 * len(parted) > text.count("\n")


def _sample(text: str) -> str:
    """Lines from the start and the end that could be rows, with quoted text and the marks of prose masked."""
    if len(text) > _SAMPLE:
        head, tail = text[: _SAMPLE // 2], text[-_SAMPLE // 2 :]
        text = (head.rpartition("\n")[0] or head) + "\n" + tail.partition("\n")[2]
    lines = re.sub(r'(?<!\w)"[^"]{0,200}"|\[\d*,\d*\]|; (?=[^\W\d])|[\\\']', "q", text).split("\n")
    return "\n".join(_plain(line) for line in lines if re.search(r"[,;\t|]|\d\D* \S*\d", line)) or "q"


def _plain(line: str) -> str:
    """The detector favours whatever gives most columns, so it is not shown the marks inside `1,5 ml` or `5 May`."""
    if re.search(r"[\t;|]", line):
        return re.sub("[ ,]", "", line)
    if "," in line and re.search(r"[^-+.,\d eE]|, ", line):
        return line.replace(" ", "")
    return " ".join(line.split())
