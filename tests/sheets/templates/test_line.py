import numpy as np
import pytest
import statsmodels.api as sm
from numpy.testing import assert_allclose

import lsqsheet
from tests.support.sheets.templates import ROWS, assert_agrees, paste


def test_seeded_data_sets_match_python(opened):
    book = opened("line")
    for seed in range(24):
        random = np.random.default_rng(seed)
        count = random.integers(3, ROWS + 1)
        start, step = [(0, 1), (1990, 1), (45000, 7), (-5e-9, 1e-9), (1.7e9, 3600), (-1e12, 1e11)][seed % 6]
        steps = random.integers(0, 40, count) + np.arange(count)
        y = (random.normal() * steps + random.normal(size=count) + 50 * random.normal()) * 10.0 ** random.integers(
            -20, 20
        )
        paste(book, start + step * steps, y)
        assert_agrees(book, lsqsheet.fit(start + step * steps, y))


def test_the_sample_gives_the_textbook_tables(opened):
    book = opened("line")
    book.set("your_slope", 0.5)
    book.set("your_intercept", 4.5)
    assert_allclose([book.value("p_slope"), book.value("p_intercept")], [1031 / 1416, 113 / 59], rtol=1e-13)
    assert_allclose(book.values("Residuals!B16:I16")[0], [72, 62, 62, 0, 15.0642655367, 58.5, 3.5, 32.25], atol=1e-9)
    assert list(book.values("Residuals!G19:I19")[0]) == [9.5, -2.5, 6.25]
    assert book.value("Residuals!B12") == "The best line is better: its squares total 15.0643, against 32.25."
    assert_allclose(book.values("Working!B18:H18")[0], [72, 62, 1320, 1099, 62, 0, 15.0642655367], atol=1e-9)
    assert [row[0] for row in book.values("Working!D9:D10")] == ["5b + 72m = 62", "72b + 1320m = 1099"]


def test_your_line_starts_through_the_end_points_and_needs_two_numbers(opened):
    book = opened("line")
    paste(book, [9, 1, 5, 1], [20, 3, 2, 5])
    assert [book.value("your_slope"), book.value("your_intercept")] == [2, 2]
    book.set("your_slope", None)
    assert book.value("Residuals!B12").startswith("Type a number")
    assert list(book.values("Residuals!G18:I18")[0]) == [""] * 3


def test_errors_limits_and_predictions_match_statsmodels(opened):
    book, x, y = opened("line"), [3, 10, 15, 19, 25], [6, 7, 13, 14, 22]
    peer = sm.OLS(y, sm.add_constant(x)).fit()
    terms = np.column_stack([peer.params, peer.bse, peer.conf_int()])[::-1]
    assert_allclose(book.values("Residuals!B9:E10"), terms, rtol=1e-9)
    assert_allclose(np.ravel(book.values("Residuals!I9:I11")), [peer.ssr, peer.rsquared, peer.scale**0.5], rtol=1e-9)
    frame = peer.get_prediction([1, 20]).summary_frame()[["mean", "obs_ci_lower", "obs_ci_upper"]]
    assert_allclose(book.values("Predict!B7:D7"), frame, rtol=1e-9)
    limits = lsqsheet.fit(x, y).inverse_limits([10])
    assert_allclose(book.values("Predict!G7:I7")[0], np.ravel([limits.value, limits.lower, limits.upper]), rtol=1e-9)


def test_a_prediction_says_when_it_is_beyond_the_data_or_has_no_answer(opened):
    book = opened("line")
    assert "beyond" not in book.value("Predict!A17")
    book.set("Predict!A8", [[26], ["lots"]])
    assert "beyond the data" in book.value("Predict!A17")
    assert list(book.values("Predict!B9:D9")[0]) == ["not a number", "", ""]
    paste(book, [1, 2, 3], [0.1, 0.1, 0.1])
    assert [book.value(place) for place in ("p_slope", "Residuals!I10", "Predict!G7")] == [0, "", "no such x"]


def test_two_points_have_a_line_but_no_errors(opened):
    book = opened("line")
    paste(book, [1, 3], [2, 8])
    assert list(book.values("Residuals!B9:E9")[0]) == [pytest.approx(3), "", "", ""]
    assert "no standard errors" in book.value("Residuals!B6")
