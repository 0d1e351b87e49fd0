import io
import random
import struct
import zipfile
from datetime import date, datetime

import pytest
from msoffcrypto.format.ooxml import OOXMLFile
from openpyxl.utils.datetime import CALENDAR_MAC_1904

from lsqsheet.errors import LsqError
from lsqsheet.hosts.files import read_grid
from lsqsheet.hosts.files.workbook import workbook_grid
from tests.support.reading import columns, read, refusal, xlsx_bytes, xlsx_grid

ROWS = [["t", "v"], [1, 2.5], [2, 4], [3, 7], [4, 9]]
POINTS = {"t": [1, 2, 3, 4], "v": [2.5, 4, 7, 9]}


def edited(data, old, new):
    stream = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(data)) as source, zipfile.ZipFile(stream, "w") as target:
        assert any(old in source.read(name) for name in source.namelist())
        for name in source.namelist():
            target.writestr(name, source.read(name).replace(old, new))
    return stream.getvalue()


def converted(libreoffice, tmp_path, data, suffix):
    """The workbook as LibreOffice calculates and saves it."""
    (tmp_path / "source.xlsx").write_bytes(data)
    with libreoffice.open(tmp_path / "source.xlsx", recalculate=True) as book:
        book.save(tmp_path / f"saved.{suffix}")
    return tmp_path / f"saved.{suffix}"


def with_notes_first(sheet):
    sheet.title = "Run 1"
    sheet.move_range("A1:B5", rows=6, cols=3)
    sheet.parent.create_sheet("Read me", 0).append(["Version", 2])


def test_the_table_is_found_on_any_sheet_at_any_offset(tmp_path):
    path = tmp_path / "data.xlsm"
    path.write_bytes(xlsx_bytes(ROWS, with_notes_first))
    found = read(read_grid(path))
    assert (columns(found), found.place(0)) == (POINTS, "row 8")
    assert found.notes == ("The sheet 'Run 1' was read, and not 'Read me'.",)
    assert columns(read(read_grid(path, area="'Run 1'!D9:E11"))) == {"x": [2, 3, 4], "y": [4, 7, 9]}
    assert columns(read(read_grid(path, sheet="run 1", area="D:E"))) == POINTS
    with pytest.raises(LsqError, match="did you mean 'Run 1'"):
        read_grid(path, sheet="Run1")


@pytest.mark.parametrize("suffix", ["xlsx", "xls", "ods"])
def test_calculated_formulas_dates_and_errors(libreoffice, tmp_path, suffix):
    cells = ["=1+1.5", "=NA()", '=""', 9, 12]
    rows = [["day", "v", "broken"], *([date(2024, 1, 5 + index), cell, "=1/0"] for index, cell in enumerate(cells))]
    grid = read_grid(converted(libreoffice, tmp_path, xlsx_bytes(rows), suffix))
    assert columns(read(grid, y="v")) == {"day": [45296, 45299, 45300], "v": [2.5, 9, 12]}
    assert refusal(grid).startswith("Cell C2 (broken) holds '#DIV/0!'")


def test_a_sheet_called_data_goes_first():
    def change(sheet):
        sheet.title = "Data"
        results = sheet.parent.create_sheet("Results", 0)
        for row in ([1, 1], [2, 3], [3, 8]):
            results.append(row)

    assert columns(read(xlsx_grid(ROWS, change))) == POINTS


def test_xlsb():
    def record(kind, body=b""):
        return (bytes([kind]) if kind < 128 else bytes([kind & 127 | 128, kind >> 7])) + bytes([len(body)]) + body

    def text(word):
        return struct.pack("<I", len(word)) + word.encode("utf-16-le")

    sheet = record(129) + record(148, struct.pack("<4I", 0, 4, 0, 1)) + record(145)
    for number, row in enumerate(ROWS):
        sheet += record(0, struct.pack("<I7xB5x", number, 0x10 * (number == 2)))
        for column, cell in enumerate(row):
            place = struct.pack("<II", column, 0)
            sheet += record(6, place + text(cell)) if number == 0 else record(5, place + struct.pack("<d", cell))
    book = record(131) + record(143) + record(156, struct.pack("<II", 0, 1) + text("rId1") + text("Data")) + record(144)
    relation = '<Relationships><Relationship Id="rId1" Type="{}" Target="{}"/></Relationships>'
    kinds = "http://schemas.openxmlformats.org/officeDocument/2006/relationships/"
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w") as package:
        package.writestr("_rels/.rels", relation.format(kinds + "officeDocument", "xl/workbook.bin"))
        package.writestr("xl/workbook.bin", book + record(157, bytes(26)) + record(132))
        package.writestr("xl/_rels/workbook.bin.rels", relation.format(kinds + "worksheet", "worksheets/sheet1.bin"))
        package.writestr("xl/worksheets/sheet1.bin", sheet + record(146) + record(130))
    assert columns(read(workbook_grid(stream.getvalue(), "data.xlsb", None))) == POINTS
    with_filter = edited(stream.getvalue(), record(146), record(146) + record(163, bytes(6)) + record(164))
    assert read(workbook_grid(with_filter, "data.xlsb", None)).x[0].values.tolist() == [1, 3, 4]
    sparse = edited(stream.getvalue(), struct.pack("<4I", 0, 4, 0, 1), struct.pack("<4I", 0, 1_048_575, 0, 77))
    with pytest.raises(LsqError, match="stray cells"):
        workbook_grid(sparse, "data.xlsb", None)


def test_the_1904_date_system_gives_the_same_days():
    rows = [["day", "v"], [date(2024, 1, 5), 1], [datetime(2024, 1, 6, 12), 3]]
    grid = xlsx_grid(rows, lambda sheet: setattr(sheet.parent, "epoch", CALENDAR_MAC_1904))
    assert read(grid).x[0].values.tolist() == [45296, 45297.5]


@pytest.mark.parametrize("stored", [b"<v></v>", b"", b"<v>0</v>"])
def test_a_formula_with_no_stored_value(stored):
    data = xlsx_bytes([[*row, "w" if row is ROWS[0] else "=A2*2"] for row in ROWS])
    empty = b"<v></v>" if b"<v></v>" in zipfile.ZipFile(io.BytesIO(data)).read("xl/worksheets/sheet1.xml") else b"<v />"
    grid = workbook_grid(edited(data, empty, stored), "data.xlsx", None)
    assert refusal(grid).startswith("Cell C2 holds a formula with no stored value")
    assert columns(read(grid, y="v")) == POINTS


def filtered(sheet):
    sheet.auto_filter.ref = "A1:B5"
    sheet.auto_filter.add_filter_column(0, ["1", "3", "4"])
    sheet.row_dimensions[3].hidden = True


def test_a_filter_leaves_rows_out_but_hiding_does_not(libreoffice, tmp_path):
    others = (read_grid(converted(libreoffice, tmp_path, xlsx_bytes(ROWS, filtered), each)) for each in ("ods", "xls"))
    for grid in (xlsx_grid(ROWS, filtered), *others):
        found = read(grid)
        assert (found.x[0].values.tolist(), found.notes) == ([1, 3, 4], ("Row 3 was left out: a filter hides it.",))
    hidden = xlsx_bytes(ROWS, lambda sheet: setattr(sheet.row_dimensions[3], "hidden", True))
    for suffix in ("xlsx", "xls"):
        assert columns(read(read_grid(converted(libreoffice, tmp_path, hidden, suffix)))) == POINTS


@pytest.mark.parametrize("suffix", ["xlsx", "ods"])
def test_a_sum_formula_is_a_total_where_the_same_numbers_are_data(libreoffice, tmp_path, suffix):
    rows = [["t", "v"], [1, 2], [2, 4], [3, 6.1, None, 1], ["=SUM(A2:A4)", "=SUM($B$2:$B$4)", None, 2]]
    path = converted(libreoffice, tmp_path, xlsx_bytes(rows), suffix)
    assert (
        read(read_grid(path)).y.values.tolist() == read(read_grid(path, area="A2:B5")).y.values.tolist() == [2, 4, 6.1]
    )
    rows[-1] = [6, 12.1, None, "=SUM(D2:D4)"]
    assert len(read(read_grid(converted(libreoffice, tmp_path, xlsx_bytes(rows), suffix))).y.values) == 4


@pytest.mark.parametrize(("corner", "suffix"), [("XFD1048576", "xlsx"), ("Z1048576", "xlsx"), ("AMJ1048576", "ods")])
def test_a_stray_cell_in_the_far_corner(libreoffice, tmp_path, corner, suffix):
    def change(sheet):
        sheet.move_range("A1:B5", rows=6, cols=3)
        sheet[corner] = 1

    path = tmp_path / "data.xlsx"
    path.write_bytes(xlsx_bytes(ROWS, change))
    if suffix == "ods":
        path = converted(libreoffice, tmp_path, path.read_bytes(), suffix)
    grid = read_grid(path)
    found = read(grid)
    assert sum(map(len, grid.cells)) < 20_000
    assert (columns(found), found.place(3)) == (POINTS, "row 11")
    assert found.notes == (f"The table in D7:E11 was read, and not the numbers in {corner}.",)
    assert columns(read(read_grid(path, area="D9:E20"))) == {"x": [2, 3, 4], "y": [4, 7, 9]}


def test_encrypted_workbooks(libreoffice, tmp_path):
    (tmp_path / "source.xlsx").write_bytes(xlsx_bytes(ROWS))
    with (tmp_path / "source.xlsx").open("rb") as source, (tmp_path / "locked.xlsx").open("wb") as locked:
        OOXMLFile(source).encrypt("secret", locked)
    with libreoffice.open(tmp_path / "source.xlsx") as book:
        options = libreoffice.properties(FilterName="calc8", Password="secret")
        book.document.storeToURL((tmp_path / "locked.ods").as_uri(), options)
        options = libreoffice.properties(FilterName="MS Excel 97", Password="secret")
        book.document.storeToURL((tmp_path / "locked.xls").as_uri(), options)
    for name in ("locked.xlsx", "locked.ods", "locked.xls"):
        with pytest.raises(LsqError, match="password"):
            read_grid(tmp_path / name)


def test_damage_anywhere_gives_points_or_a_refusal(capfd):
    whole = edited(xlsx_bytes(ROWS), b"sheetData", b"sheetData")
    with zipfile.ZipFile(io.BytesIO(whole)) as package:
        sheet = package.read("xl/worksheets/sheet1.xml")
    refused = 0
    for seed in range(200):
        random_ = random.Random(seed)
        at = random_.randrange(len(sheet))
        damaged = edited(whole, sheet, sheet[:at] + random_.choice((b"", b"<", b"9", b'"')) + sheet[at + 1 :])
        try:
            assert len(read(workbook_grid(damaged[: random_.choice((None, None, at))], "data.xlsx", None)).y.values)
        except LsqError:
            refused += 1
    assert 50 < refused < 200
    assert not capfd.readouterr().err
