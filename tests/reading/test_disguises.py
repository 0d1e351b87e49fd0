"""Totals, codes and dates that look like ordinary numbers, and ordinary numbers that look like them."""

import pytest

from tests.support.reading import answered, columns, question, read, refusal

PARTS = "a,1,2.1 / b,2,3.9 / c,5,10.2 / d,10,19.8 / e,20,40.5 / f,40,79.1"
COSTS = [2.1, 3.9, 10.2, 19.8, 40.5, 79.1]


def first_answer(text, formula=""):
    return next(answered(text, question(text, formula)))


@pytest.mark.parametrize(
    "rows", [f"World,78,155.6 / {PARTS}", "East,8,16.2 / " + PARTS.replace("d,", "West,70,139.4 / d,")]
)
def test_a_total_above_its_parts(rows):
    assert first_answer(f"Item,Units,Cost / {rows}").y.values.tolist() == COSTS


def test_falling_standards_are_no_total():
    assert len(read("Conc,Abs / 60,0.604 / 30,0.298 / 20,0.205 / 10,0.101 / 0,0").y.values) == 5


@pytest.mark.parametrize("code", [-1, -9, -888, -999.25])
def test_the_only_negative_value_far_below_the_rest(code):
    assert first_answer(f"t,v / 1,12 / 2,14 / 3,{code} / 4,17 / 5,19").y.values.tolist() == [12, 14, 17, 19]


@pytest.mark.parametrize("y", [[-9, 12, 14, 17, 19], [2.1, -0.02, 2.4, 2.9, 3.1]])
def test_a_negative_value_that_is_in_line(y):
    assert read(list(enumerate(y))).y.values.tolist() == y


def test_a_run_of_digits_is_dates_under_any_header():
    days = [20240129, 20240130, 20240131, 20240201, 20240202]
    assert columns(read([["Tag", "v"], *zip(days, COSTS, strict=False)]))["Tag"] == list(range(45320, 45325))
    assert columns(read([["Tag", "v"], *zip(days[1:], COSTS, strict=False)]))["Tag"] == days[1:]


def test_years_that_are_in_order_only_within_one_century():
    assert "century is not clear" in refusal("d,v / 1/15/20,1 / 1/15/40,2 / 1/15/60,3 / 1/15/80,5")
    assert len(read("d,v / 1/15/65,1 / 1/15/85,2 / 1/15/05,3 / 1/15/20,5").y.values) == 4


def test_mixtures_are_not_times():
    assert first_answer("Mix,v / 10:50,62 / 20:40,45 / 30:30,30").x[0].values.tolist() == [0.2, 0.5, 1]


def test_a_name_for_y_that_is_no_header():
    text = "mpg,wt,hp / 21,2.6,110 / 18,3.5,105 / 14,3.6,245 / 32,1.8,66"
    assert question(text, "mgp ~ wt").answers == ([("y", "mpg")], [("y", "hp")])
    assert list(columns(read("wt,miles / 2.6,21 / 3.5,18 / 1.8,32", "m = a + b*wt"))) == ["wt", "miles"]


def test_a_total_of_x_beside_a_mean_of_y():
    assert first_answer(f"Item,Units,Cost / {PARTS} / All shops,78,54.27").y.values.tolist() == COSTS


def test_clocks_and_ratios():
    assert "pass noon" in refusal("t,v / 11:30,1 / 12:00,2 / 12:30,4 / 1:00,5")
    assert first_answer("Ratio,v / 1:10,1 / 2:10,2 / 3:10,4").x[0].values.tolist() == [0.1, 0.2, 0.3]
    assert "'1:100'" in refusal("t,v / 1:10,1 / 1:20,2 / 1:100,4 / 1:1000,5", notation="times")
