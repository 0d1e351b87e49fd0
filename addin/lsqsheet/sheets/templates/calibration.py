"""A weighted calibration line: each standard read back through it, and unknowns with their limits."""

from collections.abc import Iterator

from lsqsheet.sheets.description import Cell, Height, Highlight, Item, Run, Sheet, Validation
from lsqsheet.sheets.pieces.residuals import Expected, residual_columns
from lsqsheet.sheets.pieces.table import DataTable, given_columns, header_height
from lsqsheet.sheets.styles import HEADER, HEADING, HINT, INPUT, NUMBER, TOTAL, WARNING
from lsqsheet.sheets.templates import listing, summary
from lsqsheet.sheets.templates.charts import curves, two_charts
from lsqsheet.sheets.templates.data.inputs import DATA, Sample
from lsqsheet.sheets.templates.data.points import refuse_swapped, refuse_too_few
from lsqsheet.sheets.templates.data.replicates import HEADINGS, read_standards
from lsqsheet.sheets.templates.fits.line import fit_line, measure_scatter
from lsqsheet.sheets.templates.fits.weights import WEIGHTINGS, weigh
from lsqsheet.sheets.templates.line import BEST, EQUATION, TERMS
from lsqsheet.sheets.templates.overtyping import guard_formulas
from lsqsheet.sheets.templates.steps import Steps
from lsqsheet.sheets.templates.unknowns import unknown_sheets

PASTING = "Paste your standards on Data: concentrations in column B, readings in C, and any repeats in D to F."
SAMPLE = {2: 0.031, 5: 0.066, 10: 0.131, 20: 0.252, 40: 0.509, 60: 0.747, 80: 1.011, 100: 1.249}  # Made up.


def calibration_sheets(rows: int) -> list[Sheet]:
    steps = Steps(rows)
    read_standards(steps)
    refuse_swapped(steps)
    refuse_too_few(steps, "2")
    reweighting = weigh(steps)
    fit_line(steps, "point_weight")
    measure_scatter(steps, "line_rss", "2")
    steps.refuse(
        "IF(y_varies,ABS(line_slope)*x_span/y_span<1E-12,TRUE)",
        "The readings do not change with concentration, so nothing can be read back.",
    )
    steps.note(
        "t_critical*scatter/SQRT(spread_x)/ABS(line_slope)>1",
        "The slope cannot be told from zero, so the concentrations and their limits mean little.",
    )
    standards, (unknowns, results, unknowns_sample) = _standards(steps), unknown_sheets(steps)
    points: Sample = [(None, "Concentration", "Absorbance"), *((None, *point) for point in SAMPLE.items())]
    data, sample = DATA.sheets(("concentration", *HEADINGS), points, rows)
    guard_formulas(steps, [standards, results])
    hidden = steps.finish(["line_intercept", "line_rss"]), reweighting, sample, unknowns_sample
    return [standards, data, unknowns, results, *hidden]


def _standards(steps: Steps) -> Sheet:
    table = listing.points_table(steps, top=13, weights="shown_weight")
    x, y = steps.cell("point_x"), steps.cell("point_y")
    lines = curves(steps, {"The calibration line": BEST.formula})
    error = f"100*(({BEST.inverse_formula(y)})/{x}-1)"
    items = [
        *summary.heading("Calibration", PASTING, EQUATION, span=9),
        *summary.terms_table(TERMS),
        *summary.statistics("line_rss", {}, columns=("H", "J")),
        *_settings(),
        *listing.totals_first(table, _table(table)),
        *listing.residual_formats(table, "DEF"),
        *two_charts(
            steps,
            "L",
            "The standards",
            lines,
            [error],
            lower=("Standards read back", "error, %"),
            titles=("concentration", "reading"),
        ),
    ]
    return listing.table_sheet("Standards", items, table.first, steps.rows, (11, 11.5, 11, 10, 7.5, 8, 10))


def _settings() -> Iterator[Item]:
    yield from summary.setting("B", "Weights", "fit_weights", "1")
    yield Validation("B3", "Choose 1, 1/x, 1/x^2, 1/y or 1/y^2.", (*WEIGHTINGS,))
    yield from summary.setting("D", "Tolerance", "fit_tolerance", 0.15, INPUT.showing("0.0%"))
    yield Validation("D3", "Type a percentage, such as 15%.", between=(0, 1))
    yield Cell("E3", "  Weight if the scatter grows with concentration. y is the fitted y.", HINT)
    yield Height(12, 3)


def _table(table: DataTable) -> Iterator[Item]:
    line = Expected("", BEST.formula("B{row}"), number_format="General", inputs=BEST.names)
    yield from (*given_columns(table), header_height(table), *residual_columns(table, line, "DEF"))
    for column, title in ("D", "The calibration line"), ("G", "Read back through the line"):
        yield Cell(f"{column}{table.header - 1}", title, HEADING.aligned("center"), span=3)
    read_back = {
        "G": ("x read back", table.guarded(BEST.inverse_formula("C{row}"), BEST.names), NUMBER),
        "H": ("error", 'IF(G{row}="","",IFERROR(G{row}/B{row}-1,""))', NUMBER.showing("+0.0%;-0.0%;0.0%")),
        "I": ("check", 'IF(COUNT(H{row},fit_tolerance)<2,"",IF(ABS(H{row})>fit_tolerance,"outside","within"))', NUMBER),
    }
    for column, (title, formula, style) in read_back.items():
        yield from (Cell(f"{column}{table.header}", title, HEADER), Cell(table.total(column), style=TOTAL))
        yield Run(f"{column}{table.first}", table.count, style=style, formula=formula)
    yield from summary.readable(f"G{table.first}:G{table.last}")
    yield Highlight(f"I{table.first}:I{table.last}", f'I{table.first}="outside"', WARNING)
