"""lsqsheet beside what a user would pick instead. Both sides give standard errors."""

import zipfile
from xml.etree import ElementTree

import lmfit
import numpy as np
import statsmodels.api as sm
import xlsxwriter
from scipy.optimize import curve_fit
from scipy.stats import linregress

import lsqsheet
from lsqsheet.functions import LSQ_FIT
from lsqsheet.sheets.addresses import position
from tests.benchmarks import timing
from tests.benchmarks.timing import FOLDER, GENERATOR, command, csv_file, curve_data, line_data, python, race, result
from tests.support.excel.com import windows_xlwings
from tests.support.shared import ROOT

MILLION = 1_000_000
PANDAS = "import sys, pandas, scipy.stats; t = pandas.read_csv(sys.argv[1]); print(scipy.stats.linregress(t.x, t.y))"


def ours(*model):
    return lambda x, y, *_: lsqsheet.fit(x, y, *model).standard_errors


def lines():
    for n in (5, 40, 300, 1000):
        result(
            f"line, {n:,} rows",
            "`linregress`",
            *race(lambda n=n: line_data(n), ours(), linregress, rounds=41, batch=50),
        )
    result("line, 1,000,000 rows", "`linregress`", *race(lambda: line_data(MILLION), ours(), linregress, rounds=21))


def multiple():
    def make():
        x = GENERATOR.normal(GENERATOR.uniform(-9, 9, 10), GENERATOR.uniform(1, 9, 10), (MILLION, 10))
        return x, x @ GENERATOR.normal(size=10) + GENERATOR.normal(size=MILLION), np.c_[np.ones(MILLION), x]

    times = race(make, ours(), lambda _, y, a: np.linalg.lstsq(a, y), lambda _, y, a: sm.OLS(y, a).fit().bse, rounds=3)
    result("10 predictors, 1,000,000 rows", "`lstsq`", times[0], times[1])
    result("the same", "statsmodels", times[0], times[2])


def curve(x, a, b, c):
    return a * b**x + c


def curves():
    model = lmfit.Model(curve)
    times = race(
        lambda: curve_data(18),
        ours("a*b^x+c"),
        lambda x, y: model.fit(y, x=x, a=1, b=1.002, c=0.1),
        rounds=21,
        batch=20,
    )
    result("`a*b^x+c`, 18 rows, no start", "lmfit, given a good start", *times)
    times = race(lambda: curve_data(MILLION), ours("a*b^x+c"), lambda x, y: curve_fit(curve, x, y, [1, 1.002, 0.1]))
    result("`a*b^x+c`, 1,000,000 rows, no start", "`curve_fit`, given a good start", *times)


def cells():
    conversion = windows_xlwings().conversion
    times = race(
        lambda: [tuple(map(tuple, np.transpose(line_data(MILLION)).tolist()))],
        LSQ_FIT,
        lambda rows: linregress(*conversion.read(None, rows, {"convert": np.array}, "excel").T),
        lambda rows: linregress(*np.array(rows).T),
        rounds=3,
    )
    result("LSQ_FIT, 1,000,000 × 2 cells", "xlwings' converter and `linregress`", times[0], times[1])
    result("the same", "an unchecked `np.array` and `linregress`", times[0], times[2])


def commands():
    times = race(
        lambda: [csv_file(*line_data(MILLION))],
        lambda path: command("fit", path),
        lambda path: python("-c", PANDAS, path),
    )
    result("whole command, 1,000,000-row CSV", "pandas and `linregress`", *times)
    textbook = ROOT / "workbooks/textbook.csv"
    times = race(tuple, lambda: command("fit", textbook), lambda: python("-c", "import pandas, scipy.stats"), rounds=9)
    result("whole command, the textbook's 5 rows", "importing pandas and `scipy.stats`", *times)


def cells_of(path):
    """Each sheet's cells, as row, column, formula and value."""
    with zipfile.ZipFile(path) as package:
        for name in (name for name in package.namelist() if name.startswith("xl/worksheets/sheet")):
            found = []
            for _, element in ElementTree.iterparse(package.open(name)):
                if element.tag.endswith("}row"):
                    for cell in element:
                        parts = {child.tag.rpartition("}")[2]: "".join(child.itertext()) for child in cell}
                        value = parts.get("v", parts.get("is"))
                        number = value and cell.get("t", "n") == "n"
                        found.append((*position(cell.get("r")), parts.get("f"), float(value) if number else value))
                    element.clear()
            yield found


def with_xlsxwriter(_, sheets):
    with xlsxwriter.Workbook(FOLDER / "theirs.xlsx") as book:
        for found in sheets:
            sheet = book.add_worksheet()
            for row, column, formula, value in found:
                if formula:
                    sheet.write_formula(row - 1, column - 1, formula, None, value)
                else:
                    sheet.write(row - 1, column - 1, value)


def workbooks():
    """XlsxWriter is handed our finished cells, and is not charged for starting Python, reading or fitting."""

    def write(path, _=None):
        command("fit", path, "-o", FOLDER / "ours.xlsx", "--force")

    write(path := csv_file(*line_data(100_000)))
    sheets = list(cells_of(FOLDER / "ours.xlsx"))
    times = race(lambda: (path, sheets), write, with_xlsxwriter, rounds=1)
    result("whole command, 100,000-row workbook", "XlsxWriter writing the same cells", *times)


def main():
    timing.heading("work", "peer", "lsqsheet", "peer's time", "ratio")
    for part in (lines, multiple, curves, cells, commands, workbooks):
        part()
