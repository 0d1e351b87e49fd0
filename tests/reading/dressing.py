"""A known x and y, dressed up as people's tables are. The reader must give them back, or ask."""

import math
import random
from collections import Counter
from dataclasses import dataclass, field

import numpy as np

from lsqsheet.errors import LsqError, Question
from lsqsheet.grid import Grid
from lsqsheet.hosts.files.text import text_grid
from tests.support.reading import csv_bytes, read

DESIGNS = [
    lambda size, _: [index + 1 for index in range(size)],
    lambda size, _: [10 * index for index in range(size)],
    lambda size, _: [round(0.2 + 0.15 * index, 2) for index in range(size)],
    lambda size, _: [(1, 2, 5)[index % 3] * 10 ** (index // 3) for index in range(min(size, 10))],
    lambda size, _: [2005 + index for index in range(size)],
    lambda size, chance: sorted(value / 10 for value in chance.sample(range(10, 900), size)),
    lambda size, chance: [value / 10 for value in chance.sample(range(10, 900), size)],
]
CURVES = [  # Of x scaled to run from 0 to 1.
    lambda u: 0.1 + u,
    lambda u: 1.2 - u,
    lambda u: 0.05 + u * u,
    lambda u: 0.1 + math.exp(-3 * u),
    lambda u: 0.05 + u / (0.2 + u),
    lambda u: math.sqrt(0.05 + u),
]
NAMES = [
    ("Conc", "Signal"),
    ("Time (s)", "Distance (m)"),
    ("L", "T"),
    ("Dosis", "Wirkung"),
    ("x", "y"),
    ("浓度", "吸光度"),
]
SPREADS = [
    "SD",
    "Std. Dev.",
    "SEM",
    "± err",
    "sigma",
    "Streuung",
    "écart-type",
    "Desv. típica",
    "误差",
    "d{y}",
    "u({y})",
]
COUNTERS = ["#", "No.", "ID", "Sample", "Nr", "Núm.", "序号", "Lfd. Nummer", ""]
GROUPS = ["Group", "Subject", "Region", "Gruppe", "Traitement", "组别"]
TOTALS = ["Total", "Sum", "Summe", "Yhteensä", "Razem", "合计", ""]
PREAMBLES = [["Results of the second run"], ["Exported", "2024-03-05"], ["Operator", "Lab 2"], ["Rows:", 12], []]
DETAILS = ["run_01.csv", "x", "operator", "3/14/2024 9:15:02 AM", "Photometer", 10001, "2.10 Base"]


@dataclass
class Dressed:
    x: list
    y: list
    header: list
    rows: list
    decimals: int
    above: list = field(default_factory=list)
    below: list = field(default_factory=list)
    grouped: bool = False  # Then no answer is right without asking.
    predictors: list = field(default_factory=list)  # True ones, besides x.

    def add(self, at, name, values):
        self.header.insert(at, name)
        for row, value in zip(self.rows, values, strict=True):
            row.insert(at, value)


def made_up(chance):
    return "".join(chance.choice("bfgklmprvz") + chance.choice("aeiou") for _ in range(3)).capitalize()


def name_for(chance, names, table):
    return made_up(chance) if chance.random() < 0.35 else chance.choice(names).format(y=table.header[-1].split()[0])


def plain(chance):
    x = chance.choice(DESIGNS)(chance.randint(6, 24), chance)
    curve, digits, noise = chance.choice(CURVES), chance.randint(0, 3), chance.choice((0.003, 0.01, 0.03))
    scale = chance.uniform(300, 9000) / 10**digits
    y = [round(scale * (curve((each - min(x)) / np.ptp(x)) + chance.gauss(0, noise)), digits) for each in x]
    return Dressed(x, y, list(chance.choice(NAMES)), [list(row) for row in zip(x, y, strict=True)], digits)


def spread(table, chance):
    steady = chance.random() < 0.5
    sizes = [chance.uniform(0.02, 0.06) * (max(table.y) / 2 if steady else abs(y)) for y in table.y]
    table.add(len(table.header), name_for(chance, SPREADS, table), [round(size, table.decimals + 1) for size in sizes])


def spread_of_x(table, chance):
    name = chance.choice((f"d{table.header[0].split()[0]}", "Unsicherheit", made_up(chance)))
    table.add(1, name, [round(chance.uniform(0.002, 0.008) * np.ptp(table.x), 3) for _ in table.x])


def computed(table, chance):
    formula = chance.choice(
        (lambda x, y: y * y, lambda x, y: math.log(abs(y) + 1e-9), lambda x, y: x * y, lambda x, y: y / 7.3)
    )
    values = [float(f"{formula(x, y):.5g}") for x, y in zip(table.x, table.y, strict=True)]
    table.add(len(table.header), name_for(chance, ["{y}²", "ln", "Produkt", "converted"], table), values)


def unrelated(table, chance):
    values = [round(chance.gauss(21, 0.6), 1) for _ in table.x]
    table.add(len(table.header), name_for(chance, ["Room temp", "Raumtemperatur", "pH"], table), values)


def second_series(table, chance):
    factor = chance.uniform(0.6, 1.5)
    values = [round(y * factor + chance.gauss(0, 0.01 * max(table.y)), table.decimals) for y in table.y]
    table.add(len(table.header), name_for(chance, ["Treated", "Kontrolle"], table), values)


def counter(table, chance):
    table.add(0, name_for(chance, COUNTERS, table), range(1, len(table.rows) + 1))


def names(table, chance):
    table.add(0, name_for(chance, ["Name", "Probe"], table), [f"S{index}" for index in range(len(table.rows))])


def remarks(table, chance):
    values = [chance.choice(("ok", "check, again")) if index % 3 == 1 else None for index in range(len(table.rows))]
    table.add(len(table.header), name_for(chance, ["Notes", "Bemerkung"], table), values)


def groups(table, chance):
    at, count, size = table.rows[0].index(table.y[0]), chance.randint(2, 4), len(table.rows)
    labels = chance.choice((["North", "South", "East", "West"], [1, 2, 3, 4], [101, 107, 112, 131], "abcd"))
    table.rows = [
        [*row[:at], round(row[at] * (1 + 0.4 * group), table.decimals), *row[at + 1 :]]
        for group in range(count)
        for row in table.rows
    ]
    table.add(
        chance.choice((0, len(table.header))),
        name_for(chance, GROUPS, table),
        [labels[index // size] for index in range(count * size)],
    )
    if chance.random() < 0.3:
        chance.shuffle(table.rows)
    table.grouped = True


def total(table, chance):
    columns = list(zip(*table.rows, strict=True))
    row = [round(sum(each), 6) if all(isinstance(cell, int | float) for cell in each) else None for each in columns]
    if (label := chance.choice(TOTALS)) and (row[0] is None or label in TOTALS[:3]):
        row[0] = label
    table.below = [*[[]] * chance.randint(0, 1), row]


def preamble(table, chance):
    table.above = [DETAILS] if chance.random() < 0.2 else chance.sample(PREAMBLES, chance.randint(1, 3))


def later_section(table, chance):
    width = chance.randint(2, 6)
    block = [[None, *range(1, width)], *([row, *(round(chance.random(), 3) for _ in range(1, width))] for row in "AB")]
    settings = [["Gain", 50], ["Lamp energy", 3], ["Wavelength", 450]]
    table.below += chance.choice(([[], ["Results"], *block], [[], *settings], [[], ["End of report"]]))


def predictor(table, chance):
    """A plain multiple regression, which needs no question."""
    while len(table.rows) < 12 or table.header[0] == "x" or table.x[0] == 1:
        fresh = plain(chance)
        vars(table).update(vars(fresh))
    values = [round(chance.uniform(5, 60), 1) for _ in table.x]
    trend = np.ptp(table.y) * (np.array(table.x) - min(table.x)) / np.ptp(table.x)
    table.y = [
        round(200 + each + np.ptp(table.y) * (value / 60 + chance.gauss(0, 0.05)), 1)
        for each, value in zip(trend.tolist(), values, strict=True)
    ]
    table.rows = [[x, value, y] for x, value, y in zip(table.x, values, table.y, strict=True)]
    table.header.insert(1, made_up(chance))
    table.predictors = [values]


def written(table, chance, locale):
    rows = [*table.above, table.header, *table.rows, *table.below]
    if locale == "cells":
        return Grid.from_rows(rows, top=1, left=1)
    separator, thousands, decimal = locale

    def spelled(cell):
        if not isinstance(cell, int | float):
            return cell
        text = f"{int(cell):,}" if cell % 1 == 0 else f"{cell:,}"
        return text.translate({ord(","): thousands if not 2000 < cell < 2040 else "", ord("."): decimal})

    return text_grid(csv_bytes([list(map(spelled, row)) for row in rows], separator), "data.csv")


PLAIN_LOCALES = ["cells", (",", "", "."), ("\t", "", ".")]
LOCALES = [
    (";", "", ","),
    (";", ".", ","),
    (",", ",", "."),
    ("\t", ".", ","),
    ("\t", ",", "."),
    (";", "", "."),
    (";", " ", ","),
]
# In the order in which they are put on. Those in one tuple exclude each other.
DRESSES = [
    (spread_of_x,),
    (spread, computed, unrelated, second_series),
    (groups,),
    (counter, names),
    (remarks,),
    (total,),
    (preamble,),
    (later_section,),
]


def dress(seed):
    """The grid, the table behind it, and the names of what it wears."""
    chance = random.Random(seed)
    table = plain(chance)
    if seed % 5 == 0:
        if is_multiple := seed % 15 == 0:
            predictor(table, chance)
        return written(table, chance, chance.choice(PLAIN_LOCALES)), table, ["plain, two x" if is_multiple else "plain"]
    worn = [chance.choice(kinds) for kinds in DRESSES if chance.random() < (0.45 if len(kinds) > 2 else 0.2)]
    for garment in worn:
        garment(table, chance)
    locale = chance.choice(LOCALES if not worn or chance.random() < 0.35 else PLAIN_LOCALES)
    if locale == ("\t", ".", ",") and not any(each % 1 or 100 <= each < 1000 for each in table.y):
        locale = (";", ".", ",")  # Or else it might be, byte for byte, a plain table with three decimals.
    return written(table, chance, locale), table, [each.__name__ for each in worn] + ["locale"] * (locale in LOCALES)


def is_right(found, table):
    if table.grouped:
        return found.groups is not None
    return [each.values.tolist() for each in (*found.x, found.y)] == [table.x, *table.predictors, table.y]


def outcome(grid, table, options=(), depth=0):
    """right, wrong or refused; or asked, if the answers that are offered lead to the right fit."""
    typed = {}
    for name, value in options:
        typed.setdefault(name, []).append(value)
    try:
        return "right" if is_right(read(grid, **typed), table) else "wrong"
    except Question as question:
        assert question.answers and depth < 6, question
        found = [outcome(grid, table, (*options, *answer), depth + 1) for answer in question.answers]
        return "asked" if {"right", "asked"} & set(found) else "asked, without the right answer"
    except LsqError:
        return "refused"


def outcomes(seeds):
    """For each kind of dress, and for all, how often each outcome came. And the seeds of the wrong ones."""
    counts, wrong = {}, []
    for seed in seeds:
        grid, table, worn = dress(seed)
        found = outcome(grid, table)
        wrong += [seed] * (found == "wrong")
        for kind in (*worn, "all"):
            counts.setdefault(kind, Counter())[found] += 1
    return counts, wrong
