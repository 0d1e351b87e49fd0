import numpy as np
import pytest
import statsmodels.api as sm
from numpy.testing import assert_allclose
from scipy import stats

import lsqsheet
from tests.support.shared import shared_json
from tests.support.sheets.templates import ROWS, assert_agrees, paste


def test_seeded_data_sets_match_python(opened):
    book = opened("calibration")
    for seed in range(21):
        random, power = np.random.default_rng(seed), seed % 3
        x = np.repeat(np.geomspace(1, 10 ** random.uniform(1, 5), 7), 1 + seed % 4) * 10.0 ** random.integers(-12, 6)
        y = (x / x[0] * random.normal(1, 0.03, len(x)) + 0.3) * random.choice([-2e5, 0.01, 40])
        paste(book, x, y)
        book.set("fit_weights", ["1", "1/x", "1/x^2"][power])
        book.set("Unknowns!B2", y.mean())
        fit = lsqsheet.fit(x, y, weights=["1", "1/x", "1/x^2"][power] if power else None)
        assert_agrees(book, fit)
        assert_allclose(book.value("Standards!F15"), fit.rss, rtol=1e-8)
        limits = fit.inverse_limits([y.mean()])
        assert_allclose(
            book.values("Results!C7:E7")[0], np.ravel([limits.value, limits.lower, limits.upper]), rtol=1e-8
        )


def test_the_reference_calibration(opened):
    case = next(case for case in shared_json("cases.json") if case["id"] == "weighted-calibration")
    book, expected, (x, y) = opened("calibration"), case["expect"], np.transpose(case["grid"][1:])
    paste(book, x, y)
    book.set("fit_weights", "1/x^2")
    book.set("Unknowns!B2", [[float(reading)] for reading in case["args"][3::2]])
    terms = [[expected[kind][name] for kind in ("estimates", "standard_errors")] for name in ("slope", "intercept")]
    assert_allclose(book.values("Standards!B9:C10"), terms, rtol=1e-10)
    assert_allclose(book.value("fit_rss"), expected["rss"], rtol=1e-10)
    inverses = [[found["x"], found["lower"], found["upper"]] for found in expected["inverses"]]
    assert_allclose(book.values("Results!C7:E10"), inverses, rtol=1e-10)
    assert [row[0] for row in book.values("Results!F7:F11")] == ["in range"] * 3 + ["above range", ""]
    back = (y - expected["estimates"]["intercept"]) / expected["estimates"]["slope"]
    assert_allclose(book.values("Standards!G17:H24"), np.column_stack([back, back / x - 1]), rtol=1e-9)


def test_a_standard_beyond_the_tolerance_is_marked_and_a_blank_has_no_percentage(opened):
    book = opened("calibration")
    paste(book, [0, 1, 10, 100], [0, 1.5, 10, 100])
    assert [row[0] for row in book.values("Standards!I17:I20")] == ["", "outside", "within", "within"]


@pytest.mark.parametrize("spelling", [1, "1", "1/X", "1 / x²"])
def test_weights_may_be_typed_loosely(opened, spelling):
    book = opened("calibration")
    book.set("fit_weights", spelling)
    assert book.value("Standards!J17") == {"1/X": 0.5, "1 / x²": 0.25}.get(spelling, 1)


@pytest.mark.parametrize(
    ("x", "y", "weights", "words"),
    [
        ([1, 0, 2], [1, 0, 2], "1/x^2", "Data!B3 is 0, which has no positive weight of 1/x^2"),
        ([1, 2, -3], [1, 2, 3], "1/x", "Data!B4 is -3"),
        ([1, 2, 3], [1, 2, 4], "1/z", "must be 1, 1/x, 1/x^2"),
        ([1, 2, 3], [1, 2, 4], None, "must be 1, 1/x, 1/x^2"),
        ([0, 1, 2], [0, 1.1, 1.9], "1/y^2", "too near zero"),
        ([1, 2, 3], [-1, -2, -4], "1/y", "Data!C2 is -1"),
        ([1, 2, 3], [5, 5, 5], "1", "do not change"),
        ([1, 2, 3], [1, 2, 1], "1", "do not change"),
    ],
)
def test_a_calibration_that_cannot_be_used_reads_nothing_back(opened, x, y, weights, words):
    book = opened("calibration")
    paste(book, x, y)
    book.set("fit_weights", weights)
    assert words in book.value("fit_status")
    assert book.value("Results!B3") == book.value("fit_status")
    assert list(book.values("Results!C7:F7")[0]) == [""] * 4


def test_each_unknown_gets_its_own_flag(opened):
    book = opened("calibration")
    book.set("fit_weights", "1/x")
    book.set("Unknowns!A2", [["low", -0.5], ["text", "<LOD"], ["none", None], [None, "0.418"]])
    low, text, none, quoted = book.values("Results!A7:F10")
    assert low[2] < 0
    assert list(low[3:]) == ["", "", "below range"]
    assert list(text) == ["text", "", "", "", "", "not a number"]
    assert list(none) == ["none", *[""] * 5]
    assert [quoted[0], quoted[1], quoted[5]] == ["row 4", 0.418, "in range"]
    book.set(f"Unknowns!B{ROWS + 2}", 0.5)
    assert "Too many rows" in book.value("Results!B3")


def test_unknowns_survive_inserting_and_deleting_rows(in_calc):
    book = in_calc("calibration")
    book.set("Unknowns!A2", [["Sample A", 0.094], ["B", 0.418], ["C", 0.873], ["D", 1.42]])
    before = book.values("Results!A7:F10")
    book.delete_rows("Unknowns", 2)
    book.insert_rows("Unknowns", 3)
    book.set("Unknowns!A3", [["Sample A", 0.094]])
    assert book.values("Results!A7:F10") == [pytest.approx(before[index]) for index in (1, 0, 2, 3)]


X = np.array([1.0, 2, 5, 10, 20, 50])
READINGS = (0.3 + 2 * X[:, None]) * np.random.default_rng(3).normal(1, 0.08, (6, 4))


@pytest.mark.parametrize("count", [2, 3, 4])
def test_readings_side_by_side_are_each_a_point(opened, count):
    book, table = opened("calibration"), np.column_stack([X, READINGS[:, :count]]).tolist()
    table[2][1] = None
    book.set("Data!B2", table)
    x, y = (np.delete(each, 2 * count) for each in (np.repeat(X, count), READINGS[:, :count].ravel()))
    assert_agrees(book, lsqsheet.fit(x, y))
    assert [row[0] for row in book.values("Standards!A17:A18")] == ["row 1", "row 1"]
    book.set(f"Data!B{ROWS // count + 2}", [[100, 200]])
    assert f"reads Data down to row {ROWS // count + 1}" in book.value("fit_status")


@pytest.mark.parametrize(
    ("heading", "beside"),
    [
        ("SD", READINGS[:, 2]),
        ("Avg.", READINGS[:, 2]),
        ("other", READINGS.std(axis=1)),
        ("other", READINGS[:, :2].mean(axis=1).round(2)),
    ],
)
def test_a_mean_or_a_spread_is_not_taken_for_a_reading(opened, heading, beside):
    book = opened("calibration")
    book.set("Data!B2", np.column_stack([X, READINGS[:, :2]]).tolist())
    for sheet, column, status in ("Unknowns", "D", "Results!B3"), ("Data", "E", "fit_status"):
        book.set(f"{sheet}!{chr(ord(column) - 2)}2", np.column_stack([READINGS[:, :2], beside]).tolist())
        book.set(f"{sheet}!{column}1", heading)
        assert book.value(status).startswith(f"Column {column} of {sheet} does not look like a repeat")
        assert book.value("Results!C7") == ""


@pytest.mark.parametrize(
    ("weights", "family"), [("1/y", sm.families.Poisson), ("1/y^2", sm.families.Gamma)], ids=["1/y", "1/y^2"]
)
@pytest.mark.filterwarnings("ignore:The Identity link")
def test_weights_in_y_are_from_the_fitted_line_as_in_a_generalised_linear_model(opened, weights, family):
    book, x, y = opened("calibration"), np.repeat(X, 4), READINGS.ravel()
    book.set("Data!B2", np.column_stack([X, READINGS]).tolist())
    book.set("fit_weights", weights)
    peer = sm.GLM(y, sm.add_constant(x), family(sm.families.links.Identity())).fit(tol=1e-15, scale="X2")
    assert_allclose(book.values("Standards!B9:C10"), np.column_stack([peer.params, peer.bse])[::-1], rtol=1e-7)
    assert book.value("fit_rss") == pytest.approx(peer.pearson_chi2)


def test_repeats_of_an_unknown_give_their_mean_their_cv_and_closer_limits(opened):
    book, x, y = opened("calibration"), np.repeat(X, 4), READINGS.ravel()
    book.set("Data!B2", np.column_stack([X, READINGS]).tolist())
    assert book.value("Results!A7") == ""  # The sample's unknowns went with its standards.
    book.set("Unknowns!B2", [[29, 33, 31]])
    peer = sm.OLS(y, sm.add_constant(x)).fit()
    found = (np.array([29, 33, 31]) - peer.params[0]) / peer.params[1]
    variance = peer.scale / 3 + peer.get_prediction([1, found.mean()]).var_pred_mean[0]
    margin = stats.t.ppf(0.975, peer.df_resid) * variance**0.5 / peer.params[1]
    row = book.values("Results!B7:H7")[0]
    assert_allclose(row[:4], [31, *(found.mean() + side * margin for side in (0, -1, 1))])
    assert list(row[4:]) == ["in range", 3, pytest.approx(found.std(ddof=1) / found.mean())]
