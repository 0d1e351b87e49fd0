"""A weighted calibration line: each standard read back through it, and unknowns with their limits."""

from collections.abc import Iterator

from lsqsheet.sheets.description import Cell, DefinedName, Height, Highlight, Item, Run, Sheet, Validation
from lsqsheet.sheets.pieces.residuals import Expected, residual_columns
from lsqsheet.sheets.pieces.table import DataTable, given_columns, header_height
from lsqsheet.sheets.styles import HEADER, HEADING, HINT, INPUT, LABEL, NUMBER, TOTAL, WARNING
from lsqsheet.sheets.templates import listing, summary
from lsqsheet.sheets.templates.charts import curves, two_charts
from lsqsheet.sheets.templates.inputs import DATA, input_sheet
from lsqsheet.sheets.templates.line import BEST, EQUATION, TERMS, line_predictor
from lsqsheet.sheets.templates.line_steps import fit_line, measure_scatter
from lsqsheet.sheets.templates.points import read_points, refuse_too_few
from lsqsheet.sheets.templates.steps import Steps
from lsqsheet.sheets.templates.unknowns import unknown_sheets

WEIGHTINGS = ("1", "1/x", "1/x^2")
INSTRUCTIONS = (
    "On the Data sheet, clear the sample and paste the standards: concentrations from B2 down, readings from C2 down.",
    "Choose the weights. If the scatter grows with concentration, 1/x or 1/x^2 reads the low standards back better.",
    "Paste readings on the Unknowns sheet and find their concentrations on Results. Yellow cells are for typing in.",
)
SAMPLE = {2: 0.031, 5: 0.066, 10: 0.131, 20: 0.252, 40: 0.509, 60: 0.747, 80: 1.011, 100: 1.249}  # Made up.

# A concentration of zero or less has no weight of 1/x, so the square root fails and its limits are left blank.
PREDICTOR = line_predictor("IF(weight_power=0,1,IF(weight_power=1,SQRT({x})^2,{x}^2))")


def calibration_sheets(rows: int) -> list[Sheet]:
    steps = Steps(rows)
    read_points(steps)
    refuse_too_few(steps, "2")
    _weigh(steps)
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
    standards, unknowns = _standards(steps), unknown_sheets(steps, PREDICTOR)
    data = input_sheet(DATA, ("Concentration", "Absorbance"), [(None, *standard) for standard in SAMPLE.items()][:rows])
    return [standards, data, *unknowns, steps.finish(["line_intercept", "line_rss"])]


def _weigh(steps: Steps) -> None:
    choice = 'SUBSTITUTE(SUBSTITUTE(fit_weights," ",""),"²","^2")'
    powers = "".join(f'IF({choice}="{text}",{power},' for power, text in enumerate(WEIGHTINGS))
    steps.value("weight_power", f"IFERROR({powers}-1))),-1)")
    steps.refuse("weight_power<0", "The weights must be 1, 1/x or 1/x^2: choose one from the list.")
    x, in_use = steps.cell("point_x"), steps.cell("in_use")
    usable = f'IF(SIGN({x}^weight_power)=1,1/{x}^weight_power,"bad")'
    weight = steps.column("point_weight", f'IF({in_use}=0,0,IF(weight_power<1,1,IFERROR({usable},"bad")))')
    steps.column("shown_weight", f'IF({in_use}=1,{weight},"")')
    steps.value("first_unweighted", 'IFERROR(MATCH("bad",point_weight,0)+1,0)')
    steps.refuse(
        "first_unweighted>0",
        "Data!B<first_unweighted> is <INDEX(point_x,first_unweighted-1)>, which has no positive weight of "
        "<fit_weights>: clear that row, or choose weights of 1.",
    )


def _standards(steps: Steps) -> Sheet:
    table = listing.points_table(steps, top=18, weights="shown_weight")
    listing.guard_table(steps, table, "Standards")
    x, y = steps.cell("point_x"), steps.cell("point_y")
    lines = curves(steps, {"The calibration line": BEST.formula})
    error = f"100*(({BEST.inverse_formula(y)})/{x}-1)"
    items = [
        *summary.heading("Calibration", INSTRUCTIONS, EQUATION, span=9),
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
    return listing.table_sheet("Standards", items, table.first, steps.rows, columns=10)


def _settings() -> Iterator[Item]:
    yield from (Cell("A15", "Weights", LABEL), Cell("B15", WEIGHTINGS[0], INPUT), Height(14, 6), Height(17, 6))
    yield Cell("C15", "  1, 1/x or 1/x^2. The residual sum of squares is the weighted sum.", HINT)
    yield Validation("B15", "Choose 1, 1/x or 1/x^2.", WEIGHTINGS)
    yield from (Cell("A16", "Tolerance", LABEL), Cell("B16", 0.15, INPUT.showing("0.0%")))
    yield Cell("C16", "  A standard that reads back further out than this is marked.", HINT)
    yield Validation("B16", "Type a percentage, such as 15%.", between=(0, 1))
    yield from (DefinedName("fit_weights", "B15", workbook=True), DefinedName("fit_tolerance", "B16", workbook=True))


def _table(table: DataTable) -> Iterator[Item]:
    line = Expected("", BEST.formula("B{row}"), number_format="General", inputs=BEST.names)
    yield from (*given_columns(table), header_height(table), *residual_columns(table, line, "DEF"))
    for column, title in ("D", "The calibration line"), ("G", "Read back through the line"):
        yield Cell(f"{column}{table.header - 1}", title, HEADING.aligned("center"), span=3)
    read_back = {
        "G": ("back-calculated x", table.guarded(BEST.inverse_formula("C{row}"), BEST.names), NUMBER),
        "H": ("error", 'IF(G{row}="","",IFERROR(G{row}/B{row}-1,""))', NUMBER.showing("+0.0%;-0.0%;0.0%")),
        "I": ("check", 'IF(COUNT(H{row},fit_tolerance)<2,"",IF(ABS(H{row})>fit_tolerance,"outside","within"))', NUMBER),
    }
    for column, (title, formula, style) in read_back.items():
        yield from (Cell(f"{column}{table.header}", title, HEADER), Cell(table.total(column), style=TOTAL))
        yield Run(f"{column}{table.first}", table.count, style=style, formula=formula)
    yield from summary.readable(f"G{table.first}:G{table.last}")
    yield Highlight(f"I{table.first}:I{table.last}", f'I{table.first}="outside"', WARNING)
