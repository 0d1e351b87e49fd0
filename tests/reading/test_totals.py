"""Totals among columns that do not add up, and labels that could be a summary's or a point's."""

import random
import statistics

import pytest

from lsqsheet.errors import Question
from tests.support.reading import answered, columns, question, read, xlsx_grid

PEOPLE = ["Anna,160,55", "Tom,175,72", "Eva,168,61", "Joe,190,88"]
SALES = "Item,Units,Cost / a,1,2.1 / b,2,3.9 / c,5,10.2 / d,10,19.8 / e,20,40.5 / f,40,79.1 / Total,78,155.6"


def test_ratios_beside_a_total_do_not_hide_it():
    rows = "41,88,0.31,0.22 / 57,97,0.28,0.35 / 63,104,0.35,0.19 / 69,109,0.27,0.31 / 72,117,0.33,0.27"
    found = read(f"Ads,Sales,Margin,Share / {rows} / 302,515,0.303,0.281", x="Ads", y="Sales")
    assert found.y.values.tolist() == [88, 97, 104, 109, 117]


def test_ratios_beside_a_total_at_the_top_do_not_hide_it():
    rows = "A,160,550,1.3,71 / B,182,800,4.4,80 / C,175,720,2.1,75 / D,168,610,0.3,82 / E,190,880,3.6,79"
    asked = question(f"Country,Pop,GDP,Growth,Life / World,875,3560,2.4,77.7 / {rows}", x="Pop", y="GDP")
    assert asked.answers[0] == [("skip", "2")]


def test_ratios_beside_subtotals_do_not_hide_them():
    east = "East,8,16.2,2.03,0.3,7 / a,1,2.1,2.1,0.2,4 / b,2,3.9,1.95,0.5,9 / c,5,10.2,2.04,0.1,6"
    west = "West,70,139.4,1.99,0.4,5 / d,10,19.8,1.98,0.6,3 / e,20,40.5,2.02,0.3,8 / f,40,79.1,1.98,0.2,2"
    asked = question(f"Row,Units,Cost,Price,Share,Rate / {east} / {west}", x="Units", y="Cost")
    assert asked.answers[0] == [("skip", "2,6")]


def test_two_sums_bear_out_a_label():
    rows = "a,1,2.1,2.1,.3 / b,2,3.9,1.95,.1 / c,5,10.2,2.04,.7 / d,10,19.8,1.98,.2 / Overall,18,36,2,.41"
    assert read(f"Item,Units,Cost,Price,Share / {rows}", x="Units", y="Cost").x[0].values.tolist() == [1, 2, 5, 10]


def test_a_spread_need_not_be_right_in_every_column():
    rows = "a,1,2,5 / b,2,4,9 / c,3,6,3 / d,4,8.2,7 / e,5,9.9,1 / SD,1.58,3.16,0"
    assert read(f"n,t,v,w / {rows}", x="t", y="v").x[0].values.tolist() == [1, 2, 3, 4, 5]


@pytest.mark.parametrize("place", range(5))
def test_a_person_called_max_is_part_of_the_mean(place):
    rows = ["Name,Height,Weight", *PEOPLE[:place], "Max,182,80", *PEOPLE[place:], "Mean,175,71.2"]
    assert sorted(read(" / ".join(rows)).y.values) == [55, 61, 72, 80, 88]


def test_a_grade_called_average_is_part_of_the_mean():
    rows = "average,160,55 / good,182,80 / average,175,72 / poor,168,61 / average,190,88 / Mean,175,71.2"
    assert read(f"Health,Height,Weight / {rows}").y.values.tolist() == [55, 80, 72, 61, 88]


def test_a_state_called_sd_is_not_dropped_for_following_a_subtotal():
    rows = "CA,30,310 / OR,9,101 / WA,12,126 / West total,51,537 / SD,1,12 / ND,2,19 / NE,4,45 / Plains total,7,76"
    assert read(f"State,Stores,Sales / {rows}", skip="none").y.values.tolist() == [310, 101, 126, 12, 19, 45]
    assert question(f"State,Stores,Sales / {rows}").answers[0] == [("skip", "6")]


def test_labels_at_the_right_in_any_order():
    found = read("t,v, / 1,2.1 / 2,3.9 / 3,6.2 / 4,8.1 / 1.3,2.6,SD / 2.5,5.075,Mean")
    assert found.x[0].values.tolist() == [1, 2, 3, 4]


@pytest.mark.parametrize("note", ["Tax rate,,0.2", "Printed,2024-01-31,", "VAT,20%,", "Unit,kg,kg"])
def test_a_note_under_the_total_is_passed_over(note):
    assert columns(read(f"{SALES} / {note}"))["Units"] == [1, 2, 5, 10, 20, 40]


def test_a_row_under_a_sum_formula_is_not_fitted_unasked():
    rows = [["Item", "Units", "Cost"], *([f"p{n}", n, n * n % 7] for n in range(1, 7))]
    grid = xlsx_grid([*rows, [None, "=SUM(B2:B7)", "=SUM(C2:C7)"], ["Target", 30, 20]])
    assert question(grid).answers[0] == [("skip", "9")]


def test_a_code_that_begins_a_section_is_part_of_its_mean():
    rows = "a,10,21 / b,15,28 / c,20,44 / Mean,15,31 / SD,2,7 / d,30,59 / e,40,84 / Mean,24,50 / Overall Mean,19.5,40.5"
    assert read(f"Name,P,Q / {rows}").x[0].values.tolist() == [10, 15, 20, 2, 30, 40]


def test_grades_between_two_totals_are_data():
    rows = "poor,9,31 / good,12,23 / fair,57,122 / Total,78,176 / average,24,54 / average,22,48 / average,79,171"
    assert read(f"Grade,P,Q / {rows} / Total,125,273").x[0].values.tolist() == [9, 12, 57, 24, 22, 79]


SUMMARIES = {"Total": sum, "Mean": statistics.mean, "SD": statistics.stdev, "Min": min, "Max": max, "n": len}
RUNS = [["Total"], ["Mean"], ["Mean", "SD"], ["Total", "Mean"], ["Mean", "SD", "n"]]


def summed_up(chance):
    """A table in sections, in which one point has a name like a summary's, and the x of its points."""
    rows, points, run = [], [], chance.choice(RUNS)
    for _ in range(sections := chance.choice([1, 1, 2, 3])):
        xs = [round(chance.uniform(5, 90), 2) for _ in range(chance.randint(3, 7))]
        own = [[f"p{x}".replace(".", "_"), x, round(2 * x + chance.gauss(20, 9), 2)] for x in xs]
        labels = run if sections > 1 else chance.choice([run, ["Min", "Max", "Mean"], ["SD"], []])
        numbers = list(zip(*own, strict=True))[1:]
        rows += own + [[label, *(round(SUMMARIES[label](each), 2) for each in numbers)] for label in labels]
        points += own
    chance.choice(points)[0] = chance.choice(["Max", "Min", "N", "SD", "Total protein", "average", "Ann"])
    return [["Name", "P", "Q"], *rows], [point[1] for point in points]


def test_points_with_names_like_summaries_are_told_from_the_summaries_and_seldom_asked_about():
    asked = 0
    for seed in range(500):
        table, x = summed_up(random.Random(seed))
        try:
            assert read(table).x[0].values.tolist() == x, seed
        except Question:
            asked += 1
    assert asked < 50


REPEATS = "1,5,21 / 2,5,23 / Mean,5,22 / SD,5,1.4 / 1,10,41 / 2,10,45 / Mean,10,43 / SD,10,2.8"


@pytest.mark.parametrize("order", [(0, 1, 2), (1, 0, 2)], ids=["first", "after x"])
def test_labels_among_the_numbers_of_replicates(order):
    rows = [[line.split(",")[at] for at in order] for line in f"Rep,Conc,Area / {REPEATS}".split(" / ")]
    found = next(answered(rows, question(rows, x="Conc", y="Area"), x="Conc", y="Area"))
    assert found.y.values.tolist() == [21, 23, 41, 45]


def test_a_spread_under_a_mean_that_is_a_formula_is_not_fitted_unasked():
    def block(top, xs):
        means = [f"=AVERAGE({column}{top}:{column}{top + 2})" for column in "BC"]
        return [*([f"p{x}", x, 2 * x + x % 3] for x in xs), ["Mean", *means], ["SD", 1.5, 3.1]]

    grid = xlsx_grid([["Sample", "Ads", "Sales"], *block(2, [1, 2, 4]), *block(7, [5, 7, 8])])
    assert question(grid).answers[0] == [("skip", "6")]


@pytest.mark.parametrize(
    "rest",
    [
        "13,61,Sum,373 / 17,78,Mean,62.17",
        "13,61 / 17,78,weekend total",
        "13,61 / 12.2,59,Mean,59",
    ],
)
def test_a_word_beside_the_table_labels_no_point(rest):
    assert len(read(f"Ads,Sales,, / 10,51 / 12,58 / 15,70 / 11,55 / {rest}").y.values) == 6


def test_a_lone_statistic_labelled_at_the_right():
    assert read("P,Q, / 20,31 / 41,84 / 15,28 / 13.8,31.5,SD").y.values.tolist() == [31, 84, 28]


def test_means_that_are_all_out_of_date_are_asked_about_with_their_spreads():
    rows = f"{' / '.join(PEOPLE[:2])} / Mean,172,68 / SD,9,13 / {' / '.join(PEOPLE[2:])} / Mean,169,66 / SD,20,17"
    assert question(f"Name,Height,Weight / {rows}").answers[0] == [("skip", "4,5,8,9")]


def test_duplicates_are_not_subtotals_of_each_other():
    rows = "a,1,1523,4.199 / b,1,1527,4.195 / Mean,1,1525,4.197 / a,2,3043,4.198 / b,2,2883,4.206 / Mean,2,2963,4.202"
    text = f"Sample,Conc,Area,RT / {rows} / a,5,7320,4.194 / b,5,7580,4.2 / Mean,5,7450,4.197"
    text += " / a,10,15336,4.208 / b,10,15154,4.194 / Mean,10,15245,4.201"
    assert read(text, x="Conc", y="Area").x[0].values.tolist() == [1, 1, 2, 2, 5, 5, 10, 10]


def test_a_range_and_quartiles():
    rows = f"Name,Height,Weight / {' / '.join(PEOPLE)} / Li,150,50 / Bo,171,66 / Cy,182,80"
    assert len(read(f"{rows} / Range,40,38").y.values) == 7
    assert question(f"{rows} / Median,171,66 / Q1,164,58 / Q3,178.5,76").answers[0] == [("skip", "10,11")]


def test_a_spread_that_matches_by_chance_vouches_for_no_other():
    blocks = [(1, 0.021, 0.021), (2, 0.042, 0.041), (5, 0.106, 0.109), (10, 0.209, 0.209)]
    rows = [["Sample", "Conc", "Area"]]
    for x, *ys in blocks:
        mean, sd = statistics.mean(ys), statistics.stdev(ys)
        rows += [[1, x, ys[0]], [2, x, ys[1]], ["Mean", x, mean], ["SD", x, round(sd, 4)], ["RSD", x, 100 * sd / mean]]
    found = next(answered(rows, question(rows, x="Conc", y="Area"), x="Conc", y="Area"))
    assert found.y.values.tolist() == [y for _, *ys in blocks for y in ys]


def test_remarks_that_mark_the_least_and_greatest_points():
    assert len(read("x,y,Note / 1,2.1,min / 2,3.9, / 3,6.2, / 4,8.1, / 5,9.9,max").y.values) == 5


def test_two_coarse_means_among_many_columns_bear_out_no_label():
    rows = [[f"p{n}", *((n * step + step) % 9 + 1 for step in (1, 2, 4, 5, 7, 8))] for n in range(9)]
    table = [["Name", *"abcdef"], *rows, ["Total Corn Flakes", 5, 5, 1, 9, 2, 8], ["Total Bran", 2, 7, 3, 8, 1, 1]]
    assert question(table, x="a", y="c").answers[0] == [("skip", "11,12")]
