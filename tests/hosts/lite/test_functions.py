"""main.py, read back from the built workbook, gives in Pyodide what the functions give here."""

import math
import re
from datetime import date, timedelta

import numpy as np
import pytest

from lsqsheet.fitting import PRESETS
from lsqsheet.functions import REGISTRY, CellError
from tests.hosts.lite.runtimes import Error, started
from tests.support.examples import (
    INTERCEPT,
    PASTA_CURVE,
    PASTA_X,
    PASTA_Y,
    RSS,
    SLOPE,
    TEXTBOOK,
)
from tests.support.reference import problem, worst_digits
from tests.support.shared import each_shared

NUMBER = re.compile(r"(\d+\.?\d*(?:[eE][-+]?\d+)?)")
PASTA = [
    ["#", "Water volume", "Rating"],
    *([row, f"{x} ml", y] for row, (x, y) in enumerate(zip(PASTA_X, PASTA_Y, strict=True), 1)),
]
# Treloar's rates of an enzyme with and without puromycin, as Bates and Watts (1988) print them.
_DOSES = [dose for dose in (0.02, 0.06, 0.11, 0.22, 0.56, 1.1) for _ in range(2)]
_RATES = {
    "treated": (76, 47, 97, 107, 123, 139, 159, 152, 191, 201, 207, 200),
    "untreated": (67, 51, 84, 86, 98, 115, 131, 124, 144, 158, 160),
}
PUROMYCIN = [
    ["state", "conc", "rate"],
    *([state, *point] for state, rates in _RATES.items() for point in zip(_DOSES, rates, strict=False)),
]


@pytest.fixture(scope="module", params=["this Python", "Pyodide", "Lite's Python and numpy"])
def lite(request, main, tmp_path_factory):
    with started(request.param, tmp_path_factory.mktemp("unpacked")) as lite:
        lite.load(main)
        yield lite


def same(cell, native):
    """But for the last digits, which differ with each build of numpy. So do figures that are only rounding."""
    if isinstance(native, str):
        ours, theirs = NUMBER.split(str(cell)), NUMBER.split(native)
        numbers = zip(map(float, ours[1::2]), map(float, theirs[1::2]), strict=False)
        alike = ours[::2] == theirs[::2] and all(same(*pair) for pair in numbers)
        return alike and isinstance(cell, Error) == isinstance(native, CellError)
    return not isinstance(cell, str) and math.isclose(cell, native, rel_tol=1e-7, abs_tol=1e-9)


def differences(rows, native):
    pairs = [pair for both in zip(rows, native, strict=True) for pair in zip(*both, strict=True)]
    return [pair for pair in pairs if not same(*pair)]


def agreed(lite, name, *arguments):
    rows, native = lite(name, *arguments), REGISTRY[name].call(*arguments)
    assert differences(rows, native if isinstance(native, list) else [[native]]) == []
    return rows


def all_six(lite, data, model, *options, x, y, statistic):
    results = {
        "LSQ_FIT": agreed(lite, "LSQ_FIT", data, model, *options),
        "LSQ_TABLE": agreed(lite, "LSQ_TABLE", data, model, None, *options),
        "LSQ_STAT": agreed(lite, "LSQ_STAT", statistic, data, model, *options),
        "LSQ_PREDICT": agreed(lite, "LSQ_PREDICT", x, data, model, *options),
        "LSQ_INVERSE": agreed(lite, "LSQ_INVERSE", y, data, model, *options),
        "LSQ_COMPARE": agreed(lite, "LSQ_COMPARE", data, model and f"{model}; line", *options),
    }
    assert results.keys() == REGISTRY.keys()
    return results


def test_the_textbook(lite):
    results = all_six(lite, TEXTBOOK, None, x=0, y=INTERCEPT + SLOPE, statistic="slope")
    assert results["LSQ_STAT"] == [[SLOPE]]
    assert [*results["LSQ_PREDICT"][0], *results["LSQ_INVERSE"][0]] == pytest.approx([INTERCEPT, 1])
    assert results["LSQ_TABLE"][-1][5] == pytest.approx(RSS)
    totals = agreed(lite, "LSQ_TABLE", TEXTBOOK, "y = 0.5x + 4.5", "y = x - 3")[-1]
    assert totals == ["Totals", 72, 62, 58.5, 3.5, 32.25, 57, 5, 41]


def test_the_pasta_table(lite):
    results = all_six(lite, PASTA, "a*b^x+c", x=[["2300 ml"], [2400]], y=100, statistic="b")
    assert results["LSQ_STAT"] == [[pytest.approx(PASTA_CURVE["b"], rel=1e-12)]]
    assert results["LSQ_INVERSE"] == [[pytest.approx(2292.34, abs=0.005)]]
    assert len(agreed(lite, "LSQ_COMPARE", PASTA)) > 5


@pytest.mark.parametrize("shared", [(), ("shared", "Km")], ids=["separate", "shared"])
def test_a_grouped_fit(lite, shared):
    results = all_six(lite, PUROMYCIN, "michaelis-menten", "by", "state", *shared, x=0.5, y=100, statistic="Km")
    assert [row[0] for row in results["LSQ_FIT"][1:3]] == ["treated", "untreated"]
    expected = [0.05797, 0.05797] if shared else [0.06412, 0.04771]
    assert [row[-1] for row in results["LSQ_STAT"]] == pytest.approx(expected, abs=1e-5)


@pytest.mark.parametrize("record", each_shared("reference/nist.json", "name"))
def test_nist_to_the_same_digits_as_here(lite, record):
    x, y = problem(record)
    columns = ["x"] if x.ndim == 1 else [f"x{place + 1}" for place in range(x.shape[1])]
    data = [[*columns, "y"], *np.column_stack([x, y]).tolist()]
    options = [*(each for column in columns for each in ("x", column)), "y", "y"]
    *new_x, new_y = data[len(data) // 2]
    if record["name"] == "Lanczos1":  # Its residuals are rounding errors, and so is all that is worked out from them.
        rows = lite("LSQ_FIT", data, record["model"], *options)
    else:
        rows = all_six(lite, data, record["model"], *options, x=[new_x], y=new_y, statistic="b1")["LSQ_FIT"]
    terms = {row[0]: row for row in rows if re.fullmatch(r"b\d+", row[0])}
    estimates = {f"b{place}": terms[name][1] for place, name in enumerate(sorted(terms, key=lambda b: int(b[1:])), 1)}
    assert worst_digits(record, estimates, "certified") >= (13 if record["kind"] == "linear" else 10)
    rss = pytest.approx(float(record["rss"]), rel=1e-9, abs=1e-24)
    assert lite("LSQ_STAT", "rss", data, record["model"], *options) == [[rss]]


@pytest.mark.parametrize(
    "options",
    [
        ("weights", "1/y^2"),
        ("sigma", "2%", "level", 0.99),
        ("sigma", 1, "sigma x", 10),
        ("robust", True),
        ("derive", "double = LN(2)/LN(b)"),
        ("fixed", [["c", 0]], "bounds", "a>0", "start", "b=1.002"),
        ("limits", True, "readings", 3, "notes", True),
    ],
    ids=lambda options: " ".join(options[::2]),
)
def test_options(lite, options):
    for name, *first in (("LSQ_FIT",), ("LSQ_PREDICT", 2300), ("LSQ_INVERSE", [[20, 40]])):
        assert not isinstance(agreed(lite, name, *first, PASTA, "a*b^x+c", *options)[0][0], Error)


def test_every_preset_and_a_category(lite):
    treated = [row[1:] for row in PUROMYCIN if row[0] != "untreated"]
    arguments = treated, [[name] for name in PRESETS]
    # Why a model is left out may differ: a search with no end to reach stops wherever rounding takes it.
    ranked, native = (
        [row for row in rows if row[1] != ""]
        for rows in (lite("LSQ_COMPARE", *arguments), REGISTRY["LSQ_COMPARE"].call(*arguments))
    )
    assert len(ranked) > 10 and differences(ranked, native) == []
    rows = agreed(lite, "LSQ_FIT", PUROMYCIN, "line", "x", "conc", "x", "state", "y", "rate")
    assert "state: untreated" in [row[0] for row in rows]


@pytest.mark.parametrize("case", each_shared("cases.json", "id"))
def test_untidy_tables(lite, case):
    agreed(lite, "LSQ_FIT", case["grid"])


def test_an_error_cell_is_refused_and_never_taken_for_a_gap(lite):
    ((value, sentence),) = lite("LSQ_FIT", [*TEXTBOOK, [30, Error("#DIV/0!")]])
    assert isinstance(value, Error) and value == "#VALUE!" and "Row 6, column 2" in sentence and "#DIV/0!" in sentence
    assert "#NAME?" in lite("LSQ_FIT", TEXTBOOK, Error("#NAME?"))[0][1]
    assert "#REF!" in lite("LSQ_FIT", TEXTBOOK, None, "weights", Error("#REF!"))[0][1]


def test_results_that_are_errors(lite):
    found = [lite("LSQ_STAT", "colour", TEXTBOOK)[0][0], lite("LSQ_INVERSE", -5, TEXTBOOK, "exponential")[0][0]]
    assert found == ["#NAME?", "#N/A"] and all(isinstance(cell, Error) for cell in found)


def test_gaps_leave_their_rows_out(lite):
    data = [[None, None], *TEXTBOOK, [26, None], [27, ""], [28, Error("#N/A")], [None, None]]
    assert lite("LSQ_STAT", "slope", data) == [[SLOPE]]
    assert lite("LSQ_PREDICT", [[0], [None]], data) == [[pytest.approx(INTERCEPT)], [""]]


def test_a_row_and_a_column_keep_their_shapes(lite):
    assert np.shape(lite("LSQ_PREDICT", [[1, 2, 3]], TEXTBOOK)) == (1, 3)
    assert np.shape(lite("LSQ_PREDICT", [[1], [2], [3]], TEXTBOOK)) == (3, 1)
    xs, ys = ([[point[place]] for point in TEXTBOOK] for place in range(2))
    assert lite("LSQ_STAT", "slope", ys, None, "x", xs) == [[SLOPE]]


def test_omitted_and_trailing_options(lite):
    assert lite("LSQ_STAT", "slope", TEXTBOOK, None, *[None] * 22, "fixed", "intercept=0") == [[1099 / 1320]]
    assert "one has no value" in lite("LSQ_FIT", TEXTBOOK, None, "robust")[0][1]
    assert "stands where a model belongs" in lite("LSQ_FIT", TEXTBOOK, "weights", "1/x")[0][1]
    assert "no data" in lite("LSQ_FIT", [[None]])[0][1]


def test_dates_come_as_numbers_and_fit_as_dates_do(lite):
    new_year = date(2027, 1, 1)
    dated = [[new_year + timedelta(x), y] for x, y in TEXTBOOK]
    bare = [[(day - date(1899, 12, 30)).days, y] for day, y in dated]
    assert lite("LSQ_PREDICT", bare[0][0] - 3, bare) == [[pytest.approx(INTERCEPT)]]
    for name in ("a", "b"):
        assert same(lite("LSQ_STAT", name, bare, "a*b^x")[0][0], REGISTRY["LSQ_STAT"].call(name, dated, "a*b^x"))


def test_dates_in_text_never_meet_the_workbook_s_own_which_may_count_from_1904(lite):
    written = [[f"2027-01-{x:02.0f}", y] for x, y in TEXTBOOK]
    real = [[(date(2026, 12, 31) - date(1904, 1, 1)).days + x, y] for x, y in TEXTBOOK]
    for call in (
        ("LSQ_PREDICT", "2026-12-31", real),
        ("LSQ_PREDICT", real[0][0], written),
        ("LSQ_INVERSE", 10, written),
        ("LSQ_STAT", "slope", [*real[:3], *written[3:]]),
    ):
        [[error, sentence]] = lite(*call)
        assert error == "#VALUE!" and "1904" in sentence
    assert lite("LSQ_PREDICT", "2026-12-31", written) == [[pytest.approx(INTERCEPT)]]
    sales = [["x", "Jan 2027"], *([x, 30_000 + y] for x, y in TEXTBOOK)]
    assert lite("LSQ_PREDICT", 0, sales) == [[pytest.approx(30_000 + INTERCEPT)]]
