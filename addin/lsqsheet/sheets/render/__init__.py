"""The one renderer: sheet descriptions in, xlsx out.

openpyxl writes formulas without their values, and slowly. So it writes only the skeleton (styles, names, charts and
page setup), and the cells are streamed into that, in flat memory. The same sheets always give the same bytes.
"""

import re
import zipfile
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import IO, BinaryIO

from lsqsheet.sheets.description import Sheet
from lsqsheet.sheets.render.legends import with_names_in_cells
from lsqsheet.sheets.render.limits import check_limits
from lsqsheet.sheets.render.rows import SheetData
from lsqsheet.sheets.render.texts import TEXTS_PART, SharedTexts, mentioning_texts

_CELLS = re.compile(rb"<sheetData\s*/>|<sheetData>.*</sheetData>", re.DOTALL)
_DIMENSION = re.compile(rb'(?<=<dimension ref=")[^"]*')


def render(
    sheets: Sequence[Sheet],
    stream: BinaryIO,
    progress: Callable[[int, int], None] | None = None,
    *,
    from_1904: bool = False,
) -> None:
    """Write a workbook, or refuse before the first byte. `progress` gets the rows written and the rows in all.

    `from_1904` says that the sheets' dates are counted from 1904, as in the workbook that they will be copied to.
    """
    from lsqsheet.sheets.render.skeleton import Skeleton

    sheets = [with_names_in_cells(sheet) for sheet in sheets]
    check_limits(sheets)
    skeleton, texts = Skeleton(sheets, from_1904), SharedTexts()
    cells = {
        f"xl/worksheets/sheet{number}.xml": SheetData(sheet, skeleton.style_number, texts)
        for number, sheet in enumerate(sheets, 1)
    }
    done, total = 0, sum(data.row_count for data in cells.values())

    def advance(rows: int) -> None:
        nonlocal done
        done += rows
        if progress:
            progress(done, total)

    # Level 1 packs this repetitive XML nearly as well as the default, three times as fast. Entries that are opened
    # by name carry the zip format's earliest date instead of today's.
    with zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name, part in skeleton.parts():
            data = cells.get(name)
            with archive.open(name, "w", force_zip64=data is not None and data.most_bytes > 2e9) as entry:
                if data is None:
                    entry.write(mentioning_texts(name, part))
                    continue
                before, after = _CELLS.split(part)
                entry.write(_DIMENSION.sub(data.area.encode(), before) + b"<sheetData>")
                _write_rows(data, entry, advance)
                entry.write(b"</sheetData>" + after)
        with archive.open(TEXTS_PART, "w") as entry:
            entry.write(texts.xml())


def _write_rows(data: SheetData, entry: IO[bytes], advance: Callable[[int], None]) -> None:
    """Compressing a batch takes longer than making one, and zlib lets a second thread do it meanwhile."""
    with ThreadPoolExecutor(1) as writer:
        writing = writer.submit(entry.write, b"")
        for rows, xml in data.batches():
            writing.result()
            writing = writer.submit(entry.write, xml)
            advance(rows)
        writing.result()
