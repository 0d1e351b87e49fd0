"""The worksheet functions, from the built add-in's VBA through xlwings' UDF code and back."""

import datetime
import re
from importlib.metadata import version

import pytest

from lsqsheet.functions import REGISTRY
from lsqsheet.hosts.excel import wire
from tests.support.examples import INTERCEPT, RSS, SLOPE, TEXTBOOK
from tests.support.excel import Excel, ShownError, error_value, started


def labelled(rows, label):
    return next(row[1] for row in rows if row[0] == label)


def is_error(value):
    return isinstance(value, ShownError)


@pytest.mark.parametrize("platform", ["windows", "windows32"])
def test_lsq_fit_gives_the_textbooks_line(addin, platform):
    excel = started(addin, platform)
    rows = excel.calculate("=LSQ_FIT(B2:C6)")
    assert rows[0][0].startswith("y = 0.728107")
    assert labelled(rows, "slope") == pytest.approx(SLOPE, rel=1e-14)
    assert labelled(rows, "intercept") == pytest.approx(INTERCEPT, rel=1e-14)
    assert excel.libraries[0].endswith(("64" if platform == "windows" else "32") + f"-{version('xlwings')}.dll")


def test_lsq_table_has_the_textbooks_totals(excel):
    rows = excel.calculate('=LSQ_TABLE(B2:C6,"y=.5x + 4.5","y=x – 3")')
    totals = next(row for row in rows if row[0] == "Totals")
    assert totals[1:9] == [72, 62, 58.5, 3.5, 32.25, 57, 5, 41]


def test_lsq_stat_is_one_value_and_a_count_is_no_error(excel):
    assert excel.calculate('=LSQ_STAT("rss",B2:C6)') == pytest.approx(RSS)
    assert excel.calculate('=LSQ_STAT("n",B2:C6)') == 5.0


def test_a_column_of_new_values_is_one_call_and_keeps_its_shape(excel):
    excel.put("E2", [[0.0], [None], [10.0]])
    rows = excel.calculate("=LSQ_PREDICT(E2:E8,B2:C6)")
    assert rows == [[pytest.approx(INTERCEPT)], [""], [pytest.approx(INTERCEPT + 10 * SLOPE)], *[[""]] * 4]
    assert len(excel.commands) == 1


def test_numbers_and_array_constants_are_arguments_too(excel):
    assert excel.calculate("=LSQ_INVERSE(10,B2:C6)") == pytest.approx((10 - INTERCEPT) / SLOPE)
    assert excel.calculate("=LSQ_PREDICT({0,1},B2:C6)") == [pytest.approx([INTERCEPT, INTERCEPT + SLOPE])]
    assert excel.calculate('=LSQ_STAT("slope",{1,2;2,4;3,6})') == pytest.approx(2)


def test_lsq_compare_ranks_the_models_given(excel):
    excel.put("E2", [["line"], ["origin"]])
    cells = [cell for row in excel.calculate("=LSQ_COMPARE(B2:C6,E2:E3)") for cell in row]
    assert {"line", "origin"} <= set(cells)
    assert pytest.approx(RSS) in cells


def test_options_follow_a_skipped_model(excel):
    swapped = excel.calculate('=LSQ_STAT("slope",B2:B6,,"x",C2:C6)')
    assert swapped == pytest.approx((1099 - 72 * 62 / 5) / (934 - 62**2 / 5))
    ((value, lower, upper),) = excel.calculate('=LSQ_PREDICT(10,B2:C6,,"limits",TRUE)')[-1:]
    assert lower < value == pytest.approx(INTERCEPT + 10 * SLOPE)
    assert upper - value == pytest.approx(value - lower)


@pytest.mark.parametrize("data", ["B:C", "2:6", "B2:C500000", "(B2:B6,C2:C6)", "(B2:C3,B4:C6)"])
def test_whole_columns_rows_and_several_areas(excel, data):
    assert excel.calculate(f'=LSQ_STAT("slope",{data})') == pytest.approx(SLOPE)


def test_a_tables_totals_are_no_point_but_can_be_an_argument(excel):
    excel.put("B1", [["dose", "response"]])
    table = excel.api.ActiveSheet.ListObjects.Add(1, excel.api.Range("B1:C6"), None, 1)
    table.ShowTotals = True
    table.ListColumns(1).TotalsCalculation = 2  # The average
    assert excel.calculate("=LSQ_PREDICT(B7,B:C)") == pytest.approx(62 / 5)


def test_currency_keeps_all_its_digits(excel):
    excel.put("B2", [[x, y * 1e-6] for x, y in TEXTBOOK])
    excel.api.Range("C2:C6").NumberFormat = "$#,##0.00"
    assert excel.calculate('=LSQ_STAT("slope",B2:C6)') == pytest.approx(SLOPE * 1e-6, rel=1e-13)


@pytest.mark.parametrize("first", [0, 50, 46000])
def test_dates_keep_their_serial_numbers(excel, first):
    excel.put("B2", [[first + x + 0.25, y] for x, y in TEXTBOOK])
    excel.api.Range("B2:B6").NumberFormat = "yyyy-mm-dd hh:mm"
    assert excel.calculate(f"=LSQ_PREDICT({first + 10.25},B2:C6)") == pytest.approx(INTERCEPT + 10 * SLOPE)


def test_dates_are_known_for_dates(excel):
    new_year = (datetime.date(2027, 1, 1) - datetime.date(1899, 12, 30)).days
    excel.put("B2", [[new_year + x, y] for x, y in TEXTBOOK])
    excel.api.Range("B2:B6").NumberFormat = "yyyy-mm-dd"
    assert excel.calculate('=LSQ_PREDICT("2027-01-01",B2:C6)') == pytest.approx(INTERCEPT)


def test_a_failure_is_a_real_error_beside_a_sentence_that_names_the_cell(excel):
    excel.put("K20", [*TEXTBOOK, [30.0, error_value("#DIV/0!")]])
    ((value, sentence),) = excel.calculate("=LSQ_FIT(K20:L25)")
    assert is_error(value)
    assert "L25" in sentence
    assert "#DIV/0!" in sentence
    assert excel.messages == []


def test_areas_that_do_not_line_up_are_refused(excel):
    ((value, sentence),) = excel.calculate("=LSQ_FIT((B2:B6,C3:C5))")
    assert is_error(value)
    assert "line up" in sentence


@pytest.mark.parametrize(
    "formula",
    [
        '=LSQ_TABLE(B2:C6,"a*(x")',
        '=LSQ_STAT("slop",B2:C6)',
        '=LSQ_PREDICT("ten",B2:C6)',
        "=LSQ_INVERSE(1,H2:I6)",
        '=LSQ_COMPARE(B2:C6,,"wieghts",1)',
        "=LSQ_FIT(B2:C6,#REF!)",
        "=LSQ_FIT(B2:C6,,3)",
    ],
)
def test_every_function_fails_with_a_real_error_and_no_dialog(excel, formula):
    result = excel.calculate(formula)
    assert is_error(result[0][0] if isinstance(result, list) else result)
    assert excel.messages == []


@pytest.mark.parametrize("fault", ["python_starts", "dll_loads"])
def test_without_python_cells_show_an_error_and_do_not_each_wait_for_it(excel, fault):
    setattr(excel, fault, False)
    excel.simulator.freeze_clock(datetime.datetime(2027, 1, 1, 12))
    ((value, sentence),) = excel.calculate("=LSQ_FIT(B2:C6)")
    assert is_error(value)
    assert "lsqsheet doctor" in sentence
    assert is_error(excel.calculate('=LSQ_STAT("n",B2:C6)'))
    assert (len(excel.libraries), len(excel.commands)) == (1, int(fault == "python_starts"))
    assert excel.messages == []

    setattr(excel, fault, True)
    excel.simulator.freeze_clock(datetime.datetime(2027, 1, 1, 12, 0, 11))
    assert excel.calculate('=LSQ_STAT("n",B2:C6)') == 5


def test_a_broken_python_gives_one_line_and_no_traceback(excel, monkeypatch):
    monkeypatch.setattr(wire, "argument", lambda *_: 1 / 0)
    assert excel.calculate("=LSQ_FIT(B2:C6)") == [
        ["#VALUE!", "lsqsheet could not finish: ZeroDivisionError: division by zero"]
    ]


def test_long_text_is_cut_visibly_in_an_array_and_whole_on_its_own(excel):
    excel.put("E1", [["a*x" + " + 0.001*SIN(x)" * 30]])
    assert len(excel.calculate('=LSQ_STAT("equation",B2:C6,E1)')) > 300
    equation = excel.calculate("=LSQ_FIT(B2:C6,E1)")[0][0]
    assert (len(equation), equation[-1]) == (255, "…")


@pytest.mark.parametrize("name", REGISTRY)
def test_on_a_mac_a_function_says_what_to_use_instead(addin, name):
    excel = started(addin, "mac")
    ((value, sentence),) = excel.calculate(f"={name}(B2:C6,B2:C6)")
    assert is_error(value)
    assert re.fullmatch(f"{name} needs Excel for Windows; .* Least Squares tab.", sentence)
    assert (excel.messages, excel.commands) == ([], [])


def test_help_is_added_at_once_when_a_workbook_is_showing(excel):
    excel.run("ThisWorkbook.Workbook_Open")
    assert set(excel.descriptions) == set(REGISTRY)


@pytest.mark.parametrize("refuses_hidden_macros", [False, True])
def test_help_reaches_insert_function_when_the_first_workbook_shows(addin, refuses_hidden_macros):
    excel = Excel(addin)
    excel.refuses_hidden_macros = refuses_hidden_macros
    excel.run("ThisWorkbook.Workbook_Open")
    assert excel.descriptions == {}
    assert excel.addin_book.vba_document.variables["excelevents"].get() is excel.application
    excel.run("ThisWorkbook.excelEvents_WorkbookActivate", excel.api.Workbooks.Add().target)

    assert set(excel.descriptions) == {"LSQ_FIT", "LSQ_TABLE", "LSQ_STAT", "LSQ_PREDICT", "LSQ_INVERSE", "LSQ_COMPARE"}
    for name, (category, summary, tips) in excel.descriptions.items():
        arguments = REGISTRY[name].arguments
        assert (category, summary) == ("Least Squares", REGISTRY[name].summary)
        assert tips[: len(arguments)] == [argument.help for argument in arguments]
        assert len(tips) == len(excel.interpreter.find_procedure(name)[0].params)
        assert max(map(len, [summary, *tips])) <= 255
    assert excel.addin_book.vba_get("IsAddin") is True
    assert (excel.messages, excel.commands) == ([], [])
