"""Ordinary regressions, which need no question, beside the tables that look like them and do."""

import pytest

from tests.reading.test_questions import PRICE, UNITS, described, readings, table
from tests.support.reading import read

AREA = [1400, 1600, 1700, 1875, 1100, 1550, 2350, 2450, 1425, 1700]
AGE = [20, 15, 18, 7, 40, 22, 3, 5, 31, 12]
VALUE = [245000, 312000, 279000, 308000, 199000, 219000, 405000, 324000, 319000, 255000]
CONC, SIGNAL = [1, 2, 5, 10, 20, 40], [2.1, 3.9, 10.2, 19.8, 40.5, 79.1]
SPREAD = [0.1, 0.15, 0.3, 0.55, 1.2, 2.0]
REPEAT = [2.0, 4.1, 9.9, 20.3, 39.8, 80.2]


@pytest.mark.parametrize(
    "rows",
    [
        table("Area,Age,Value", AREA, AGE, VALUE),
        table(
            "Cases,Distance,Time",  # Montgomery and Peck's delivery times.
            [7, 3, 3, 4, 6, 7, 2, 7, 30, 5, 16, 10],
            [560, 220, 340, 80, 150, 330, 110, 210, 1460, 605, 688, 215],
            [16.68, 11.5, 12.03, 14.88, 13.75, 18.11, 8, 17.83, 79.24, 21.5, 40.33, 21],
        ),
        table(
            "Rain,Fertiliser,Yield",
            [510, 620, 480, 700, 560, 650, 590],
            [40, 55, 35, 70, 60, 45, 50],
            [3.1, 4.0, 2.8, 4.9, 3.9, 3.8, 3.7],
        ),
        table(
            "Year,Rate,Sales",
            range(2010, 2018),
            [1.6, 3.2, 2.1, 1.5, 1.6, 0.1, 1.3, 2.1],
            [101, 108, 122, 129, 141, 152, 158, 171],
        ),
    ],
    ids=lambda rows: ",".join(rows[0]),
)
def test_predictors_may_follow_each_other_and_differ_in_size(rows):
    assert described(read(rows)) == "{} {} -> {}".format(*rows[0])


@pytest.mark.parametrize(
    ("rows", "first"),
    [
        (table("Notes,Price,Units", ["old"] * 4 + ["new"] * 4, PRICE, UNITS), "Price -> Units by Notes"),
        (table("IPTG,Price,Units", "----++++", PRICE, UNITS), "Price -> Units by IPTG"),
        (table("When,Price,Units", ["Jan"] * 4 + ["Feb"] * 4, PRICE, UNITS), "Price -> Units by When"),
        (table("Day,Price,Units", ["2024-01-05"] * 4 + ["2024-02-09"] * 4, PRICE, UNITS), "Price -> Units by Day"),
        (table("Price,Units,Promo", PRICE, UNITS, [None] * 4 + ["yes"] * 4), "Price -> Units by Promo"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_groups_are_not_pooled_whatever_marks_them(rows, first):
    apart, *_ = readings(rows)[1]
    assert described(apart) == first
    assert apart.y.values.tolist() == UNITS and apart.groups.codes.tolist() == [0] * 4 + [1] * 4


def test_a_dummy_among_several_predictors_is_one_of_them():
    rows = table("Area,Age,Pool,Value", AREA, AGE, [0] * 5 + [1] * 5, VALUE)
    assert described(read(rows)) == "Area Age Pool -> Value"


def test_a_mark_that_makes_no_difference_is_a_remark():
    assert described(read(table("Price,Units,Seen", PRICE, UNITS, [None, "yes", "yes", None] * 2))) == "Price -> Units"


@pytest.mark.parametrize(
    ("rows", "first"),
    [
        (table("Conc,Signal,Children", CONC, SIGNAL, SPREAD), "Conc -> Signal"),
        (table("Conc,Signal,95% CI", CONC, SIGNAL, SPREAD), "Conc -> Signal"),
        (
            table("Versuch,Mass,Length", range(1, 7), [5, 1, 20, 2, 40, 10], [10, 2.1, 42, 3.9, 78, 19]),
            "Mass -> Length",
        ),
        (
            table(
                "nm,I,Zork",
                range(400, 500, 10),
                [2, 3, 9, 31, 70, 64, 28, 8, 3, 2],
                [0.4, 0.5, 0.9, 1.7, 2.6, 2.5, 1.7, 0.9, 0.6, 0.4],
            ),
            "nm -> I",
        ),
        (
            table(
                "Month,North,South,West",
                range(1, 7),
                [120, 132, 128, 141, 150, 149],
                [80, 78, 85, 83, 90, 88],
                [45, 52, 61, 58, 70, 77],
            ),
            "Month -> y by Column",
        ),
        ("Time,20C,30C / 0,1,1 / 10,0.9,0.62 / 20,0.82,0.4 / 30,0.73,0.24 / 40,0.67,0.15", "Time -> y by Column"),
    ],
    ids=lambda value: value[:20] if isinstance(value, str) else "",
)
def test_the_first_answer_is_the_likeliest_and_weights_by_no_unknown_column(rows, first):
    found = readings(rows)[1][0]
    assert described(found) == first and not found.sigma


def test_columns_that_agree_are_offered_as_replicates():
    both, offered = sorted(SIGNAL + REPEAT), readings(table("Conc,Anna,Ben", CONC, SIGNAL, REPEAT))[1]
    assert both in [sorted(each.y.values) for each in offered if not each.groups]
    assert sorted(read(table("Conc,1st,2nd", CONC, SIGNAL, REPEAT)).y.values) == both


def test_predictors_that_cannot_be_told_apart_are_not_offered_together():
    rows = table("C,F,Rate", CONC, [32 + 1.8 * each for each in CONC], SIGNAL)
    assert "C F -> Rate" not in map(described, readings(rows)[1])
