"""A formula's t, or the V of E(V), is tied to the column that was meant, or else the user is asked."""

import pytest

from lsqsheet.errors import LsqError
from lsqsheet.expression import names, parse
from tests.support.reading import columns, question, read

TWO, THREE = " / 4.9,1 / 19.6,2 / 44.3,3 / 78.2,4", " / 1,7,4.9 / 2,3,19.6 / 3,9,44.3 / 4,5,78.2"


@pytest.mark.parametrize(("header", "formula"), [("v", "v*t+c"), ("m", "y = m*t+b"), ("A", "A*exp(-kt)")])
def test_a_parameter_may_share_the_header_of_y_beside_a_time(header, formula):
    assert list(columns(read(f"Time,{header}{TWO}", formula))) == ["Time", header]


@pytest.mark.parametrize(
    ("text", "formula", "choices"),
    [
        ("Zeit,v" + TWO, "v*t+c", ["Zeit", "v"]),
        ("Distance,time/s" + TWO, "d = 0.5at^2", ["time/s", "Distance"]),
        ("Height,Fall time (s)" + TWO, "0.5*g*t^2", ["Fall time (s)", "Height"]),
        ("Energy,Volume" + TWO, "E(V) = a + b*V", ["Volume", "Energy"]),
        ("Zeit,x,y" + THREE, "y = v*t - 0.5*g*t^2", ["Zeit", "x"]),
    ],
)
def test_a_variable_that_may_be_another_column(text, formula, choices):
    assert question(text, formula).answers == tuple([("x", each)] for each in choices)
    assert [read(text, formula, x=each).x[0].name for each in choices] == choices


@pytest.mark.parametrize("header", ["Week,Lap time", "Zeit,Temperatur", "x,y"])
def test_t_is_otherwise_the_usual_x(header):
    assert list(columns(read(header + TWO, "a*exp(-k*t)"))) == header.split(",")


@pytest.mark.parametrize(("formula", "header"), [("x2 + b*x", "x"), ("v*t + 0.5*9.81*t2", "t"), ("a*x + x3", "x")])
def test_a_power_that_has_lost_its_superscript_is_no_intercept(formula, header):
    with pytest.raises(LsqError, match=rf"write {header}\^[23] for a power"):
        parse(formula, [header])


@pytest.mark.parametrize("formula", ["a*(x - x2)", "a*EXP(-x/x2)", "IF(x2 < x, a, b)", "a*x + x1*x2"])
def test_a_place_on_the_axis_may_be_called_x2(formula):
    assert "x2" in names(parse(formula))


def test_a_left_side_that_suits_only_the_usual_x():
    text = "Absorbance,Concentration" + TWO
    assert question(text, "A = m*x + b").answers == ([("y", "Absorbance")], [("y", "Concentration")])
    assert read(text, "A = m*x + b", y="Absorbance").x[0].values.tolist() == [1, 2, 3, 4]
    assert [read(text, f"{left} = m*x + b").y.name for left in "Cq"] == ["Concentration"] * 2
    assert read("year,sales" + TWO, "y = m*x + b").y.name == "sales"
