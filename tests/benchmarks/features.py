"""Every other feature, small and large, through each interface."""

import datetime

import numpy as np
import xlsxwriter

import lsqsheet
from lsqsheet.functions import LSQ_COMPARE, LSQ_FIT, LSQ_INVERSE, LSQ_PREDICT, LSQ_STAT
from lsqsheet.hosts.commands import write_report
from lsqsheet.reading.grid import Grid
from tests.benchmarks import timing
from tests.benchmarks.timing import FOLDER, GENERATOR, command, csv_file, curve_data, line_data, python, race, shown
from tests.support.field_models import PRESET_TRUTHS, preset_values

SIZES = (24, 100_000)


def once(runner, *arguments):
    return shown(race(lambda: arguments, runner, rounds=1)[0])


def through_each_interface(n, model, weights):
    x = GENERATOR.uniform(1, 20, n)
    clean = preset_values(model, x)
    y = clean + GENERATOR.normal(0, 0.01 * np.ptp(clean), n)
    rows = np.c_[x, y].tolist()
    return (
        once(lambda: lsqsheet.fit(x, y, model, weights or None).standard_errors),
        once(LSQ_FIT, rows, model, "weights", weights),
        once(
            lambda: write_report(
                "table", Grid.from_rows(rows), FOLDER / "report.xlsx", {"model": model, "weights": weights}
            )
        ),
        once(command, "fit", csv_file(x, y), "--model", model, "--weights", weights),
    )


def presets():
    timing.heading("24 rows / 100,000 rows", "Python", "cell function", "button", "command")
    for model, weights in [*((name, "") for name in PRESET_TRUTHS), ("line", "1/x^2"), ("4pl", "1/x")]:
        small, large = (through_each_interface(n, model, weights) for n in SIZES)
        timing.row(
            f"{model}, weights {weights}" if weights else model, *map(" / ".join, zip(small, large, strict=True))
        )
    small, large = (
        (
            once(LSQ_COMPARE, rows := np.transpose(data := curve_data(n)).tolist()),
            once(write_report, "compare", Grid.from_rows(rows), FOLDER / "report.xlsx", {}),
            once(command, "compare", csv_file(*data)),
        )
        for n in SIZES
    )
    timing.row("compare", "", *map(" / ".join, zip(small, large, strict=True)))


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
    presets()
    timing.heading("work", "time")
    for part in (answers, files):
        part()
