"""Looking over the binary workbooks, xls and xlsb, for a password and for filtered rows. `packages` says why.

The records are named as in Microsoft's [MS-XLS] and [MS-XLSB].
"""

import struct
import zipfile
from collections.abc import Iterator

from lsqsheet.hosts.files.packages import Survey, encrypted
from lsqsheet.hosts.files.xlsx import relations

_EOF, _FILE_PASS, _BOUND_SHEET, _FILTER_MODE, _AUTO_FILTER, _ROW = 0x0A, 0x2F, 0x85, 0x9B, 0x9E, 0x208
_ROW_IS_HIDDEN = 0x20  # In the byte at offset 12.
_BRT_ROW_HDR, _BRT_BUNDLE_SH, _BRT_BEGIN_FILTER_COLUMN = 0, 156, 163
_BRT_ROW_IS_HIDDEN = 0x10  # In the byte at offset 11.


def survey_xls(data: bytes, name: str) -> dict[str, Survey]:
    from pyopenvba.cfb import CFB

    container = CFB.from_bytes(data)
    streams = [stream for stream in container.list_streams() if stream.casefold() in ("workbook", "book")]
    book, surveys = container.get_stream(streams[0]) if streams else b"", {}
    for kind, body in _xls_records(book, 0):
        if kind == _FILE_PASS:
            raise encrypted(name)
        if kind == _BOUND_SHEET:
            title = body[8:].decode("utf-16-le" if body[7] & 1 else "latin-1", "replace")
            surveys[title] = Survey(filtered=_filtered_in_xls(book, int.from_bytes(body[:4], "little")))
    return surveys


def _filtered_in_xls(book: bytes, start: int) -> list[int]:
    hidden, has_filter = [], False
    for kind, body in _xls_records(book, start):
        has_filter |= kind in (_FILTER_MODE, _AUTO_FILTER)
        if kind == _ROW and body[12] & _ROW_IS_HIDDEN:
            hidden.append(int.from_bytes(body[:2], "little") + 1)
    return hidden if has_filter else []


def _xls_records(book: bytes, start: int) -> Iterator[tuple[int, bytes]]:
    while start + 4 <= len(book):
        kind, size = struct.unpack_from("<HH", book, start)
        if kind == _EOF:
            return
        yield kind, book[start + 4 : start + 4 + size]
        start += 4 + size


def survey_xlsb(package: zipfile.ZipFile, title: str) -> Survey:
    targets = relations(package, "xl/workbook.bin")
    for kind, body in _xlsb_records(package.read("xl/workbook.bin")):
        if kind == _BRT_BUNDLE_SH:
            end = 12 + 2 * int.from_bytes(body[8:12], "little")  # The relation's id, and then the name.
            if body[end + 4 :].decode("utf-16-le", "replace") == title:
                return Survey(filtered=_filtered_in_xlsb(package, targets[body[12:end].decode("utf-16-le")]))
    return Survey()


def _filtered_in_xlsb(package: zipfile.ZipFile, part: str) -> list[int]:
    tables = [target for target in relations(package, part).values() if target.startswith("xl/tables/")]
    sheet = package.read(part)
    parts = [*map(package.read, tables), sheet]
    # Going through a long sheet's records is slow, so that is only done if the bytes of a filter's are there.
    suspects = [each for each in parts if b"\xa3\x01\x06" in each]
    if not any(kind == _BRT_BEGIN_FILTER_COLUMN for each in suspects for kind, _ in _xlsb_records(each)):
        return []
    rows = (body for kind, body in _xlsb_records(sheet) if kind == _BRT_ROW_HDR)
    return [int.from_bytes(body[:4], "little") + 1 for body in rows if body[11] & _BRT_ROW_IS_HIDDEN]


def _xlsb_records(part: bytes) -> Iterator[tuple[int, bytes]]:
    start = 0
    while start < len(part):
        kind, start = _seven_bit_number(part, start)
        size, start = _seven_bit_number(part, start)
        yield kind, part[start : start + size]
        start += size


def _seven_bit_number(part: bytes, start: int) -> tuple[int, int]:
    """A number and where it ends. The top bit of a byte says that another follows."""
    number = shift = 0
    while True:
        number |= (part[start] & 0x7F) << shift
        start, shift = start + 1, shift + 7
        if part[start - 1] < 0x80:
            return number, start
