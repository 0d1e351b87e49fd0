import numpy as np
import pytest
import statsmodels.api as sm
from numpy.testing import assert_allclose

import lsqsheet
from lsqsheet.sheets.templates.multiple import SAMPLE
from tests.support.shared import shared_json
from tests.support.sheets.templates import ROWS, assert_agrees, paste, paste_rows


def test_seeded_predictors_match_python(opened):
    book = opened("multiple")
    for seed in range(20):
        random = np.random.default_rng(seed)
        count, width = random.integers(10, ROWS + 1), 2 + seed % 5
        x = random.normal(size=(count, 1)) + random.normal(size=(count, width)) * 10.0 ** -(seed % 4)
        y = x @ random.normal(size=width) + random.normal(size=count)
        x = (x + random.choice([0, 2000, 45000], width)) * 10.0 ** random.integers(-9, 9, width)
        book.clear(f"Data!D2:H{ROWS + 1}")
        paste(book, x, y)
        assert_agrees(book, lsqsheet.fit(x, y), ["p_intercept", *(f"p_x{term + 1}" for term in range(width))])


def test_seeded_polynomials_match_python(opened):
    book = opened("multiple")
    spacings = (
        np.linspace(-3, 5, 20),
        np.arange(1990.0, 2021),
        45000 + 7.0 * np.arange(40),
        np.geomspace(1e-6, 1e-3, 25),
    )
    for seed in range(20):
        random, degree, x = np.random.default_rng(seed), 2 + seed % 5, spacings[seed % 4]
        y = np.polyval(random.normal(size=degree + 1), (x - x[0]) / np.ptp(x)) + 0.01 * random.normal(size=len(x))
        paste(book, x, y)
        book.set("fit_degree", degree)
        fit = lsqsheet.fit(x, y, {2: "quadratic", 3: "cubic"}.get(degree, f"poly{degree}"))
        assert_agrees(book, fit)
        assert book.value("fit_origin") == fit.model.origin
        assert_allclose(book.value("Residuals!F19"), fit.rss, rtol=1e-8)
        errors = np.ravel(book.values(f"Residuals!C9:C{9 + degree}"))
        assert_allclose(errors, list(fit.standard_errors.values()), rtol=1e-8)


TABLE = np.random.default_rng(2).normal(size=(9, 3))


@pytest.mark.parametrize("place", range(3))
def test_y_is_the_column_whose_heading_is_chosen_and_is_never_guessed(opened, place):
    book, headings = opened("multiple"), ["Rain", "Sun", "Yield"]
    book.set("Data!B1", [headings, *TABLE.tolist()])
    assert book.value("fit_status").startswith("Which column is y?")
    assert book.value("p_intercept") == ""
    book.set("fit_y", headings[place].upper())
    assert_agrees(book, lsqsheet.fit(np.delete(TABLE, place, axis=1), TABLE[:, place]), ["p_intercept", "p_x1", "p_x2"])
    assert book.value("Residuals!B4").startswith(f"{headings.pop(place)} = ")
    assert [row[0] for row in book.values("Residuals!A10:A12")] == [*headings, ""]


@pytest.mark.parametrize(
    ("headings", "chosen", "words"),
    [(["a", "b", "c"], "Price", "No column of Data is headed “Price”"), (["a", "b", "b"], "b", "Two columns")],
)
def test_a_heading_that_names_no_single_column_is_refused(opened, headings, chosen, words):
    book = opened("multiple")
    book.set("Data!B1", [headings, *TABLE.tolist()])
    book.set("fit_y", chosen)
    assert words in book.value("fit_status")


def test_the_summary_matches_statsmodels(opened):
    book = opened("multiple")
    table = np.array(SAMPLE[1:])[:, [0, 3, 1, 2]]
    peer = sm.OLS(table[:, 1], sm.add_constant(table[:, [0, 2, 3]])).fit()
    assert [row[0] for row in book.values("Residuals!A9:A13")] == ["intercept", "Floor area", "Age", "Distance", ""]
    terms = np.column_stack([peer.params, peer.bse, peer.conf_int(), peer.pvalues])
    assert_allclose(book.values("Residuals!B9:F12"), terms, rtol=1e-8, atol=1e-15)
    figures = peer.ssr, peer.rsquared, peer.scale**0.5, peer.rsquared_adj, peer.fvalue, peer.f_pvalue
    assert_allclose(np.ravel(book.values("Residuals!I9:I14")), figures, rtol=1e-8, atol=1e-15)
    frame = peer.get_prediction([1, 100, 20, 1.5]).summary_frame()[["mean", "obs_ci_lower", "obs_ci_upper"]]
    assert_allclose(book.values("Predict!G7:I7"), frame, rtol=1e-9)
    assert "beyond" not in book.value("Predict!A17")
    book.set("Predict!A7", [[100, 60, None]])
    assert list(book.values("Predict!G7:I7")[0]) == ["incomplete", "", ""]
    assert "beyond the data" in book.value("Predict!A17")


def test_a_polynomial_in_years_is_labelled_in_order_and_can_be_retyped(in_calc):
    book, x = in_calc("multiple"), np.arange(2000.0, 2015)
    y = np.sin(x / 3)
    paste(book, x, y)
    book.set("Data!B1", [["x", "y"]])
    book.set("fit_degree", 4)
    assert book.column("Residuals!A9:A14") == ["intercept", "(x - 2000)", *(f"(x - 2000)^{n}" for n in (2, 3, 4)), ""]
    assert lsqsheet.fit(x, y, book.value("Residuals!B4")).rss == pytest.approx(book.value("fit_rss"), rel=1e-8)
    limits = lsqsheet.fit(x, y, "poly4").predict_limits([2016])
    book.set("Predict!A7", 2016)
    assert_allclose(book.values("Predict!G7:I7")[0], np.ravel([limits.value, limits.lower, limits.upper]))


@pytest.mark.parametrize("name", ["Longley", "Pontius", "Wampler1", "Wampler2", "Wampler3"])
def test_nist_sets(opened, name):
    case = next(case for case in shared_json("reference/nist.json") if case["name"] == name)
    book, certified = opened("multiple"), list(map(float, case["certified"]))
    paste(book, np.transpose(case["x"]), list(map(float, case["y"])))
    book.set("fit_degree", 1 if len(case["x"]) > 1 else len(certified) - 1)
    assert_allclose([book.value(f"p_c{term}") for term in range(len(certified))], certified, rtol=1e-8)


def test_an_empty_column_and_a_gap_drop_out(opened):
    book = opened("multiple")
    table = np.random.default_rng(1).normal(size=(9, 3))
    paste_rows(book, [(4, 4, None, None), *((x, y, None, other) for x, y, other in table.tolist())])
    assert_agrees(book, lsqsheet.fit(table[:, [0, 2]], table[:, 1]), ["p_intercept", "p_x1", "p_x3"])
    assert book.value("Residuals!B6") == "Row 2 of Data lacks a number and is left out."


X, Y, OTHER = [1, 2, 3, 4, 5, 6], [7.1, 9.2, 10.8, 13.1, 15.2, 16.7], [3, 1, 4, 1, 5, 9]


@pytest.mark.parametrize(
    ("columns", "degree", "words"),
    [
        ([X, Y, [12 * x for x in X]], 1, "second can be worked out from first,"),
        ([X, Y, OTHER, [x / 7 + 45000 for x in X]], 1, "third can be worked out from first, so"),
        ([X, Y, OTHER, [0.1 * x - other for x, other in zip(X, OTHER, strict=True)]], 1, "from first, second, so"),
        ([X, Y, [0.1] * 6], 1, "second is the same in every row"),
        ([X, Y, OTHER], 2, "A polynomial has one predictor"),
        ([[1, 1, 2, 2, 3, 3], Y], 3, "choose degree 2 or less"),
        ([X, Y], 6, "needs 7 complete rows"),
        ([X, Y, [None] * 5 + [1]], 1, "and has 1; row 2 lacks a number"),
        ([X, Y], 2.5, "whole number"),
        ([X, Y], None, "whole number"),
        ([X, Y, *[[None] * 6] * 5, OTHER], 1, "only six predictors"),
        ([X, Y, [3, 1, "four", 1, 5, 9]], 1, "Data!D4 holds “four”"),
    ],
)
def test_terms_that_cannot_be_fitted_are_named(opened, columns, degree, words):
    book = opened("multiple")
    paste_rows(book, zip(*columns, strict=True))
    book.set("Data!B1", [["first", "y", "second", "third"]])
    book.set("fit_degree", degree)
    assert words in book.value("fit_status")
    assert book.value("p_intercept") == ""
