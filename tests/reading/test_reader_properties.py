"""A clean table, untidied at random, must give the same points. Anything at all must give points or a refusal."""

import csv
import datetime
import os
import random

import numpy as np
import pytest

from lsqsheet.analysis.new_values import read_values, variable_names
from lsqsheet.errors import LsqError, Question
from lsqsheet.grid import CellError, Grid
from lsqsheet.hosts.files.text import text_grid
from tests.support.reading import answered, csv_bytes, read, xlsx_grid

EFFORT = int(os.environ.get("LSQSHEET_FUZZ", "1"))

SPELLINGS = {
    "plain": lambda value: value,
    "text": lambda value: f" {value}",
    "decimal comma": lambda value: f"{value:.2f}".replace(".", ","),
    "thousands": lambda value: f"{value:,.2f}",
    "thousands points": lambda value: f"{value:,.2f}".translate(str.maketrans(",.", ".,")),
    "thousands spaces": lambda value: f"{value:,.2f}".replace(",", "\u00a0"),
    "unit": lambda value: f"{value} µl",
    "currency": lambda value: f"(${-value:,.2f})" if value < 0 else f"${value:,.2f}",
    "dash": lambda value: str(value).replace("-", "–"),
    "percent": lambda value: f"{round(value * 100)}%",
    "exponent": lambda value: f"{value:.8E}",
}
TITLES = [["Results of the second run"], ["Exported", "2024-03-05"], ["Operator", "Lab 2"], ["Rows:", 12], []]
FOOTNOTES = [["Source: the lab book, page 12"], ["* estimated"], ["End of report"]]


def untidy(random_):
    """Rows of cells, and the columns that they must give."""

    def sometimes(chance=0.3):
        return random_.random() < chance

    height, width = random_.randint(5, 25), random_.randint(2, 4)
    scales = [random_.choice((10, 300, 50_000)) for _ in range(width)]
    clean = [[round(random_.uniform(-0.2, 1) * scale, 2) for scale in scales] for _ in range(height)]
    header = ["Dose", "Temperature (°C)", "Größe", "Response"][-width:]
    spell = [SPELLINGS[random_.choice(list(SPELLINGS)) if sometimes() else "plain"] for _ in header]
    rows = [[spelled(value) for spelled, value in zip(spell, row, strict=True)] for row in clean]
    headed, along_rows = sometimes(0.85), sometimes(0.1) and height > 10
    for _ in range(random_.choice((0, 0, 1, 2))):
        gappy = [spelled(1.25) for spelled in spell]
        gappy[random_.randrange(width)] = random_.choice((None, "", "NA", "NaN", "#N/A"))
        if not sometimes(0.5) or len(rows) > height:
            rows.insert(random_.randint(0, len(rows)), gappy)
    total = sometimes() and len(rows) == height
    if total:
        rows.append([spelled(round(sum(column), 2)) for spelled, *column in zip(spell, *clean, strict=True)])
    if total and sometimes(0.5):
        rows[-1][0] = random_.choice(("Total", "Sum:", "Mean", None))
    if sometimes() and headed:
        rows = [[None if total and row is rows[-1] else number, *row] for number, row in enumerate(rows, 1)]
        header.insert(0, random_.choice(("#", "No.", "ID", "Sample")))
    if sometimes():
        rows = [[f"S{number}", *row] for number, row in enumerate(rows)]
        header.insert(0, "Name")
    if sometimes() and not along_rows:
        at = random_.randint(1, len(header))
        for row in rows:
            row.insert(at, random_.choice(("ok", None, "check, again", 'the "old" one')))
        header.insert(at, "Remarks")
    if sometimes() and not along_rows:
        rows.insert(random_.randint(1, len(rows) - 1), [None] * len(header))
    if headed:
        units = [[None if name in ("Name", "Remarks") else "(mg)" for name in header]] if sometimes(0.1) else []
        rows = [header, *units, *rows]
    if along_rows:
        rows = [list(row) for row in zip(*rows, strict=True)]
    if sometimes():
        rows = [*random_.sample(TITLES, random_.randint(1, 3)), *([[]] if sometimes(0.7) or not headed else []), *rows]
    if sometimes():
        rows += [*([[]] if sometimes(0.5) else []), *random_.sample(FOOTNOTES, random_.randint(1, 2))]
    if sometimes():
        rows = [[], *([None, *row] for row in rows)]
    return rows, [list(column) for column in zip(*clean, strict=True)]


def as_text(rows, random_):
    options = (
        ",;\t",
        ("utf-8", "utf-8-sig", "utf-16", "cp1252"),
        ("\n", "\r\n", "\r"),
        (csv.QUOTE_MINIMAL, csv.QUOTE_ALL),
    )
    return text_grid(csv_bytes(rows, *map(random_.choice, options)), "data.csv")


CARRIERS = {
    "cells": (400, lambda rows, _: Grid.from_rows(rows)),
    "text": (200, as_text),
    "workbook": (60, lambda rows, _: xlsx_grid(rows)),
}


@pytest.mark.parametrize("carrier", CARRIERS)
def test_an_untidy_table_gives_the_clean_points(carrier):
    (count, carry), asked = CARRIERS[carrier], 0
    for seed in range(count * EFFORT):
        random_ = random.Random(seed)
        rows, expected = untidy(random_)
        try:
            found = read(grid := carry(rows, random_))
        except Question as question:  # Columns of random numbers can look like anything.
            asked += 1
            found = next(
                each
                for each in answered(grid, question)
                if [column.category for column in each.x] == [None] * (len(expected) - 1)
                and len(each.y.values) == len(expected[0])
            )
        assert [column.values.tolist() for column in (*found.x, found.y)] == expected, f"seed {seed}"
    assert asked < 0.3 * count * EFFORT


@pytest.mark.parametrize(
    "mistake", ["about 3", "oops", "1.2.3", "<0.5", "12 kg", "-", True, CellError.DIV0, -2146826273]
)
def test_a_mistake_in_any_cell_is_refused_by_its_address(mistake):
    for row in range(6):
        for column in range(3):
            rows = [[1.5 + index, 7.25 - index**2, 3.5 * index**3] for index in range(6)]
            rows[row][column] = mistake
            with pytest.raises(LsqError, match=f"Cell {'ABC'[column]}{row + 2} "):
                read([["load", "span", "sag"], *rows])


ODDITIES = [
    *(None, None, "", " ", 0, 1, 1.0, 2.5, -3, 2020, 2021, 45000, 1e308, -1e308, 5e-324, 10**400, True, -2146826246),
    *(float("nan"), float("inf"), CellError.NA, CellError.REF, datetime.date(2024, 1, 5), datetime.datetime.max),
    *(
        datetime.time(23, 50),
        datetime.timedelta(hours=30),
        "x",
        "y",
        "y",
        "x1",
        "y1",
        "y2",
        "Rep 1",
        "Rep 2",
        "#",
        "No.",
    ),
    *(
        "Total",
        "Mean",
        "SD",
        "Year",
        "Month",
        "Date",
        "Jan",
        "Dec",
        "Jan-24",
        "1,234",
        "1.234",
        "1,5",
        "1.234,5",
        "5 ml",
    ),
    *(
        "5%",
        "$ -",
        "(3)",
        "01/02/2024",
        "13/01/2024",
        "00/00/0000",
        "2024-01",
        "1:30",
        "9e999 m",
        "-",
        "NA",
        "=1+1",
        "\0",
    ),
    *(
        "(mg)",
        "sigma",
        "weight",
        "a:",
        "# note",
        '"',
        "\ud800",
        "Q9 2024",
        "2 ± 0.1",
        "-999",
        "1:10",
        "1\u200b",
        "İ",
        "sd",
        "0",
        "20240105",
        "<1",
    ),
]


def scrambled(random_):
    if random_.random() < 0.5:
        rows = list(map(list, untidy(random_)[0]))
        for row in random_.choices([row for row in rows if row], k=random_.randint(1, 5)):
            row[random_.randrange(len(row))] = random_.choice(ODDITIES)
        return rows
    pools = [
        random_.sample(ODDITIES, 2) + [1, 2.5, 7, 40] * random_.choice((0, 1, 9)) for _ in range(random_.randint(0, 6))
    ]
    rows = [[random_.choice(pool) for pool in pools] for _ in range(random_.randint(0, 9))]
    return [random_.choices(ODDITIES, k=len(pools)) for _ in range(random_.randint(0, 2))] + rows


def answers_or_refuses(grid, formula="", **options):
    try:
        found = read(grid, formula, **options)
        size = len(found.y.values)
        assert size and found.place(size - 1)
        assert all(len(column.values) == size and not np.isnan(column.values).any() for column in (*found.x, found.y))
        return found
    except LsqError as error:
        assert "\n" not in str(error) and str(error).endswith((".", "?", ";")) and len(str(error)) < 1000
        return None


@pytest.mark.filterwarnings("error")
def test_any_cells_give_points_or_one_sentence():
    answered = 0
    for seed in range(2500 * EFFORT):
        random_ = random.Random(seed)
        choices = ["x", "y", "A", "2", "Response", "Dose", "1/x^2", "1/sd^2", "", Grid.from_rows(scrambled(random_))]
        columns = dict.fromkeys(("x", "y", "weights", "sigma", "sigma_x", "by"), (*choices, "columns", "Name", "A:C"))
        told = {"skip": ["2", "none", "3-5"], "missing": ["1", "-", "none"], "notation": ["ratios", "decimal comma"]}
        options = {name: random_.choice(each) for name, each in (columns | told).items() if random_.random() < 0.07}
        found = answers_or_refuses(
            Grid.from_rows(scrambled(random_)), random_.choice(("", "a*Dose", "Year=a*x")), **options
        )
        if found:
            answered += 1
            new = Grid.from_rows([random_.choices(ODDITIES, k=len(variable_names(found.x)))])
            try:
                assert read_values(new, found.x).shape == (1, len(found.x))
            except LsqError as error:
                assert "Row 1, column" in str(error)
    assert answered > 200


@pytest.mark.filterwarnings("error")
def test_any_bytes_give_points_or_one_sentence():
    for seed in range(300 * EFFORT):
        random_ = random.Random(seed)
        data = bytearray(csv_bytes(untidy(random_)[0], random_.choice(",;\t |")))
        for _ in range(random_.randint(1, 8)):
            at = random_.randrange(len(data))
            data[at : at + random_.randint(0, 3)] = bytes(
                random_.choices(b'\n\r",;\t \0\xff\xc3.-e1', k=random_.randint(0, 3))
            )
        try:
            grid = text_grid(bytes(data), "data.csv")
        except LsqError as error:
            assert "data.csv" in str(error)
        else:
            answers_or_refuses(grid)


SERIES = [
    lambda size: list(range(size)),
    lambda size: list(range(1, size + 1)),
    lambda size: [index - size // 2 for index in range(size)],
    lambda size: [2**index for index in range(size)],
    lambda size: [100 / 2**index for index in range(size)],
    lambda size: [0, *(0.1 * 2**index for index in range(size - 1))],
    lambda size: [2000 + index for index in range(size)],
    lambda size: [index // 3 * 5 for index in range(size)],
    lambda size: [(1, 2, 5)[index % 3] * 10 ** (index // 3) for index in range(size)],
    lambda size: [*([10, 20] * size)[: size - 1], 15],
]


def test_tidy_data_keep_every_row_however_regular_they_are():
    for seed in range(1500 * EFFORT):
        random_ = random.Random(seed)
        x = random_.choice(SERIES)(random_.randint(3, 14))
        slope, intercept, noise = (
            random_.choice((1, 2, -1, 0.5)),
            random_.choice((0, 0, 1, 5)),
            random_.choice((0, 1, 2)),
        )
        y = [slope * value + intercept + random_.randint(-noise, noise) for value in x]
        rows = [["Dose", "Response"]] * random_.randint(0, 1) + list(zip(x, y, strict=True))
        try:
            found = read(rows)
        except LsqError as error:
            assert "may only sum up" in str(error) and (x[-1], y[-1]) == (np.mean(x), np.mean(y)), f"seed {seed}"
            continue
        assert (found.x[0].values.tolist(), found.y.values.tolist(), found.notes) == (x, y, ()), f"seed {seed}"
