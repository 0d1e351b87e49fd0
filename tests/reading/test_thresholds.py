"""Each of the reader's thresholds, from both sides: a table that needs it, and one that it must leave alone."""

import pytest

from tests.support.reading import columns, read, refusal

X, Y = [1, 2, 4, 5, 7, 8], [2, 5, 7, 12, 13, 19]


def used(table, formula="", **options):
    return " ".join(columns(read(table, formula, **options)))


def beside(header, *values):
    return [header, *zip(*values, strict=True)]


@pytest.mark.parametrize(("settings", "series"), [(0, 90), (70, 0)])
def test_many_rows_of_series_or_of_settings_do_not_hide_a_table_that_runs_along_rows(settings, series):
    rows = [*[["Setting"]] * settings, ["t", 1, 2, 4], ["v", 2, 5, 7], *([f"s{n}", n, 3, 1] for n in range(series))]
    assert columns(read(rows, x="t", y="v")) == {"t": [1, 2, 4], "v": [2, 5, 7]}


def test_a_tall_table_is_not_turned_by_labels_that_are_called_like_the_chosen_columns():
    rows = [["name", "a", "b", "c"], ["A", 1, 2, 3], ["D", 2, 3, 5], *([f"n{n}", n, 3, n % 7] for n in range(200))]
    assert len(read(rows, x="2", y="D").y.values) == 202


def test_a_column_across_a_gap_belongs_to_the_table_if_it_fills_the_same_rows():
    assert used([[x, None, y if x != 4 else None] for x, y in zip(X, Y, strict=True)]) == "x y"
    rows = [[x, y, None, 9.5 if x < 3 else None, 3.5 if x < 3 else None] for x, y in zip(X, Y, strict=True)]
    assert read(rows).notes == ("The table in A1:B6 was read, and not the numbers in D1:E2.",)


def test_a_row_is_units_if_half_of_it_is():
    assert used([["Time", "Growth"], ["h", "doublings"], *zip(X, Y, strict=True)]) == "Time Growth"
    assert used([["Input", "Output"], ["Time", "Growth"], *zip(X, Y, strict=True)]) == "Time Growth"


def test_a_number_is_a_header_if_it_is_a_year_or_far_above_its_column():
    assert used(beside(["conc", 450], X, Y)) == "conc 450"
    assert used(beside(["dose", 2024], X, [1000 * y for y in Y])) == "dose 2024"
    for top in (40, 3000):
        assert "Cell A1 holds 'one'" in refusal(beside(["one", top], X, [top // 8 * y for y in Y]))


def test_a_column_is_asked_about_and_not_refused_if_text_far_outnumbers_its_numbers():
    assert "holds 'low'" in refusal(beside(["a", "b", "c"], X, ["low", 1, "high", 2, "low", "high"], Y))
    rows = beside(["a", "b", "c"], [*X, 9], ["low", 1, "high", 2, "nil", "some", "top"], [*Y, 20])
    assert "'b' has text where numbers may be meant" in refusal(rows)


def test_a_few_numbers_with_no_header_are_strays_and_many_are_a_column():
    assert used(beside([None] * 3, X, Y, [2.2, 0.9, None, None, None, None])) == "x y"
    assert "Column C may be" in refusal(beside([None] * 3, X, Y, [2.2, 0.9, 7, None, 3, 1]))


def test_a_count_of_the_rows_may_lack_a_few():
    assert used(beside(["Sample", "a", "b"], [1, 2, 3, 5, 6, 7], X, Y)) == "a b"
    assert "may only name the rows" in refusal(beside(["Sample", "a", "b"], [1, 2, 5, 10, 20, 50], X, Y))


def test_replicates_may_differ_by_chance_or_by_little():
    noisy = beside(["dose", "Rep 1", "Rep 2"], X, [10, 14, 9, 15, 11, 13], [15, 11, 14, 12, 16, 14])
    offset = beside(["dose", "Rep 1", "Rep 2"], X, Y, [y + 0.5 for y in Y])
    assert len(read(noisy).y.values) == len(read(offset).y.values) == 12
    apart = beside(["dose", "Rep 1", "Rep 2"], X, [y + 100 for y in Y], [y + 120 + y % 2 for y in Y])
    assert "could be replicates" in refusal(apart)


def test_columns_with_no_headers_raise_a_doubt_only_if_they_nearly_coincide():
    near, nearer = ([y + step * (-1) ** index for index, y in enumerate(Y)] for step in (1.2, 0.1))
    unrelated, doses = [9, 1, 14, 3, 20, 2], [100 * x for x in X]
    assert "could be replicates" in refusal(list(zip(doses, Y, nearer, strict=True)))
    assert "could be replicates" in refusal(list(zip(doses, Y, near, nearer, strict=True)))
    assert "could be replicates" not in refusal(list(zip(doses, Y, near, unrelated, strict=True)))


def test_rows_labelled_mean_are_summaries_if_most_agree_with_their_groups_to_within_rounding():
    text = "who,x,y / a,1,2 / b,2,5 / c,4,7 / Mean,2.33,4.67 / d,5,12 / e,7,13 / f,8,19 / Mean,6.67,14.7 / g,9,20"
    assert read(text).y.values.tolist() == [*Y, 20]
    assert "Row 5 may be data though labelled like a summary" in refusal(text.replace("2.33,4.67", "3,6"))


def test_a_long_run_of_rows_after_a_total_is_data():
    rows = [["who", "x", "y"], *([f"p{n}", n, n * n % 11] for n in range(40))]
    assert len(read([*rows[:31], ["Total", 435, 118], *rows[31:]]).y.values) == 40
    assert "coming after the total" in refusal([*rows[:39], ["Total", 703, 151], *rows[39:]])


def test_a_header_is_found_above_its_units_and_a_sheet_of_many_tables_is_refused_at_once():
    assert used([["Time", "Growth"], ["h", "mm"], ["(since dawn)"], *zip(X, Y, strict=True)]) == "Time Growth"
    assert "many tables" in refusal([["t", "v"], [1, 2], [2, 5], [4, 7], []] * 300)
    assert "There are tables in" in refusal([["t", "v"], [1, 2], [2, 5], [4, 7], []] * 3)


def test_words_far_above_the_numbers_are_not_their_header():
    assert used([["Operator", "Bila"], *[["A line of remarks"]] * 8, *zip(X, Y, strict=True)]) == "x y"


def test_a_count_beside_a_good_predictor_is_one_too_only_at_long_odds():
    x, count = [5, 1, 9, 3, 8, 2, 7, 4], range(1, 9)
    for noise, outcome in ((0.01, None), (1.5, "may only number the rows")):
        rows = beside(
            ["Zork", "t", "v"],
            count,
            x,
            [round(10 * t + n + noise * (-1) ** n, 2) for t, n in zip(x, count, strict=True)],
        )
        assert outcome in refusal(rows) if outcome else used(rows) == "Zork t v"


def test_an_idle_predictor_may_be_a_spread_only_if_it_is_tiny():
    assert used(beside(["t", "u", "v"], X, [3.5, 9.1, 1.2, 7.7, 2.4, 5.9], Y)) == "t u v"
    assert "uncertainty of 't'" in refusal(beside(["t", "u", "v"], X, [0.35, 0.9, 0.12, 0.7, 0.24, 0.5], Y))


def test_a_column_computed_before_its_source_was_rounded():
    exact = [1.2344, 2.3456, 3.1416, 4.6692, 6.0221, 9.8066]
    rows = beside(["u", "t", "Q"], [7, 2, 9, 4, 1, 5], [round(t, 3) for t in exact], [round(t * t, 6) for t in exact])
    assert "'Q' is computed" in refusal(rows)


def test_plain_numbers_are_codes_if_they_count_blocks_or_share_their_x():
    t = [3.5, 1.2, 9.1, 7.7, 2.4, 5.9, 8.2, 4.4]
    assert "may sort the rows" in refusal(beside(["Zork", "t", "v"], [1] * 4 + [2] * 4, t, [*Y, 3, 9]))
    assert (
        used(beside(["Zork", "t", "v"], [7, 12] * 4, t, [10 * a + 9 * b for a, b in zip([7, 12] * 4, t, strict=True)]))
        == "Zork t v"
    )
    assert "may sort the rows" in refusal(beside(["Zork", "t", "v"], [7, 12] * 4, sorted(t[:4] * 2), [*Y, 3, 9]))


def test_three_rows_with_no_labels_are_variables_unless_they_are_doses_with_replicates():
    assert used([[10, 20, 40, 50, 70, 80], [9, 1, 14, 3, 20, 2], [47, 15, 78, 25, 114, 26]]) == "x1 x2 y"
