"""Data for each kind of report, and ways to find things on a sheet as its reader would: by their labels."""

import re
from datetime import date, datetime, timedelta
from itertools import groupby

import numpy as np

from lsqsheet.analysis.fits import analyse
from lsqsheet.analysis.request import Request
from lsqsheet.grid import Grid
from lsqsheet.sheets.addresses import corners, letter
from lsqsheet.sheets.description import DefinedName
from lsqsheet.sheets.refit import Formula, refit
from lsqsheet.sheets.reports import report_sheets
from tests.support.workbooks import saved

TEXTBOOK = [("x", "y"), (3, 6), (10, 7), (15, 13), (19, 14), (25, 22)]

# Treloar (1974), as R's datasets package has it.
_SUBSTRATE = np.repeat([0.02, 0.06, 0.11, 0.22, 0.56, 1.1], 2).tolist()
_RATES = {
    "treated": (76, 47, 97, 107, 123, 139, 159, 152, 191, 201, 207, 200),
    "untreated": (67, 51, 84, 86, 98, 115, 131, 124, 144, 158, 160),
}
PUROMYCIN = [
    ("state", "conc", "rate"),
    *((state, *point) for state, rates in _RATES.items() for point in zip(_SUBSTRATE, rates, strict=False)),
]

# For each preset: x, and the curve that the points scatter about.
_X = np.linspace(1, 12, 14)
PRESET_CURVES = {
    "line": (_X, lambda x: 3 - 2 * x),
    "origin": (_X, lambda x: 2.5 * x),
    "endpoints": (_X, lambda x: 1 + x),
    "quadratic": (_X, lambda x: 5 + x + 0.3 * x**2),
    "cubic": (_X - 6, lambda x: 1 - 4 * x + 0.3 * x**3),
    "poly4": (_X, lambda x: 1 + x + 0.01 * x**4),
    "exponential": (_X, lambda x: 40 * np.exp(-0.3 * x)),
    "exponential-offset": (_X, lambda x: 20 - 15 * 0.7**x),
    "power": (_X, lambda x: 2 * x**1.6),
    "logarithmic": (_X, lambda x: 3 * np.log(x) + 1),
    "4pl": (np.repeat([0, 0.01, 0.1, 0.3, 1, 3, 10, 100], 2), lambda x: 5 + 90 * x**1.2 / (0.8 + x**1.2)),
    "logistic": (_X, lambda x: 50 / (1 + np.exp(-(x - 6)))),
    "michaelis-menten": (_X, lambda x: 9 * x / (2.5 + x)),
    "gaussian": (_X, lambda x: 7 * np.exp(-((x - 6) ** 2) / 6)),
    "sine": (np.linspace(0, 12, 30), lambda x: 2 + 3 * np.sin(1.3 * x + 0.4)),
}


def scattered(x, curve, seed=0, noise=0.02):
    y = curve(x)
    return (y + np.random.default_rng(seed).normal(0, noise * np.ptp(y), len(y))).round(4)


def preset_rows(preset):
    x, curve = PRESET_CURVES[preset]
    return [("dose", "response"), *zip(x.round(3).tolist(), scattered(x, curve).tolist(), strict=True)]


def weighted_rows(header, curve=lambda x: 1 + 2 * x):
    weights = (0.5 + np.arange(len(_X)) % 4 / 2).tolist()
    return [("x", "y", header), *zip(_X.round(3).tolist(), scattered(_X, curve).tolist(), weights, strict=True)]


def predictor_rows():
    x = np.random.default_rng(1).uniform(1, 9, (12, 3)).round(2)
    y = scattered(x, lambda x: 4 + x @ [1.5, -2, 0.5])
    return [("Water (l)", "Salt", "Minutes", "Taste"), *np.column_stack([x, y]).tolist()]


def dated_rows(curve, start=date(2026, 1, 1), step=timedelta(days=30)):
    y = scattered(np.arange(14.0), curve).tolist()
    return [("When", "Sales"), *((start + index * step, value) for index, value in enumerate(y))]


def pendulum_rows():
    """Each point has its own name, and the fourth is an outlier."""
    lengths = np.arange(2, 14) / 10
    squares = scattered(lengths, lambda x: 4.0257 * x, noise=0.005) + 0.5 * (np.arange(12) == 3)
    columns = lengths.tolist(), squares.round(3).tolist(), (0.015 + 0.02 * lengths).round(3).tolist()
    return [("Trial", "Length (m)", "Period² (s²)", "SD"), *zip("ABCDEFGHIJKL", *columns, strict=True)]


def elisa_rows():
    """A two-fold series in triplicate."""
    amounts = np.repeat(1000 / 2.0 ** np.arange(7), 3)
    signals = (0.06 + 2.9 / (1 + (210 / amounts) ** 1.2)) + np.random.default_rng(1).normal(0, 0.07, 21)
    return [("IL-6 (pg/mL)", "OD450"), *zip(amounts.tolist(), signals.round(3).tolist(), strict=True)]


def spectrum_rows():
    x = np.linspace(400, 700, 400).round(2)
    y = scattered(x, lambda x: 0.8 * np.exp(-(((x - 532) / 14) ** 2) / 2), noise=0.04)
    return [("Wavelength (nm)", "Absorbance"), *zip(x.tolist(), y.tolist(), strict=True)]


def sales_rows():
    y = scattered(np.arange(24.0), lambda x: 1200 + 35 * x, noise=0.07).round().tolist()
    return [("Month", "Sales"), *((date(2025 + index // 12, index % 12 + 1, 1), each) for index, each in enumerate(y))]


def ten_predictor_rows():
    names = ["Income", "Rooms", "Age", "Crime", "Schools", "Parks", "Distance", "Tax", "Noise", "Shops", "Price"]
    x = np.random.default_rng(2).uniform(1, 9, (30, 10)).round(1)
    y = scattered(x, lambda x: 50 + x @ [9, 4, -1, -3, 2, 1, -2, 0.2, -0.5, 1.5]).round(1)
    return [names, *np.column_stack([x, y]).tolist()]


def screen_rows(count):
    generator, doses = np.random.default_rng(4), (10 / 3.0 ** np.arange(8)).round(5)
    rows = [("Compound", "Dose (µM)", "Viability (%)")]
    for number, ec50 in enumerate(10 ** generator.uniform(-1.7, 1.2, count), 1):
        responses = (5 + 95 / (1 + (doses / ec50) ** 1.1) + generator.normal(0, 3, 8)).round(1)
        rows += [(f"Cpd-{number:03}", *point) for point in zip(doses.tolist(), responses.tolist(), strict=True)]
    return rows


def strayed(rows, place=4, by=1.5):
    return [(row[0], round(row[1] * by, 4), *row[2:]) if index == place else row for index, row in enumerate(rows)]


def analysed(rows, model="line", versus=None, weights=None, sigma=None, **options):
    typed = {"weights": weights, "sigma": sigma, **{name: str(value) for name, value in options.items()}}
    return analyse(Grid.from_rows(rows), Request(model, versus, typed))


def _decay(x):
    return 30 * np.exp(-0.25 * x)


# Each is the arguments of `analysed`.
CASES = {preset: {"rows": preset_rows(preset), "model": preset} for preset in PRESET_CURVES} | {
    "two proposed lines": {"rows": TEXTBOOK, "model": "y=.5x + 4.5", "versus": "y=x – 3"},
    "a line in other letters": {"rows": TEXTBOOK, "model": "y = a + bx", "level": 0.9},
    "a proposed curve": {"rows": TEXTBOOK, "model": "5*1.06^x"},
    "two points": {"rows": TEXTBOOK[:3]},
    "weighted line": {"rows": weighted_rows("w"), "weights": "w"},
    "line weighted by formula": {"rows": preset_rows("origin"), "weights": "1/x^2"},
    "line with sigma": {"rows": weighted_rows("s"), "sigma": "s"},
    "weighted origin": {"rows": preset_rows("origin"), "model": "origin", "weights": "1/y"},
    "curve with sigma": {"rows": weighted_rows("s", _decay), "model": "exponential", "sigma": "s"},
    "weighted curve": {"rows": weighted_rows("w", _decay), "model": "exponential", "weights": "w"},
    "two curves": {"rows": preset_rows("power"), "model": "power", "versus": "quadratic"},
    "fixed term": {"rows": TEXTBOOK, "fixed": "intercept=2"},
    "derived from a fixed term": {"rows": TEXTBOOK, "model": "a*x + b + c", "fixed": "c=1", "derive": "b + c"},
    "intercept fixed at 0": {"rows": TEXTBOOK, "fixed": "intercept=0"},
    "bounded line": {"rows": TEXTBOOK, "bounds": "slope<0.7"},
    "awkward names": {"rows": preset_rows("exponential"), "model": "c*EXP(-x/tau1) + C*x + r"},
    "three predictors": {"rows": predictor_rows()},
    "weighted predictors": {"rows": predictor_rows(), "weights": "1/x1"},
    "line in dates": {"rows": dated_rows(lambda x: 100 + 4 * x)},
    "pendulum": {"rows": pendulum_rows(), "sigma": "SD", "derive": "g = 4*PI()^2/slope"},
    "derived from other letters": {"rows": TEXTBOOK, "model": "a + b*x", "derive": "root = -a/b", "readings": 3},
    "derived from a proportion": {"rows": TEXTBOOK, "model": "k*x", "derive": "1/k", "limits": "mean"},
    "a line in other terms": {"rows": TEXTBOOK, "model": "2*a*x + b"},
    "half-life": {"rows": preset_rows("exponential"), "model": "decay"},
    "an outlier": {"rows": strayed(preset_rows("origin"), by=2)},
    "open limits": {"rows": preset_rows("origin")[:7], "model": "michaelis-menten", "bounds": "Km<1000"},
    "one sigma": {"rows": preset_rows("line"), "sigma": "0.3"},
    "sigma as a share": {"rows": preset_rows("origin"), "sigma": "3%"},
    "weights from the reading": {"rows": preset_rows("origin"), "weights": "1/observed^2"},
    "curve weighted by itself": {"rows": preset_rows("power"), "model": "power", "weights": "1/y"},
    "robust line": {"rows": strayed(preset_rows("origin")), "robust": "TRUE"},
    "robust curve with sigma": {
        "rows": strayed(weighted_rows("s", _decay)),
        "model": "exponential",
        "sigma": "s",
        "robust": "TRUE",
    },
    "errors in x": {"rows": weighted_rows("s"), "sigma": "s", "sigma x": "0.2"},
    "curve with errors in x": {"rows": preset_rows("power"), "model": "power", "sigma": "2", "sigma x": "2%"},
    "Deming": {"rows": preset_rows("origin"), "sigma x": "ratio 1"},
    "growth in dates": {"rows": dated_rows(lambda x: 100 * 1.25**x), "model": "exponential"},
    "line in timestamps": {"rows": dated_rows(lambda x: 20 + x, datetime(2026, 3, 1, 9), timedelta(seconds=10))},
}


def find(rows, label, column=0):
    """The number of the first row with this label."""
    return next(number for number, row in enumerate(rows, 1) if row[column] == label)


def table_rows(rows):
    """The rows from "row 1" to the last, and the totals."""
    hint = next(number for number, row in enumerate(rows, 1) if re.search("Yellow cells|data follow", str(row[0])))
    header = next(number for number, row in enumerate(rows, 1) if number > hint and row[1])
    totals = find(rows, "Totals")
    return [row for row in rows[header : totals - 1] if row[0]], rows[totals - 1]


def opened(office, folder, case, **questions):
    """The report of a case, in LibreOffice."""
    return office.open(saved(report_sheets(analysed(**case), **questions), folder / "report.xlsx"))


def copy_row(book, sheet, source, target):
    book.sheet(sheet).copyRange(
        book.range(f"{sheet}!A{target}").CellAddress, book.range(f"{sheet}!A{source}:BZ{source}").RangeAddress
    )


def first_row(sheet):
    """Of a described sheet's table. Reading it from the open file would hide what goes wrong before any reading."""
    return corners(next(name.area for name in sheet.each(DefinedName) if name.name == "observed_y"))[0] + 1


def press_refit(book, sheet=""):
    changes = refit(Grid.from_rows(book.used(sheet), top=1, left=1))
    for _, run in groupby(enumerate(changes), _run_of):
        (row, column, value), *others = (change for _, change in run)
        place = f"{sheet}!{letter(column)}{row}"
        if isinstance(value, Formula):
            book.enter(place, "=" + value.text.replace(",", ";"), array=value.array)
        else:
            book.set(place, [[value], *([other] for *_, other in others)])
    return changes


def _run_of(numbered):
    """The same for values that go one under another, which are written at once."""
    index, (row, column, value) = numbered
    return index if isinstance(value, Formula) else (column, row - index)
