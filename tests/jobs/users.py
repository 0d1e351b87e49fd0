"""The five users' made-up files, and the lines of docs/jobs.md that they type."""

import contextlib
import csv
import re
import shlex

import numpy as np

from tests.support.command import run
from tests.support.shared import ROOT

PAGE = (ROOT / "docs" / "jobs.md").read_text(encoding="utf-8").replace("\\\n", "")
TYPO_ROW = 27
KINDS = {3: "inactive", 6: "weak", 9: "stray well"}  # Of every ten compounds. The rest are plainly active.


def response(dose, start, end, ec50, steepness):
    return start + (end - start) * dose**steepness / (ec50**steepness + dose**steepness)


def points():
    hours, scores = [1, 2, 2.5, 4, 5, 6.5, 7, 9], [42, 48, 47, 58, 66, 69, 78, 85]
    return [["Hours studied", "Test score"], *map(list, zip(hours, scores, strict=True))]


def pendulum():
    random, lengths = np.random.default_rng(4), np.array([0.2, 0.3, 0.4, 0.5, 0.6, 0.8, 1, 1.2])
    errors = np.array([0.04, 0.04, 0.04, 0.05, 0.05, 0.05, 0.06, 0.06])  # One swing, timed by hand.
    periods = 2 * np.pi * np.sqrt(random.normal(lengths, 0.01) / 9.81) + random.normal(0, errors)
    return [["L", "dL", "T", "dT"], *np.c_[lengths, np.full(8, 0.01), periods.round(2), errors].tolist()]


def plate():
    random = np.random.default_rng(7)

    def wells(amount):
        return (response(amount, 0.06, 3.1, 420, 1.15) * random.normal(1, 0.025, 2)).round(3).tolist()

    standards = [[f"Std {n}", x, *wells(x), ""] for n, x in enumerate([1000, 500, 250, 125, 62.5, 31.25, 15.6], 1)]
    diluted = [(80, 10), (300, 10), (700, 50), (1600, 2), (3, 1), (40, 5)]
    unknowns = [[f"Serum {n}", "", *wells(x), factor] for n, (x, factor) in enumerate(diluted, 1)]
    return [["Sample", "Conc (pg/mL)", "OD1", "OD2", "Dilution"], *standards, ["Blank", 0, *wells(0), ""], *unknowns]


def doses():
    random = np.random.default_rng(1)
    rows = [
        [treatment, dose, *random.normal(response(dose, 8, 96, ec50, 1.2), 3, 2).round(1).tolist()]
        for treatment, ec50 in (("Control", 2.5), ("Treated", 4))
        for dose in (0, 0.1, 0.3, 1, 3, 10, 30, 100, 300)
    ]
    return [["Treatment", "Dose (nM)", "Rep 1", "Rep 2"], *rows]


def screen():
    random, rows = np.random.default_rng(5), [["Compound", "Conc (µM)", "Viability (%)"]]
    series = np.array([float(f"{10 / 3**step:.4g}") for step in range(8, -1, -1)]).repeat(2)
    for number in range(200):
        kind = KINDS.get(number % 10)
        ec50 = 10 ** (random.uniform(1.4, 1.7) if kind == "weak" else random.uniform(-1.5, -0.3))
        end = 100 if kind == "inactive" else random.uniform(0, 15)
        wells = random.normal(response(series, 100, end, ec50, random.uniform(1, 1.8)), 3).round(1)
        if kind == "stray well":
            wells[2] = 3
        rows += [[f"CPD-{number + 1:03}", *pair] for pair in np.c_[series, wells].tolist()]
    return rows


def sales():
    random, rows = np.random.default_rng(3), [["Year", "Quarter", "Region", "Sales"]]
    for quarter in range(12):
        for region, (start, growth) in {
            "North": (120, 4),
            "South": (90, 2.5),
            "East": (150, 1),
            "West": (60, 5),
        }.items():
            thousands = random.normal(start + growth * quarter + (-8, 0, -3, 14)[quarter % 4], 2.5)
            rows.append([2024 + quarter // 4, f"Q{quarter % 4 + 1}", region, round(1000 * thousands, -1)])
    rows[TYPO_ROW - 1][3] *= 10
    return rows


def follow_the_manual(table, folder):
    """Save a table as Excel saves a CSV file, and run the page's commands on it. Returns what each printed."""
    name, rows = f"{table.__name__}.csv", table()
    if table is sales:
        rows[1:] = ([*row[:3], f"${row[3]:,.0f}"] for row in rows[1:])
    with (folder / name).open("w", encoding="utf-8-sig", newline="") as stream:
        csv.writer(stream).writerows(rows)
    with contextlib.chdir(folder):
        results = [run(*shlex.split(line)) for line in re.findall(rf"^lsqsheet (fit {name} .*)", PAGE, re.MULTILINE)]
    assert results and [result.stderr for result in results if result.exit_code] == []
    return [result.stdout for result in results]


def formula_for(table):
    """The page's formula on this table's range, with the semicolons that Calc's API wants."""
    rows = table()
    area = f"A1:{'ABCDE'[len(rows[0]) - 1]}{len(rows)},"
    (formula,) = (line for line in PAGE.splitlines() if line.startswith("=") and area in line)
    return formula.replace(", ", "; ").replace("TRUE", "TRUE()")
