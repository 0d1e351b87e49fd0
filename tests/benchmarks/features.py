"""Every other feature, small and large, through each interface."""

import csv
import datetime
from functools import partial
from typing import NamedTuple

import numpy as np
import xlsxwriter

import lsqsheet
from lsqsheet.functions import LSQ_COMPARE, LSQ_FIT, LSQ_INVERSE, LSQ_PREDICT, LSQ_STAT
from lsqsheet.grid import Grid
from lsqsheet.hosts.commands import write_report
from tests.benchmarks import timing
from tests.benchmarks.timing import FOLDER, GENERATOR, command, csv_file, curve_data, line_data, python, race, shown
from tests.support.field_models import preset_values

SMALL, LARGE = 24, 100_000
GROUP_ROWS = 12, 100  # In small data and in large.
REPORT = FOLDER / "report.xlsx"


class Feature(NamedTuple):
    """`options` are as typed. Every interface but Python's gives profile limits unasked."""

    title: str
    model: str
    options: tuple[tuple[str, str | bool], ...] = ()
    limits: bool = False
    sheet: str = "table"
    sizes: tuple[int, ...] = (SMALL, LARGE)


FEATURES = (
    Feature("line", "line"),
    Feature("`poly4`", "poly4"),
    Feature("`4pl`", "4pl"),
    Feature("`sine`", "sine"),
    Feature("`segmented`", "segmented"),
    Feature("`4pl`, profile limits", "4pl", limits=True),
    Feature("`4pl`, a derived value with limits", "4pl", (("derive", "ec90 = ec50*9^(1/hill)"),), limits=True),
    Feature("`4pl`, weights 1/y^2 from the fitted y", "4pl", (("weights", "1/y^2"),)),
    Feature("line, `robust`", "line", (("robust", True),)),
    Feature("`4pl`, `robust`", "4pl", (("robust", True),)),
    Feature("line, `sigma x`", "line", (("sigma", "0.4"), ("sigma x", "0.05"))),
    Feature("`4pl`, `sigma x`", "4pl", (("sigma", "0.08"), ("sigma x", "0.05"))),
    Feature("`4pl` in 2 / 1,000 groups", "4pl", (("by", "group"),)),
    Feature("the same, hill `shared`", "4pl", (("by", "group"), ("shared", "hill"))),
    Feature("Calibration sheet, `4pl` (24 / 10,000 rows)", "4pl", sheet="calibration", sizes=(SMALL, 10_000)),
    Feature("Worksheet, line", "line", sheet="worksheet", sizes=(SMALL,)),
    Feature("compare, on `4pl` data", "4pl", sheet="compare"),
)


def once(runner, *arguments):
    return shown(race(lambda: arguments, runner, rounds=1)[0])


def table_for(feature, n):
    """With headers. A calibration's rows are unknowns, with no x, but for the first 16."""
    x = GENERATOR.permuted(np.linspace(1, 20, n)) * GENERATOR.uniform(0.98, 1.02, n)
    size = GROUP_ROWS[n == LARGE]
    if is_grouped := "by" in dict(feature.options):
        x = np.tile(np.linspace(1, 20, size), n // size)
    if feature.sheet == "calibration":
        x[:16] = np.linspace(1, 20, 16)
    clean = preset_values(feature.model, x)
    columns = {"x": x.tolist(), "y": (clean + GENERATOR.normal(0, 0.01 * np.ptp(clean), n)).tolist()}
    if is_grouped:
        columns = {"group": [f"g{row // size}" for row in range(n)]} | columns
    if feature.sheet == "calibration":
        columns["x"][16:] = [None] * (n - 16)
    return columns


def in_python(feature, columns):
    x, y = np.array(columns["x"]), np.array(columns["y"])
    keywords = {name.replace(" ", "_"): value for name, value in feature.options}
    labels = columns.get(keywords.pop("by", None))

    def run():
        if labels:
            fits = lsqsheet.fit_groups(x, y, labels, feature.model, **keywords).fits.values()
            return [fit.standard_errors for fit in fits]
        fit = lsqsheet.fit(x, y, feature.model, **keywords)
        return [term.lower for term in (*fit.terms, *fit.derived)] if feature.limits else fit.standard_errors

    return run


def checked(function, *arguments):
    """A cell function gives its refusal as its result, which must not pass for a quick answer."""
    cells = function(*arguments)
    assert len(cells) > 1, cells


def runners(feature, n):
    """For Python, a cell, a button and the command; None where there is no such thing."""
    columns = table_for(feature, n)
    rows = [list(columns), *map(list, zip(*columns.values(), strict=True))]
    path = FOLDER / "feature.csv"
    with path.open("w", newline="") as stream:
        csv.writer(stream).writerows(rows)
    boxes = {"model": feature.model} | {name: str(value) for name, value in feature.options}

    def button():
        write_report(feature.sheet, Grid.from_rows(rows), REPORT, boxes)

    if feature.sheet == "compare":
        return None, partial(checked, LSQ_COMPARE, rows), button, partial(command, "compare", path)
    flags = [f"--{name.replace(' ', '-')}" + ("" if value == "True" else f"={value}") for name, value in boxes.items()]
    if feature.sheet != "table":
        return None, None, button, partial(command, "fit", path, *flags, f"--{feature.sheet}", "-o", REPORT, "--force")
    pairs = [part for pair in feature.options for part in pair]
    cell = partial(checked, LSQ_FIT, rows, feature.model, *pairs)
    return in_python(feature, columns), cell, button, partial(command, "fit", path, *flags)


def through_each_interface(features=FEATURES):
    """The small runs warm up for the large one."""
    timing.heading(f"{SMALL} rows / {LARGE:,} rows", "Python", "cell function", "button", "command")
    for feature in features:
        times = []
        for n in feature.sizes:
            rounds, warm_ups = (3, 1) if n == SMALL else (1, 0)
            timed = partial(race, tuple, rounds=rounds, warm_ups=warm_ups)
            times.append([run and shown(*timed(run)) for run in runners(feature, n)])
        timing.row(feature.title, *(" / ".join(filter(None, each)) for each in zip(*times, strict=True)))


def limits():
    x = GENERATOR.uniform(1, 20, 1_000_000)
    y = preset_values("4pl", x) + GENERATOR.normal(0, 0.1, len(x))
    times = race(
        tuple,
        lambda: [term.standard_error for term in lsqsheet.fit(x, y, "4pl").terms],
        lambda: [term.lower for term in lsqsheet.fit(x, y, "4pl").terms],
        rounds=3,
    )
    timing.row("`4pl` on 1,000,000 rows, without / with profile limits", " / ".join(map(shown, times)))


def answers():
    x, y = curve_data(200)
    rows, fit = np.c_[x, y].tolist(), lsqsheet.fit(x, y, "a*b^x+c")
    for what, values, method, function in (
        ("predictions", GENERATOR.uniform(400, 2400, 100_000), fit.predict_limits, LSQ_PREDICT),
        ("inverses", GENERATOR.uniform(1, 120, 100_000), fit.inverse_limits, LSQ_INVERSE),
    ):
        timing.row(f"100,000 {what} from a curve, with limits: Python", once(method, values))
        timing.row("the same: cell function", once(function, values[:, None].tolist(), rows, "a*b^x+c", "limits", True))
    timing.row("500 cells sharing a 200-row curve", once(lambda: [LSQ_STAT("b", rows, "a*b^x+c") for _ in range(500)]))


def files():
    for n in (100_000, 1_000_000):
        x, y = line_data(n)
        day = datetime.datetime(2024, 1, 1)
        lines = (
            f"{day + datetime.timedelta(minutes=row)};ok;{a:.3f} ml;{b:.3f}"
            for row, (a, b) in enumerate(zip(x, y, strict=True))
        )
        text = "Run 7\n\nwhen;remark;volume;signal\n" + "\n".join(lines).replace(".", ",")
        (FOLDER / "untidy.csv").write_text(text, encoding="utf-16")
        timing.row(
            f"command, {n:,} untidy rows (UTF-16, timestamps, units, decimal commas)",
            once(command, "fit", FOLDER / "untidy.csv"),
        )
        with xlsxwriter.Workbook(FOLDER / "data.xlsx") as book:
            sheet = book.add_worksheet()
            sheet.write_column(0, 0, x.tolist())
            sheet.write_column(0, 1, y.tolist())
        timing.row(f"command, {n:,} rows of xlsx", once(command, "fit", FOLDER / "data.xlsx"))
    # A child's own peak, as the operating system counts it from the start of the new program.
    script = "import sys, lsqsheet.cli; lsqsheet.cli.main(sys.argv[1:], standalone_mode=False)"
    script += "; print(open('/proc/self/status').read())"
    arguments = ("-c", script, "fit", csv_file(x, y), "-o", FOLDER / "long.xlsx", "--force")
    peak = int(python(*arguments).stdout.split(b"VmHWM:")[1].split()[0]) / 1000
    timing.row("command, a 1,000,000-row report", f"{once(python, *arguments)}, peak {peak:.0f} MB")


def main():
    through_each_interface()
    timing.heading("work", "time")
    for part in (limits, answers, files):
        part()
