"""The presets for dose and response."""

import numpy as np
import pytest

import lsqsheet
from lsqsheet import LsqError
from tests.support.curves import curves_of

DOSES = np.geomspace(0.01, 100, 9)


def response(hill, ec50=0.7):
    return 5 + 90 / (1 + (DOSES / ec50) ** hill) + np.random.default_rng(1).normal(0, 1, 9)


def test_a_screen_fits_within_the_usual_bounds():
    fitted = 0
    for x, y in curves_of("screen.csv", ["Cell_line", "Compound"], "Conc_uM", "Viability").values():
        try:
            values = lsqsheet.fit(x, y, "dose-response").parameters
        except LsqError as refusal:
            assert "fix top or bottom" in str(refusal)
            continue
        fitted += 1
        assert values["top"] > values["bottom"] and 0.1 <= abs(values["hill"]) <= 10
        assert x.min() / 100 <= values["ec50"] <= x.max() * 100
    assert fitted >= 210


@pytest.mark.parametrize("hill", [1, -1])
@pytest.mark.parametrize("fixed", [None, {"bottom": 5}, {"top": 95, "bottom": 5}])
def test_the_direction_is_taken_from_the_data(hill, fixed):
    y, given = response(hill), fixed or {}
    three = lsqsheet.fit(DOSES, y, "3pl", fixed=fixed)
    assert three.parameters == pytest.approx(lsqsheet.fit(DOSES, y, "4pl", fixed=given | {"hill": hill}).parameters)
    assert three.df == 6 + len(given)
    bounded = lsqsheet.fit(DOSES, y, "dose-response", fixed=fixed)
    assert bounded.parameters == pytest.approx(lsqsheet.fit(DOSES, y, "4pl", fixed=fixed).parameters)


def test_a_misleading_trend_does_not_put_top_below_bottom():
    y = np.array([100, 40, 42, 46, 50, 55, 60, 65, 72.0])
    assert y[5:].sum() > y[:4].sum()
    values = lsqsheet.fit(DOSES, y, "dose-response", fixed={"ec50": 0.015}).parameters
    assert values["hill"] > 0 and values["top"] > values["bottom"]


def test_the_users_bounds_narrow_the_presets():
    assert lsqsheet.fit(DOSES, response(2), "dose-response", bounds={"hill": (0, 1.5)}).parameters["hill"] == 1.5
    with pytest.raises(LsqError, match="bounds of hill lie outside"):
        lsqsheet.fit(DOSES, response(2), "dose-response", bounds={"hill": (20, None)})


def test_a_refusal_by_4pl_names_the_way_forward():
    y = np.where(DOSES < 0.5, 100, 0) + np.array([1, -1, 0, 2, -2, 1, 0, -1, 1])
    with pytest.raises(LsqError, match="use the model dose-response"):
        lsqsheet.fit(DOSES, y, "4pl")
    assert lsqsheet.fit(DOSES, y, "dose-response").parameters["hill"] == 10


def test_logarithms_of_doses_give_the_same_curve():
    plain = lsqsheet.fit(DOSES, response(1.3), "4pl").parameters
    logged = lsqsheet.fit(np.log10(DOSES), response(1.3), "4pl-log").parameters
    logged["ec50"] = 10 ** logged.pop("log_ec50")
    assert logged == pytest.approx(plain)


@pytest.mark.parametrize("model", ["3pl", "4pl", "5pl", "dose-response"])
@pytest.mark.parametrize(("shift", "header"), [(-6, "x"), (0, "Dose"), (3, "log[nM]"), (3, "LogConc")])
def test_logarithms_are_not_taken_for_doses(model, shift, header):
    with pytest.raises(LsqError, match="4pl-log"):
        lsqsheet.fit(np.log10(DOSES) + shift, response(1), model, names=[header])


def test_doses_are_not_taken_for_logarithms():
    with pytest.raises(LsqError, match=r"use the model 4pl\."):
        lsqsheet.fit(DOSES, response(1), "4pl-log")
    for x, header in ((DOSES, "Dose (log scale)"), (np.arange(1.0, 10), "Analog dose")):
        assert lsqsheet.fit(x, response(1), "4pl", names=[header]).r_squared > 0.99
