"""Finding the table: what stands above, below, within and beside it."""

import pytest

from tests.support.reading import answered, columns, question, read, refusal

BODY = "1,2 / 2,5 / 4,7 / 5,12"
POINTS = [[1, 2, 4, 5], [2, 5, 7, 12]]


@pytest.mark.parametrize(
    ("top", "names"),
    [
        ("", ["x", "y"]),
        ("My results / ", ["x", "y"]),
        ("Temperature:,25 / Runs:,4 / ", ["x", "y"]),
        ("Run 7 / Source: the lab, upstairs /  / conc,abs / ", ["conc", "abs"]),
        ("Instrument,UV-1800 / Date,2024-01-05 / Wavelength,450 / conc,abs / ", ["conc", "abs"]),
        ("2024-01-05,10:00 / conc,abs / ", ["conc", "abs"]),
        ("a.csv,x,me,1/2/2024 9:15,Photometer,7 / nm,A / ", ["nm", "A"]),
        ("conc,abs / mg/L,AU / ", ["conc", "abs"]),
        ("Input,Output / conc,abs /  / ", ["conc", "abs"]),
        ("conc,abs / ----,--- / ", ["conc", "abs"]),
        ("# conc,abs / ", ["conc", "abs"]),
        ("=1+1,1-2 / ", ["=1+1", "1-2"]),
        ("1/[S],1/v / ", ["1/[S]", "1/v"]),
        ("2θ,Counts / ", ["2θ", "Counts"]),
        ("Cl,Na / ", ["Cl", "Na"]),
        ("Mean,Total / ", ["Mean", "Total"]),
        ("conc,450 / ", ["conc", "450"]),
        ("dose,2024 / ", ["dose", "2024"]),
        ("2019,2020 / ", ["2019", "2020"]),
        ("2023 sales,2024 sales / ", ["2023 sales", "2024 sales"]),
    ],
)
def test_what_stands_above(top, names):
    assert columns(read(top + BODY)) == dict(zip(names, POINTS, strict=True))


def test_a_row_of_units_gives_the_units():
    found = read(f"Time,Distance / (s),(km) / {BODY}")
    assert (found.x[0].unit, found.y.unit) == ("s", "km")


@pytest.mark.parametrize(
    "bottom",
    [
        "Total,26",
        ",26",
        "Mean,6.5",
        "Sum:,26 / SD,4.2 / n,4",
        " / Slope,2.2 / Intercept,-0.1",
        " / slope,intercept / 2.2,-0.1",
        "Source: Bila, Egan and Palay / * estimated",
        "6, / 7,",
        "Gain,50 / Lamp,3",
        "Operator,Bila",
        " / Results / ,1,2,3 / A,0.5,0.6,0.7",
    ],
)
def test_what_stands_below_is_left_out_with_a_note(bottom):
    found = read(f"x,y / {BODY} / {bottom}")
    assert list(columns(found).values()) == POINTS
    assert found.notes


@pytest.mark.parametrize(
    "text",
    [
        "who,x,y / a,1,2 / b,2,5 / c,4,7 / d,5,12 / Average,3,6.5",
        "who,x,y / a,1,2 / b,2,5 / c,4,7 / d,5,12 / Max,5,12",
        "who,x,y / a,1,2 / b,2,5 / c,4,7 / d,5,12 / Total (all),12,26 / CV,61%,65%",
        "who,x,y / Total,12,26 / a,1,2 / b,2,5 / c,4,7 / d,5,12",
        "m,x,y / Jan,1,2 / Feb,2,5 / Q1 total,3,7 / Apr,4,7 / May,5,12 / Q2 total,9,19 / Grand Total,12,26",
        "who,x,y / a,1,2 / b,2,5 / Mean,1.5,3.5 / c,4,7 / d,5,12 / Mean,4.5,9.5",
        "grade,x,y / Good,1,2 / Average,2,5 / Poor,4,7 / Average,5,12",
        "state,x,y / Total protein,1,2 / Max,2,5 / ND,4,7 / SD,5,12",
        "x,y / 1,2 / 2,5 / x,y / 4,7 /  / # paused / 5,12",
        "x,y,,, / 1,2,,Slope,2 / 2,5,,Mean,3 / 4,7,,R2,0.9 / 5,12,,,",
        "x,y,, / 1,2,Mean,2 / 2,5,, / 4,7,, / 5,12,,",
        "t,v,slope / 1,2,2.2 / 2,5, / 4,7, / 5,12,",
        "t,,v / 1,,2 / 2,,5 / 4,,7 / 5,,12",
        "x,1,2,4,5 / y,2,5,7,12",
        "1,2,4,5 / 2,5,7,12",
        "Sales by month /  / ,Jan,Feb,Mar,Apr,Total / Ads,1,2,4,5,12 / Sales,2,5,7,12,26 / * estimated",
    ],
)
def test_the_same_points_in_other_layouts(text):
    assert list(columns(read(text)).values()) == POINTS


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (f"x,y / one,2 / {BODY}", "Cell A2 (x) holds 'one'"),
        (f"one,2 / {BODY}", "Cell A1 holds 'one'"),
        (f"x,y / {BODY} / six,13", "Cell A6 (x) holds 'six'"),
        (f"x,y / {BODY} /  / 6,about 13", "Cell B7 (y) holds 'about 13'"),
        (f"x,y / {BODY} / error,error", "Cell A6 (x) holds 'error'"),
        (f"x,y / 0,1 / error,error / {BODY}", "Cell A3 (x) holds 'error'"),
        ("x,1,2,4,5 / y,2,5,oops,12", "Cell D2 (y) holds 'oops'"),
        ("who,x,y / a,1,2 / b,2,5 / c,4,7 / Average,9,1", "labelled like a summary"),
        (f"x,y / {BODY} /  / a,b / {BODY}", "tables in A1:B5 ('x', 'y') and A7:B11 ('a', 'b')"),
        ("t,v,,a,b / 1,2,,3,7 / 2,4,,4,9 / 3,5,,5,1", "A1:B4 and D1:E4 could be separate tables"),
        ("x,y,,x,y / 1,2,,3,7 / 2,4,,4,9 / 3,5,,5,1", "could be separate tables"),
        ("x,y / a,b", "no rows of numbers"),
        ("x,y / 1, / ,2", "lacks a value"),
        ("name,score / a,1 / b,2", "Only 'score' has numbers"),
    ],
)
def test_refusals(text, words):
    assert words in refusal(text)


def test_a_header_picks_one_of_two_tables():
    found = read(f"x,y / 1,1 / 2,3 / 3,4 /  / Second run / a,b / {BODY}", y="b")
    assert columns(found) == {"a": POINTS[0], "b": POINTS[1]}


def test_data_in_rows_are_placed_by_their_columns():
    found = read("Year,2019,2020,2021,2022 / Sales,2,,7,9")
    assert columns(found) == {"Year": [2019, 2021, 2022], "Sales": [2, 7, 9]}
    assert found.place(1) == "column D"
    assert "Column C was left out: a value is missing." in found.notes


def test_series_in_rows_are_chosen_by_their_labels():
    rows = [["Place", "Code", 1960, 1961, 1962], *([f"Land {n}", f"L{n}", n, 2 * n, 5 * n + 1] for n in range(200))]
    for name in ("Land 7", "L7"):
        assert list(columns(read(rows, y=name)).values()) == [[1960, 1961, 1962], [7, 14, 36]]
    found = read("Cycle,1,2,3,4,5,6,7,8,9 / Time,0,5,9 / Temp,30,31,30 / A1,2,4,7", x="Time", y="A1")
    assert columns(found) == {"Time": [0, 5, 9], "A1": [2, 4, 7]}


def test_a_header_has_nothing_in_it_that_a_terminal_would_obey():
    assert list(columns(read([["a\x1b[2J", "b\x07\x9b"], [1, 2], [2, 5]]))) == ["a\ufffd[2J", "b\ufffd\ufffd"]


def test_whole_columns():
    found = read([("x", "y"), *zip(*POINTS, strict=True), *[(None, None)] * 1_048_571])
    assert (list(columns(found).values()), found.notes) == (POINTS, ())


REGIONS = "Region,Ads,Sales / North,10,120 / South,14,150 / East,9,101 / West,20,222"


@pytest.mark.parametrize("tail", ["Total,53,593 / Last year,50,570", "Grand Total,53,593 / ,, / Target,60,700"])
def test_a_labelled_row_under_the_total_is_not_fitted_unasked(tail):
    assert "coming after the total" in refusal(f"{REGIONS} / {tail}")


@pytest.mark.parametrize("label", ["Subtotal", "Mainland total"])
def test_data_go_on_after_the_total_of_a_group(label):
    assert read(f"{REGIONS} / {label},53,593 / Islands,4,55").y.values.tolist() == [120, 150, 101, 222, 55]


def test_rows_with_labels_and_no_numbers_do_not_end_the_table():
    text = "x,y,degree / 1,2,BA / 2,5,MA / ,,BA / ,,MA / 4,7,BA / 5,12,BA"
    assert list(columns(read(text, x="x", y="y")).values()) == POINTS


def test_rows_that_may_go_on_under_a_title_are_asked_about_though_x_and_y_are_named():
    text, named = f"t,v / {BODY} /  / Second day / 1,3 / 2,6 / 4,9", {"x": "t", "y": "v"}
    found = answered(text, question(text, **named), **named)
    assert [each.y.values.tolist() for each in found] == [POINTS[1], [3, 6, 9], [*POINTS[1], 3, 6, 9]]


def test_names_that_head_columns_and_label_rows_mean_the_columns():
    text = "from,V1,V2,V3,V4 / V1,0,8,15,9 / V2,7,0,17,12 / V3,14,16,0,5"
    assert columns(read(text, x="V1", y="V3")) == {"V1": [0, 7, 14], "V3": [15, 17, 0]}


def test_letters_mean_columns_though_the_rows_are_called_by_letters():
    text = "Car,wt,hp,mpg / A,2.6,110,21 / B,2.9,105,20.5 / C,2.3,93,22.8 / D,3.2,120,21.4"
    assert columns(read(text, x="B", y="D")) == {"wt": [2.6, 2.9, 2.3, 3.2], "mpg": [21, 20.5, 22.8, 21.4]}
    assert columns(read("A,1,2,4,5 / B,2,5,7,12", x="A", y="B")) == dict(zip("AB", POINTS, strict=True))


def test_blocks_under_comments_are_not_pooled_if_x_starts_again():
    text = "t,v / # North / 10,50 / 11,47 / 12,45 /  / # South / 10,90 / 11,88 / 12,84"
    found = [each.y.values.tolist() for each in answered(text, question(text))]
    assert found == [[50, 47, 45], [90, 88, 84], [50, 47, 45, 90, 88, 84]]


def test_a_printed_index_does_not_stand_in_for_a_constant_x():
    assert list(columns(read(",baths,beds / 0,1,3 / 1,1,2 / 2,1,4"))) == ["baths", "beds"]


def test_a_wide_table_whose_rows_are_called_by_its_columns_letters_is_refused():
    text = "Sample,Ann,Bob,Cy,Di / A,1,2,4,5 / B,2,5,7,12 / C,3,4,9,11"
    assert "B is a column's letter and a row's label: use lower case" in refusal(text, x="B", y="C")
    assert columns(read(text, x="b", y="c")) == {"B": [2, 5, 7, 12], "C": [3, 4, 9, 11]}
    assert columns(read(text, x="Ann", y="Bob")) == {"Ann": [1, 2, 3], "Bob": [2, 5, 4]}


def test_products_called_x_and_y_do_not_turn_a_tall_table():
    text = "Product,Price,Ads,Units / W,1,5,9 / X,2,3,7 / Y,4,8,6 / Z,5,2,2 / Q,7,6,1.5"
    assert list(columns(read(text))) == ["Price", "Ads", "Units"]


def test_a_row_is_chosen_in_the_words_that_a_question_offers():
    found = read(",0,10,20 / North,1,2,4 / South,2,5,7 / West,3,6,8", x="row 1", y="West")
    assert columns(found) == {"x": [0, 10, 20], "West": [3, 6, 8]}


def test_a_screen_with_a_title_over_its_doses():
    found = read(",Dose,Dose,Dose,Dose / Compound,1,2,4,8 / Drug A,2,5,7,12 / Drug B,1,3,6,9", by="Compound")
    assert (found.groups.labels, found.x[0].values.tolist()) == ((("Drug A",), ("Drug B",)), [1, 2, 4, 8] * 2)


@pytest.mark.parametrize(
    ("text", "options"),
    [
        ("Lab 3 / F,5,10,15 / d,2,5,7 / m,5.0,7.9,8.3 / g,2.0,17.7,19.2", {"y": "d"}),
        ("Sample,Unit,1,2,3 / t,s,5,10,15 / v,m/s,2,5,7", {"y": "v"}),
        ("Sample,1,2,3 / F,5,10,15 / d,2,5,7 / m,6.6,3.6,7.1", {"y": "d"}),
        (",Low,Mid,High / c,5,10,15 / A,2,5,7 / T,98,63,49", {"x": "c", "y": "A"}),
        ("Lab 3 / Sample,Ann,Bob,Cy / X,5,10,15 / Y,2,5,7", {}),
    ],
)
def test_rows_with_names_of_one_letter(text, options):
    assert list(columns(read(text, **options)).values()) == [[5, 10, 15], [2, 5, 7]]


def test_a_series_among_many_is_plotted_against_numbered_months():
    found = read("Month,1,2,3,4 / North,4,9,5,7 / South,2,5,7,8 / West,3,6,8,1", y="South")
    assert columns(found) == {"Month": [1, 2, 3, 4], "South": [2, 5, 7, 8]}


def test_headers_of_one_letter_over_a_wide_table_with_an_empty_corner():
    found = read(",X,Y,Z,W / Jan,5,2,5.7,3.0 / Feb,10,5,7.5,16.2 / Mar,15,7.1,16.3,10.9", x="X", y="Y")
    assert columns(found) == {"X": [5, 10, 15], "Y": [2, 5, 7.1]}
