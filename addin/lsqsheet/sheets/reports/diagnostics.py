"""What each point does to the fit, in columns right of the table: leverage, studentized residual, Cook's distance.

Formulas give them for a fit that formulas refit, and Python stores them for any other. A long table has no such
columns, which would double its size, but its outliers are still shaded.
"""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from lsqsheet.fitting.inference.diagnostics import FALSE_OUTLIERS
from lsqsheet.fitting.inference.distributions import t_multiplier
from lsqsheet.sheets.addresses import letter
from lsqsheet.sheets.description import Cell, Highlight, Item, Run
from lsqsheet.sheets.pieces.table import EMPTY_APART, DataTable
from lsqsheet.sheets.reports.blocks import ReportParts
from lsqsheet.sheets.reports.record import Stored
from lsqsheet.sheets.reports.shown import ShownFit
from lsqsheet.sheets.reports.summary.statistics import SQUARES_OF_Y
from lsqsheet.sheets.styles import NUMBER, OUTLIER, SUBHEADER

MARK = "outlier"
STUDENTIZED = "studentized residual"  # Each column's header is its tag too.

_WIDTHS = (8.5, 11.5, 9, 7.5)
_COLUMNS = (("leverage", "0.000"), (STUDENTIZED, "0.00"), ("Cook's distance", "0.000"), ("mark", "General"))


def widths(table: DataTable, shown: ShownFit) -> tuple[float, ...]:
    return () if table.long or shown.fit.scored else _WIDTHS


def check_marks(parts: ReportParts, column: str, is_outlier: np.ndarray) -> None:
    """Stored marks must stay beside the y that earned them."""
    table = parts.table
    marked = f'SUMIF({table.area(column)},"{MARK}",observed_y)'
    parts.record.check_sum("marks", table.header, marked, table.y.values[is_outlier])


class Diagnostics:
    """`outlier` is the condition that {row} is one, and `is_outlier` its value for each row."""

    def __init__(self, parts: ReportParts, shown: ShownFit) -> None:
        self._parts, self._shown = parts, shown
        table, fit = parts.table, shown.fit
        self._letters = [letter(table.last_column + 1 + index) for index in range(len(widths(table, shown)))]
        self.is_outlier = np.isin(np.arange(fit.n), fit.outliers)
        self.outlier = (
            f'${self._letters[-1]}{{row}}="{MARK}"' if self._letters else "" if fit.scored else self._by_size()
        )

    @property
    def stored(self) -> list[tuple[str, np.ndarray]]:
        """A column that sorting must keep with its rows, if there is one."""
        return (
            [(self._letters[1], self._shown.fit.studentized)] if self._letters and self._shown.kind == "stored" else []
        )

    def items(self) -> Iterator[Item]:
        table, fit = self._parts.table, self._shown.fit
        if self.outlier:
            area = f"A{table.first}:{letter(len(self._parts.frame.table_widths))}{table.last + 1}"
            yield Highlight(area, self.outlier.format(row=table.first), OUTLIER)
        if not self._letters:
            return
        formulas = self._formulas() if self._shown.kind != "stored" else [None] * len(_COLUMNS)
        numbers = (fit.leverage, fit.studentized, fit.cooks_distance)
        columns: list[list[Stored]] = [[each if np.isfinite(each) else "" for each in one.tolist()] for one in numbers]
        columns.append([MARK * each for each in self.is_outlier.tolist()])
        for at, (header, number_format), values, formula in zip(
            self._letters, _COLUMNS, columns, formulas, strict=True
        ):
            yield Cell(f"{at}{table.header}", header, SUBHEADER)
            yield Run(f"{at}{table.first}", table.count, values, replace(NUMBER, number_format=number_format), formula)
            self._parts.record.tag_column(at, header, None if formula else values)
        if self._shown.kind == "stored":
            for at, (header, _), stored in zip(self._letters, _COLUMNS, numbers, strict=False):
                # Each is multiplied by its row's y, so that it must stay with that.
                products = f"SUMPRODUCT({table.area(at)},observed_y)"
                self._parts.record.check_sum(header, table.header, products, stored * fit.y)
            check_marks(self._parts, self._letters[-1], self.is_outlier)
            yield self._parts.struck_when_stale(f"{self._letters[0]}{table.first}:{self._letters[-1]}{table.last + 1}")

    def _formulas(self) -> list[str | None]:
        table, fit, cell = self._parts.table, self._shown.fit, self._parts.hidden_cells.cell
        h, t = (f"{at}{{row}}" for at in self._letters[:2])
        square = f"{table.cell('F')}/(1-{h})"  # Of the residual, against the spread that it has at this leverage.
        others = f"MAX(fit_rss-{square},1E-28*{SQUARES_OF_Y})/(fit_df-1)"
        size = f"SQRT({square})" if fit.known_sigma else f"SQRT({square}/({others}))"
        judged = f"{h}<1-1E-10" if fit.known_sigma else f"AND({h}<1-1E-10,exact_fit=0)"
        chance = f"{FALSE_OUTLIERS:G}/fit_n"
        limit = cell("outlier limit", fit.outlier_limit, f"IFERROR(TINV({chance},fit_df-1),NA())")
        outlying = f"ABS({t})>{limit}"
        if fit.known_sigma:
            normal = t_multiplier(1 - FALSE_OUTLIERS / fit.n, np.inf)
            by_sigma = cell("outlier limit, by sigma", normal, f"-NORMSINV({chance}/2)")
            outlying = f"AND(ABS({t})>{by_sigma},ABS({t})>{limit}*SQRT({others}))"
        formulas = (
            table.weighted(f"({self._shown.variance_at('B{row}')})"),
            f'IF({judged},SIGN({table.cell("E")})*{size},"")',
            f'IF({judged},{square}/unit_sd^2*{h}/(1-{h})/(fit_n-fit_df),"")',
            f'IF({outlying},"{MARK}","")',
        )
        empty = (
            '""' if table.weights else EMPTY_APART
        )  # A column of weights already stands between them and the squares.
        return [f'IF(ISNUMBER({table.cell("F")}),IFERROR({formula},""),{empty})' for formula in formulas]

    def _by_size(self) -> str:
        """Among so many rows leverage hardly matters, so the outliers are those with the largest squares."""
        table, fit, record = self._parts.table, self._shown.fit, self._parts.record
        if fit.robust_weights is not None:
            weight = "$" + table.cell("J")
            return f"AND(ISNUMBER({weight}),{weight}=0)"
        squares = (table.weight_values * fit.residuals**2)[self.is_outlier]
        least, square = record.kept("least outlier", squares.min(initial=np.inf) * (1 - 1e-9)), "$" + table.cell("F")
        return f"AND({record.up_to_date}=1,ISNUMBER({least}),ISNUMBER({square}),{square}>={least})"
