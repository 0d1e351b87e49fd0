"""Values that would pass for other values, and cells that say what they are."""

from datetime import time

import pytest

from tests.support.reading import answered, columns, question, read, refusal

JUNE_2 = 45445  # =DATE(2024,6,2)


def beside(header, cells):
    return [[header, "v"], *([cell, index**2 + 1.5] for index, cell in enumerate(cells))]


@pytest.mark.parametrize("cells", ["1h30 2h00 3h15", "5ft2 5ft9 6ft1", "1k0 2k2 4k7", "1m30s 2m00s 2m30s"])
def test_a_number_with_a_letter_inside_is_not_cut_short(cells):
    assert "which is not a number" in refusal(beside("t", cells.split()))


def test_a_unit_may_have_a_power():
    assert read(beside("a", ["5 m2", "7 m2"])).x[0].values.tolist() == [5, 7]


@pytest.mark.parametrize(("header", "unit"), [("Time (mm:ss)", 1), ("min:sec", 1), ("Time (hh:mm:ss)", 60), ("t", 60)])
def test_a_header_may_say_that_times_are_minutes_and_seconds(header, unit):
    (x,) = read(beside(header, ["0:00", "0:30", "2:15"])).x
    assert x.values * 86400 == pytest.approx([0, 30 * unit, 135 * unit])


@pytest.mark.parametrize("minutes", ["", "00", "0000"])
def test_stamps_with_hours(minutes):
    stamps = [int(f"{hour}{minutes}") for hour in (2024060221, 2024060222, 2024060223, 2024060300, 2024060301)]
    assert (read(beside("Zork", stamps)).x[0].values - JUNE_2) * 24 == pytest.approx([21, 22, 23, 24, 25])


def test_a_year_that_may_come_first():
    assert "year could be first or last" in refusal(beside("d", ["24/03/01", "24/03/02", "24/03/03"]))
    assert len(read(beside("d", ["31/12/19", "31/12/20", "31/12/21"])).y.values) == 3


def test_euros_with_three_digits_after_a_point():
    text = "t\tv / 1\t1.050 € / 2\t1.200 €"
    assert [each.y.values.tolist() for each in answered(text, question(text))] == [[1.05, 1.2], [1050, 1200]]


@pytest.mark.parametrize(("top", "code"), [("# Missing value: 99.99 / ", 99.99), ("", -888), ("", -127)])
def test_a_code_for_a_missing_value_among_readings_that_range_widely(top, code):
    text = f"{top}t,v / 1,12 / 2,21 / 3,{code} / 4,39 / 5,52"
    assert next(answered(text, question(text))).y.values.tolist() == [12, 21, 39, 52]


def test_a_top_standard_may_read_like_a_code():
    assert len(read("t,v / 0,0 / 1,1.02 / 2,1.97 / 5,5.03 / 100,99.9").y.values) == 5
    assert "missing value" in refusal("t,v / 0,0 / 1,1.02 / 2,1.97 / 5,5.03 / 999,9999")


def test_an_n_that_y_follows_is_not_passed_over_unasked():
    text = "n,Diameter,Frequency / 1,0.5,110 / 2,0.8,205 / 3,0.4,345 / 4,0.9,410 / 5,0.6,552"
    assert list(columns(next(answered(text, question(text))))) == ["n", "Diameter", "Frequency"]


@pytest.mark.parametrize(
    "text",
    [
        "wt,hp,mpg / 2.6,110,21 / 2.9,105,20.5 / 2.3,93,22.8 / 3.2,120,21.4 / 3.4,175,18.7 / 3.5,105,18.1 / 3.6,245,14",
        "h,SAT,GPA / 5,1100,2.8 / 12,1250,3.3 / 8,1180,3 / 20,1450,3.9 / 15,1300,3.6 / 3,1000,2.4 / 10,1350,3.4",
    ],
)
def test_a_small_y_is_no_spread_if_it_falls_or_is_finer_than_the_rounding(text):
    assert len(read(text).x) == 2


def test_a_series_under_a_row_of_years_is_not_predicted_by_the_others():
    text = "Country,2001,2002,2003,2004 / Chad,7.2,3.1,9.4,4.4 / Peru,12.1,14.3,19.6,26.4"
    assert list(columns(read(text, y="Peru")).values()) == [[2001, 2002, 2003, 2004], [12.1, 14.3, 19.6, 26.4]]


@pytest.mark.parametrize("title", ["Day 2", "t,v"])
def test_one_row_after_a_break_is_not_lost(title):
    text, named = f"t,v / 1,2.1 / 2,3.9 / 3,6.2 /  / {title} / 4,9", {"x": "t", "y": "v"}
    assert list(answered(text, question(text, **named), **named))[-1].y.values.tolist() == [2.1, 3.9, 6.2, 9]


def test_dilutions_that_a_spreadsheet_has_turned_into_times():
    cells = beside("Zork", [time(1, 5), time(1, 10), time(1, 50)])
    assert next(answered(cells, question(cells))).x[0].values.tolist() == [0.2, 0.1, 0.02]
