import io
import sys

import pytest

from lsqsheet.errors import LsqError
from lsqsheet.hosts.files import read_grid, source
from lsqsheet.hosts.files.text import text_grid
from tests.support.reading import columns, csv_bytes, read, refusal
from tests.support.shared import ROOT

ROWS = [["Größe (µm)", "Preis, €"], [1.5, 2], [2, "–4.25"], [3, 7]]
POINTS = [[1.5, 2, 3], [2, -4.25, 7]]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252"])
@pytest.mark.parametrize(("separator", "line_end"), [(",", "\n"), (";", "\r\n"), ("\t", "\r"), ("|", "\n")])
def test_encodings_separators_and_line_ends(encoding, separator, line_end):
    grid = text_grid(csv_bytes(ROWS, separator, encoding, line_end), "data.csv")
    assert columns(read(grid)) == dict(zip(ROWS[0], POINTS, strict=True))


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("1,5;2 / 2;-4,25 / 3;7", "x y"),
        ("sep=; / a,b;c / 1.5;2 / 2;-4.25 / 3;7", "a,b c"),
        ("a, b / 1.5, 2 / 2, -4.25 / 3, 7", "a b"),
        ("a b / 1.5 2 / 2 -4.25 / 3 7", "a b"),
        ("    a      b /   1.5   2.00 /   2.0  -4.25 /   3.0   7.00", "a b"),
        ("# a b / 1.5 2 / 2 -4.25 / 3 7", "a b"),
        ("Data:  y   x /   2   1.5 /   -4.25   2 /   7   3", "x y"),
        ("Water volume  Rating / 1.5 ml  2 / 2 ml  -4.25 / 3 ml  7", "Water volume Rating"),
        ("   a b / 1  1.5 2 / 2  2 -4.25 / 3  3 7", "a b"),
        ('"a" "b" / "1" 1.5 2 / "2" 2 -4.25 / "3" 3 7', "a b"),
        ("      a     b / [1,] 1.5  2.00 / [2,] 2.0 -4.25 / [3,] 3.0  7.00", "a b"),
        ("   a     b / 0  1.5  2.00 / 1  2.0 -4.25 / 2  3.0  7.00", "a b"),
        ("             a     b / Mazda RX4  1.5  2.00 / Datsun 710 2.0 -4.25 / Hornet     3.0  7.00", "a b"),
        (
            "  sex home ok   a     b / 0   m  yes no 1.5  2.00 / 1   f   no no 2.0 -4.25 / 2   m   no no 3.0  7.00",
            "a b",
        ),
        ("      name   a     b / Slieve Gul 1.5  2.00 /    Criffel 2.0 -4.25 /   Ben Vane 3.0  7.00", "a b"),
        ("     a     b / 1: 1.5  2.00 / 2: 2.0 -4.25 / 3: 3.0  7.00", "a b"),
        ("     [,1]  [,2] / [1,]  1.5  2.00 / [2,]  2.0 -4.25 / [3,]  3.0  7.00", "[,1] [,2]"),
        ("##     a     b / ## 1 1.5  2.00 / ## 2 2.0 -4.25 / ## 3 3.0  7.00", "a b"),
        ("a\tb / 1\t1.5\t2 / 2\t2\t-4.25 / 3\t3\t7", "a b"),
        ("a\t\tb / 1.5\t2 / 2\t-4.25 / 3\t7", "a b"),
        ("a\tb / \t1.5\t\t2 / 2 -4.25 / 3\t7", "a b"),
        ("# b against a / 1.5 2 5 / 2 -4.25 5 / 3 7 5", "x y"),
        ("Dose (mg) Effect / 1.5     2 / 2     -4.25 / 3     7", "Dose (mg) Effect"),
        ("#  the a    the b /   1.500     2.00 /   2.000    -4.25 /   3.000     7.00", "the a the b"),
        ("No.\ta b / 1\t1.5 2 / 2\t2 -4.25 / 3\t3 7", "a b"),
        ("Lamp 1\0\0\0\0\0\0\0\0\0\r / a;b / 1,5;2 / 2;-4,25 / 3;7\r / \x1a", "a b"),
        ("Water volume Rating / 1.5 2 / 2 -4.25 / 3 7", "x y"),
        ("| a | b | / |---|--:| / | 1.5 | 2 | / | 2 | -4.25 | / | 3 | 7 |", "a b"),
        ("```csv / a,b / 1.5,2 / 2,-4.25 / 3,7 / ```", "a b"),
        ('a,b,note / 1.5,2,"two / lines" / 2,-4.25,5" pipe / 3,7', "a b"),
    ],
)
def test_pasted_text(text, names):
    found = columns(read(text))
    assert (" ".join(found), list(found.values())) == (names, POINTS)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("x,y / 1,900 / 2,1,200 / 3,950", "Cell C3 holds '200', beyond the 2 columns"),
        ("x,y / 1,5,2,5 / 2,5,3,7", "beyond the 2 columns"),
        ('x,y,note / 1,2," / 2,4,b / 3,7," / 4,8,d', "Line 2 has a quote"),
        ("a b c / 1 2 3 / 2 5 / 3 4 9 / 4 1 1", "Row 3 has fewer values"),
    ],
)
def test_lines_that_would_split_wrongly_are_refused(text, words):
    assert words in refusal(text)


@pytest.mark.parametrize("separator", [",", ";", "\t"])
@pytest.mark.parametrize("top", [[], [["Notes of the second long run"], ["Site", "Day, local", "Dose"]]])
def test_spaces_and_commas_within_values_do_not_part_them(separator, top):
    rows = [["it's here; or near", f"Jan {day}, 2024 6:00 PM", f"1 00{day},5 mg/l"] for day in (5, 6, 7)]
    found = read(text_grid(csv_bytes(top + rows, separator), "data.csv"))
    assert list(columns(found).values()) == [[45296.75, 45297.75, 45298.75], [1005.5, 1006.5, 1007.5]]


def test_a_long_file_keeps_its_rows_across_pieces():
    rows = [[index, index / 4, "two\nlines" if index % 3 == 0 else "µ"] for index in range(30_000)]
    found = read(text_grid(csv_bytes(rows, encoding="cp1252"), "data.csv"), x="A", y="B")
    assert found.y.values.tolist() == [index / 4 for index in range(30_000)]
    rows = [[index, "oops" if index == 29_000 else index / 4] for index in range(30_000)]
    assert refusal(text_grid(csv_bytes(rows), "data.csv")).startswith("Cell B29001 holds 'oops'")


def test_the_pasta_table_fits_as_it_is():
    found = read(read_grid(ROOT / "workbooks" / "pasta.csv"))
    (x,), y = found.x, found.y
    assert (x.name, x.unit, y.name, found.notes) == ("Water volume", "ml", "Rating", ())
    assert (x.values.sum(), y.values.sum(), x.values @ y.values) == (24_300, 451, 810_000)


def test_standard_input_and_a_range(monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(b"a,b,c\n9,1,2\n9,2,oops\n9,3,7\n")))
    assert refusal(read_grid(None, area="B2:C4")).startswith("Cell C3 holds 'oops'")


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (b"", "is empty"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR" + bytes(range(256)), "not text or a workbook"),
        (b"PK\x03\x04 cut short", "damaged"),
        (b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + bytes(600), "damaged"),
    ],
)
def test_files_that_hold_no_table(tmp_path, content, words):
    (tmp_path / "data.xlsx").write_bytes(content)
    with pytest.raises(LsqError, match=words):
        read_grid(tmp_path / "data.xlsx")


def test_paths_that_cannot_be_read(tmp_path, monkeypatch):
    path = tmp_path / "results.csv"
    path.write_text("x,y\n1,2\n2,3\n")
    for wrong, words in ((tmp_path / "reslts.csv", r"did you mean .*results\.csv"), (tmp_path, "is a folder")):
        with pytest.raises(LsqError, match=words):
            read_grid(wrong)
    with pytest.raises(LsqError, match="no sheets"):
        read_grid(path, sheet="Data")
    monkeypatch.setattr(source, "MOST_BYTES", 10)
    with pytest.raises(LsqError, match="larger than the limit"):
        read_grid(path)


def test_a_locked_file(tmp_path, monkeypatch):
    def locked(*_):
        raise PermissionError(13, "The process cannot access the file")  # What Windows says of a file that is in use.

    monkeypatch.setattr(type(tmp_path), "open", locked)
    with pytest.raises(LsqError, match="locked"):
        read_grid(tmp_path / "data.xlsx")


@pytest.mark.parametrize("odd", ["-0.5", ".5", "+5", "05", "5.", "5E-1", "12345678901234567890123"])
def test_every_numeral_deep_in_a_long_file_is_read_as_python_reads_it(odd):
    values = [f"{row * 0.37:.{row % 17}f}" for row in range(20_000)]
    values[12_345] = odd
    found = columns(read(" / ".join(f"{row};{value}" for row, value in enumerate(values))))
    assert found["y"] == list(map(float, values))


@pytest.mark.parametrize("odd", ["1-2", "-", "e", "1e999", "true", "1.2.3"])
def test_a_bad_cell_deep_in_a_long_file_is_refused(odd):
    lines = (f"{row},{odd if row == 12_345 else row % 7}" for row in range(20_000))
    assert "B12346" in refusal(" / ".join(lines))


@pytest.mark.parametrize("line", [3, 2000])
def test_a_line_that_lacks_a_value_among_uneven_tabs_is_refused_wherever_it_is(line):
    lines = ["t\tu\tv\tw", *(f"{n}\t\t{n % 7}\t{n % 5}\t{n % 3}" for n in range(3000))]
    assert columns(read(text_grid("\n".join(lines).encode(), "data.txt"), x="t", y="u"))["u"][-2:] == [2, 3]
    lines[line - 1] = "5\t\t\t4\t1"
    with pytest.raises(LsqError, match=f"Line {line} of data.txt does not match the header"):
        text_grid("\n".join(lines).encode(), "data.txt")


def test_tabs_that_become_fewer_as_the_numbers_grow():
    lines = ["t\t\tu\tv", *(f"{n}{chr(9) * (2 if n < 1000 else 1)}{n % 7}\t{n % 5}" for n in range(1200))]
    assert read(text_grid("\n".join(lines).encode(), "data.txt"), x="t", y="u").y.values.tolist() == [
        n % 7 for n in range(1200)
    ]


def test_an_empty_cell_keeps_its_place_among_even_tabs():
    assert columns(read("t\tu\tv / 1\t2\t3\t / 2\t\t5 / 4\t7\t9 / 5\t8", x="t", y="v")) == {
        "t": [1, 2, 4],
        "v": [3, 5, 9],
    }


@pytest.mark.parametrize(
    ("text", "y"),
    [
        ("Year\tSales\t\tNotes / 2019\t950\t\t / 2020\t1 210\t\t / 2021\t1 400\t\t", [950, 1210, 1400]),
        ("Year\tSales\tNote / 2019\t950 / 2020\t1 210 / 2021\t1 400", [950, 1210, 1400]),
        ("Time\tT\t\tNotes / 2024-01-01 10:00\t20\t\t / 2024-01-01 11:00\t21\t\t", [20, 21]),
        ("Dose\tSignal\t\tNotes / 1\t2.1\t2.2\t / 2\t4\t4.1\t / 4\t8.2\t8\t", [2.1, 2.2, 4, 4.1, 8.2, 8]),
        ("x\ty\tNote / 1\t2.1 / 2\t4.0\t\tredo / 3\t6.1", [2.1, 4, 6.1]),
        ("x\ty / 1\t2.1\t\tslope\t2 / 2\t4.0\t\tintercept\t0.1 / 3\t6.1 / 4\t8", [2.1, 4, 6.1, 8]),
    ],
)
def test_empty_cells_between_tabs_keep_their_places(text, y):
    assert read(text).y.values.tolist() == y


@pytest.mark.parametrize("gap", [" ", "    "])
def test_spaces_typed_for_one_tab(gap):
    assert read(f"Load\tLength / 10\t95 / 20\t110 / 30{gap}125 / 40\t140").y.values.tolist() == [95, 110, 125, 140]


@pytest.mark.parametrize(
    "text",
    [
        "Operator\tAB /  / t\tv\tw / 1\t2.1\t5 / 2\t\t7 / 3\t6.1\t8 / 4\t8\t9",
        '"t"\t"w" / "1"\t1\t5 / "2"\t2\t7 / "3"\t\t22.8 / "4"\t3\t8 / "5"\t4\t9',
    ],
    ids=["under details", "from R"],
)
def test_an_empty_cell_where_the_first_line_has_fewer_tabs(text):
    assert columns(read(text, x="t", y="w")) == {"t": [1, 2, 3, 4], "w": [5, 7, 8, 9]}


def test_results_under_a_table_with_tabs_are_no_point():
    assert "Cell C6" in refusal("x\ty / 1\t2.1 / 2\t4.0 / 3\t6.1 / 4\t8 / \t\t2.01\t0.1")
