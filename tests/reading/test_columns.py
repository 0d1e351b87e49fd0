"""How the cells of one column are read."""

from datetime import UTC, date, datetime, time, timedelta
from decimal import Decimal

import numpy as np
import pytest

from lsqsheet.analysis.new_values import read_values
from lsqsheet.errors import LsqError
from lsqsheet.grid import CellError, Grid
from lsqsheet.reading.observations import Column
from tests.support.reading import read, refusal

JANUARY_5 = 45296  # =DATE(2024,1,5)


def table(cells, header="x"):
    return [[header, "y"], *([cell, index**2 + 1.5] for index, cell in enumerate(cells))]


@pytest.mark.parametrize(
    ("cells", "values", "unit"),
    [
        ([" 1.5 ", "'2", "+3", "4.", ".5", '="6"', Decimal("7.5")], [1.5, 2, 3, 4, 0.5, 6, 7.5], ""),
        (["−1", "–2.5", "(3)", "4-", "\u200b5"], [-1, -2.5, -3, -4, 5], ""),
        (["1.5E-3", "2,5e2", "1.0D+03", "1.2×10^3", "3e−2"], [0.0015, 250, 1000, 1200, 0.03], ""),
        (["1,5", "2,250", 3.5], [1.5, 2.25, 3.5], ""),
        (["0,125", "1,250"], [0.125, 1.25], ""),
        (["1,234.5", "2,000", "1,23,456"], [1234.5, 2000, 123456], ""),
        (["1.234,5", "2.000", "1.234.567"], [1234.5, 2000, 1234567], ""),
        (["1 234,5", "2\u202f000", "3'500,25"], [1234.5, 2000, 3500.25], ""),
        ([950, "1,200", "1,450"], [950, 1200, 1450], ""),
        (["12.3%", "5 %", "-1,5%"], [0.123, 0.05, -0.015], "%"),
        (["$1,200", "-$3", "($4.50)", 7, " $ -  "], [1200, -3, -4.5, 7, 0], "$"),
        (["5,50 €", "1.200,00 €"], [5.5, 1200], "€"),
        ([0, "500 ml", "600mL"], [0, 500, 600], "ml"),
        (["1 day", "2 days"], [1, 2], "day"),
        (["1.5 mg/L", "3 mg/l"], [1.5, 3], "mg/L"),
        (["-5 °C", "20°C"], [-5, 20], "°C"),
    ],
)
def test_numbers(cells, values, unit):
    (x,) = read(table(cells)).x
    assert (x.values.tolist(), x.unit, x.kind) == (values, unit, "number")


@pytest.mark.parametrize(
    ("cells", "days", "kind"),
    [
        ([date(2024, 1, 5), datetime(2024, 1, 6), 45298], [0, 1, 2], "date"),
        (
            ["2024-01-05", "2024/1/6", "07.01.2024", "8 Jan 2024", "Tue, January 9th, 2024", "10-Jan-24"],
            range(6),
            "date",
        ),
        (["05/01/2024", "13/01/2024"], [0, 8], "date"),
        (["1/5/24", "1/13/24"], [0, 8], "date"),
        (["12/01/2023", "01/01/2024", "02/01/2024"], [-35, -4, 27], "date"),
        (["Jan-24", "February 2024", "2024-03", "04/2024", "Q3 2024"], [-4, 27, 56, 87, 178], "date"),
        (["2024-01-05 06:00", "2024-01-05T12:00:00", "5 Jan 2024 6:00 PM"], [0.25, 0.5, 0.75], "datetime"),
        (["2024-01-05T07:00+01:00", "2024-01-05T12:00Z", datetime(2024, 1, 6, tzinfo=UTC)], [0.25, 0.5, 1], "datetime"),
    ],
)
def test_dates(cells, days, kind):
    (x,) = read(table(cells)).x
    assert (x.values.tolist(), x.kind) == ([JANUARY_5 + day for day in days], kind)


def test_times():
    (x,) = read(table(["12:00 AM", "01:30.5", "0:45", "01:00:30", time(6), timedelta(hours=36)])).x
    assert x.kind == "time"
    assert x.values * 86400 == pytest.approx([0, 90.5, 2700, 3630, 21600, 129600], rel=1e-15)


@pytest.mark.parametrize(
    ("header", "cells", "values"),
    [
        ("Date", [20240105, 20240201], [JANUARY_5, JANUARY_5 + 27]),
        ("Month", [202401, 202402], [JANUARY_5 - 4, JANUARY_5 + 27]),
        ("Month", ["01/01/2024", "01/02/2024", "01/03/2024"], [JANUARY_5 - 4, JANUARY_5 + 27, JANUARY_5 + 56]),
        ("Month", ["Nov", "December", "Jan", "Mar"], [11, 12, 13, 15]),
        ("Population", [20240105, 20240201], [20240105, 20240201]),
    ],
)
def test_a_header_can_say_that_a_column_is_dates(header, cells, values):
    assert read(table(cells, header)).x[0].values.tolist() == values


@pytest.mark.parametrize("gap", [None, "", "  ", CellError.NA, -2146826246, "#N/A", "NA", "n/a", "NaN", float("nan")])
def test_a_gap_drops_its_own_row(gap):
    found = read(table([1, gap, 3, gap, 9]))
    assert (found.x[0].values.tolist(), found.y.values.tolist()) == ([1, 3, 9], [1.5, 5.5, 17.5])
    assert found.notes == ("Rows 3 and 5 were left out: a value is missing.",)
    assert found.place(2) == "row 6"


def test_a_note_on_many_gaps_stays_short():
    (note,) = read(table([None, None, None, *[1, 2, None] * 100])).notes
    assert note.startswith("Rows 2 to 4, 7, 10, 13, 16, 19, 22, 25 and 93 more were left out")


@pytest.mark.parametrize(
    ("cells", "words"),
    [
        ([1, "1,234", 3], "could be 1.234 or 1234"),
        (["2.5", "1,234", "3.1"], "could be 1.234 or 1234"),
        (["2,7", "1.234", "3,1"], "could be 1.234 or 1234"),
        (["1,234.5", "2,5", "3,000.5"], "one decimal mark"),
        (["1 ml", "2 l", "3 ml"], "others are in ml"),
        (["1 mM", "2 mm", "3 mM"], "others are in mM"),
        (["1%", 2, "3%"], "others are in %"),
        (["$1", "€2", "$3"], "others are in $"),
        ([1, "2a", 3], "others have no unit"),
        ([1, "-", 3], "zero or no value"),
        ([1, "n.d.", 3], "not a number"),
        ([1, "1/2", 3], "not a number"),
        ([1, "1_000", 3], "not a number"),
        ([1, "1e999", 3], "not a number"),
        ([1, 10**400, 3], "not a number"),
        ([1, False, 3], "0 for FALSE"),
        ([1, np.True_, 3], "1 for TRUE"),
        ([1, "#REF!", 3], "error value"),
        ([1, "#####", 3], "error value"),
        ([1.2, date(2024, 5, 1), 1.7], "which is a date"),
        (["01/01/2024", "01/02/2024", "01/03/2024"], "day or the month first"),
        (["13/01/2024", "01/14/2024", "15/01/2024"], "the other way"),
        (["2023-02-28", "2023-02-29", "2023-03-01"], "not a real date"),
        (["2024-01-04", "5-Jan", "2024-01-06"], "what year"),
        (["2024-01-01", "Jan-25", "Jan-26"], "a year or a day"),
        (["23:50", "00:00", "00:10"], "pass midnight"),
        (["Jan", "Fbe", "Mar"], "name of a month"),
    ],
)
def test_refusals_name_the_cell(cells, words):
    message = refusal(table(cells))
    assert message.startswith("Cell A3 (x) holds") and words in message


@pytest.mark.parametrize(
    ("text", "y"),
    [
        ('x,y / 1,"1,200" / 2,"1,500"', [1200, 1500]),
        ("x;y / 1;1,200 / 2;1,500", [1.2, 1.5]),
        ('x,y / "0,5","1,200" / 2,"1,500"', [1.2, 1.5]),
        ("x;y / 0.5;1,200 / 2;1,500", [1200, 1500]),
        ("x;y / 0,5;1.200 / 2;1.500", [1200, 1500]),
    ],
)
def test_the_rest_of_a_file_settles_a_doubtful_mark_and_a_note_says_how(text, y):
    found = read(text)
    assert found.y.values.tolist() == y
    assert f"was read as {y[0]}" in found.notes[0]


def test_tabs_settle_nothing():
    assert "could be 1.2 or 1200" in refusal("x\ty / 1\t1,200 / 2\t1,500")


VOLUME = Column("Water volume", np.array([500.0, 600.0]), unit="ml")
DAY = Column("Date", np.array([45000.0, 45100.0]), "date")
PRICE = Column("Price", np.array([1.0, 2.0]))


def test_new_values_keep_their_shape():
    values = read_values(Grid.from_rows([["2300 mL", 2400], [None, "2,5"]]), [VOLUME])
    np.testing.assert_array_equal(values, [[2300, 2400], [np.nan, 2.5]])
    assert read_values(Grid.from_rows([["2024-01-05", 3]]), [DAY, PRICE]).tolist() == [[JANUARY_5, 3]]
    assert read_values(Grid.from_rows([["Jan 2024"], [3]]), [DAY, PRICE]).tolist() == [[JANUARY_5 - 4], [3]]


@pytest.mark.parametrize(
    ("cell", "like", "words"),
    [
        ("2.3 l", [VOLUME], "the data are in ml"),
        ("3 kg", [PRICE], "no unit"),
        ("5 m", [Column("Length (mm)", np.arange(9.0))], "no unit"),
        ("5 g", [Column("Weight_kg", np.arange(9.0))], "no unit"),
        ("5 mg", [Column("Dose (mg/L)", np.arange(9.0))], "no unit"),
        ("50%", [Column("Viability (%)", np.array([0.2, 48, 97]))], "the data reach 97"),
        ("2024-01-05", [PRICE], "is a date"),
        (2025, [DAY], "the data are dates"),
        ("soon", [DAY], "Cell E2"),
        (3, [DAY, PRICE], "needs 2 values"),
    ],
)
def test_new_values_must_be_like_the_data(cell, like, words):
    with pytest.raises(LsqError, match=words):
        read_values(Grid.from_rows([[cell]], top=2, left=5), like)


@pytest.mark.parametrize(
    ("cell", "header", "value"),
    [("5 mm", "L/mm", 5), ("5 mL", "Water_ml", 5), ("5 fl oz", "Milk (fl oz)", 5), ("50%", "Share", 0.5)],
)
def test_new_values_may_have_the_unit_of_the_header(cell, header, value):
    assert read_values(Grid.from_rows([[cell]]), [Column(header, np.array([0.1, 1.1]))]).item() == value
