from dataclasses import replace

import pytest

from lsqsheet.errors import LsqError
from lsqsheet.grid import CellError, Grid, column_letters, column_number
from lsqsheet.hosts.areas import joined
from lsqsheet.hosts.files.source import parse_area
from tests.support.reading import columns, read, refusal


def at(rows, top, left, **more):
    return Grid.from_rows(rows, top=top, left=left, **more)


def column(values, top, left):
    return at([[value] for value in values], top, left)


@pytest.mark.parametrize(
    ("code", "error"),
    [(-2146826281, "#DIV/0!"), (-2146826246, "#N/A"), (-2146826273, "#VALUE!"), (-2146826243, "#SPILL!")],
)
def test_com_error_integers_are_errors_and_the_same_floats_are_numbers(code, error):
    assert Grid.from_rows([[code, float(code)], [1]]).rows() == [[error, code], [1, None]]
    assert CellError(error).number == code & 0xFFFF


@pytest.mark.parametrize(("letters", "number"), [("A", 1), ("Z", 26), ("AA", 27), ("ZZ", 702), ("XFD", 16384)])
def test_column_letters(letters, number):
    assert (column_letters(number), column_number(letters.lower())) == (letters, number)


def test_areas():
    assert parse_area("$C$6:b2") == (range(2, 7), range(2, 4))
    assert parse_area("B:C")[1] == range(2, 4)
    assert parse_area("3:9")[0] == range(3, 10)
    for text in ("", "B2:6", "Data", "B0:C4", "B2:C6:D9"):
        with pytest.raises(LsqError, match="is not a range"):
            parse_area(text)


def test_areas_side_by_side_keep_their_addresses():
    areas = [column(["y", 2, "oops", 7], 3, 6), column(["t", 1, 2, 3], 3, 2)]
    assert refusal(joined(areas)).startswith("Cell F5 (y) holds 'oops'")


def test_stacked_areas_leave_out_the_rows_between():
    found = read(joined([at([["t", "v"], [1, 2], [2, 4]], 1, 1), at([[5, 9], [6, 13]], 6, 1)]))
    assert columns(found) == {"t": [1, 2, 5, 6], "v": [2, 4, 9, 13]}
    assert found.place(2) == "row 6"


@pytest.mark.parametrize(("top", "left", "words"), [(2, 3, "do not line up"), (2, 1, "overlap"), (1, 1, "overlap")])
def test_areas_that_make_no_table(top, left, words):
    with pytest.raises(LsqError, match=words):
        joined([column([1, 2, 3], 1, 1), column([4, 5, 6], top, left)])


def test_a_sum_formula_is_known_across_areas():
    x, y = (replace(column(values, 1, left), sums=[(3, 0)]) for values, left in (([1, 2, 3, 6], 1), ([2, 5, 6, 13], 3)))
    stacked = joined([at([[1, 2], [2, 5]], 1, 1), replace(at([[3, 6], [6, 13]], 3, 1), sums=[(1, 1)])])
    for found in (read(joined([x, y])), read(y, x=x), read(stacked)):
        assert found.y.values.tolist() == [2, 5, 6]


def test_filtered_rows_are_left_out_even_if_faulty():
    found = read(at([["x", "y"], [1, 2], [2, "oops"], [3, 5], [4, 9]], 10, 1, hidden={12, 99}))
    assert columns(found) == {"x": [1, 3, 4], "y": [2, 5, 9]}
    assert found.notes == ("Row 12 was left out: a filter hides it.",)


@pytest.mark.parametrize(
    "x",
    [
        column([1, 2, 4], 2, 1),
        column(["dose", 1, 2, 4], 1, 1),
        column([1, 2, 4], 20, 9),
        column([1, 2, 4, None, None], 2, 1),
        at([[1, 2, 4]], 9, 1),
        Grid.from_rows([[1], [2], [4]]),
    ],
)
@pytest.mark.parametrize(
    "data",
    [
        column([5, 7, 12], 2, 3),
        at([["dose", "age", "y"], [1, 9, 5], [2, 3, 7], [4, 8, 12]], 1, 1),
        at([[5, 7, 12]], 8, 1),
    ],
)
def test_a_range_for_x_lines_up_with_the_data(x, data):
    assert list(columns(read(data, x=x)).values()) == [[1, 2, 4], [5, 7, 12]]


def test_a_range_of_weights_within_the_data_is_not_also_y():
    found = read(at([[1, 5, 0.5], [2, 7, 1], [4, 12, 2]], 2, 1), weights=column([0.5, 1, 2], 2, 3))
    assert columns(found) == {"x": [1, 2, 4], "y": [5, 7, 12]}
    assert found.weights.values.tolist() == [0.5, 1, 2]


def test_a_range_for_y_may_hold_replicates():
    found = read(column([1, 2], 2, 1), y=at([[5, 6], [7, 8]], 2, 2))
    assert columns(found) == {"x": [1, 1, 2, 2], "y": [5, 6, 7, 8]}


def test_more_replicates_than_doses():
    doses, replicates = [1, 10, 100, 1000], [[level + step for step in (0, 1, -1, 2, 0.5)] for level in (95, 70, 30, 8)]
    expected = {"x": [dose for dose in doses for _ in range(5)], "y": [y for row in replicates for y in row]}
    assert columns(read(column(doses, 2, 1), y=at(replicates, 2, 2))) == expected
    assert columns(read(at(replicates, 2, 2), x=column(doses, 2, 1), y=list("BCDEF"))) == expected
    rows = [[dose, *row] for dose, row in zip(doses, replicates, strict=True)]
    assert columns(read([["x", *(f"Rep {number}" for number in range(1, 6))], *rows])) == expected
    assert "could be replicates" in refusal(rows)


@pytest.mark.parametrize("x", [column([1, 2, 4], 2, 1), column(["x", 1, 2, 4], 1, 1)])
def test_ranges_of_different_lengths(x):
    assert "3 values for x and 4 for the data" in refusal(column([5, 7, 12, 13], 2, 3), x=x)


@pytest.mark.parametrize("odd", [True, "2.5", None, -2146826281, float("inf"), float("nan"), 7])
def test_the_fast_way_through_floats_misses_no_cell(odd):
    rows = [(index + 0.5, index * 2.25) for index in range(20_000)]
    rows[12_345] = (12_345.5, odd)
    if odd in (True, -2146826281, float("inf")):
        assert refusal(rows).startswith("Cell B12346 holds")
    elif odd is None or odd != odd:
        assert read(rows).notes == ("Row 12346 was left out: a value is missing.",)
    else:
        assert read(rows).y.values[12_344:12_347].tolist() == [27_774, float(odd), 27_778.5]


def test_the_fast_way_through_floats_notices_rows_of_other_lengths():
    rows = [(index + 0.5, index * 2.25) for index in range(500)]
    rows[100], rows[101] = (100.5,), (101.5, 227.25, 3.0)
    found = read(rows)
    assert found.y.values[99:102].tolist() == [222.75, 227.25, 229.5]
