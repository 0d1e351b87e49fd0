"""A calibration's unknowns: a sheet to paste their readings on, and a sheet of their concentrations."""

from collections.abc import Iterator

from lsqsheet.sheets.description import Cell, Highlight, Item, Run, Sheet
from lsqsheet.sheets.styles import HEADER, HINT, NUMBER, TEXT, WARNING
from lsqsheet.sheets.templates import listing, summary
from lsqsheet.sheets.templates.data.inputs import DATA, InputSheet
from lsqsheet.sheets.templates.data.replicates import HEADINGS, not_readings, reading_keys
from lsqsheet.sheets.templates.fits.line import line_inverse, line_leverage
from lsqsheet.sheets.templates.fits.weights import reading_variance
from lsqsheet.sheets.templates.steps import Steps, when_fitted

UNKNOWNS = InputSheet("Unknowns")
SAMPLE = ((None, None), ("Sample A", 0.094), ("Sample B", 0.418), ("Sample C", 0.873), ("Sample D", 1.42))  # Made up.
FIRST_ROW = 7
HINT_TEXT = "Paste readings on Unknowns, with any repeats side by side. Limits are for the mean of a row."


def unknown_sheets(steps: Steps) -> tuple[Sheet, Sheet, Sheet]:
    """Unknowns, Results and the hidden sample."""
    _read(steps)
    own = 'IF(unknowns_refusal="","OK",unknowns_refusal)'
    items = [
        *summary.title("Concentrations of the unknowns", HINT_TEXT),
        *summary.status_line(3, f'IF(fit_status="OK",{own},fit_status)', span=7),
        Cell("B4", style=HINT, formula=when_fitted("remarks")),
        *listing.print_notice("A5", "B", FIRST_ROW, steps.rows),
        *_results(steps),
    ]
    typed, sample = UNKNOWNS.sheets(HEADINGS, SAMPLE, steps.rows)
    return typed, listing.table_sheet("Results", items, FIRST_ROW, steps.rows, [12] * 5, charts=False), sample


def _read(steps: Steps) -> None:
    steps.value(UNKNOWNS.sampled, f"AND({DATA.sampled},{UNKNOWNS.is_empty})", "The sample goes with its standards.")
    keys = reading_keys("unknown")
    cells = [UNKNOWNS.read_numbers(steps, key, str(column)) for column, key in enumerate(keys, 2)]
    readings, bad = ",".join(cells), ",".join(f'{cell}="bad"' for cell in cells)
    count = steps.column("unknown_count", f'IF(OR({bad}),"bad",COUNT({readings}))')
    steps.column("unknown_mean", f'IF(N({count})>0,AVERAGE({readings}),"")')
    steps.column("unknown_sd", f'IF(N({count})>1,STDEV({readings}),"")')
    label = UNKNOWNS.text("ROW()", "1")
    steps.column("unknown_label", f'IF({label}<>"",{label},IF({count}=0,"","row "&(ROW()-1)))')
    refusals = [
        *(UNKNOWNS.overflow(steps, key, str(column)) for column, key in enumerate(keys, 2)),
        (
            "ISNUMBER(INDEX(unknowns_cells,1,2))",
            "Row 1 of Unknowns holds a number but is for headings: insert a row above it.",
        ),
        (UNKNOWNS.has_numbers_for_labels, UNKNOWNS.about_numbers_for_labels),
        (
            f"{UNKNOWNS.inserted_columns}>0",
            "A column was inserted before the labels on Unknowns: delete it, and paste the readings from B2 down.",
        ),
        *not_readings(steps, UNKNOWNS, keys, "2"),
    ]
    steps.value("unknowns_refusal", f'IFERROR({steps.first_refusal(refusals)},"The Unknowns sheet cannot be read.")')


def _results(steps: Steps) -> Iterator[Item]:
    names = "unknown_label", "unknown_count", "unknown_mean", "unknown_sd"
    label, count, mean, sd = (steps.seen_from(name, FIRST_ROW) for name in names)
    side = 'IF(SIGN(C{row}-x_least)=-1,"below range","above range")'
    flag = f'IF(C{{row}}="","",IF({summary.beyond("C{row}")},{side},"in range"))'
    variance = f"{reading_variance('C{row}', 'B{row}')}/G{{row}}+{line_leverage('C{row}')}"
    margin = f"t_critical*scatter*SQRT({variance})/ABS(line_slope)"
    columns = {
        "A": ("label", label, TEXT.aligned("left")),
        "B": ("mean reading", f'IF(unknowns_refusal="",{mean},"")', NUMBER),
        "C": ("concentration", f'IF(B{{row}}="","",{when_fitted(line_inverse("B{row}"))})', NUMBER),
        "D": ("lower 95%", f'IF(C{{row}}="","",IFERROR(C{{row}}-{margin},""))', NUMBER),
        "E": ("upper 95%", 'IF(D{row}="","",2*C{row}-D{row})', NUMBER),
        "F": ("check", f'IF({count}="bad","not a number",{flag})', NUMBER),
        "G": ("readings", f'IF(B{{row}}="","",{count})', NUMBER),
        "H": ("CV", f'IF(COUNT(C{{row}},{sd})<2,"",IFERROR({sd}/ABS(line_slope*C{{row}}),""))', NUMBER.showing("0.0%")),
    }
    for column, (title, formula, style) in columns.items():
        yield Cell(f"{column}{FIRST_ROW - 1}", title, HEADER.aligned(style.align or "right"))
        yield Run(f"{column}{FIRST_ROW}", steps.rows, style=style, formula=formula)
    last = FIRST_ROW + steps.rows - 1
    yield from summary.readable(f"C{FIRST_ROW}:E{last}", f"$C{FIRST_ROW}")
    yield Highlight(f"F{FIRST_ROW}:F{last}", f'AND(F{FIRST_ROW}<>"",F{FIRST_ROW}<>"in range")', WARNING)
