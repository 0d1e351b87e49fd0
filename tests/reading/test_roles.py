"""Which columns are fitted."""

import pytest

from tests.support.reading import columns, read, refusal

THREE = " / 1,7,2.5 / 2,3,4 / 3,8,9.5 / 4,5,11"
REPLICATES = " / 0,10,11,12 / 1,20,,22 / 2,30,31,29"


def used(text, formula="", **options):
    return " ".join(columns(read(text, formula, **options)))


@pytest.mark.parametrize(
    ("header", "options", "names"),
    [
        ("a,b,c", {}, "a b c"),
        ("V1,V2,V3", {}, "V1 V2 V3"),
        ("y,z,x", {}, "x y"),
        ("Y (kg),z,X [m]", {}, "X [m] Y (kg)"),
        ("y,x1,x2", {}, "x1 x2 y"),
        ("#,b,c", {}, "b c"),
        ("No.,b,c", {}, "b c"),
        ("Sample,b,c", {}, "b c"),
        (",b,c", {}, "b c"),
        ("ID,b,c", {}, "b c"),
        ("a,Index,c", {}, "a Index c"),
        ("Day,b,c", {}, "Day b c"),
        ("a,b,SD", {}, "a b"),
        ("a,b,Weight", {}, "a b Weight"),
        ("a,a,c", {}, "a (column A) a (column B) c"),
        ("a,b,c", {"y": "b"}, "a b"),
        ("a,b,c", {"y": "a"}, "b c a"),
        ("a,b,c", {"x": "c"}, "c b"),
        ("a,b,c", {"weights": "c"}, "a b"),
        ("a,b,c", {"sigma": "a"}, "b c"),
        ("a,b,s", {"weights": "1/s^2"}, "a b"),
        ("Dose (mg),Age,Effect", {"x": ["age", "dose"]}, "Age Dose (mg) Effect"),
        ("p,q,r", {"x": "C", "y": "1"}, "r p"),
        ("c,b,a", {"x": "a", "y": "c"}, "a c"),
        ("load,span,sag", {"formula": "k*load^n"}, "load sag"),
        ("load,span,sag", {"formula": "load = k*sag"}, "sag load"),
    ],
)
def test_columns_that_are_used(header, options, names):
    assert used(header + THREE, **options) == names


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("No.,Rating / 1,2 / 2,4 / 3,7", "No. Rating"),
        ("dose,N / 0.5,1 / 2,2 / 7,3", "dose N"),
        ("Well,conc,abs / 1A,0,0.01 / 1B,1,0.1 / 2A,2,0.2", "conc abs"),
        ("Sample,conc,abs / Blank,0,0.01 / 1,1,0.1 / 2,2,0.2", "conc abs"),
        ("T,conc,abs,Notes / 25,0,0.01, / 25,1,0.1, / 25,2,0.2,", "conc abs"),
        ("conc,abs,ok / 0,0.01,TRUE / 1,0.1,FALSE / 2,0.2,TRUE", "conc abs"),
        ("sales,when / 5,2024-01-05 / 7,2024-01-06 / 8,2024-01-09", "when sales"),
        ("km,took / 5,0:25:10 / 10,0:52:00 / 21,1:58:30", "km took"),
        ("conc,abs,,Measured on Monday / 0,0.01,, / 1,0.1,, / 2,0.2,,", "conc abs"),
        ("t,v,expected,observed − expected,squared / 1,2,3,-1,1 / 2,7,5,2,4 / 3,6,7,-1,1", "t v"),
        ("Month,ads,sales / Jan,1,5 / Feb,4,7 / Mar,3,8", "ads sales"),
    ],
)
def test_columns_that_are_not_variables(text, names):
    assert used(text) == names


def test_dates_are_joined_to_their_times_and_years_to_their_months():
    (x,) = read("Date,Time,T / 2024-01-05,18:00,2 / 2024-01-06,00:00,4 / 2024-01-06,06:00,7").x
    assert x.values.tolist() == [45296.75, 45297, 45297.25]
    (x,) = read("Year,Month,Sales / 2023,Nov,2 / 2023,Dec,4 / 2024,Jan,7").x
    assert x.values.tolist() == [45231, 45261, 45292]


def test_weights_are_a_column_or_a_formula():
    assert read("a,b,w" + THREE, weights="w").weights.values.tolist() == [2.5, 4, 9.5, 11]
    assert read("a,b,sd" + THREE, weights="1/sd^2").weights.values[1] == 1 / 16
    assert read("x,y,u" + THREE, weights="1/x^2").weights == "1/x^2"


@pytest.mark.parametrize(
    ("text", "options", "words"),
    [
        ("load,span,sag" + THREE, {"y": "sagg"}, "did you mean 'sag'?"),
        ("load,span,sag" + THREE, {"weights": "mass"}, "no column 'mass' for weights"),
        ("load,span,sag" + THREE, {"x": "sag", "y": "C"}, "chosen twice"),
        ("a,a,c" + THREE, {"x": "a"}, "column A and column B"),
        ("a,b,c / 1,2, / 2,5, / 3,7,", {}, "'c' may be meant for y, but has no values"),
        ("#,b,c / 1,,2 / 2,,5 / 3,,7", {}, "Column B (b) has no values"),
        ("dose,y / 1,10 / ,11 / 2,20 / ,21 / 3,30 / ,31", {}, "fill it down, from cell A3"),
        ("x = 1, 2, 3, 4 / y = 2, 4, 7, 9", {}, "a name and a value together"),
        ("a,b,c / 1,2,3 / 2,oops,5 / 3,7,9", {}, "Cell B3 (b) holds 'oops'"),
        ("a,b,c / 1,2,<3 / 2,4,<3 / 3,7,<3", {}, "Cell C2 (c) holds '<3'"),
    ],
)
def test_refusals(text, options, words):
    assert words in refusal(text, **options)


@pytest.mark.parametrize(
    ("header", "name"),
    [
        ("dose,Rep1,Rep2,Rep3", "y"),
        ("dose,y1,y2,y3", "y"),
        ("dose,Trial 1 (s),Trial 2 (s),Trial 3 (s)", "y"),
        ("dose,OD rep A,OD rep B,OD rep C", "OD"),
        ("dose,1,2,3", "y"),
        ("dose,Response 1,Response 2,Response 3", "Response"),
        ("dose,Signal,,", "Signal"),
        ("dose,y,,", "y"),
        ("dose,Signal,Signal,Signal", "Signal"),
        ("dose,Signal,, / ,A,B,C", "Signal"),
        ("dose,Signal,, / ,1,2,3", "Signal"),
    ],
)
def test_replicates_are_fitted_together(header, name):
    found = read(header + REPLICATES)
    assert columns(found) == {"dose": [0, 0, 0, 1, 1, 2, 2, 2], name: [10, 11, 12, 20, 22, 30, 31, 29]}
    assert "fitted together" in found.notes[-1]
    assert found.place(4).startswith("cell D")


def test_the_mean_and_spread_of_replicates_are_not_fitted():
    text = "dose,Rep1,Rep2,Mean,SD / 0,10,12,11,1.4 / 1,20,22,21,1.4 / 2,30,31,30.5,0.7"
    assert read(text).y.values.tolist() == [10, 12, 20, 22, 30, 31]
    assert used(text, y="Mean", sigma="SD") == "dose Mean"


@pytest.mark.parametrize(
    "text",
    [
        "dose,Exam1,Exam2,Exam3" + REPLICATES,
        "dose,2022,2023,2024" + REPLICATES,
        "time,10 mg,20 mg,30 mg" + REPLICATES,
        "0,5,6,4 / 1,20,22,19 / 10,60,58,61 / 100,90,91,88 / 1000,99,98,100",
        "dose,y1,y2 / 0,10,1100 / 1,20,2200 / 2,30,3100",
        "dose,Control,,Treated, / ,Rep1,Rep2,Rep1,Rep2 / 0,10,11,32,33 / 1,20,21,42,43 / 2,30,31,59,58",
    ],
)
def test_a_series_that_may_not_be_replicates_is_refused(text):
    assert "could be replicates, separate series or predictors" in refusal(text)


def test_naming_y_settles_a_series_and_the_rest_of_it_predicts_nothing():
    text = "dose,Exam1,Exam2,Exam3" + REPLICATES
    assert used(text, y="Exam3") == "dose Exam3"
    assert columns(read(text, y=["Exam1", "Exam3"])) == {"dose": [0, 0, 1, 1, 2, 2], "Exam": [10, 12, 20, 22, 30, 29]}
    groups = "dose,Control,,Treated, / ,Rep1,Rep2,Rep1,Rep2 / 0,10,11,32,33 / 1,20,21,42,43"
    assert columns(read(groups, y="Treated")) == {"dose": [0, 0, 1, 1], "Treated": [32, 33, 42, 43]}


@pytest.mark.parametrize("extra", [("%RSD", "CV (%)"), ("SD", "N"), ("Std. Dev.", "SEM")])
def test_spreads_after_y_are_not_y(extra):
    found = read([("Dose", "Area", *extra), (1, 3.1, 0.2, 3), (2, 5.2, 0.9, 6), (4, 8.8, 0.4, 3), (8, 17.3, 1.5, 4)])
    assert [column.name for column in (*found.x, found.y)] == ["Dose", "Area"]
