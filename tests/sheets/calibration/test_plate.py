"""A plate in one table: its rows with no concentration start the Calibration sheet's table of unknowns."""

import numpy as np
import pytest

from lsqsheet import LsqError
from lsqsheet.analysis.plates import analyse_plate
from lsqsheet.analysis.request import Request
from lsqsheet.grid import Grid
from lsqsheet.sheets.calibration import calibration_sheets
from tests.support.workbooks import recalculated, saved, stale_cells

HEADERS = ["Well", "Sample", "Conc", "OD 1", "OD 2", "Dilution factor"]
STANDARDS = [
    [f"{'ABCDEFG'[place]}1", f"Std {place}", x, y + 0.004 * (-1) ** place, y - 0.002 * place, None]
    for place, (x, y) in enumerate(
        zip((0, 10, 30, 100, 300, 1000, 3000), (0.05, 0.11, 0.26, 0.71, 1.5, 2.37, 2.79), strict=True)
    )
]
UNKNOWNS = [
    ["A3", "=Serum", None, 0.61, 0.63, 10],
    ["B3", "Neat", None, 1.2, None, None],
    ["C3", "Second only", None, None, 0.4, "5x"],
    ["D3", "Apart", None, 0.5, 0.9, 2],
    ["E3", "One off the curve", None, 2.7, 3.3, 2],
    ["F3", "Too high", None, 3.5, 3.6, 1],
    ["G3", "Too low", None, 0.01, 0.02, 1],
]


def plate(rows, model="4pl", **options):
    return analyse_plate(
        Grid.from_rows(rows), Request(model, None, {name: (value,) for name, value in options.items()})
    )


def test_unknowns_keep_their_labels_readings_and_dilutions_wherever_they_stand():
    analysis, unknowns = plate([HEADERS, *UNKNOWNS[:1], *STANDARDS[:4], *UNKNOWNS[1:3], *STANDARDS[4:]])
    assert [each.label for each in unknowns] == ["A3 =Serum", "B3 Neat", "C3 Second only"]
    np.testing.assert_equal(
        [[*each.readings, each.dilution] for each in unknowns],
        [[0.61, 0.63, 10], [1.2, np.nan, np.nan], [np.nan, 0.4, 5]],
    )
    assert analysis.fit.parameters == plate([row[:5] for row in (HEADERS, *STANDARDS)])[0].fit.parameters
    notes = " ".join(analysis.observations.notes)
    assert "rows 2, 7 and 8 went to the table of unknowns" in notes and "left out" not in notes


@pytest.mark.parametrize("model", ["4pl", "line"])
def test_the_saved_values_are_those_of_the_formulas(tmp_path, model):
    path = saved(calibration_sheets(*plate([HEADERS, *STANDARDS, *UNKNOWNS], model)), tmp_path / "plate.xlsx")
    assert stale_cells(path, recalculated(path).get_cell_value, rel=1e-7) == []


@pytest.mark.parametrize(
    ("names", "wanted"),
    [
        ("PQPQP", [("P", (0.5, 0.7)), ("Q", (0.6, 0.8)), ("P", (0.9,))]),
        ("UUUUU", [(f"H{well} U", (y,)) for well, y in enumerate((0.5, 0.6, 0.7, 0.8, 0.9))]),
    ],
)
def test_with_a_row_for_each_well_a_sample_s_wells_at_one_dilution_are_replicates(names, wanted):
    wells = zip(names, (0.5, 0.6, 0.7, 0.8, 0.9), (2, 2, 2, 2, 10), strict=True)
    rows = [[f"H{well}", name, None, y, dilution] for well, (name, y, dilution) in enumerate(wells)]
    _, unknowns = plate([["Well", "Sample", "Conc", "OD", "Dilution"], *(row[:4] for row in STANDARDS), *rows])
    assert [each[:2] for each in unknowns] == wanted


def test_in_a_titration_the_dilution_is_x():
    rows = [["Dilution", "OD 1", "OD 2"], *([x + 1, *row[3:5]] for row in STANDARDS for x in [row[2]])]
    analysis, unknowns = plate([*rows, [None, 0.5, 0.52]])
    assert analysis.observations.x[0].name == "Dilution" and np.isnan(unknowns[0].dilution)


@pytest.mark.parametrize("dilution", ["1:10", 0.1, "neat?"])
def test_a_dilution_that_is_not_a_factor_is_refused(dilution):
    with pytest.raises(LsqError, match=r"Row 9, column 6.*write 10 for one part in ten"):
        plate([HEADERS, *STANDARDS, [*UNKNOWNS[0][:5], dilution], *UNKNOWNS[1:]])


def test_more_readings_than_the_table_holds_are_refused():
    rows = [["Conc", *(f"Rep {n}" for n in range(1, 7))], *([row[2], *row[3:5] * 3] for row in STANDARDS)]
    with pytest.raises(LsqError, match="can have 4 readings, and row 9 has 6"):
        calibration_sheets(*plate([*rows, [None, *[0.5, 0.51] * 3]]))
