"""The written files: what Excel 2016 can read, what shows before any recalculation, and what prints."""

import io
import re
import zipfile

import numpy as np
import openpyxl
import pytest
from openpyxl.formula import Tokenizer

import lsqsheet
from lsqsheet.sheets.description import DefinedName, Highlight
from lsqsheet.sheets.templates import MOST_ROWS, TEMPLATES, write_template
from tests.support.sheets.templates import ROWS, assert_agrees
from tests.support.workbooks import formulas, recalculated, stale_cells, structural_faults

# All are in Excel 2007, and so in 2016, and in LibreOffice and Google Sheets.
OF_RANGES = """AVERAGEIF COLUMN COUNT COUNTA COUNTBLANK COUNTIF COUNTIFS INDEX MATCH MAX MIN ROWS SMALL SUM SUMIF
    SUMPRODUCT SUMSQ"""
OF_VALUES = """ABS AND AVERAGE CHOOSE EXP FDIST FIND IF IFERROR INT ISBLANK ISERROR ISLOGICAL ISNA ISNUMBER LEFT LEN LN
    LOG10 MEDIAN MID MOD N NA NOT OR RIGHT ROUND ROW SEARCH SIGN SQRT STDEV SUBSTITUTE TDIST TINV TRIM VALUE"""


def operands(formula):
    """Each reference or name, with the calls and the tokens on either side of it."""
    tokens, calls = Tokenizer(f"={formula}").items, []
    for index, token in enumerate(tokens):
        if token.type == "FUNC":
            calls = [*calls, token.value[:-1]] if token.subtype == "OPEN" else calls[:-1]
        elif token.subtype == "RANGE":
            yield token.value, calls, tokens[max(0, index - 1) : index + 2]


def written_formulas(sheets):
    found = [run.formula for sheet in sheets for run in sheet.runs() if run.formula]
    found += [highlight.condition for sheet in sheets for highlight in sheet.each(Highlight)]
    return [re.sub(r"\{row.*?\}", "9", formula) for formula in found]


def needs_array_entry(formula, ranges):
    """Without it, Excel 2016 cuts a range to one cell, unless it is a whole argument or SUMPRODUCT's arithmetic."""
    for operand, calls, around in operands(formula):
        if ":" in operand or operand in ranges:
            whole = calls and calls[-1] in OF_RANGES.split() and all("OPERATOR" not in token.type for token in around)
            if not whole and [call for call in calls if call != "EXP"][-1:] != ["SUMPRODUCT"]:
                return True
    return False


@pytest.mark.parametrize("formula", ["SUMPRODUCT(IF(xs>0,1,0))", "SUM(xs*2)", "MAX(ABS(A1:A9))", "xs"])
def test_the_check_for_array_entry_can_fail(formula):
    assert needs_array_entry(formula, {"xs"})


@pytest.mark.parametrize("name", TEMPLATES)
def test_formulas_need_nothing_newer_than_excel_2016_and_no_array_entry(name):
    sheets = TEMPLATES[name].sheets(ROWS)
    names = {item.name: item.area for sheet in sheets for item in sheet.each(DefinedName)}
    ranges = {name for name, area in names.items() if ":" in area}
    assert not [run.at for sheet in sheets for run in sheet.runs() if run.array]
    for formula in written_formulas(sheets):
        called = {token.value[:-1] for token in Tokenizer(f"={formula}").items if token.type == "FUNC"} - {""}
        assert called <= {*OF_RANGES.split(), *OF_VALUES.split(), "_xlfn.ISFORMULA"}, formula
        assert not needs_array_entry(formula, ranges), formula
        assert {word for word, _, _ in operands(formula) if word.islower()} <= set(names), formula


@pytest.mark.parametrize("name", TEMPLATES)
def test_the_structure_and_names_are_legal(template_file, name):
    assert structural_faults(template_file(name, 5)) == []
    shared = [
        item.name.lower() for sheet in TEMPLATES[name].sheets(5) for item in sheet.each(DefinedName) if item.workbook
    ]
    assert len(shared) == len(set(shared))
    assert {"fit_rss", "fit_n", "fit_status"} <= set(shared)


@pytest.mark.parametrize("name", TEMPLATES)
@pytest.mark.parametrize("rows", [5, ROWS])
def test_cached_values_are_those_of_ironcalc(template_file, name, rows):
    path = template_file(name, rows)
    assert stale_cells(path, recalculated(path).get_cell_value) == []
    assert openpyxl.load_workbook(path, data_only=True).worksheets[0]["B5"].value == "OK"


@pytest.mark.parametrize("name", TEMPLATES)
def test_cached_values_are_those_of_libreoffice(libreoffice, template_file, name):
    with libreoffice.open(template_file(name)) as book:
        plain = book.value("fit_status"), book.value("fit_rss")
        book.recalculate()
        assert plain == ("OK", pytest.approx(book.value("fit_rss"), rel=1e-10))
        sheets = [book.used(sheet) for sheet in book.sheet_names]
    assert stale_cells(template_file(name), lambda sheet, row, column: sheets[sheet][row - 1][column - 1]) == []


@pytest.mark.parametrize("name", TEMPLATES)
def test_a_copy_filled_by_a_program_is_right_on_a_plain_open(libreoffice, template_file, tmp_path, name):
    """openpyxl drops every cached value."""
    x = np.arange(1.0, 1001)
    y = 1.003**x + np.cos(x)
    workbook = openpyxl.load_workbook(template_file(name, 1000))
    for row, point in enumerate(zip(x, y, strict=True), 2):
        workbook["Data"].cell(row, 2).value, workbook["Data"].cell(row, 3).value = point
    workbook.save(tmp_path / "filled.xlsx")
    with libreoffice.open(tmp_path / "filled.xlsx") as book:
        assert_agrees(book, lsqsheet.fit(x, y, "exponential-offset" if name == "curve" else "line"))
        assert any("Only 30 rows print" in str(row[0]) for row in book.used())


@pytest.mark.parametrize("name", TEMPLATES)
def test_unused_rows_show_nothing_and_chart_nothing(template_file, name):
    path = template_file(name)
    visible = [sheet.sheet_state == "visible" for sheet in openpyxl.load_workbook(path)]
    assert {value for sheet, row, _, _, value in formulas(path) if visible[sheet] and row > 46} == {""}
    points = openpyxl.load_workbook(path, data_only=True)
    (place,) = points.defined_names["fit_n"].destinations
    with zipfile.ZipFile(path) as parts:
        observed = re.search(r"<(?:c:)?xVal>.*?</(?:c:)?xVal>", parts.read("xl/charts/chart1.xml").decode())[0]
    assert len(re.findall(r"<(?:c:)?pt ", observed)) == points[place[0]][place[1]].value


@pytest.mark.parametrize("name", TEMPLATES)
def test_each_visible_sheet_prints_on_one_page(in_calc, tmp_path, name):
    book = in_calc(name, 1000)
    pages = re.findall(rb"/Type\s*/Page\b", book.save(tmp_path / "printed.pdf").read_bytes())
    assert 1 <= len(pages) <= sum(book.sheet(sheet).IsVisible for sheet in book.sheet_names)


@pytest.mark.parametrize(
    ("name", "rows", "words"),
    [
        ("calibraton", 1000, "did you mean calibration"),
        ("zzz", 1000, "line, curve, multiple or calibration"),
        ("line", 4, "from 5 to 50,000 rows, not 4"),
        ("line", MOST_ROWS + 1, "not 50,001"),
    ],
)
def test_an_unknown_name_or_size_is_refused_before_anything_is_written(name, rows, words):
    stream = io.BytesIO()
    with pytest.raises(lsqsheet.LsqError, match=words):
        write_template(name, stream, rows)
    assert stream.getvalue() == b""
