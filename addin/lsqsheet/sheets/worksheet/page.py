"""What the Worksheet and its Key have in common: one portrait page with the lines, the table and a chart."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

import numpy as np

from lsqsheet.sheets.addresses import letter
from lsqsheet.sheets.description import Cell, Chart, DefinedName, Height, Item, Mark, Page, Run, Series, Sheet, Width
from lsqsheet.sheets.pieces.hidden import HiddenCells
from lsqsheet.sheets.pieces.line import Line
from lsqsheet.sheets.pieces.sentences import Phrase, number, quoted, signed
from lsqsheet.sheets.pieces.table import DataTable, row_points
from lsqsheet.sheets.reports.charts.axes import linear_axis
from lsqsheet.sheets.reports.frame import CENTIMETRE, GAP
from lsqsheet.sheets.reports.record import Record, same_data
from lsqsheet.sheets.reports.status import Fault, status
from lsqsheet.sheets.styles import (
    ACCENT,
    CONTRAST,
    HEADING,
    INK,
    LABEL,
    NUMBER,
    SENTENCE,
    SUBHEADER,
    THIRD,
    TITLE,
    Style,
    lines_needed,
)
from lsqsheet.sheets.worksheet.exercise import Exercise

WORKSHEET, KEY = "Worksheet", "Key"
COLUMNS = 9
LABEL_WIDTH, WIDTH = 12, 11
LINES_ROW = 3
ROOM = 580  # Points. What a US Letter page, the shorter paper, leaves for the table's rows and the chart.
LOWEST_ROW, TALLEST_ROW = 15, 22  # Points. The second is room enough to write in.
LOWEST_CHART, TALLEST_CHART = 200, 380
# Dashed, dotted and solid lines can be told apart in a photocopy.
PENS: tuple[tuple[Mark, str], ...] = (("dashes", CONTRAST), ("dots", THIRD), ("line", ACCENT))
HALVES = ("DEF", "GHI")


class ExercisePage:
    """`last` is the line after the exercise's own: the student's, or on the Key the best."""

    def __init__(self, exercise: Exercise, last: Line, last_title: str) -> None:
        self.exercise = exercise
        self.lines = {f"Line {count}": line for count, line in enumerate(exercise.lines, 1)} | {last_title: last}
        self.last_line_row = LINES_ROW + len(self.lines)
        x, y = (replace(given, stored=True) for given in (exercise.x, exercise.y))
        self.table = DataTable(self.last_line_row + 4, len(x.values), (x,), y)
        self.chart_row = self.table.totals + 3  # The row before it is for the conclusion.
        self.hidden_cells = HiddenCells(COLUMNS + 2, self.chart_row + 2)

    def sheet(self, name: str, title: str, task: str, items: Iterable[Item], faults: Sequence[Fault] = ()) -> Sheet:
        table, other = self.table, KEY if name == WORKSHEET else WORKSHEET
        changed = f"A point or a line has been changed, so this no longer matches the {other}. Undo that."
        height = min(TALLEST_ROW, max(LOWEST_ROW, (ROOM - LOWEST_CHART) // (table.count + 1)))
        chart_height = min(TALLEST_CHART, max(LOWEST_CHART, ROOM - height * (table.count + 1)))
        everything = (
            *(Cell("A1", title, TITLE), Height(1, 26)),
            *(Cell("A2", task, SENTENCE, span=COLUMNS), Height(2, row_points(lines_needed(task, 105)))),
            *self._given_lines(),
            *status(self.last_line_row + 2, [(f"{self._unchanged()}=0", changed), *faults], COLUMNS - 1),
            Height(self.last_line_row + 2, 15),
            self._chart(name == KEY, chart_height / CENTIMETRE),
            *(Height(table.totals + 1, GAP), Height(self.chart_row, chart_height + GAP)),
            *(Height(row, height) for row in (*range(table.first, table.last + 1), table.totals)),
            Height(table.last + 1, GAP),
            *(Width(letter(column), WIDTH if column > 1 else LABEL_WIDTH) for column in range(1, COLUMNS + 1)),
            *items,
        )
        page = Page(f"A1:{letter(COLUMNS)}{self.chart_row}", one_page=True, landscape=False)
        return Sheet(name, (*everything, *self.hidden_cells.items()), page)

    def halves(self) -> list[tuple[str, Line, str]]:
        """The title, the line and the columns of each half of the table."""
        return [(*line, columns) for line, columns in zip(self.lines.items(), HALVES, strict=False)]

    @property
    def points(self) -> tuple[str, str]:
        """The areas of x and y, without their headers."""
        return f"B{self.table.first}:B{self.table.last}", f"C{self.table.first}:C{self.table.last}"

    def line_row(
        self, row: int, title: str, cells: Sequence[tuple[float | None, str | None]], style: Style
    ) -> list[Item]:
        """A line's slope and intercept, each as a value and a formula."""
        items: list[Item] = [Cell(f"A{row}", title, LABEL)]
        for column, name, (value, formula) in zip("BC", self.lines[title].names, cells, strict=True):
            items += [Cell(f"{column}{row}", value, style, formula), DefinedName(name, f"{column}{row}")]
        return items

    def _given_lines(self) -> Iterator[Item]:
        yield Cell(f"A{LINES_ROW}", style=HEADING)
        yield from (Cell(f"{at}{LINES_ROW}", text, SUBHEADER) for at, text in (("B", "slope"), ("C", "intercept")))
        yield Cell(f"D{LINES_ROW}", style=HEADING, span=COLUMNS - 3)
        for row, (title, line) in enumerate([*self.lines.items()][:-1], LINES_ROW + 1):
            yield from self.line_row(row, title, [(line.slope, None), (line.intercept, None)], NUMBER)
            yield beside_line(row, written(line))

    def _unchanged(self) -> str:
        record = Record(self.hidden_cells)
        checks = [same_data(self.table, record, self.hidden_cells)]
        for line in self.exercise.lines:
            pairs = zip(line.names, (line.slope, line.intercept), strict=True)
            checks += [f"({name}={record.kept(name, value)})" for name, value in pairs]
        return "*".join(checks)

    def _chart(self, drawn: bool, height: float) -> Chart:
        """`drawn` says whether the last line has numbers yet."""
        hidden_cells, x, y = self.hidden_cells, self.exercise.x, self.exercise.y
        top, ends = hidden_cells.rows("the lines' ends", 2), np.array([x.values.min(), x.values.max()])
        across = hidden_cells.column(1)
        for row, (extreme, end) in enumerate(zip(("MIN", "MAX"), ends, strict=True), top):
            hidden_cells.add(Cell(f"{across}{row}", float(end), formula=f"{extreme}(observed_x)"))
        series = [Series("Points", *self.points, colour=INK)]
        for index, (title, line) in enumerate(self.lines.items()):
            column, is_last = hidden_cells.column(2 + index), index == len(self.lines) - 1
            formula = f"IF(COUNT({','.join(line.names)})=2,{line.formula(across + '{row}')},NA())"
            values = line.at(ends) if drawn or not is_last else np.full(2, np.nan)
            hidden_cells.add(Run(f"{column}{top}", 2, values, formula=formula))
            xs, ys = (f"{at}{top}:{at}{top + 1}" for at in (across, column))
            mark, colour = PENS[-1 if is_last else index]
            series.append(Series(title, xs, ys, mark, colour))
        axes = linear_axis(x.name, x.values), linear_axis(y.name, y.values)
        return Chart(f"A{self.chart_row}", "", *axes, tuple(series), height=height, drop=0.1, columns=COLUMNS)


def beside_line(row: int, text: Phrase) -> Cell:
    return text.cell(f"D{row}", SENTENCE.aligned("left", 2), COLUMNS - 3)


def row_results(line: Line, x: str, y: str) -> tuple[str, str, str]:
    """Expected, observed − expected, and squared, straight from the point or the points."""
    expected = f"({line.formula(x)})"
    return expected, f"({y}-{expected})", f"({y}-{expected})^2"


def written(line: Line, digits: int = 10) -> Phrase:
    """As in a schoolbook: y = 0.5x + 4.5."""
    slope = quoted("").when(f"{line.names[0]}=1", line.slope == 1, number(line.names[0], line.slope, digits))
    return (quoted("y = ") + slope + "x" + signed(line.names[1], line.intercept, digits)).or_else("")
