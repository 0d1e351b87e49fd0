"""The Worksheet. No cell holds an answer, shown or hidden: each mark works one out and keeps only right or wrong."""

from collections.abc import Iterator
from dataclasses import replace

from lsqsheet.sheets.addresses import absolute
from lsqsheet.sheets.description import Cell, DefinedName, Height, Highlight, Item, Run, Sheet
from lsqsheet.sheets.pieces.line import Line
from lsqsheet.sheets.pieces.residuals import Expected, residual_table
from lsqsheet.sheets.pieces.sentences import Phrase, quoted
from lsqsheet.sheets.styles import GOOD, INPUT, LABEL, QUIET, SENTENCE, WARNING
from lsqsheet.sheets.worksheet.exercise import Exercise
from lsqsheet.sheets.worksheet.page import COLUMNS, WORKSHEET, ExercisePage, beside_line, row_results

YOURS = Line(names=("your_slope", "your_intercept"))
RIGHT, WRONG = GOOD.showing('General" ✓"'), WARNING.showing('General" ✗"')
QUESTION = "Which line fits better, and how does the table show it?"
ENTRIES = "BCDEFGHI"


def student_sheet(exercise: Exercise) -> Sheet:
    page = ExercisePage(exercise, YOURS, "Your line")
    table, row = page.table, page.last_line_row
    items = [
        Cell("F1", "Name " + "_" * 30, QUIET.aligned("right"), span=4),
        *page.line_row(row, "Your line", [(None, None)] * 2, INPUT),
        beside_line(row, _score()),
        Height(row, 20),
        *_empty_table(page),
        *_marks(page),
        Cell(f"A{table.totals + 2}", QUESTION, replace(SENTENCE, top=True), span=COLUMNS),
        Height(table.totals + 2, 40),
    ]
    return page.sheet(WORKSHEET, "Which line fits best?", _task(exercise), items)


def _task(exercise: Exercise) -> str:
    lines = "both lines" if len(exercise.lines) == 2 else "line 1, and then for a line of your own that fits better"
    own = " Then try to beat them with a line of your own." * (len(exercise.lines) == 2)
    places, squares = exercise.places
    rounding = f"Keep at least {places} decimal place{'s' * (places != 1)}" if places else "Whole numbers will do"
    rounding += f", and {squares} in the squares" * (squares > places)
    return f"The points are {exercise.title}. Fill in the table and its totals for {lines}.{own} {rounding}."


def _score() -> Phrase:
    """The least total of squares as a share of the student's. That says how near it is, and not where to go."""
    least = "DEVSQ(observed_y)*(1-RSQ(observed_y,observed_x))"
    offset = "AVERAGE(observed_y)-your_slope*AVERAGE(observed_x)-your_intercept"
    excess = f"DEVSQ(observed_x)*(SLOPE(observed_y,observed_x)-your_slope)^2+COUNT(observed_y)*({offset})^2"
    # Points that lie on a line have a least total of nothing, against which any other line would score 0.
    floor = f"MAX({least},0.0001*DEVSQ(observed_y))"
    scored = f'"Your line scores "&ROUND(100/(1+({excess})/{floor}),0)&". The best line scores 100."'
    asking = quoted("Choose a slope and an intercept.")
    return Phrase(scored, "").when("COUNT(your_slope,your_intercept)=2", False, asking).or_else("")


def _empty_table(page: ExercisePage) -> Iterator[Item]:
    """The usual table, with an empty box in place of each formula."""
    table = page.table
    halves = (Expected(title, "", line.at(table.x[0].values)) for title, line, _ in page.halves())
    for item in residual_table(table, *halves):
        if isinstance(item, Run) and item.formula:
            yield Run(item.at, item.count, style=INPUT)
        elif isinstance(item, Cell) and item.formula:
            yield Cell(item.at, style=replace(INPUT, bold=True))
        else:
            yield item


def _marks(page: ExercisePage) -> Iterator[Item]:
    """Hidden columns with 1 for each right entry and 0 for each wrong one, the ticks and crosses, and their count.

    An entry is right if it is the true value, rounded, or follows from the student's own right entries before it.
    """
    table, hidden_cells = page.table, page.hidden_cells
    mark = {column: hidden_cells.column(index) for index, column in enumerate(ENTRIES, 1)}
    fine, squares = (f"{0.501 * 10.0**-places:.4G}" for places in page.exercise.places)
    totals = {"B": ("SUM(observed_x)", "0.001*STDEV(observed_x)"), "C": ("SUM(observed_y)", fine)}
    for _, line, columns in page.halves():
        ready, tolerances = f"COUNT({','.join(line.names)})=2", (fine, fine, squares)
        follows = (None, f"C{{row}}-{columns[0]}{{row}}", f"{columns[1]}{{row}}^2")
        truths = zip(row_results(line, "B{row}", "C{row}"), row_results(line, *page.points), strict=True)
        for index, (column, (truth, whole), tolerance) in enumerate(zip(columns, truths, tolerances, strict=True)):
            own = f"IF({mark[columns[index - 1]]}{{row}}=1,{follows[index]},{truth})" if index else truth
            formula = _mark(f"{column}{{row}}", truth, own, tolerance, ready)
            hidden_cells.add(Run(f"{mark[column]}{table.first}", table.count, [""] * table.count, formula=formula))
            total = f"SUMPRODUCT({whole})"
            own = f"IF(SUM({table.area(mark[column])})={table.count},SUM({table.area(column)}),{total})"
            formula = _mark(table.total(column), total, own, tolerance, ready)
            hidden_cells.add(Cell(f"{mark[column]}{table.totals}", "", formula=formula))
    for column, (total, tolerance) in totals.items():
        formula = _mark(f"{column}{table.totals}", total, total, tolerance, "TRUE")
        hidden_cells.add(Cell(f"{mark[column]}{table.totals}", "", formula=formula))

    for first, top in ("D", table.first), ("B", table.totals):
        area, marked = f"{first}{top}:I{table.last if first == 'D' else top}", f"{mark[first]}{top}"
        yield Highlight(area, f"{marked}=1", RIGHT)
        yield Highlight(area, f"AND(ISNUMBER({marked}),{marked}=0)", WRONG)
    marks, row = absolute(f"{mark['B']}{table.first}:{mark['I']}{table.totals}"), page.last_line_row + 1
    count = Phrase(f"SUM({marks})", "0") + f" of the {6 * table.count + len(ENTRIES)} entries are right."
    asking = quoted("On a computer, each entry gets a tick or a cross as you type it.")
    yield Cell(f"A{row}", "Marks", LABEL)
    yield count.when(f"COUNT({marks})>0", False, asking).cell(f"B{row}", span=COLUMNS - 1)
    yield DefinedName("worksheet_marks", f"B{row}")


def _mark(entry: str, truth: str, own: str, tolerance: str, ready: str) -> str:
    near = f"MIN(ABS({entry}-({truth})),ABS({entry}-({own})))<={tolerance}"
    return f'IF(OR(ISBLANK({entry}),NOT({ready})),"",IFERROR(IF(AND(ISNUMBER({entry}),{near}),1,0),0))'
