import pytest

from tests.support.reading import columns, read, refusal

PLAIN = "L,T / 0.2,0.9 / 0.4,1.3 / 0.8,1.8"


@pytest.mark.parametrize(
    ("typed", "passed"),
    [("0.01", "0.01"), ("0,5", "0,5"), ("2 %", "2%"), ("2", "2"), ("±1E-3", "1e-3"), ("Ratio 1", "ratio 1")],
)
def test_one_value_for_all(typed, passed):
    found = read(PLAIN, sigma=typed, sigma_x=typed)
    assert (found.sigma, found.sigma_x, list(columns(found))) == (passed, passed, ["L", "T"])


def test_a_whole_number_is_a_column_only_if_that_may_hold_spreads():
    rows = " / 1,2,0.5 / 2,5,0.25 / 4,6,1"
    assert read("t,v,SD" + rows, sigma="3").sigma.values.tolist() == [0.5, 0.25, 1]
    assert read("t,v,SD" + rows, y="v", sigma="2").sigma == "2"
    assert "could be that number or the column 'wind'" in refusal("t,v,wind" + rows, x="t", y="v", sigma="3")


@pytest.mark.parametrize(
    ("cells", "unit"),
    [
        (["2 ± 0.1", "5.0±0.25"], ""),
        (["2 +/- 0,1 s", "5 s +- 0,25 s"], "s"),
        (["(2.0 ± 0.1) cm", "(5 ± 2.5e-1) cm"], "cm"),
        (["2 ± 5%", "5 ± 5 %"], ""),
    ],
)
def test_cells_bring_their_own(cells, unit):
    found = read([["L", "T"], ["1 ± 0.5", cells[0]], ["2 ± 0.5", None], ["3 ± 0.75", cells[1]]])
    assert (columns(found), found.y.unit) == ({"L": [1, 3], "T": [2, 5]}, unit)
    assert (found.sigma.values.tolist(), found.sigma_x.values.tolist()) == ([0.1, 0.25], [0.5, 0.75])


def test_what_is_named_wins_and_a_cell_without_one_is_refused():
    rows = [["L", "T"], [1, "2 ± 0.1"], [2, 4], [3, "5 ± 0.2"]]
    assert refusal(rows).startswith("Cell B3 (T) holds '4', with no ±")
    found = read(rows, sigma="0.3")
    assert (found.sigma, found.notes) == ("0.3", ("The ± in T was not used.",))
    assert "not a number" in refusal([["L", "T"], [1, "2 m ± 1 cm"], [2, "4 m ± 1 cm"]])


@pytest.mark.parametrize(("header", "cells"), [("CV (%)", (5, 0.5)), ("CV", ("5%", "0.5%"))])
def test_a_column_of_percentages_is_a_share_of_y(header, cells):
    found = read([["x", "y", header], [1, 20, cells[0]], [2, -400, cells[1]]], sigma=header)
    assert found.sigma.values.tolist() == [1, 2]


def test_percentages_are_known_by_their_cells_and_not_by_their_size():
    assert read("x,y,CV / 1,10,5% / 2,10,150% / 3,20,5%", sigma="CV").sigma.values.tolist() == [0.5, 15, 1]
    assert read("t,v,CV / (s),(m),(%) / 1,200,0.5 / 2,400,0.25", sigma="CV").sigma.values.tolist() == [1, 1]


def test_a_spread_has_the_decimal_mark_of_its_value():
    assert read([[1, "12,345.5 ± 1,200"], [2, "22,345.5 ± 1,300"]]).sigma.values.tolist() == [1200, 1300]
    assert read([[1, "12,5 ± 1,200"], [2, "22,5 ± 1,300"]]).sigma.values.tolist() == [1.2, 1.3]
    assert refusal([[1, "12 ± 1,200"], [2, "22 ± 1,300"]]).startswith("Cell B1 holds '1,200', which could be")


def test_weights_made_from_columns_may_use_the_reading_but_not_the_fitted_y():
    text = "t,v,n / 1,2,3 / 2,4,5 / 4,8,2"
    assert read(text, weights="n/observed").weights.values.tolist() == [1.5, 1.25, 0.25]
    assert read(text, x="t", y="v", weights="1/observed^2").weights == "1/observed^2"
    assert "write observed" in refusal(text, weights="n/y")
