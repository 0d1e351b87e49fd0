"""The six functions as plain callables. The places of their cells are pinned, as saved workbooks point at them."""

import random

import pytest

from lsqsheet.analysis.options import OPTIONS
from lsqsheet.functions import (
    LSQ_COMPARE,
    LSQ_FIT,
    LSQ_INVERSE,
    LSQ_PREDICT,
    LSQ_STAT,
    LSQ_TABLE,
    OPTIONS_HELP,
    REGISTRY,
    CellError,
)
from tests.support.examples import INTERCEPT, PASTA_CURVE, PASTA_X, PASTA_Y, SLOPE, TEXTBOOK, TEXTBOOK_X, TEXTBOOK_Y

PASTA = [["#", "Water volume", "Rating"], *([n + 1, f"{x} ml", PASTA_Y[n]] for n, x in enumerate(PASTA_X))]


def column(values):
    return [[value] for value in values]


def test_names_and_argument_order():
    assert [function.signature for function in REGISTRY.values()] == [
        "LSQ_FIT(data, [model], [name, value]…)",
        "LSQ_TABLE(data, [model], [versus], [name, value]…)",
        "LSQ_STAT(name, data, [model], [name, value]…)",
        "LSQ_PREDICT(new_x, data, [model], [name, value]…)",
        "LSQ_INVERSE(new_y, data, [model], [name, value]…)",
        "LSQ_COMPARE(data, [models], [name, value]…)",
    ]
    texts = [text for each in REGISTRY.values() for text in (each.summary, *(item.help for item in each.arguments))]
    assert max(map(len, [*texts, OPTIONS_HELP])) < 256  # Excel's limit.


def test_the_layout_of_a_fit():
    rows = LSQ_FIT(TEXTBOOK)
    assert [row[0] for row in rows[:21]] == [
        "y = 0.7281073446*x + 1.915254237",
        *("term", "slope", "intercept"),
        *("n", "df", "RSS", "root RSS", "RMSE", "residual SD", "R²", "adjusted R²", "AICc", "F", "p of F"),
        *("x column", "y column"),
        *("source", "regression", "residual", "total"),
    ]
    assert rows[1] == ["term", "estimate", "standard error", "lower 95%", "upper 95%", "t", "p"]
    assert [row[1] for row in rows[2:7]] == [SLOPE, INTERCEPT, 5, 3, pytest.approx(15.0642655367)]
    assert {len(row) for row in rows} == {7}


def test_the_pasta_table_fits_as_it_is():
    rows = LSQ_FIT(PASTA, "a*b^x+c")
    assert {row[0]: row[1] for row in rows[2:5]} == pytest.approx(PASTA_CURVE, rel=1e-10)
    assert [row[:2] for row in rows[14:18]] == [
        ["F", ""],
        ["p of F", ""],
        ["x column", "Water volume"],
        ["y column", "Rating"],
    ]


def test_the_textbook_table():
    headers, *rows = LSQ_TABLE(TEXTBOOK, "y=.5x + 4.5", "y=x – 3")
    assert headers[1:4] == ["observed x", "observed y", "expected, y = 0.5*x + 4.5"]
    assert rows[1] == ["row 2", 10, 7, 9.5, -2.5, 6.25, 7, 0, 0]
    assert rows[5:] == [["Totals", 72, 62, 58.5, 3.5, 32.25, 57, 5, 41]]


def test_a_weighted_table_totals_the_weighted_squares():
    headers, *_, totals = LSQ_TABLE(TEXTBOOK, "0.5x + 4.5", None, "weights", column([1, 2, 1, 1, 4]))
    assert (headers[9], totals[5], totals[9]) == ("weight", 2 * 6.25 + 1 + 4 * 25, 9)


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("slope", SLOPE),
        ("Intercept", INTERCEPT),
        ("RSS", 15.0642655367),
        ("rmse", (15.0642655367 / 5) ** 0.5),
        ("root RSS", 15.0642655367**0.5),
        ("r2", 1 - 15.0642655367 / 165.2),
        ("R²", 1 - 15.0642655367 / 165.2),
        ("n", 5),
        ("se slope", (15.0642655367 / 3 / 283.2) ** 0.5),
        ("slope_se", (15.0642655367 / 3 / 283.2) ** 0.5),
        ("equation", "y = 0.7281073446*x + 1.915254237"),
        ("nonsense", CellError.NAME),
    ],
)
def test_one_value(name, value):
    assert LSQ_STAT(name, TEXTBOOK) == pytest.approx(value)


def test_a_value_that_does_not_exist_is_not_available():
    assert LSQ_STAT("se slope", TEXTBOOK[:2]) is CellError.NA
    assert LSQ_STAT("f", PASTA, "exponential") is CellError.NA


def test_predictions_keep_the_shape_of_what_was_asked():
    at = [SLOPE * x + INTERCEPT for x in (1, 30)]
    assert LSQ_PREDICT(30, TEXTBOOK) == [[pytest.approx(at[1])]]
    assert LSQ_PREDICT([[1, 30]], TEXTBOOK) == [pytest.approx(at)]
    assert LSQ_PREDICT(column([1, None, "30"]), TEXTBOOK) == [[pytest.approx(at[0])], [""], [pytest.approx(at[1])]]
    ((y, lower, upper, note),) = LSQ_PREDICT(30, TEXTBOOK, "", "limits", True, "notes", 1.0)
    margin = 3.182446305 * (15.0642655367 / 3 * (1 + 1 / 5 + (30 - 14.4) ** 2 / 283.2)) ** 0.5
    assert (lower, upper, note) == (pytest.approx(y - margin), pytest.approx(y + margin), "extrapolated")
    assert lower < LSQ_PREDICT(30, TEXTBOOK, None, "limits", "mean")[0][1]
    assert len(LSQ_PREDICT([[1, 30]], TEXTBOOK, None, "limits", True)) == 3


def test_predictions_with_several_predictors():
    data = [["a", "b", "y"], *([a, b, 1 + 2 * a + 3 * b] for a, b in [(1, 5), (2, 3), (4, 4), (7, 1)])]
    assert LSQ_PREDICT([[10, 20], [0, 0]], data) == [[81], [1]]
    assert LSQ_PREDICT([[10], [20]], data) == [[81]]
    assert LSQ_INVERSE(3, data) == [[CellError.VALUE]]


def test_inverses():
    found, missing = LSQ_INVERSE(column([100, -5]), PASTA, "a*b^x+c")
    assert found == [pytest.approx(2292.34, abs=0.005)] and missing[0] is CellError.NA


def test_compare_puts_an_exponential_first():
    assert LSQ_COMPARE(PASTA)[1][0] == "exponential"
    for models in ("line; POWER(b, x)*a + c", column(["line", None, "POWER(b, x)*a + c"])):
        rows = LSQ_COMPARE(PASTA, models)
        assert [row[2] for row in rows[1:]] == pytest.approx([41.4732568552554, 1603.79428965])


def test_models_can_name_different_columns():
    data = [["t", "u", "v", "z"], *([t, t * 7 % 5, t * t, 2 * t + t * 7 % 5 + t % 2] for t in range(9))]
    assert [row[0] for row in LSQ_COMPARE(data, "a*t+b; a*u+b; a*t+b*u+c")[1:4]] == ["a*t+b*u+c", "a*t+b", "a*u+b"]
    assert LSQ_TABLE(data, "a*t+b", "a*u+b")[0][1:4] == ["t", "u", "z"]


def test_options_take_ranges_and_text():
    x, y = column(TEXTBOOK_X), column(TEXTBOOK_Y)
    assert LSQ_STAT("slope", y, "line", "X", x) == SLOPE
    for fixed in ("intercept = 0", [["intercept", 0.0]], [["intercept"], [0.0]]):
        assert LSQ_STAT("slope", TEXTBOOK, None, "fixed", fixed) == 1099 / 1320
    assert LSQ_STAT("intercept", TEXTBOOK, None, "bounds", "-1 <= intercept <= 1, slope>0") == 1
    assert {LSQ_FIT(TEXTBOOK, None, "level", level)[1][3] for level in (0.99, 99, "99%")} == {"lower 99%"}


@pytest.mark.parametrize(
    ("arguments", "mentions"),
    [
        ((column(TEXTBOOK_Y), column(TEXTBOOK_X)), '=LSQ_FIT(C2:C9, "line", "x", A2:A9)'),
        ((TEXTBOOK, "line", "wieghts", "1/x"), 'did you mean "weights"'),
        ((TEXTBOOK, "line", "weights"), "pairs"),
        ((TEXTBOOK, "weights", "1/x"), "where a model belongs"),
        ((TEXTBOOK, CellError.NAME), "double quotes"),
        ((TEXTBOOK, "line", "fixed", "slope"), "a=1"),
        ((TEXTBOOK, "line", "bounds", "1<slope>2"), "0<a<5"),
        ((TEXTBOOK, "line", "level", 2), "between 0 and 1"),
        ((TEXTBOOK, "line", "limits", "maybe"), "TRUE or FALSE"),
        ((TEXTBOOK, "a*LN(x-10)"), "row 1"),
    ],
)
def test_a_failure_is_an_error_value_and_a_sentence(arguments, mentions):
    ((error, sentence),) = LSQ_FIT(*arguments)
    assert error is CellError.VALUE and mentions in sentence


def test_random_arguments_never_raise():
    values = [None, "", 0, 1.0, 0.9, True, "x", "y", "line", "a*x", "1/x", "a=1", CellError.NA, [], [[]], [[1, 2]]]
    values += [TEXTBOOK, TEXTBOOK, column(TEXTBOOK_X), [["a"], ["b"]], float("nan"), 1e308, "slope", *OPTIONS]
    generator = random.Random(3)
    for _ in range(4000):
        function = generator.choice(list(REGISTRY.values()))
        arguments = [
            TEXTBOOK
            if each.name == "data" and generator.random() < 0.8
            else generator.choice([*values, "line", "line"])
            for each in function.arguments
        ]
        for _ in range(generator.randint(0, 2)):
            arguments += [generator.choice(list(OPTIONS)), generator.choice(values)]
        result = function.call(*arguments)
        if isinstance(result, list):
            assert len({len(row) for row in result}) == 1 and result[0], arguments
            assert all(cell == cell for row in result for cell in row), arguments


def test_every_bound_holds_when_a_parameter_has_several():
    for bounds in ("slope>5, slope>0", "Slope>5, slope<9", "slope>0; slope>5"):
        assert LSQ_STAT("slope", TEXTBOOK, "line", "bounds", bounds) == 5


@pytest.mark.parametrize(
    ("option", "value"),
    [("fixed", "slope=5, slope=1"), ("start", "slope=5, Slope=1"), ("derive", "h = 1/slope; h = 2*slope")],
)
def test_two_values_for_one_name_are_refused(option, value):
    assert "is given twice" in LSQ_FIT(TEXTBOOK, "line", option, value)[0][1]


@pytest.mark.parametrize(
    ("option", "cells", "text"),
    [
        ("skip", [[2.0], [3.0]], "2, 3"),
        ("missing", [[7.0, 13.0]], "7; 13"),
        ("missing", [["n.d."], [13.0]], "n.d.; 13"),
        ("bounds", [["slope>1", "intercept<0"]], "slope>1, intercept<0"),
        ("derive", [["1/slope", "2*slope"]], "1/slope; 2*slope"),
        ("derive", [["run", "1/slope"], ["twice", "2*slope"]], "run = 1/slope; twice = 2*slope"),
    ],
)
def test_a_range_of_values_says_what_their_list_does(option, cells, text):
    expected = LSQ_FIT(TEXTBOOK, "line", option, text)
    assert LSQ_FIT(TEXTBOOK, "line", option, cells) == expected != LSQ_FIT(TEXTBOOK)
    assert expected[0][0] != CellError.VALUE
