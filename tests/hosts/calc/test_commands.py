"""The commands behind the menu and the toolbar, in a live Calc."""

import re
import statistics

import numpy as np
import pytest
from pytest import approx

from lsqsheet.sheets.styles import WARNING
from tests.support.calc import PASTA, report, row_of, run_command, select
from tests.support.examples import INTERCEPT, RSS, SLOPE, TEXTBOOK
from tests.support.libreoffice import Book
from tests.support.shared import ROOT

FORMAT_1 = ROOT / "tests/sheets/format_1"


def series(book, sheet):
    """The name and the y values of every series in the sheet's charts."""
    charts = book.sheet(sheet).Charts
    diagrams = [charts.getByIndex(index).EmbeddedObject.FirstDiagram for index in range(charts.Count)]
    return [
        (data.Label and data.Label.TextualData[0], data.Values)
        for diagram in diagrams
        for each in diagram.CoordinateSystems[0].ChartTypes[0].DataSeries
        for data in each.DataSequences
        if data.Values.Role == "values-y"
    ]


def documents(office):
    listing = office.desktop.Components.createEnumeration()
    return [listing.nextElement() for _ in iter(listing.hasMoreElements, False)]


def test_the_selection_becomes_the_b_to_i_sheet(book):
    before = book.used("Sheet1")
    sheet = report(book, "B2:C6", model="y = 0.5x + 4.5", versus="y = x – 3")
    assert (sheet, book.used("Sheet1")) == ("Residuals", before)
    assert book.used(sheet)[row_of(book, sheet, "Totals") - 1][1:9] == [72, 62, 58.5, 3.5, 32.25, 57, 5, 41]
    second = row_of(book, sheet, "row 2")
    assert book.values(f"{sheet}!B{second}:I{second}") == [[10, 7, 9.5, -2.5, 6.25, 7, 0, 0]]
    assert all(book.formula(f"{sheet}!{column}{second}").startswith("=") for column in "DEFGHI")
    assert book.document.isModified()


def test_each_report_has_live_formulas_and_charts_of_its_own(calc, book, tmp_path):
    assert [report(book, "B2"), report(book, "B2")] == ["Residuals", "Residuals 2"]
    with calc.open(book.save(tmp_path / "saved.ods")) as reopened:
        for each, y in ((book, 30), (reopened, 40)):
            each.set(f"Residuals 2!C{row_of(each, 'Residuals 2', 'row 5')}", y)
            expected = statistics.linear_regression([3, 10, 15, 19, 25], [6, 7, 13, 14, y])
            assert each.value("Residuals 2!p_slope") == approx(expected.slope)
            assert each.value("Residuals!p_slope") == approx(SLOPE)
            drawn = series(each, "Residuals 2")
            assert any("Your line" in (name or "") for name, _ in drawn)
            assert any(values.Data[:5] == [6, 7, 13, 14, y] for _, values in drawn)
            assert all("Residuals 2" in values.SourceRangeRepresentation for _, values in drawn)


def test_the_sheet_keeps_its_print_setup_and_highlights_among_the_users_styles(calc, book):
    styles = book.document.StyleFamilies.getByName("CellStyles")
    for number in range(1, 20):  # As a workbook from Excel would have.
        styles.insertByName(f"ConditionalStyle_{number}", book.document.createInstance("com.sun.star.style.CellStyle"))
    sheet = book.sheet(report(book, "B2"))
    page = book.document.StyleFamilies.getByName("PageStyles").getByName(sheet.PageStyle)
    assert (page.ScaleToPagesX, page.ScaleToPagesY, len(sheet.getPrintAreas())) == (1, 1, 1)
    assert book.sheet("Sheet1").PageStyle == "Default"
    looks = [styles.getByName(each.getByIndex(0).StyleName) for each in sheet.ConditionalFormats.ConditionalFormats]
    assert int(WARNING.fill, 16) in [look.CellBackColor for look in looks]
    count = styles.Count
    report(book, "B2")
    assert styles.Count == count


def test_each_reports_status_is_coloured_by_its_own_text(book, tmp_path):
    sheets = [report(book, "B2", command) for command in ("table", "working", "compare", "table")]
    book.set(f"{sheets[-1]}!C{row_of(book, sheets[-1], 'row 1')}", "a slip")
    page = book.save(tmp_path / "shown.html").read_text()
    warnings = re.findall(rf'<td[^>]*bgcolor="#{WARNING.fill}"[^>]*>(?:<\w[^>]*>)*([^<]+)<', page)
    assert warnings == [book.value(f"{sheets[-1]}!fit_status")]


def test_show_working(book):
    sheet = report(book, "B2", "working")
    totals = book.used(sheet)[row_of(book, sheet, "Totals") - 1]
    assert (sheet, totals[1:8]) == ("Working", approx([72, 62, 1320, 1099, 62, 0, RSS], abs=1e-9))


def test_compare_models(book):
    book.set("E1", PASTA)
    rows = book.used(report(book, "F5", "compare"))
    for model, rss in (("exponential-offset", 41.4732568552554), ("line", 1603.79428965)):
        assert any(model in row and approx(rss) in row for row in rows)


def test_with_groups_the_table_is_the_groups_sheet_and_can_be_refitted(book):
    book.set(
        "E1",
        [["Batch", "x", "y"], *([batch, x, size * y] for batch, size in (("A", 1), ("B", 3)) for x, y in TEXTBOOK)],
    )
    sheet = report(book, "E2", by="Batch")
    assert sheet == "Groups"
    assert approx(3 * SLOPE) in [cell for row in book.used(sheet) for cell in row]
    assert run_command(book, "refit") == ""
    assert book.value("Groups!fit_status") == "OK"


def test_a_header_that_looks_like_a_formula_stays_text(book):
    book.set("B1", [["=1+1", 'Zoë\'s "y" & 100%']])
    cells = [cell for row in book.used(report(book, "B2")) for cell in row]
    assert "=1+1" in cells and 'Zoë\'s "y" & 100%' in cells


def test_refit_follows_the_sheets_own_columns_and_is_one_step_to_undo(book):
    book.set("E1", PASTA)
    sheet = report(book, "F5", model="a*b^x+c")
    book.set(f"{sheet}!C{row_of(book, sheet, 'row 1')}", [[2 * row[2]] for row in PASTA[1:]])
    stale = book.used(sheet)
    assert book.value(f"{sheet}!fit_status") != "OK"
    assert run_command(book, "refit") == ""
    assert book.value(f"{sheet}!fit_status") == "OK"
    assert book.value(f"{sheet}!p_a") == approx(2 * 1.0676235610369)
    assert book.value(f"{sheet}!fit_rss") == approx(4 * 41.4732568552554)
    book.document.UndoManager.undo()
    assert book.used(sheet) == stale


def test_refit_mends_a_report_of_format_1_again_and_again(calc, tmp_path):
    with calc.open(FORMAT_1 / "weighted_line.xlsx") as book:
        assert [run_command(book, "refit") for _ in range(2)] == ["", ""]
        path = book.save(tmp_path / "mended.xlsx")
    with calc.open(path) as book:
        first, last = row_of(book, "", "row 1"), row_of(book, "", "Totals") - 2
    with calc.open(path) as book:
        book.set(f"C{first}", 99)
        found = [book.value("p_slope"), book.value("p_intercept")]
        x, y, weights = (np.array(book.column(f"{column}{first}:{column}{last}")) for column in "BCJ")
    assert found == approx(np.polyfit(x, y, 1, w=weights**0.5))


def test_a_document_that_counts_from_1904_keeps_its_dates_and_refuses_those_in_text(calc, book):
    book.document.NullDate = calc.struct("com.sun.star.util.Date", Day=1, Month=1, Year=1904)
    for row, (day, _) in enumerate(TEXTBOOK, 2):
        book.range(f"B{row}").FormulaLocal = f"2027-01-{day:02.0f}"
    sheet = report(book, "B2")
    assert book.text(f"{sheet}!B{row_of(book, sheet, 'row 1')}") == "2027-01-03"
    book.enter("F1", '=LSQ_PREDICT("2027-01-10";B2:C6)')
    assert book.value("F1") == "#VALUE!"


def test_refit_elsewhere_changes_nothing(book):
    before = book.used()
    assert "Refit works on" in run_command(book, "refit")
    book.sheet().protect("")
    assert "is protected" in run_command(book, "refit")
    assert book.used() == before


def test_undo_still_reaches_what_was_typed_before_a_report(book):
    book.set("C6", 23)
    report(book, "B2")
    while book.value("C6") == 23:
        book.document.UndoManager.undo()
    assert book.values("B2:C6") == TEXTBOOK


def test_a_template_opens_as_an_untitled_workbook(calc, book):
    assert run_command(book, "template/line") == ""
    [document] = [each for each in documents(calc) if each.Sheets.hasByName("Data")]
    calc.service("com.sun.star.awt.Toolkit").processEventsToIdle()  # Calc can crash if edited before it is laid out.
    with Book(calc, document) as template:
        assert not document.hasLocation()
        template.set("Data!B2", [[x, 2 * y] for x, y in TEXTBOOK])
        assert [template.value("p_slope"), template.value("p_intercept")] == approx([2 * SLOPE, 2 * INTERCEPT])


@pytest.mark.parametrize(("model", "refused"), [("line", False), ("a*LOG(x)", True)])
def test_nothing_is_left_behind(calc, book, model, refused):
    select(book, "B2")
    files, opened = set(calc.scratch.glob("tmp*")), len(documents(calc))
    assert bool(run_command(book, "table", model=model)) == refused
    assert len(book.sheet_names) == (1 if refused else 2)
    assert (set(calc.scratch.glob("tmp*")), len(documents(calc))) == (files, opened)


def test_a_document_that_takes_no_sheets_says_why(calc, book, tmp_path):
    path = book.save(tmp_path / "saved.ods")
    book.document.protect("")
    assert "Protect Spreadsheet Structure" in run_command(book, "table")
    with calc.open(path, ReadOnly=True) as locked:
        assert "read-only" in run_command(locked, "table")
