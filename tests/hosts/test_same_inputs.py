"""One table of inputs gives the same result through the built VBA, live Calc and an .xlsx file."""

import json
import re
import statistics
from dataclasses import dataclass, field
from datetime import date, datetime, time, timedelta

import openpyxl
import pytest
from openpyxl.utils.datetime import CALENDAR_MAC_1904

from tests.support import calc
from tests.support.command import run
from tests.support.excel import Excel, addin, scratch  # noqa: F401
from tests.support.libreoffice import Office

Y = [6, 7, 13, 14, 22]
X = [3, 10, 15, 19, 25]
NIGHT = [time(23, 20), time(23, 40), time(0, 5), time(0, 30), time(0, 50)]
NIGHT_IN_DAYS = [minutes / 1440 for minutes in (0, 20, 45, 70, 90)]
DAYS = [date(2027, 1, 1) + timedelta(x) for x in X]


@dataclass
class Input:
    """Columns beside Y. `expected` is the x that each y should be fitted at (None to leave it out), or a refusal."""

    columns: dict
    expected: list | str
    formats: dict = field(default_factory=dict)
    filtered_row: int | None = None
    from_1904: bool = False
    summed: bool = False  # Whether a row of SUM formulas follows, with no label.


def with_third(cell):
    return {"x": [*X[:2], cell, *X[3:]]}


WITHOUT_THIRD = [3, 10, None, 19, 25]
INPUTS = {
    "dates": Input({"Day": DAYS}, X),
    "dates from 1904": Input({"Day": DAYS}, X, from_1904=True),
    "dates in two formats": Input({"Day": DAYS}, X, {"A3": "d-mmm-yy", "A5": "[$-F800]dddd\\, mmmm\\ dd\\,\\ yyyy"}),
    "dates as text": Input({"Day": [day.isoformat() for day in DAYS]}, X),
    "moments": Input({"When": [datetime(2027, 1, 1) + timedelta(x / 8) for x in X]}, [x / 8 for x in X]),
    "times": Input({"Time": [time(8, x) for x in X]}, [x / 1440 for x in X]),
    "times past midnight": Input({"Time": NIGHT}, "pass midnight"),
    "times with AM and PM": Input({"Time": NIGHT}, "pass midnight", {f"A{row}": "h:mm AM/PM" for row in range(2, 7)}),
    "times as text": Input({"Time": [f"{each:%H:%M}" for each in NIGHT]}, "pass midnight"),
    "date with time": Input({"Date": [DAYS[0]] * 2 + [DAYS[0] + timedelta(1)] * 3, "Time": NIGHT}, NIGHT_IN_DAYS),
    "durations": Input({"Elapsed": [timedelta(hours=3 * x) for x in X]}, [x / 8 for x in X]),
    "units in the format": Input(
        {"x": [0.9, 0.95, 0.01, 0.02, 0.04]},
        [0.9, 0.95, 0.01, 0.02, 0.04],
        {f"A{row}": '[Red]0.00\\s" days"' for row in range(2, 7)},
    ),
    "a blank": Input(with_third(None), WITHOUT_THIRD),
    "a zero": Input(with_third(0), [3, 10, 0, 19, 25]),
    "#N/A": Input(with_third("#N/A"), WITHOUT_THIRD),
    "#DIV/0!": Input(with_third("#DIV/0!"), "Cell A4 (x) holds '#DIV/0!'"),
    "a number as text": Input(with_third("15"), X),
    "text with units": Input({"x": [f"{x} ml" for x in X]}, X),
    "a slip": Input(with_third("1O.5"), "A4"),
    "TRUE and FALSE": Input({"x": X, "Checked": [True, False, True, True, False]}, "may sort the rows into groups"),
    "a sum": Input({"x": [-3, 1, 5, -2, 4]}, [-3, 1, 5, -2, 4], summed=True),
    "a filter": Input({"x": X}, WITHOUT_THIRD, filtered_row=4),
}


def saved(given, path):
    book = openpyxl.Workbook()
    book.epoch = CALENDAR_MAC_1904 if given.from_1904 else book.epoch
    sheet = book.active
    for row in ([*given.columns, "Level"], *zip(*given.columns.values(), Y, strict=True)):
        sheet.append(row)
    if given.summed:
        sheet.append(["=SUM(A2:A6)", "=AVERAGE(B2:B6)"])
    for cell, code in given.formats.items():
        sheet[cell].number_format = code
    if given.filtered_row:
        sheet.auto_filter.ref = sheet.dimensions
        sheet.auto_filter.add_filter_column(0, [str(x) for x in given.expected if x is not None])
        sheet.row_dimensions[given.filtered_row].hidden = True
    book.save(path)
    return path


@pytest.fixture(scope="module")
def office():
    with calc.profile_with_extension() as profile, Office(profile=profile) as office:
        yield office


def through_the_file(path):
    result = run("fit", path, "--json")
    return result.stderr if result.exit_code else json.loads(result.stdout)["parameters"]["slope"]["estimate"]


def through_excel(excel, path):
    """The button's slope or refusal, and on Windows the function's."""
    excel.api.Workbooks.Open(str(path))
    rows = excel.calculate("=LSQ_FIT(A1:C7)")
    excel.api.Range("A2").Select()
    excel.click("Residual table")
    return excel.messages[0] if excel.messages else excel.api.Range("p_slope").Value2, slope_or_refusal(rows)


def through_calc(office, path):
    with office.open(path) as book:
        rows = calc.array(book, "H20:I22", "=LSQ_FIT(A1:C7)")
        calc.select(book, "A2")
        return calc.run_command(book, "table") or book.value("Residuals!p_slope"), slope_or_refusal(rows)


def slope_or_refusal(rows):
    return rows[0][1] if rows[0][0].startswith("#") else rows[2][1]


@pytest.mark.parametrize("name", INPUTS)
def test_every_way_in_gives_the_same_fit(addin, scratch, office, tmp_path, name):  # noqa: F811
    given = INPUTS[name]
    path = saved(given, tmp_path / "data.xlsx")
    if given.summed:  # So that the formulas have values.
        with office.open(path, recalculate=True) as book:
            path = book.save(tmp_path / "calculated.xlsx")
    found = {"file": through_the_file(path)}
    found["Mac"], _ = through_excel(Excel(addin, "mac"), path)
    found["Windows"], found["Excel's function"] = through_excel(Excel(addin), path)
    found["Calc"], found["Calc's function"] = through_calc(office, path)
    if isinstance(given.expected, str):
        assert given.expected in found["Calc"]
        # Each interface has its own words for the answer to a question.
        assert len({re.split(": (?:add|put) ", sentence.strip())[0] for sentence in found.values()}) == 1, found
        return
    points = [(x, y) for x, y in zip(given.expected, Y, strict=True) if x is not None]
    expected = dict.fromkeys(found, statistics.linear_regression(*zip(*points, strict=True)).slope)
    if given.filtered_row:  # Functions take every row, as SLOPE does.
        expected["Excel's function"] = expected["Calc's function"] = statistics.linear_regression(X, Y).slope
    assert found == {way: pytest.approx(slope, rel=1e-8) for way, slope in expected.items()}


@pytest.mark.parametrize(("new_x", "at"), [(None, None), (0, 0), ("15", 15), (time(6), 0.25), ("soon", "#VALUE!")])
def test_one_new_cell_gives_the_same_prediction(addin, scratch, office, tmp_path, new_x, at):  # noqa: F811
    book = openpyxl.load_workbook(saved(Input({"x": X}, X), tmp_path / "data.xlsx"))
    book.active["E1"] = new_x
    book.save(tmp_path / "data.xlsx")
    excel = Excel(addin)
    excel.api.Workbooks.Open(str(tmp_path / "data.xlsx"))
    with office.open(tmp_path / "data.xlsx") as opened:
        opened.enter("F1", "=LSQ_PREDICT(E1;A1:B6)")
        found = [excel.calculate("=LSQ_PREDICT(E1,A1:B6)"), opened.value("F1")]
    slope, intercept = statistics.linear_regression(X, Y)
    assert found == [pytest.approx(slope * at + intercept) if isinstance(at, int | float) else at or ""] * 2
