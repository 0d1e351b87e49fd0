"""Groups, categories, the labels of rows, and the pickers' preview."""

import numpy as np
import pytest

from lsqsheet.analysis.new_values import read_values, variable_names
from lsqsheet.analysis.preview import preview_columns
from lsqsheet.analysis.request import Request
from lsqsheet.errors import LsqError
from lsqsheet.grid import Grid
from tests.support.reading import columns, question, read, refusal

SALES = "Shop,Region,Price,Units / p,South,10,50 / q,north,11,47 / r,South,12,45 / s,West,13,41 / t,north,15,30"


def members(found):
    groups = found.groups
    return {label: found.y.values[groups.codes == code].tolist() for code, label in enumerate(groups.labels)}


def test_groups_come_in_order_of_first_appearance():
    found = read(SALES, by="Region")
    assert found.groups.names == ("Region",)
    assert list(members(found).items()) == [(("South",), [50, 45]), (("north",), [47, 30]), (("West",), [41])]
    assert list(columns(found)) == ["Price", "Units"]


def test_several_columns_of_labels_or_codes():
    found = read(
        [["line", "id", "t", "v"], ["a", 7.0, 1, 2], ["None", 7.0, 1, 3], ["a", 2.0, 1, 4], ["a", "7", 2, 5]],
        by=["line", "id"],
    )
    assert members(found) == {("a", "7"): [2, 5], ("None", "7"): [3], ("a", "2"): [4]}


def test_labels_such_as_c1_are_not_numbers_and_many_columns_can_be_given_by_their_ends():
    assert "'well' may sort" in refusal("well,t,v / C1,1,2 / C1,2,3 / C2,1,4 / C2,2,9")
    rows = [["dose", *(f"Sample {n}" for n in range(1, 9))], *([dose, *range(dose, dose + 8)] for dose in (1, 20, 50))]
    assert '"x", "dose", "y", "B:I" or' in refusal(rows)
    assert (
        len(read(rows, x="dose", y="B:I").y.values) == len(read(rows, x="dose", y="Sample 1:Sample 8").y.values) == 24
    )


def test_a_label_written_once_holds_for_its_block_and_a_lone_blank_drops_its_row():
    assert members(read("g,t,v / a,1,2 / ,2,3 / ,3,5 / b,1,4 / ,2,9", by="g")) == {("a",): [2, 3, 5], ("b",): [4, 9]}
    found = read("g,t,v / a,1,2 / a,2,3 / ,3,5 / b,1,4 / b,2,9", by="g")
    assert (members(found), found.notes) == (
        {("a",): [2, 3], ("b",): [4, 9]},
        ("Row 4 was left out: a value is missing.",),
    )


def test_the_labels_may_be_a_range_of_their_own():
    found = read([[1, 2], [2, 3], [1, 4], [2, 9]], by=Grid.from_rows([["a"], ["a"], ["b"], ["b"]]))
    assert members(found) == {("a",): [2, 3], ("b",): [4, 9]}


@pytest.mark.parametrize(
    "header",
    [
        "dose,Control,,Drug,",
        "dose,Control,Control,Drug,Drug",
        "dose,Control 1,Control 2,Drug 1,Drug 2",
        "dose,Control,Control.1,Drug,Drug.1",
        "dose,Control rep 1,Control rep 2,Drug_rep1,Drug_rep2",
        ",Control,,Drug, / dose,Rep 1,Rep 2,Rep 1,Rep 2",
        "dose,Control,,Drug, / ,A,B,A,B",
    ],
)
def test_each_header_of_a_wide_table_is_a_group_with_its_replicates(header):
    found = read(f"{header} / 1,10,11,30,31 / 2,20,,50,51 / 4,40,41,70,71", by="columns")
    assert members(found) == {("Control",): [10, 20, 40, 11, 41], ("Drug",): [30, 50, 70, 31, 51, 71]}
    assert found.x[0].values.tolist() == [1, 2, 4, 1, 4, 1, 2, 4, 1, 2, 4]


def test_numbered_columns_are_groups_of_their_own_and_y_chooses_among_them():
    text = "dose,Sample 1,Sample 2,pH 7.4 / 1,10,11,30 / 2,20,25,50"
    assert read(text, by="columns").groups.labels == (("Sample 1",), ("Sample 2",), ("pH 7.4",))
    assert members(read(text, by="columns", y=["B", "D"])) == {("Sample 1",): [10, 20], ("pH 7.4",): [30, 50]}


def test_a_wide_table_is_first_offered_by_columns_and_its_totals_are_no_group():
    for text in (
        "t,North,South,All / 1,10,2,12 / 2,7,25,32 / 4,30,9,39 / 5,4,4,8",
        "t,Ctrl,Ctrl,Drug,Drug / 1,2,3,7,8 / 2,5,6,12,11 / 4,9,10,23,22 / 7,17,18,41,40",
    ):
        assert question(text).answers[0] == (("by", "columns"),)
    found = read("t,North,South,All / 1,10,12,22.01 / 2,20,25,45", by="columns")
    assert (found.groups.labels, found.notes) == ((("North",), ("South",)), ("Not used: All.",))


def test_a_row_for_each_group_under_a_row_of_doses():
    found = read([["Compound", 0.1, 1, 10], *([f"cpd {n // 2}", 90 + n, 50, n] for n in range(200))], by="Compound")
    assert (found.groups.names, len(found.groups.labels), found.x[0].name) == (("Compound",), 100, "x")
    assert columns(found.take((found.groups.codes == 3).nonzero()[0])) == {
        "x": [0.1, 1, 10] * 2,
        "y": [96, 50, 6, 97, 50, 7],
    }


def test_some_of_the_points_keep_their_places_and_labels():
    part = read(SALES, by="Region", sigma="2%").take(np.array([1, 4]))
    assert columns(part) == {"Price": [11, 15], "Units": [47, 30]}
    assert (part.place(1), part.label(1), part.sigma, part.groups) == ("row 6", "t", "2%", None)
    assert read("x,y,Remarks / 1,2,ok / 2,5,redo").label(1) == ""


def test_a_category_has_a_column_for_each_level_but_its_base():
    found = read(SALES, x=["Price", "Region"], y="Units")
    assert list(columns(found).items())[1:3] == [("Region: South", [1, 0, 1, 0, 0]), ("Region: West", [0, 0, 0, 1, 0])]
    assert "difference from 'north'" in found.notes[0]
    assert variable_names(found.x) == ["Price", "Region"]
    new = read_values(Grid.from_rows([[9, "west"], [8, "north"], [7, None]]), found.x)
    np.testing.assert_array_equal(new, [[9, 0, 1], [8, 0, 0], [7, np.nan, np.nan]])
    with pytest.raises(LsqError, match="'East', but Region is 'north', 'South' or 'West'"):
        read_values(Grid.from_rows([[9, "East"]]), found.x)
    assert "too many different labels" in refusal(SALES, x="Shop", y="Units")


def test_a_preview_gives_the_columns_and_the_choice_or_the_refusal():
    seen = preview_columns(Grid.from_rows([["who", "t", "v"], ["a", 1, 2], ["b", 2, 5], ["c", 4, 6]]), Request())
    assert (seen.headers, seen.x, seen.y, seen.refusal) == (
        ("who", "t", "v"),
        ("t",),
        ("v",),
        None,
    )
    seen = preview_columns(Grid.from_rows([[1, 2], [2, "oops"], [4, 6]], top=1, left=2), Request())
    assert (seen.headers, seen.x, "Cell C2" in str(seen.refusal)) == (("B", "C"), (), True)


def test_series_whose_replicates_alternate():
    text = "Dose,Control 1,Treated 1,Control 2,Treated 2 / 1,2,4,2.1,4.2 / 2,4,9,4.2,8.8 / 4,7,15,7.3,15.1"
    assert read(text, by="columns").groups.labels == (("Control",), ("Treated",))


def test_a_header_with_a_decimal_is_no_namesake_that_pandas_has_numbered():
    rows = " / 3.8,2.0,2.1,2.2 / 4.4,2.8,2.7,2.9 / 5.0,3.4,3.4,3.3 / 3.7,2.9,2.8,3.0"
    assert read(f"t0,t1,t1.5,t2{rows}", x="t0", y="t1").y.values.tolist() == [2, 2.8, 3.4, 2.9]
    assert len(read(f"Dose,OD,OD.1,OD.2{rows}", x="Dose", y="OD").y.values) == 12
