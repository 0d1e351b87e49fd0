"""Short ways to put a table in front of the reader, as cells, as text or as a workbook."""

import csv
import io

import openpyxl
import pytest

from lsqsheet.analysis.request import Request
from lsqsheet.errors import LsqError, Question
from lsqsheet.grid import Grid
from lsqsheet.hosts.files.text import text_grid
from lsqsheet.hosts.files.workbook import workbook_grid
from lsqsheet.reading.reader import read_observations


def read(table, formula="", one_x=False, **options):
    """`table` is a grid, rows of cells, or the text of a file with ' / ' between its lines."""
    if isinstance(table, str):
        table = text_grid(table.replace(" / ", "\n").encode(), "data.csv")
    elif not isinstance(table, Grid):
        table = Grid.from_rows(table, top=1, left=1)
    typed = {name.replace("_", " "): value for name, value in options.items()}
    return read_observations(table, Request(options=typed).columns, formula, one_x=one_x)


def columns(observations):
    """The x columns and then y, by name."""
    return {column.name: column.values.tolist() for column in (*observations.x, observations.y)}


def refusal(table, formula="", **options):
    with pytest.raises(LsqError) as caught:
        read(table, formula, **options)
    return str(caught.value)


def question(table, formula="", **options):
    with pytest.raises(Question) as caught:
        read(table, formula, **options)
    return caught.value


def with_answer(options, answer):
    """The options of `read`, with the answer's added."""
    merged = {name: list(value) if isinstance(value, list) else [value] for name, value in options.items()}
    for name, value in answer:
        merged.setdefault(name, []).append(value)
    return merged


def answered(table, asked, **options):
    """What is read with each answer, and with the answers to any further question."""
    for answer in asked.answers:
        try:
            yield read(table, **with_answer(options, answer))
        except Question as further:
            yield from answered(table, further, **with_answer(options, answer))


def csv_bytes(rows, separator=",", encoding="utf-8", line_end="\n", quoting=csv.QUOTE_MINIMAL):
    text = io.StringIO()
    csv.writer(text, delimiter=separator, lineterminator=line_end, quoting=quoting).writerows(rows)
    return text.getvalue().encode(encoding)


def xlsx_bytes(rows, change=None):
    """`change` may alter the sheet before it is saved."""
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    if change:
        change(book.active)
    stream = io.BytesIO()
    book.save(stream)
    return stream.getvalue()


def xlsx_grid(rows, change=None, sheet=None):
    return workbook_grid(xlsx_bytes(rows, change), "data.xlsx", sheet)
