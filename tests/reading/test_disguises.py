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


@pytest.mark.parametrize("word", ["average", "N", "Total", "Somme"])
def test_a_word_in_a_later_column_is_a_value_of_that_column(word):
    rows = [[n, ["good", word][n % 3 > 0 or n > 9], 3 * n + n % 4] for n in range(1, 13)]
    assert read([["t", "grade", "v"], *rows], x="t", y="v").y.values.tolist() == [row[2] for row in rows]


def test_a_code_that_is_on_many_rows_marks_no_mean():
    rows = [[t, "N", v] for t, v in zip([1, 3, 2, 8, 5, 7, 9, 4, 6, 3, 8, 2], [2, 6, 4, *COSTS, 9, 1, 5], strict=True)]
    assert len(read([["t", "smokes", "v"], *rows], x="t", y="v").y.values) == 12


def test_a_firm_called_total():
    text = "Firm,Staff,Revenue / Shell,90,316 / Total,97,218 / BP,70,210 / Eni,32,101"
    found = [each.y.values.tolist() for each in answered(text, question(text))]
    assert found == [[316, 210, 101], [316, 218, 210, 101]]


def test_a_second_column_that_counts_the_rows_is_still_y():
    assert columns(read("age,id / 46,1 / 51,2 / 38,3")) == {"age": [46, 51, 38], "id": [1, 2, 3]}


def test_years_above_other_numbers_may_be_headers():
    text = "1940,1960 / 22.2,86.8 / 10.5,46.2 / 3.53,21.1"
    assert first_answer(text).y.values.tolist() == [86.8, 46.2, 21.1]
    assert len(read("2000,1900 / 1000,955 / 500,480").y.values) == 3


def test_a_dilution_that_a_spreadsheet_has_written_as_a_time():
    assert first_answer("Dilution,OD / 01:10,1.9 / 01:20,1.1 / 01:40,.6").x[0].values.tolist() == [0.1, 0.05, 0.025]


def test_times_of_day_without_a_colon():
    assert "'0930', which may be a time of day" in refusal("t,v / 0930,80 / 0945,75 / 1000,70")
    for codes in (["0001", "0002", "0010"], ["0950", "0975", "1000"], ["1000", "1150", "1230"]):
        assert read([["t", "v"], *zip(codes, COSTS, strict=False)]).x[0].values.tolist() == list(map(int, codes))


def test_codes_that_begin_with_a_year_are_labels():
    text = "Plot,t,v / 1988F1,1,2 / 1988F1,2,5 / 1988F1,4,7 / 1988F2,1,4 / 1988F2,2,9 / 1988F2,4,15"
    assert first_answer(text).groups.labels == (("1988F1",), ("1988F2",))


def test_the_formula_and_the_option_must_name_one_y():
    assert "gives 'mpg', but y is 'hp'" in refusal("mpg,wt,hp / 21,2.6,110 / 18,3.5,105", "mpg ~ wt", y="hp")


def test_no_predictor_is_dropped_for_being_named_like_y():
    text = "l1,b1,l2,b2 / 191,155,179,145 / 195,149,201,152 / 181,148,185,149 / 183,153,188,149 / 176,144,171,142"
    assert list(columns(read(f"{text} / 208,157,192,152 / 189,150,190,149"))) == ["l1", "b1", "l2", "b2"]


@pytest.mark.parametrize("last", ["21.61,40909", "3.6,6818.2"], ids=["total", "mean"])
def test_a_summary_that_is_rounded_more_than_its_parts(last):
    text = "u,v / 1.91517,7650 / 0.61765,4462 / 4.30476,2954 / 2.93012,3784 / 8.18842,10895 / 3.65711,11164"
    found = first_answer(f"{text} / {last}") if last.startswith("3.6") else read(f"{text} / {last}")
    assert len(found.y.values) == 6


def test_the_middle_of_a_designed_experiment_is_no_mean():
    assert len(read("t,v / 10,2.4 / 20,5.5 / 10,2.9 / 20,5.2 / 15,4.0").y.values) == 5


def test_a_row_with_a_code_like_a_statistic_must_be_the_same_one_in_each_column():
    assert len(read("side,t,v / S,1,9 / E,2,5 / W,4,7 / N,4,5").y.values) == 4


def test_a_code_after_the_first_number_marks_no_statistic():
    assert len(read("t,car,v / 8,V8,16 / 12,V12,13 / 8,V8,16 / 8,N,16", x="t", y="v").y.values) == 4


def test_runs_called_r1_and_r2_are_no_statistics():
    rows = [[f"R{run}", 1950 + run, 176 + run % 3 / 10] for run in range(1, 7)]
    assert len(read([["run", "t", "v"], *rows, ["Total", 11721, 1056.6]]).y.values) == 6


def test_a_mean_and_a_spread_under_each_group():
    text = "n,t,v / a,1,2 / b,2,5 / c,4,7 / Mean,2.3,4.7 / SD,1.5,2.5 / d,5,12 / e,7,13 / Mean,6,12.5 / SD,1.4,0.7"
    assert read(text).y.values.tolist() == [2, 5, 7, 12, 13]


@pytest.mark.parametrize("code", [-1, -9.99])
def test_a_bare_code_among_readings_that_range_widely(code):
    text = f"t,v / 1,12.1 / 2,14.3 / 3,{code} / 4,26.4 / 5,31.2 / 6,43.6"
    assert first_answer(text).y.values.tolist() == [12.1, 14.3, 26.4, 31.2, 43.6]
    assert len(read(text.replace("12.1", "2.1")).y.values) == 6


@pytest.mark.parametrize("days", [["30.01", "31.01", "01.02"], ["1947.11", "1947.12", "1948.01"]])
def test_dates_that_pass_for_decimals(days):
    assert "which may be a date" in refusal([["Date", "v"], *zip(days, COSTS, strict=False)])
    assert read([["Depth", "v"], *zip(days, COSTS, strict=False)]).x[0].values.tolist() == list(map(float, days))


def test_decimal_years_are_numbers():
    assert read("Date,v / 1958.04,2 / 1958.13,5 / 1958.21,6").x[0].values.tolist() == [1958.04, 1958.13, 1958.21]


def test_a_few_stamps_with_minutes_are_times_under_any_header():
    (x,) = read("Stamp,v / 202406022200,12 / 202406022300,14 / 202406030000,19").x
    assert (x.values - 45445) * 24 == pytest.approx([22, 23, 24])


def test_the_other_columns_show_that_a_row_of_coarse_numbers_holds_means():
    rows = "a,b,c,d / 1,7,3.11,10.2 / 2,3,9.47,55.1 / 4,8,5.03,31.7 / 7,5,7.77,18.9 / 9,9,1.29,40.3 / 5,6,5.33,31.24"
    assert question(rows, x="a", y="b").answers[0] == [("skip", "7")]


def test_columns_of_0s_and_1s_show_no_total():
    rows = [[1.5, 2.2, 0, 1, 0, 1], [2.7, 4.1, 1, 0, 0, 0], [3.1, 7.3, 0, 0, 1, 0], [5.9, 8.8, 0, 0, 0, 0]]
    table = [["name", *"tvabcd"], *([f"p{n}", *row] for n, row in enumerate([*rows, [6.4, 9.1, 1, 1, 1, 1]] * 2))]
    assert len(read(table, x="t", y="v").y.values) == 10


def test_a_spread_that_is_labelled_at_the_right_goes_with_its_mean():
    assert read("t,v, / 1,2.1 / 2,3.9 / 3,6.2 / 4,8.1 / 2.5,5.075,mean / 1.3,2.6,sd").x[0].values.tolist() == [
        1,
        2,
        3,
        4,
    ]


def test_a_row_under_a_mean_is_not_fitted_unasked():
    assert first_answer(f"Item,Units,Cost / {PARTS} / Mittelwert,13,25.93 / Stabw,15,29.6").y.values.tolist() == COSTS


def test_a_word_on_thousands_of_rows_is_a_grade_even_at_the_foot():
    rows = [["good" if n < 9 else "average", n % 7, n % 5] for n in range(6000)]
    assert len(read([["grade", "t", "v"], *rows], x="t", y="v").y.values) == 6000


def test_standards_that_fall_from_1000_to_0_are_no_times_of_day():
    assert read("Conc,Abs / 1000,2.01 / 500,1.02 / 250,0.49 / 125,0.26 / 0,0.01").x[0].values.tolist()[-2:] == [125, 0]


@pytest.mark.parametrize(("x", "y"), [(3, -2.35), (0, -2)], ids=["with decimals", "at the lowest x"])
def test_a_lone_negative_reading(x, y):
    assert read(f"t,v / 9,20.4 / 5,12.1 / {x},{y} / 8,18.3 / 2,7.9 / 6,14").y.values[2] == y


def test_a_code_is_no_less_one_for_a_count_of_zero_beside_it():
    text = "Year,Anom,N / 2001,-0.2,30 / 2002,0.1,31 / 2003,-99.99,0 / 2004,0.3,30 / 2005,0.35,29 / 2006,0.5,31"
    assert question(text, x="Year", y="Anom").answers[0] == [("missing", "-99.99")]


def test_minus_one_among_small_whole_numbers_is_a_reading():
    assert read("Day,Low / 1,5 / 2,-1 / 3,3 / 4,6 / 5,9 / 6,8").y.values.tolist() == [5, -1, 3, 6, 9, 8]


def test_minus_one_far_below_the_scores_is_asked_about_even_at_the_lowest_x():
    assert question("Hour,Score / 3,61 / 2,52 / 1,-1 / 6,74 / 5,75 / 7,87").answers[0] == [("missing", "-1")]
