"""Short ways to put a table in front of the reader, as cells, as text or as a workbook."""

import csv
import io

import openpyxl
import pytest

from lsqsheet.errors import LsqError
from lsqsheet.hosts.files.text import text_grid
from lsqsheet.hosts.files.workbook import workbook_grid
from lsqsheet.reading.grid import Grid
from lsqsheet.reading.observations import Choice
from lsqsheet.reading.reader import read_observations


def read(table, formula="", **options):
    """`table` is a grid, rows of cells, or the text of a file with ' / ' between its lines."""
    if isinstance(table, str):
        table = text_grid(table.replace(" / ", "\n").encode(), "data.csv")
    elif not isinstance(table, Grid):
        table = Grid.from_rows(table, top=1, left=1)
    several = {name: tuple(value) if isinstance(value, list) else (value,) for name, value in options.items()}
    choice = Choice(**{name: several[name] if name in ("x", "y", "by") else value for name, value in options.items()})
    return read_observations(table, choice, formula)


def columns(observations):
    """The x columns and then y, by name."""
    return {column.name: column.values.tolist() for column in (*observations.x, observations.y)}


def refusal(table, formula="", **options):
    with pytest.raises(LsqError) as caught:
        read(table, formula, **options)
    return str(caught.value)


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
