"""How long the templates take to write, and to open and refit in LibreOffice."""

import tempfile
import time
from pathlib import Path

import numpy as np

from lsqsheet.sheets.templates import TEMPLATES, write_template
from tests.support.libreoffice import Office


def seconds_to_refit(book):
    best = np.inf
    for factor in 0.99, 1.01, 1.02:
        started = time.perf_counter()
        book.set("Data!C3", book.value("Data!C3") * factor)
        assert book.value("fit_status") == "OK"
        best = min(best, time.perf_counter() - started)
    return best


def fill(book, rows, predictors):
    """By copying a block, as a paste does. Cells set one by one through UNO would each notify every formula."""
    x = np.random.default_rng(1).uniform(1, 10, (rows, predictors))
    book.set("Data!AB2", np.column_stack([x[:, 0], 2 ** (x[:, 0] / 3) + np.cos(np.arange(rows)), x[:, 1:]]).tolist())
    corner = book.range("Data!B2").getCellByPosition(0, 0).CellAddress
    book.sheet("Data").copyRange(corner, book.range(f"Data!AB2:AH{rows + 1}").RangeAddress)


def table_row(office, path, name, rows):
    started = time.process_time()
    with path.open("wb") as stream:
        write_template(name, stream, rows)
    writing, started = time.process_time() - started, time.perf_counter()
    with office.open(path) as book:
        opening = time.perf_counter() - started
        fill(book, 18, 1)
        sample = seconds_to_refit(book)
        fill(book, rows, 6 if name == "multiple" else 1)
        times = " | ".join(f"{seconds:.2f}" for seconds in (writing, opening, sample, seconds_to_refit(book)))
    return f"| {name} | {rows:,} | {path.stat().st_size / 1e6:.2f} | {times} |"


def main():
    print("| template | rows | MB | write | open | refit 18 rows | refit when full |\n" + "| --- " * 7 + "|")
    with Office() as office, tempfile.TemporaryDirectory() as folder:
        office.new().close()
        for rows in 1000, 20_000:
            for name in TEMPLATES:
                print(table_row(office, Path(folder, "template.xlsx"), name, rows), flush=True)
