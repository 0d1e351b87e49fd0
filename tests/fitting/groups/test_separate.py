"""A fit for each group, and the tests of whether the groups differ."""

import math
import tracemalloc

import numpy as np
import pandas as pd
import pytest
from pytest import approx

from lsqsheet import LsqError, fit, fit_groups
from lsqsheet.fitting.groups.arguments import MAX_GROUPS
from tests.support.groups import curves, dose_responses, reference_columns
from tests.support.methods import method

X = np.arange(1.0, 9)


def lines(slopes, noise=0.5, seed=0):
    truths = [{"m": slope, "b": 1} for slope in slopes]
    return curves("m*x + b", truths, [X] * len(slopes), noise, np.random.default_rng(seed))


def test_lines_agree_with_r_s_interaction_model():
    record = method("mtcars_interaction")
    data, expected = record["data"], record["expected"]
    table, terms = (data["wt"], data["mpg"], data["cyl"]), expected["estimates"]
    groups = fit_groups(*table)
    assert list(groups.fits) == [6, 4, 8]
    for label, found in groups.fits.items():
        assert found.parameters == approx(
            {
                "slope": terms["wt"] + terms.get(f"wt:factor(cyl){label}", 0),
                "intercept": terms["(Intercept)"] + terms.get(f"factor(cyl){label}", 0),
            },
            rel=1e-11,
        )
    assert (groups.rss, groups.df) == (approx(expected["rss"], rel=1e-12), expected["df"])
    for test in (groups.tests["slopes"], fit_groups(*table, shared=["slope"]).tests["separate"]):
        assert [test.f, test.df1, test.df2, test.p] == approx(list(expected["interaction"].values()), rel=1e-10)
        assert test.verdict.startswith("The slopes do not clearly differ") and test.verdict.endswith("(p = 0.12).")
    assert fit_groups(*table, level=0.8).tests["slopes"].verdict.startswith("The slopes differ")


@pytest.mark.parametrize(
    "model", ["absorption", "D*ka/(ka - ke)*(EXP(-ke*x) - EXP(-ka*x))", "4*ka/(V*(ka - ke))*(EXP(-ke*x) - EXP(-ka*x))"]
)
def test_theophylline_half_lives_agree_with_r(model):
    data = reference_columns("theophylline.csv")
    groups = fit_groups(np.array(data["Time"], float), np.array(data["conc"], float), data["Subject"], model)
    half_lives = {label: found.derive("LN(2)/ke").estimate for label, found in groups.fits.items()}
    assert [half_lives[subject] for subject in ("1", "7", "10")] == approx([12.847, 6.779, 9.371], abs=1e-3)
    assert len(half_lives) == 12 and min(half_lives.values()) > 6


@pytest.mark.parametrize(
    "options",
    [
        {"weights": "1/x"},
        {"weights": "1/y^2"},
        {"weights": np.arange(1.0, 25)},
        {"sigma": np.linspace(0.3, 0.6, 24)},
        {"sigma": "5%"},
        {"sigma": 0.5, "sigma_x": np.linspace(0.1, 0.2, 24)},
        {"robust": True},
        {"fixed": {"a": 2}},
        {"bounds": {"b": (None, 0.9)}},
        {"start": {"b": 1}, "derive": "a/b", "level": 0.9},
    ],
    ids=lambda options: ", ".join(options),
)
def test_every_option_means_for_a_group_what_it_means_alone(options):
    x, y, labels = lines([1, 2, 3])
    for label, found in fit_groups(x, y, labels, "a*x^b", **options).fits.items():
        rows = labels == label
        own = {name: value[rows] if isinstance(value, np.ndarray) else value for name, value in options.items()}
        alone = fit(x[rows], y[rows], "a*x^b", **own)
        for term, wanted in zip((*found.terms, *found.derived), (*alone.terms, *alone.derived), strict=True):
            figures = [(each.estimate, each.standard_error, each.upper) for each in (term, wanted)]
            assert figures[0] == approx(figures[1], nan_ok=True)


def test_a_group_that_cannot_be_fitted_has_its_sentence_and_is_in_no_test():
    x, y, labels = lines([1, 2, 3, 4])
    bad = np.flatnonzero(labels == 1)[2]
    x[labels == 3], y[bad] = 5, math.nan
    groups, good = fit_groups(x, y, labels), labels % 2 == 0
    assert f"point {bad + 1} is missing" in groups.refusals[1] and "Every x is the same" in groups.refusals[3]
    assert groups.tests == fit_groups(x[good], y[good], labels[good]).tests
    assert groups.notes == ("2 of 4 groups could not be fitted, and the totals and any tests leave them out.",)
    assert list(fit_groups(x, y, labels, weights=np.where(labels == 0, 0, 1)).fits) == [2]


def test_tests_of_groups_that_do_not_differ_are_significant_one_time_in_twenty():
    found = [fit_groups(*lines([2, 2, 2], seed=seed)).tests for seed in range(300)]
    for name in ("one_curve", "slopes"):
        assert 6 <= sum(tests[name].p < 0.05 for tests in found) <= 26


@pytest.mark.parametrize(
    ("table", "options", "words"),
    [
        (lines([1, 2], noise=0), {}, "no scatter"),
        (([1, 2, 1, 2], [1, 2, 3, 5], list("aabb")), {}, "no scatter"),
        (lines([1, 2]), {"robust": True}, "a robust fit"),
        (lines([1, 2]), {"sigma": 1, "sigma_x": 1}, "errors in x"),
        (lines([1]), {}, ""),
        (lines([1, 2]), {"model": "2*x + 1"}, ""),
    ],
)
def test_there_is_no_test_that_means_nothing(table, options, words):
    groups = fit_groups(*table, **options)
    assert groups.fits and not groups.tests and words in "".join(groups.notes)


def test_a_verdict_does_not_rest_on_sharing_that_the_data_reject():
    tests = fit_groups(*lines([1, 2]), shared="slope").tests
    assert tests["separate"].verdict.startswith("The slopes differ")
    assert tests["one_curve"].verdict == "This says little, as it shares slope, which the other test rejects."


def test_unequal_scatter_is_noted_unless_the_weights_allow_for_it():
    x, y, labels = lines([1, 2, 3], noise=[0.1, 0.1, 3])
    assert "scatter differs widely" in fit_groups(x, y, labels).notes[0]
    assert not fit_groups(x, y, labels, sigma=np.where(labels == 2, 3, 0.1)).notes
    assert not fit_groups(*lines([2] * 400)).notes


def test_labels_of_any_kind():
    import pandas as pd

    x, y, codes = lines([1, 2])
    first = codes[0]
    words = np.array(["a", "b"])[codes]
    for labels, expected in (
        (words, "ab"[first]),
        (pd.Series(words, index=range(5, 21), dtype="category"), "ab"[first]),
        (pd.DataFrame({"word": words}), "ab"[first]),
        (pd.DataFrame({"word": words, "code": codes}), ("ab"[first], first)),
        ([[word, 1] for word in words.tolist()], ("ab"[first], 1)),
    ):
        groups = fit_groups(x, y, labels)
        assert next(iter(groups.fits)) == expected and len(groups.fits) == 2
        assert groups.rows[expected].tolist() == np.flatnonzero(codes == first).tolist()
    for missing in (None, math.nan, pd.NA):
        with pytest.raises(LsqError, match="label of point 3 is missing"):
            fit_groups(x, y, [*words[:2], missing, *words[3:]])
    for labels in (codes[1:], "a" * 16, None, [{}] * 16):
        with pytest.raises(LsqError, match="label"):
            fit_groups(x, y, labels)


def test_too_many_groups_are_refused_before_any_is_fitted():
    numbers = np.arange(MAX_GROUPS + 1)
    with pytest.raises(LsqError, match=f"the limit is {MAX_GROUPS:,}"):
        fit_groups(numbers, numbers, numbers, progress=lambda done, total: pytest.fail("A group was fitted."))


@pytest.mark.parametrize("shared", ["", "hill"])
def test_memory_is_linear_in_the_groups(shared):
    peaks = []
    for count in (60, 240):
        x, y, labels, _ = dose_responses(count, np.random.default_rng(count))
        tracemalloc.start()
        assert len(fit_groups(x, y, labels, "4pl", shared).fits) == count
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[1] < 5 * peaks[0]


def test_labels_in_another_order_than_their_points_are_refused():
    table = pd.DataFrame({"x": [1.0, 2, 3] * 2, "y": [1.0, 2.1, 2.9, 5, 7.2, 9], "label": [*"aaabbb"]})
    with pytest.raises(LsqError, match="x and labels have their rows in different orders"):
        fit_groups(table.x, table.y, table.label[::-1])
