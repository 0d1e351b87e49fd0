import mpmath
import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import stats
from scipy.optimize import brentq, curve_fit

import lsqsheet
from lsqsheet.sheets.templates.fits.curve import TOP_ROWS
from tests.support.calc import RATINGS
from tests.support.sheets.templates import IronBook, assert_agrees, paste

PASTA = [(500 + 100 * index, rating) for index, rating in enumerate(RATINGS)]
# Each kind's x values, rate, amplitude at the first x, and offset.
KINDS = {
    "growth": (np.linspace(0, 10, 15), 0.4, 2, 5),
    "decay": (np.linspace(0, 50, 30), -0.1, 80, 20),
    "saturation": (np.linspace(0, 3e-3, 12), -300, -7e-9, 9e-9),
    "negative values": (np.linspace(-20, -5, 25), 0.2, -3, -40),
    "calendar years": (np.arange(1980.0, 2021), 0.03, 100, 30),
    "steep calendar years": (np.arange(2005.0, 2021), 0.4, 3, 50),
    "dates": (45000 + 7.0 * np.arange(20), -0.02, 500, 12),
    "log-spaced": (np.geomspace(0.01, 1e4, 25), -0.5, -10, 12),
    "replicates": (np.repeat([0.0, 1, 2, 4, 8], 3), -0.6, 9, 1),
}


def exact_curve(x, y, rate):
    """a, b, c and RSS at the stationary point nearest to `rate`, in 60-digit arithmetic."""
    with mpmath.workdps(60):
        x, y = (np.array([mpmath.mpf(float(value)) for value in column]) for column in (x, y))

        def solved(rate):
            shape = np.array([mpmath.exp(rate * value) for value in x])
            centred = shape - shape.mean()
            a = (centred @ y) / (centred @ centred)
            return a, shape, y - y.mean() - a * centred

        def gradient(rate):
            a, shape, residuals = solved(rate)
            return a * (residuals @ (x * shape))

        rate = mpmath.findroot(gradient, (0.999 * rate, 1.001 * rate))
        a, shape, residuals = solved(rate)
        return [float(value) for value in (a, mpmath.exp(rate), y.mean() - a * shape.mean(), residuals @ residuals)]


def results(book):
    return [book.value(name) for name in ("p_a", "p_b", "p_c", "fit_rss")]


@pytest.mark.parametrize("kind", KINDS)
def test_seeded_data_sets_match_python(opened, kind):
    book = opened("curve")
    x, rate, amplitude, offset = KINDS[kind]
    for seed in range(3):
        random = np.random.default_rng(seed)
        y = amplitude * np.exp(rate * random.uniform(0.8, 1.2) * (x - x[0])) + offset
        y += random.normal(size=len(x)) * np.ptp(y) * [0.001, 0.01, 0.04][seed]
        order = random.permutation(len(x))
        paste(book, x[order], y[order])
        fit = lsqsheet.fit(x, y, "exponential-offset")
        assert_agrees(book, fit)
        assert book.value("fit_origin") == fit.model.origin
        assert_allclose(np.ravel(book.values("Residuals!C9:C11")), list(fit.standard_errors.values()), rtol=1e-6)
        assert_allclose(book.value("Residuals!F18"), fit.rss, rtol=1e-8)


def test_the_sample_gives_the_pasta_figures(opened):
    book = opened("curve")
    assert_allclose(results(book), [1.0676235610369, 1.001982191057276, 0.0375455753990, 41.4732568552554], rtol=1e-10)
    assert book.value("Residuals!I18") == pytest.approx(1603.79428965, abs=1e-7)
    assert book.value("Predict!G7") == pytest.approx(2292.34, abs=0.005)
    limits = lsqsheet.fit(*np.transpose(PASTA), "exponential-offset").predict_limits([2300])
    assert_allclose(book.values("Predict!B7:D7")[0], np.ravel([limits.value, limits.lower, limits.upper]))
    book.set("Predict!F7", -5)
    assert book.value("Predict!G7") == "no such x"


@pytest.mark.parametrize("kind", ["growth", "calendar years", "dates"])
def test_the_equation_retyped_reproduces_the_fit(in_calc, kind):
    book, (x, rate, amplitude, offset) = in_calc("curve"), KINDS[kind]
    y = amplitude * np.exp(rate * (x - x[0])) + offset + np.cos(np.arange(len(x)))
    paste(book, x, y)
    assert lsqsheet.fit(x, y, book.value("Residuals!B4")).rss == pytest.approx(book.value("fit_rss"), rel=1e-8)


@pytest.mark.parametrize("bend", [0.002, -0.003, 0.02])
def test_a_nearly_straight_curve_keeps_its_digits(opened, bend):
    book, x = opened("curve"), np.arange(1990.0, 2010)
    y = np.expm1(bend * (x - 1990) / 19) / bend + 1e-5 * np.cos(np.arange(20) * 2.5)
    paste(book, x, y)
    assert_allclose(results(book), exact_curve(x, y, bend / 19), rtol=1e-8)


def test_on_pure_noise_it_finds_the_lowest_dip_or_says_there_is_none(opened):
    """Noise gives the RSS several dips, and often none below the jump that it tends to at either end."""
    book, verdicts = opened("curve"), set()
    rates = np.outer([-1, 1], np.geomspace(1e-3, 1e4, 4000)).reshape(-1, 1)
    for seed in range(30):
        x, y = np.random.default_rng(seed).uniform(size=(2, 9))
        shapes = np.expm1(rates * (x - np.where(rates > 0, x.max(), x.min())))
        shapes -= shapes.mean(axis=1, keepdims=True)
        scan = 9 * y.var() - (shapes @ y) ** 2 / (shapes**2).sum(axis=1)
        paste(book, x, y)
        verdicts.add(status := book.value("fit_status"))
        if status == "OK":
            assert book.value("fit_rss") <= scan.min() * (1 + 1e-12)
        else:
            assert "jump" in status
            assert min(scan[3999], scan[-1]) <= scan.min() * (1 + 1e-9)
    assert len(verdicts) == 2


def test_a_point_just_below_the_top_rows_is_searched_too(opened):
    book = opened("curve", TOP_ROWS + 1)
    paste(book, *np.transpose(PASTA))
    book.set(f"Data!B{TOP_ROWS + 2}", [[2300, 70]])
    x, y = np.transpose([*PASTA, (2300, 70)])
    assert_agrees(book, lsqsheet.fit(x, y, "exponential-offset"))


def test_three_points_are_met_exactly(opened):
    book = opened("curve")
    paste(book, [0, 1, 2], [4, 7, 13])
    assert_allclose(results(book), [3, 2, 1, 0], atol=1e-10)


@pytest.mark.parametrize(
    ("x", "y", "words"),
    [
        ([1, 2, 3, 4, 5], [3, 5, 7, 9, 11], "do not bend"),
        ([2001, 2002, 2005, 2011], [0.1, 0.2, 0.5, 1.1], "do not bend"),
        ([1, 2, 3, 4], [7, 7, 7, 7], "every y is the same"),
        ([1, 2, 3, 4, 5], [0, 0, 0, 0, 9], "jump"),
        ([1, 2, 3], [1, 5, 2], "jump"),
        ([1, 1, 2, 2], [1, 2, 4, 5], "only two different x"),
        ([1, 2], [1, 5], "Too few rows"),
        ([0, 1e-4, 2e-4, 3e-4], [1, 2, 4, 8.1], "smaller unit"),
    ],
)
def test_without_a_curve_the_status_says_why_and_no_figure_shows(opened, x, y, words):
    book = opened("curve")
    paste(book, x, y)
    assert words in book.value("fit_status")
    assert results(book) == [""] * 4
    assert list(book.values("Residuals!D20:I20")[0]) == [""] * 6


FORMS = {
    "a*b^x + c": lambda x, a, b, c: a * b**x + c,
    "a*b^x": lambda x, a, b: a * b**x,
    "a*x^b": lambda x, a, b: a * x**b,
}


@pytest.mark.parametrize("kind", KINDS)
def test_without_c_seeded_data_sets_match_python(opened, kind):
    book, (x, rate, amplitude, _) = opened("curve"), KINDS[kind]
    book.set("fit_model", "a*b^x")
    for seed, noise in enumerate([0.001, 0.04]):
        y = amplitude * np.exp(rate * (x - x[0]))
        y += np.random.default_rng(seed).normal(size=len(x)) * np.ptp(y) * noise
        paste(book, x, y)
        fit = lsqsheet.fit(x, y, "exponential")
        assert_agrees(book, fit, ["p_a", "fit_rate"])
        assert [book.value("fit_origin"), book.value("p_c")] == [fit.model.origin, ""]
        errors = [book.value(f"Residuals!C{row}") for row in (9, 12)]
        assert_allclose(errors, list(fit.standard_errors.values()), rtol=1e-6)


@pytest.mark.parametrize(
    ("x", "a", "b"),
    [
        (np.linspace(1, 30, 12), 0.24, 1.5),
        (np.geomspace(1e-6, 1e3, 19), -4e7, 0.25),
        (np.linspace(0.1, 2, 20), 9, -2),
        (np.arange(9.0), 4.9, 2),
        (np.linspace(50, 60, 9), 1000, 0.001),
    ],
)
def test_power_laws_match_python_and_can_be_retyped(opened, x, a, b):
    book, y = opened("curve"), a * x**b
    y += 0.02 * np.ptp(y) * np.random.default_rng(1).normal(size=len(x))
    paste(book, x, y)
    book.set("fit_model", "a * x^b")
    fit = lsqsheet.fit(x, y, "a*x^b")
    assert_agrees(book, fit)
    assert_allclose(np.ravel(book.values("Residuals!C9:C10")), list(fit.standard_errors.values()), rtol=1e-6)
    assert_allclose(book.value("Residuals!F18"), fit.rss, rtol=1e-8)
    assert lsqsheet.fit(x, y, book.value("Residuals!B4")).rss == pytest.approx(fit.rss, rel=1e-7)


@pytest.mark.parametrize("form", FORMS)
def test_limits_read_back_are_where_scipy_s_band_crosses_the_reading(opened, form):
    book, (x, y), curve = opened("curve"), np.transpose(PASTA) / [[1000], [1]], FORMS[form]
    paste(book, x, y)
    book.set("fit_model", form)
    book.set("Predict!A7", 1.5)
    book.set("Predict!F7", [[40], [2.5]])
    start = [1, 7, 0][: curve.__code__.co_argcount - 1]
    best, covariance = curve_fit(curve, x, y, start, xtol=1e-14, ftol=1e-14)
    freedom = len(x) - len(best)

    def edge(at, side):
        slopes = np.array([curve(at, *(best + 1e-20j * step)).imag * 1e20 for step in np.eye(len(best))])
        variance = slopes @ covariance @ slopes + ((y - curve(x, *best)) ** 2).sum() / freedom
        return curve(at, *best) + side * stats.t.ppf(0.975, freedom) * variance**0.5

    assert_allclose(book.values("Predict!B7:D7")[0], [edge(1.5, side) for side in (0, -1, 1)], rtol=1e-6)
    crossings = [brentq(lambda at, side=side: edge(at, side) - 40, 1, 3) for side in (0, 1, -1)]
    assert_allclose(book.values("Predict!G7:I7")[0], crossings, rtol=1e-6)
    assert book.value("Predict!H8") == "none"  # The curve's floor is within the scatter of this reading.
    assert book.value("Predict!I8") == pytest.approx(brentq(lambda at: edge(at, -1) - 2.5, 0.1, 3), rel=1e-6)


@pytest.mark.parametrize(
    ("form", "x", "y", "words"),
    [
        ("a*x^b", [-1, 1, 2, 3], [1, 1, 4, 9], "x of -1"),
        ("a*x^b", [0, 1, 2, 4], [9, 4, 2, 1], "no value at x = 0"),
        ("a*x^b", [0, 0, 2, 2], [0, 1, 4, 5], "only one x above zero"),
        ("a*x^b", [2000, 2001, 2002, 2003], [1, 2, 4, 8], "does not fit in a cell"),
        ("a*b^x", [1, 2, 3, 4], [0, 0, 0, 9], "jump"),
        ("a*x + b", [1, 2, 3, 4], [1, 2, 4, 9], "choose one"),
    ],
)
def test_a_form_that_cannot_fit_says_why(opened, form, x, y, words):
    book = opened("curve")
    paste(book, x, y)
    book.set("fit_model", form)
    assert words in book.value("fit_status")
    assert results(book) == [""] * 4


def test_the_verdict_allows_for_the_curve_s_extra_term(opened):
    book, x = opened("curve"), np.arange(8.0)
    assert book.value("Residuals!B14").startswith("The curve is better")
    paste(book, x, x + 0.01 * x**2 + 0.3 * np.cos(2.5 * x))
    assert "no better than chance" in book.value("Residuals!B14")


def assert_same_limits(book, terms, rows):
    for term, row in zip(terms, rows, strict=True):
        limits = [term.lower, term.upper]
        assert_allclose(book.values(f"Residuals!D{row}:E{row}")[0], limits, atol=1e-4 * np.ptp(limits), rtol=0)


@pytest.mark.parametrize("kind", KINDS)
def test_the_terms_limits_are_the_extremes_of_a_fine_scan_of_the_allowed_curves(kind, template_file):
    book, (x, rate, amplitude, offset) = IronBook(template_file("curve")), KINDS[kind]
    y = amplitude * np.exp(rate * (x - x[0])) + offset
    y += 0.01 * np.ptp(y) * np.random.default_rng(4).normal(size=len(x))
    paste(book, x, y)
    allowed = book.value("fit_rss") * (1 + stats.t.ppf(0.975, len(x) - 3) ** 2 / (len(x) - 3))
    rates = book.value("fit_rate") + 1.5 * book.value("Residuals!C12") * np.linspace(-2, 2, 40_001)
    shapes = np.exp(np.outer(rates, x - x[0]))
    means = shapes.mean(axis=1)
    spreads = ((shapes - means[:, None]) ** 2).sum(axis=1)
    heights = (shapes - means[:, None]) @ y / spreads
    spare = allowed - (len(x) * y.var() - heights**2 * spreads)
    reach = np.sqrt(np.where(spare > 0, spare, np.nan)) * np.array([[-1], [1]])
    a = (heights + reach / spreads**0.5) * np.exp(rates * (book.value("fit_origin") - x[0]))
    c = y.mean() - heights * means + reach * np.sqrt(1 / len(x) + means**2 / spreads)
    for row, values in (9, a), (11, c), (12, rates[spare > 0]):
        assert_allclose(book.values(f"Residuals!D{row}:E{row}")[0], [np.nanmin(values), np.nanmax(values)], rtol=2e-4)


def test_profile_limits_are_python_s_unless_the_bend_is_in_doubt(opened):
    book, x = opened("curve"), np.arange(8.0)
    assert_same_limits(book, lsqsheet.fit(*np.transpose(PASTA), "exponential-offset").terms, [9, 10, 11])
    y = x + 0.01 * x**2 + 0.3 * np.cos(2.5 * x)
    paste(book, x, y)
    assert_same_limits(book, lsqsheet.fit(x, y, "exponential-offset").terms[1:2], [10])
    assert [list(book.values(f"Residuals!D{row}:E{row}")[0]) for row in (9, 11)] == [["", ""]] * 2
    assert "too wide to be sure of the bend" in book.value("Residuals!B6")
    book.set("fit_model", "a*x^b")
    assert_same_limits(book, lsqsheet.fit(x, y, "a*x^b").terms, [9, 10])
    paste(book, [0, 1, 2, 3, 4, 5], [10, 1.3, 0.6, 1.4, 0.7, 0.9])
    book.set("fit_model", "a*b^x + c")
    assert book.value("Residuals!D12") == "none"
