"""Tables that can be read in more than one way. Each is asked about, and each answer gives its reading."""

import pytest
import statsmodels.datasets

from lsqsheet.functions.frames import as_grid
from tests.reading import dressing
from tests.support.reading import columns, question, read, refusal, with_answer

L, T = [0.2, 0.3, 0.4, 0.5, 0.6, 0.8, 1.0], [0.905, 1.093, 1.281, 1.409, 1.566, 1.803, 1.991]
SMALL = [0.011, 0.009, 0.014, 0.01, 0.015, 0.012, 0.02]
WT, HP = [2.6, 2.9, 2.3, 3.2, 3.4, 3.5, 3.6, 1.8], [110, 105, 93, 120, 175, 105, 245, 66]
MPG = [21, 20.5, 22.8, 21.4, 18.7, 18.1, 14.3, 32.4]
PRICE, UNITS = [10, 11, 12, 13, 20, 21, 22, 23], [50, 47, 45, 41, 90, 88, 84, 82]


def table(header, *values):
    return [header.split(","), *zip(*values, strict=True)]


def described(found):
    by = f" by {' '.join(found.groups.names)}" if found.groups else ""
    return f"{' '.join(column.name for column in found.x)} -> {found.y.name}{by}"


def readings(rows, formula="", **options):
    asked = question(rows, formula, **options)
    one_x = {"one_x": options.pop("one_x", False)}
    return asked.doubt, [read(rows, formula, **one_x, **with_answer(options, answer)) for answer in asked.answers]


@pytest.mark.parametrize(
    ("rows", "doubt", "first"),
    [
        (table("L,T,dT", L, T, SMALL), "'dT' may be an uncertainty", "L -> T"),
        (table("L,T,sigma", L, T, SMALL), "'sigma' may be an uncertainty", "L -> T"),
        (table("L,T,SD", L, T, [30, 20, 50, 10, 40, 80, 60]), "'SD' may be an uncertainty", "L -> T"),
        (table("L,T,Streuung", L, T, SMALL), "'Streuung' may be the uncertainty of 'T'", "L -> T"),
        (table("L,Fehler,T", L, SMALL, T), "'Fehler' may be the uncertainty of 'L'", "L -> T"),
        (
            table("wt,mpg,Zork", WT[::-1], MPG, [round(0.05 * each, 1) for each in MPG[:-1]] + [1.4]),
            "uncertainty",
            "wt -> mpg",
        ),
        (table("L,T,Q", L, T, [round(each**2, 3) for each in T]), "'Q' is computed", "L -> T"),
        (
            table("L,T,ratio", L, T, [round(a / b, 2) for a, b in zip(L, T, strict=True)]),
            "'ratio' is computed",
            "L -> T",
        ),
        (table("L,root,T", L, [round(each**0.5, 3) for each in L], T), "'root' is computed", "L -> T"),
        (table("L,T,Room", L, T, [21, 20.4, 22, 20.9, 21.5, 20.2, 21.1]), "'Room' looks less like y", "L -> T"),
        (
            table("L,Steel,Brass", L, T, [1.21, 1.39, 1.71, 1.83, 2.09, 2.31, 2.65]),
            "a second series",
            "L -> y by Column",
        ),
        (table("L,T,Residual chlorine", L, T, [4, 15, 11, 29, 28, 9, 13]), "an earlier fit", "L -> T"),
        (table("Pipe ID,wt,mpg", HP, WT, MPG), "'Pipe ID' may only name the rows", "wt -> mpg"),
        (table("序号,wt,mpg", range(1, 9), WT, MPG), "'序号' may only number the rows", "wt -> mpg"),
        (table("x,y,z", WT, HP, MPG), "'z' may depend on both", "x -> y"),
        (table("x,hp,mpg", WT, HP, MPG), "The column headed x", "x -> mpg"),
        (table("Region,Price,Units", "NNNNSSSS", PRICE, UNITS), "'Region' may sort", "Price -> Units by Region"),
        (
            table("Price,Units,Gruppe", PRICE, UNITS, [7] * 4 + [12] * 4),
            "'Gruppe' may sort",
            "Price -> Units by Gruppe",
        ),
        (
            table("Zone,Price,Units", ["N", *[None] * 3, "S", *[None] * 3], PRICE, UNITS),
            "'Zone' may sort",
            "Price -> Units by Zone",
        ),
        ("Dose,Sample 1,Sample 2 / 1,10,11 / 2,21,20 / 4,39,41", "could be replicates", "Dose -> Sample"),
        ("Dose,Run 1,Run 2 / 1,10,13 / 2,21,24.5 / 4,39,42 / 8,80,83.2", "could be replicates", "Dose -> y by Column"),
        ("Month,Sales,So far / 1,10,10 / 2,14,24 / 3,13,37 / 4,19,56", "'So far' is computed", "Month -> Sales"),
        ("Dose,Rep 1,Rep 2,Mittel / 1,5,6,5.5 / 3,11,13,12 / 9,35,30,32.5 / 30,52,61,56.5", "computed", "Dose -> y"),
        ([L, T, SMALL], "Row 3 may be the uncertainty of row 2", "x -> y"),
        ("t,v,, / 1,2,2.4,9 / 2,4,4.1,20 / 3,5,5.3,24", "could be replicates", "t -> y by Column"),
        ("t,v,,a,b / 1,2,,3,7 / 2,4,,4,9 / 3,5,,5,1", "could be separate tables", "t -> v"),
        ("t,v / 1,2 / 2,4 / 3,5 /  / Again / t,v / 1,7 / 2,9 / 3,9", "There are tables in", "t -> v"),
        (
            "who,t,v / North,, / a,1,2 / b,2,4 / c,3,5 /  / South,, / d,1,7 / e,2,9 / f,3,9",
            "There are tables in",
            "t -> v",
        ),
    ],
)
def test_what_speaks_against_the_rule_is_asked_about(rows, doubt, first):
    found, fits = readings(rows)
    assert doubt in found and described(fits[0]) == first
    assert len({(described(each), bool(each.sigma), *each.y.values) for each in fits}) == len(fits) > 1


@pytest.mark.parametrize(
    ("rows", "options", "reading"),
    [
        (table("Car,wt,hp,mpg", "ABCDEFGH", WT, HP, MPG), {}, "wt hp -> mpg"),
        (table("Units,wt,mpg", UNITS, WT, MPG), {}, "Units wt -> mpg"),
        (table("Time (s),x (m)", L, T), {}, "Time (s) -> x (m)"),
        (table("y,t", L, T), {}, "y -> t"),
        (table("y,x", L, T), {}, "x -> y"),
        (table("Week,wt,mpg", range(1, 9), WT, MPG), {}, "Week wt -> mpg"),
        (table("Temp,Load,Yield", [20] * 4 + [30] * 4, WT, [46, 49, 43, 52, 64, 66, 66, 48]), {}, "Temp Load -> Yield"),
        (table("Rep,Price,Units", [1, 2] * 4, PRICE, UNITS), {}, "Price -> Units"),
        (table("Std,Conc,Abs", "aabbccdd", [1, 1, 2, 2, 5, 5, 9, 9], UNITS), {}, "Conc -> Abs"),
        (table("Price,Units,Remarks", PRICE, UNITS, ["ok", "redo"] * 4), {}, "Price -> Units"),
        (table("Price,Units,Zork", PRICE, UNITS, ["ok", "redo", None, None] * 2), {}, "Price -> Units"),
        ("t,v,Predicted,Residual / 1,2,3,-1 / 2,7,5,2 / 3,6,7,-1 / 4,9,9,0", {}, "t -> v"),
        ("Conc,OD1,OD2,Dilution / 1,.1,.11, / 2,.21,.2, / 4,.39,.4, / ,.3,.31,10 / ,.2,.2,5", {}, "Conc -> OD"),
        ("t,v,Residual / 1,2,-1 / 2,7,2 / 3,6,-1 / 4,9,0", {}, "t -> v"),
        (
            table("Region,Price,Units,dUnits", "NNNNSSSS", PRICE, UNITS, WT),
            {"x": "Price", "y": "Units"},
            "Price -> Units",
        ),
        (table("Region,Price,Units", "NNNNSSSS", PRICE, UNITS), {"formula": "Units = a*Price"}, "Price -> Units"),
        (
            table("Region,Price,Units", "NNNNSSSS", PRICE, UNITS),
            {"formula": "Units ~ Price + Region"},
            "Region: S Price -> Units",
        ),
        (table("wt,mpg,hp", WT, MPG, HP), {"formula": "mpg ~ ."}, "wt hp -> mpg"),
        (table("t,A", L, T), {"formula": "A*EXP(-k*t)"}, "t -> A"),
        (
            table("id,Wt,Price,Units", "NNNNSSSS", [70] * 4 + [81] * 4, PRICE, UNITS),
            {"by": "id"},
            "Price -> Units by id",
        ),
    ],
)
def test_what_needs_no_question(rows, options, reading):
    assert described(read(rows, **options)) == reading


def test_a_model_in_one_x_and_a_y_between_columns_leave_x_open():
    rows = table("wt,hp,mpg", WT, HP, MPG)
    assert list(map(described, readings(rows, one_x=True)[1])) == ["wt -> mpg", "hp -> mpg"]
    assert list(map(described, readings(table("wt,hp,mpg,Units", WT, HP, MPG, UNITS), y="mpg")[1])) == [
        "wt -> mpg",
        "wt hp -> mpg",
    ]


def test_the_first_answer_uses_the_uncertainties():
    rows = table("L,dL,T,dT", L, [0.002] * 7, T, SMALL)
    assert question(rows, "2*pi*sqrt(L/g)").answers[0] == (("y", "T"), ("sigma", "dT"), ("sigma x", "dL"))
    assert "dT (give it as sigma to use it)" in read(rows, "T = 2*pi*sqrt(L/g)").notes[0]
    assert "sigma" not in str(question(rows, "2*pi*sqrt(L/g)", weights="1/x"))


@pytest.mark.parametrize("name", ["longley", "stackloss", "copper", "cpunish", "statecrime", "fair", "anes96"])
def test_published_regressions_are_read_without_a_question(name):
    data = getattr(statsmodels.datasets, name).load_pandas()
    found = read(as_grid(data.exog.assign(response=data.endog).reset_index(drop=True)))
    assert [column.name for column in found.x] == list(data.exog)


def test_uncertainties_are_not_taken_as_weights():
    rows = table("L,T,dT", L, T, SMALL)
    assert "give it as sigma" in refusal(rows, x="L", y="T", weights="dT")
    assert read(rows, x="L", y="T", weights="1*[dT]").weights.values.tolist() == SMALL


@pytest.mark.parametrize(
    ("text", "answers"),
    [
        ("Jahr;Umsatz / 1;1.100 / 2;1.250", [[1.1, 1.25], [1100, 1250]]),
        ("t,v / 1,950 / 2,1.100 / 3,1.250", [[950, 1.1, 1.25], [950, 1100, 1250]]),
        ("t;v / 1;950 / 2;1,100 / 3;1,250", [[950, 1.1, 1.25], [950, 1100, 1250]]),
        ("t\tv / 1\t1,200 / 2\t1,500", [[1.2, 1.5], [1200, 1500]]),
        ("t,v / 1,5.1 / 2,-99.99 / 3,70 / 4,90", [[5.1, 70, 90], [5.1, -99.99, 70, 90]]),
        ("# -1 is no reading / t,v / 1,5 / 2,-1 / 3,7 / 4,9", [[5, 7, 9], [5, -1, 7, 9]]),
        ("t,v / 1,5 / 2,9999 / 3,7 / 4,9", [[5, 7, 9], [5, 9999, 7, 9]]),
        ("x,y / 1,2 / 2,5 / 4,7 / 5,12 / 12,26", [[2, 5, 7, 12], [2, 5, 7, 12, 26]]),
        ("x,y / 3,6 / 10,7 / 15,13 / 19,14 / 25,22 / 72,62", [[6, 7, 13, 14, 22], [6, 7, 13, 14, 22, 62]]),
        ("x,y / 1.3,2.6 / 2.2,4.4 / 3.1,6.2 / 6.6,13.2", [[2.6, 4.4, 6.2], [2.6, 4.4, 6.2, 13.2]]),
        ("x,y / 1,2 / 2,4 / 4,7 / 2.33,4.33", [[2, 4, 7], [2, 4, 7, 4.33]]),
        ("x,y / 1,2 / 2,4 / 3,6 / 6,12 / 2,4", [[2, 4, 6], [2, 4, 6, 12, 4]]),
        (
            "n,x,y / a,1,2 / b,3,5 / Yht,4,7 / c,5,8 / d,6,11 / Yht,11,19 / e,9,4",
            [[2, 5, 8, 11, 4], [2, 5, 7, 8, 11, 19, 4]],
        ),
    ],
)
def test_a_cell_or_row_in_doubt(text, answers):
    assert [found.y.values.tolist() for found in readings(text)[1]] == answers


@pytest.mark.parametrize(
    ("cells", "answers"),
    [
        (["01/02/2024", "01/03/2024"], [[45323, 45352], [45293, 45294]]),
        (["1:10", "1:20", "1:40"], [[0.1, 0.05, 0.025], [70 / 1440, 80 / 1440, 100 / 1440]]),
        (["1:100", "1:200"], [[0.01, 0.005]]),
        (["1:100", "1:1,000"], [[0.01, 0.001]]),
        (["1:10", "1:50", "1:100"], [[0.1, 0.02, 0.01]]),
    ],
)
def test_dates_and_dilutions_in_doubt(cells, answers):
    found = readings(table("Zork,OD", cells, T[: len(cells)]))[1]
    assert [each.x[0].values.tolist() for each in found] == [pytest.approx(each) for each in answers]


@pytest.mark.parametrize(
    ("text", "y"),
    [
        ("Jahr;Umsatz / 1;850 / 2;950 / 3;1.100", [850, 950, 1100]),
        ("t;A / 0;100 / 1;98,125 / 2;92,250", [100, 98.125, 92.25]),
        ("t,A / 0,100 / 1,61.235 / 2,36.788", [100, 61.235, 36.788]),
        ("t;A / 0;1.250 / 1;0.750", [1.25, 0.75]),
        ("t,A / 0,2.33 / 1,. / 2,*** / 3,2.35", [2.33, 2.35]),
        ("t,A / 0,5 / 1,400 / 2,700 / 3,999", [5, 400, 700, 999]),
        ("Conc,Abs / 0,0 / 10,0.101 / 20,0.205 / 30,0.298 / 60,0.604", [0, 0.101, 0.205, 0.298, 0.604]),
        ("Conc,Abs / 5,0.51 / 10,1.02 / 15,1.48 / 20,2.01 / 50,5.02", [0.51, 1.02, 1.48, 2.01, 5.02]),
        ("x,y / 0,0 / 1,2 / 2,4.1 /  / 3,6.1", [0, 2, 4.1, 6.1]),
        ("n,x,y / a,2005,3 / b,2006,5 / c,2007,6 / ,6018,14 / Gain,50, / Lamp,3,", [3, 5, 6]),
        ("x,y / 1,50.1 / 2,52.2 / 3,53.9 / 4,56 / 5,58.1 / 15,270.3", [50.1, 52.2, 53.9, 56, 58.1]),
        ("x,y / " + "".join(f"{n},{n + n % 3} / " for n in range(1, 13)) + "78,90", [n + n % 3 for n in range(1, 13)]),
    ],
)
def test_cells_and_rows_that_the_table_settles(text, y):
    assert read(text).y.values.tolist() == y


def test_years_of_two_digits_are_not_torn_between_centuries():
    assert "'1/15/31', whose century is not clear" in refusal("Date,y / 1/15/25,1 / 1/15/28,2 / 1/15/31,3")
    assert read("Date,y / 1/15/98,1 / 1/15/02,2").x[0].values.tolist() == [35810, 37271]


def test_rows_and_marks_can_be_left_out_unasked():
    text = "t,v / 1,2 / 2,n.d. / 3,-1 / 4,8 / 5,11 / 6,12 / 7,15"
    found = read(text, missing=["n.d.", "-1"], skip="6-7")
    assert columns(found) == {"t": [1, 4, 7], "v": [2, 8, 15]}
    assert found.notes[0].startswith("Rows 6 and 7 were left out")
    for options, words in (
        ({"skip": "40"}, "no row 40"),
        ({"skip": "top"}, "is not a row"),
        ({"skip": "1-9"}, "No row"),
        ({"notation": "German"}, "no notation"),
        ({"notation": "ratios, times"}, "both"),
    ):
        assert words in refusal(text, **options)


def test_no_dressed_table_gives_a_wrong_answer_and_no_plain_one_is_asked_about():
    counts, wrong = dressing.outcomes(range(400))
    assert not wrong and not counts["all"]["refused"]
    assert set(counts["plain"]) == set(counts["plain, two x"]) == {"right"}


def test_a_cell_that_no_answer_would_get_past_is_named_first():
    assert "Cell B3 (Price) holds '<11'" in refusal(
        table("Region,Price,Units", "NNNNSSSS", [10, "<11", *PRICE[2:]], UNITS)
    )


def test_times_beside_their_dates_may_pass_midnight_in_a_table_that_is_asked_about():
    days, times = ["2024-01-05"] * 3 + ["2024-01-06"] * 4, [f"{hour % 24}:30" for hour in range(21, 28)]
    assert described(readings(table("Date,Time,T,dT", days, times, T, SMALL))[1][0]) == "Date -> T"
