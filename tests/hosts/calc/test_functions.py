"""The worksheet functions, typed into a live Calc."""

import math
import random
import statistics
import zipfile

import pytest
from pytest import approx

from lsqsheet.functions import OPTIONS_HELP, REGISTRY
from tests.support.calc import PASTA, array, profile_with_extension
from tests.support.examples import INTERCEPT, SLOPE, TEXTBOOK
from tests.support.libreoffice import ErrorValue, Office


def value(book, formula):
    book.enter("Z1", formula)
    return book.value("Z1")


def test_the_textbook_line(book):
    equation, _, slope, intercept = array(book, "E2:F5", "=LSQ_FIT(B2:C6)")
    assert equation[0].startswith("y = 0.728107") and "1.915254" in equation[0]
    assert (slope, intercept) == (["slope", approx(SLOPE)], ["intercept", approx(INTERCEPT)])
    assert value(book, "=LSQ_FIT(B2:C6)") == equation[0]


def test_the_pasta_curve_from_the_table_as_it_is_printed(book):
    book.set("E1", PASTA)
    terms = dict(array(book, "I1:J5", '=LSQ_FIT(E1:G19;"a*b^x+c")')[2:])
    assert terms == approx({"a": 1.0676235610369, "b": 1.001982191057276, "c": 0.0375455753990}, rel=1e-7)
    assert value(book, '=LSQ_STAT("rss";E1:G19;"a*b^x+c")') == approx(41.4732568552554)
    assert value(book, '=LSQ_INVERSE(100;E1:G19;"a*b^x+c")') == approx(2292.34, abs=0.005)
    ranked = array(book, "L1:S3", '=LSQ_COMPARE(E1:G19;"line; a*b^x+c")')
    names, rss = ranked[0].index("model"), ranked[0].index("RSS")
    assert [(row[names], row[rss]) for row in ranked[1:]] == [
        ("a*b^x+c", approx(41.4732568552554)),
        ("line", approx(1603.79428965)),
    ]


def test_the_textbook_residual_table(book):
    rows = array(book, "A10:I17", '=LSQ_TABLE(B2:C6;"y = 0.5x + 4.5";"y = x – 3")')
    assert ["row 2", 10, 7, 9.5, -2.5, 6.25, 7, 0, 0] in rows
    assert ["Totals", 72, 62, 58.5, 3.5, 32.25, 57, 5, 41] in rows


def test_a_column_of_predictions_with_a_gap(book):
    book.set("E2", [[0], [None], [30]])
    assert array(book, "F2:F4", "=LSQ_PREDICT(E2:E4;B2:C6)") == [
        [approx(INTERCEPT)],
        [""],
        [approx(30 * SLOPE + INTERCEPT)],
    ]


@pytest.mark.parametrize(
    ("function", "answer"),
    [("LSQ_PREDICT", lambda x: SLOPE * x + INTERCEPT), ("LSQ_INVERSE", lambda y: (y - INTERCEPT) / SLOPE)],
    ids=["x", "y"],
)
def test_a_column_filled_down_past_its_values_tells_blanks_from_a_true_zero(calc, book, tmp_path, function, answer):
    book.set("E2", [[10], [0], [None], [None]])
    book.range("F2:F5").setFormulaArray([[f"={function}(E{row};$B$2:$C$6)"] for row in range(2, 6)])
    assert book.column("F2:F5") == [approx(answer(10)), approx(answer(0)), "", ""]
    with calc.open(book.save(tmp_path / "saved.xlsx")) as reopened:
        reopened.set("E3", [[None], [0]])
        for _ in range(2):
            assert reopened.column("F2:F5") == [approx(answer(10)), "", approx(answer(0)), ""]
            reopened.recalculate()


@pytest.mark.parametrize(
    "route",
    [
        *("named", "INDEX(E1:E3;2)", "OFFSET(E1;1;0)", 'INDIRECT("E2")', "IF(B2>0;E2;E1)", "CHOOSE(2;E1;E2)"),
        *("IFERROR(E2;1)", "VLOOKUP(3;B2:E6;4;0)", "$Sheet1.$E$2", "E2:E2"),
    ],
)
def test_a_blank_is_not_zero_however_it_is_reached(book, route):
    book.document.NamedRanges.addNewByName("named", "$Sheet1.$E$2", book.range("A1").CellAddress, 0)
    assert value(book, f"=LSQ_PREDICT({route};B2:C6)") == ""
    book.set("E2", 0)
    assert book.value("Z1") == approx(INTERCEPT)


@pytest.mark.parametrize("locale", ["C.UTF-8", "de_DE.UTF-8"])
def test_new_values_keep_their_digits_in_any_format_and_locale(locale):
    given = [-1234567.891234567, 1 / 3, 1.234, 2e-5 / 3, 1e-20 / 3, 1e22 / 3, 2.0**53 - 1]
    with profile_with_extension() as profile, Office(profile=profile, environment={"LC_ALL": locale}) as office:
        book = office.new()
        book.set("B2", [[1, 1], [2, 2], [4, 4]])
        book.set("E1", [[each] for each in given])
        book.range("E1:E7").NumberFormat = 3  # #,##0
        for new_x in "E1:E7", "E1:E7*1":
            found = array(book, "F1:F7", f'=LSQ_PREDICT({new_x};B2:C4;"origin")')
            assert found == [[approx(each, rel=1e-14, abs=0)] for each in given]


def test_a_label_that_looks_like_a_number_stays_a_label(book):
    book.set("E1", [["lot", "x", "y"], *([lot, x, x + len(lot)] for lot in ("1.5 b", "01", "1.50") for x in (1, 2, 4))])
    book.set("I1", [[3, "01"], [3, "1.50"]])
    assert array(book, "K1:K2", '=LSQ_PREDICT(I1:J2;E1:G10;;"x";"x";"x";"lot";"y";"y")') == [[approx(5)], [approx(7)]]


def test_an_array_that_a_setting_rounds_is_refused_and_cells_are_not(book):
    book.document.StandardDecimals = 2
    book.set("E2", 1 / 3)
    for given in "E2", "$Sheet1.E2:E3", "0.333333333333333":
        assert value(book, f"=LSQ_PREDICT({given};B2:C6)") == approx(SLOPE / 3 + INTERCEPT)
    [[error, sentence]] = array(book, "F2:G2", "=LSQ_PREDICT(E2:E3*1;B2:C6)")
    assert error == "#VALUE!" and "Limit decimals" in sentence
    book.document.StandardDecimals = -1
    book.recalculate()
    assert book.value("F2") == approx(SLOPE / 3 + INTERCEPT)


def test_an_array_that_the_data_outgrow_is_cut_off_as_calc_s_own_are_and_stays_right(book):
    book.set("E1", [["lot", "x", "y"], *([lot, x, y] for lot in "ab" for x, y in TEXTBOOK)])
    book.enter("I1:J3", '=LSQ_FIT(E1:G30;;"by";"lot")', array=True)
    book.set("E2", [["c", x, 2 * y] for x, y in TEXTBOOK])
    book.set("E12", [["a", x, y] for x, y in TEXTBOOK])
    assert book.values("I2:J4") == [["c", approx(2 * SLOPE)], ["b", approx(SLOPE)], ["", ""]]
    for rows in 2, 7:
        ours = array(book, f"L1:L{rows}", "=LSQ_PREDICT(B2:B6;B2:C6)")
        theirs = array(book, f"M1:M{rows}", "=TREND(C2:C6;B2:B6)")
        assert ours == [[cell if isinstance(cell, str) else approx(cell)] for [cell] in theirs]
        book.clear(f"L1:M{rows}")


def test_trailing_options_after_an_empty_place(book):
    [[y, lower, upper]] = array(book, "E2:G2", '=LSQ_PREDICT(30;B2:C6;;"limits";TRUE();"level";0.9)')
    reach = value(book, "=TINV(0.1;3)*STEYX(C2:C6;B2:B6)*SQRT(1+1/5+(30-AVERAGE(B2:B6))^2/DEVSQ(B2:B6))")
    assert [lower, upper] == approx([y - reach, y + reach])


def test_ranges_as_options(book):
    book.set("E2", [[1], [1], [1], [1], [2]])
    twice_the_last = statistics.linear_regression(*zip(*TEXTBOOK, TEXTBOOK[-1], strict=True))
    assert value(book, '=LSQ_STAT("slope";C2:C6;"line";"x";B2:B6;"weights";E2:E6)') == approx(twice_the_last.slope)


def test_a_range_as_an_option_does_not_shape_an_array_result(book):
    apart = array(book, "E1:K12", '=LSQ_FIT(C2:C6;"line";"level";0.9;"x";B2:B6)')
    assert apart == array(book, "M1:S12", '=LSQ_FIT(B2:C6;"line";"level";0.9)')


def test_a_blank_cell_as_the_model_means_the_default(book):
    assert value(book, '=LSQ_STAT("slope";B2:C6;H1)') == approx(SLOPE)


def test_whole_columns_follow_a_new_row(book):
    book.enter("E1", '=LSQ_STAT("n";B:C)')
    assert book.value("E1") == 5
    book.set("B9", [[30, 25]])
    assert book.value("E1") == 6
    book.set("C10", 1)  # A y with no x yet.
    assert value(book, '=LSQ_STAT("n";C:C;;"x";B:B)') == 6


@pytest.mark.parametrize("suffix", [".ods", ".xlsx"])
def test_every_function_follows_an_edit_and_survives_saving(calc, book, tmp_path, suffix):
    formulas = {
        "E2:F4": "=LSQ_FIT(B2:C6)",
        "E6:M13": "=LSQ_TABLE(B2:C6)",
        "E15": '=LSQ_STAT("rss";B2:C6)',
        "E16": "=LSQ_PREDICT(30;B2:C6)",
        "E17": "=LSQ_INVERSE(10;B2:C6)",
        "E19:K21": '=LSQ_COMPARE(B2:C6;"line; origin")',
    }
    assert {formula[1:].partition("(")[0] for formula in formulas.values()} == set(REGISTRY)
    for place, formula in formulas.items():
        book.enter(place, formula, array=":" in place)

    def check(book):
        x, y = zip(*book.values("B2:C6"), strict=True)
        slope, intercept = statistics.linear_regression(x, y)
        rss = sum((b - slope * a - intercept) ** 2 for a, b in zip(x, y, strict=True))
        assert book.value("F4") == approx(slope)
        assert next(row for row in book.values("E6:M13") if row[0] == "Totals")[5] == approx(rss)
        assert book.column("E15:E17") == approx([rss, 30 * slope + intercept, (10 - intercept) / slope])
        assert approx(rss) in next(row for row in book.values("E19:K21") if "line" in row)

    check(book)
    book.set("C3", 9)
    check(book)
    with calc.open(book.save(tmp_path / f"saved{suffix}")) as reopened:
        check(reopened)
        reopened.set("C5", 11)
        check(reopened)


def test_the_name_in_saved_files_is_for_ever(book, tmp_path):
    book.enter("E2", "=LSQ_FIT(B2:C6)")
    with zipfile.ZipFile(book.save(tmp_path / "saved.ods")) as saved:
        assert "of:=ORG.LSQSHEET.FUNCTIONS.LSQ_FIT([.B2:.C6])" in saved.read("content.xml").decode()


def test_failures_are_real_errors(book):
    [[error, sentence]] = array(book, "E2:F2", '=LSQ_FIT(B2:C6;"a*LOG(x)")')
    assert isinstance(error, ErrorValue) and error == "#VALUE!" and "LN" in sentence
    assert value(book, '=IFERROR(LSQ_FIT(B2:C6;"a*LOG(x)");"caught")') == "caught"
    assert value(book, '=LSQ_STAT("nothing";B2:C6)') == "#NAME?"
    assert value(book, '=ISERROR(LSQ_STAT("nothing";B2:C6))') == 1
    book.set("H2", [[10], [-10]])
    found, missing = array(book, "I2:I3", '=LSQ_INVERSE(H2:H3;B2:C6;"exponential")')
    assert isinstance(found[0], float) and missing == ["#N/A"]
    assert value(book, "=ISNA(I3)") == 1


def test_an_error_among_the_data_is_named_by_its_cell_and_na_is_a_gap(book):
    book.enter("C4", "=1/0")
    [[_, sentence]] = array(book, "E2:F2", "=LSQ_FIT(B2:C6)")
    assert "C4" in sentence and "#DIV/0!" in sentence
    book.enter("C4", "=NA()")
    assert value(book, '=LSQ_STAT("n";B2:C6)') == 4


def test_a_column_of_true_and_false_is_not_taken_for_y(book):
    for row in range(2, 7):
        book.range(f"D{row}").FormulaLocal = "TRUE" if row % 2 else "FALSE"
    [[_, sentence]] = array(book, "F1:G1", "=LSQ_FIT(B2:D6)")
    assert "may sort the rows into groups" in sentence and '"y", "C"' in sentence


def test_data_at_the_end_of_a_long_chain_of_formulas(book):
    """Calc works such cells out while the function is fetching them, and breaks off deep recursion to start again."""
    book.set("E1", [[0.0], *[[None]] * 2998, [1.0]])
    book.range("E1:F2999").setFormulaArray([[f"=E{row + 1}+1", f"=3*E{row}+$C$2"] for row in range(1, 3000)])
    book.enter("A1", '=LSQ_STAT("intercept";E1:F2999)')
    book.set("C2", 11)
    book.set("E3000", 5)
    assert book.value("A1") == approx(11)


@pytest.mark.parametrize("seed", range(5))
def test_random_lines_agree_with_calcs_own_functions(book, seed):
    draw = random.Random(seed)
    size, scale = draw.randint(3, 200), 10.0 ** draw.randint(-9, 9)
    book.set("E1", [[draw.gauss(5, 2) * scale, draw.gauss(0, 1) / math.sqrt(scale)] for _ in range(size)])
    for ours, theirs in (("slope", "SLOPE"), ("intercept", "INTERCEPT"), ("r2", "RSQ")):
        expected = value(book, f"={theirs}(F1:F{size};E1:E{size})")
        assert value(book, f'=LSQ_STAT("{ours}";E1:F{size})') == approx(expected, rel=1e-9, abs=0)


@pytest.mark.parametrize("function", REGISTRY.values(), ids=REGISTRY)
def test_the_function_wizard_has_the_registrys_help(calc, function):
    described = calc.service("com.sun.star.sheet.FunctionDescriptions").getByName(function.name)
    entry = {each.Name: each.Value for each in described}
    assert entry["Description"] == function.summary
    expected = [(argument.name.replace("_", " "), argument.help) for argument in function.arguments]
    shown = [(argument.Name, argument.Description) for argument in entry["Arguments"][: len(expected) + 1]]
    assert shown == [*expected, ("name", OPTIONS_HELP)]
