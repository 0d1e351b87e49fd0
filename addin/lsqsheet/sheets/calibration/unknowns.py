"""The table of unknowns: a label, readings and a dilution in, and a concentration, limits, a CV and a flag out."""

from collections.abc import Iterator, Sequence

import numpy as np

from lsqsheet.analysis.plates import MOST_READINGS, Unknown
from lsqsheet.analysis.results import OPEN, limit_labels
from lsqsheet.errors import LsqError
from lsqsheet.sheets.addresses import absolute
from lsqsheet.sheets.calibration.band import Band
from lsqsheet.sheets.calibration.read_back import Limit, Reader
from lsqsheet.sheets.calibration.rows import RowWorking, Worked, shown
from lsqsheet.sheets.calibration.standards import concentration_style
from lsqsheet.sheets.description import Cell, CellValue, DefinedName, Height, Highlight, Item, Run
from lsqsheet.sheets.pieces.table import ANY_NUMBER, row_points
from lsqsheet.sheets.reports.blocks import ReportParts
from lsqsheet.sheets.reports.status import Fault
from lsqsheet.sheets.styles import HEADER, HEADING, INPUT, NUMBER, QUIET, WARNING

LEAST_ROWS = 96  # A whole plate.
PRINTED_ROWS = 38  # One page.
COLUMNS = 11
BELOW = 25  # So many rows under the table are watched for a paste that ran over.
# Readings further apart than so many of one reading's margins are not repeats. Chance gives that about once in 10,000.
DISAGREEMENT = 3
HINT = "Paste a label and up to four readings in each row, and any dilution in column F. Limits are for the mean."
FINE = "in range"


class Unknowns:
    """Its title is in row `top`. `given` are the rows to start with."""

    def __init__(self, top: int, given: Sequence[Unknown]) -> None:
        self.top, self.header, self.count = top, top + 2, max(LEAST_ROWS, len(given))
        self.first, self.last = self.header + 1, self.header + self.count
        self.last_printed = self.header + max(PRINTED_ROWS, len(given))
        self.bottom = self.last + BELOW
        self._labels = [each.label or None for each in given]
        self._given = np.full((MOST_READINGS + 1, self.count), np.nan)  # Columns B to F.
        for row, each in enumerate(given):
            if len(each.readings) > MOST_READINGS:
                raise LsqError(
                    f"An unknown can have {MOST_READINGS} readings, and {each.label[:60]} has {len(each.readings)}; "
                    f"name {MOST_READINGS} columns as y, or select the standards alone."
                )
            self._given[: len(each.readings), row], self._given[-1, row] = each.readings, each.dilution

    def _area(self, first: str, last: str = "") -> str:
        """From the header to the blank row, so that a row inserted at either end is inside it."""
        return absolute(f"{first}{self.header}:{last or first}{self.last + 1}")

    @np.errstate(all="ignore")
    def items(self, parts: ReportParts, band: Band, reader: Reader) -> Iterator[Item]:
        rows, numbers = RowWorking(parts.hidden_cells, self.first, self.count), self._given[:-1]
        # Cells are found by their places, so that cutting and pasting among them leaves nothing to follow.
        place = f"ROW()-ROW($A${self.header})+1"
        typed = [f"INDEX({self._area('A', 'F')},{place},{column})" for column in range(2, MOST_READINGS + 3)]
        *readings, factor = (
            rows.add(f'IF(ISNUMBER({cell}),{cell},"")', values) for cell, values in zip(typed, self._given, strict=True)
        )
        listed, counts = f"{readings[0].cell}:{readings[-1].cell}", np.count_nonzero(~np.isnan(numbers), axis=0)
        texts = "+".join(f'IFERROR(AND(TRIM({cell})<>"",NOT(ISNUMBER({cell}))),1)' for cell in typed)
        faulty = rows.add(f"{texts}+0", np.zeros(self.count))
        dilution = rows.add(f'IF({factor.cell}="",1,{factor.cell})', np.nan_to_num(factor.values, nan=1))
        usable = f"AND(up_to_date=1,COUNT({listed})>0,{faulty.cell}=0,{dilution.cell}>=1)"
        count = rows.add(f'IF({usable},COUNT({listed}),"")', np.where(counts, counts, np.nan))
        mean = rows.add(f"AVERAGE({listed})", np.nansum(numbers, axis=0) / counts, count)
        x = reader.x_for(rows, mean)
        limits = [reader.limit(rows, mean, x, count, side) for side in (-1, 1)]
        cv, cvs = _cv(rows, reader, readings, count)
        apart = rows.add(
            f"(MAX({listed})-MIN({listed}))/SQRT({band.reading_part(x.cell)})",
            (np.fmax.reduce(numbers) - np.fmin.reduce(numbers)) / np.sqrt(band.reading_parts(x.values)),
            x,
        )

        style = concentration_style(parts.table.x[0].values)
        lower, upper = (_diluted(limit, x, dilution) for limit in limits)
        results = {
            "G": ("concentration", f'IF({x.cell}="","",{x.cell}*{dilution.cell})', x.values * dilution.values, style),
            "H": (limit_labels(band.fit.level)[0], lower, limits[0].values * dilution.values, style),
            "I": (limit_labels(band.fit.level)[1], upper, limits[1].values * dilution.values, style),
            "J": ("CV", f'IF({x.cell}="","",IFERROR({cv},""))', cvs + 0 * x.values, NUMBER.showing("0.0%")),
        }
        for column, (title, formula, values, style) in results.items():
            yield Cell(f"{column}{self.header}", title, HEADER)
            yield Run(f"{column}{self.first}", self.count, shown(values), style, formula, shared=True)
        same = ",".join(f"{column}{{row}}=({formula})" for column, (_, formula, _, _) in results.items())
        self._intact = rows.add(f"IF(AND({same}),1,0)", np.ones(self.count))

        flag, flags = _range_flag(parts, band, mean, x)
        flag = f'IF(N({apart.cell})>{DISAGREEMENT},"readings disagree",{flag})'
        flags = np.where(apart.values > DISAGREEMENT, "readings disagree", np.array(flags)).tolist()
        flag = f'IF({dilution.cell}<1,"dilution below 1",IF({count.cell}="","",{flag}))'
        flag = f'IF({faulty.cell}>0,"not a number",{flag})'
        yield Cell(f"K{self.header}", "check", HEADER.aligned("left", 1))
        yield Run(f"K{self.first}", self.count, flags, NUMBER.aligned("left", 1), flag, shared=True)
        yield Highlight(f"K{self.first}:K{self.last}", f'AND(K{self.first}<>"",K{self.first}<>"{FINE}")', WARNING)
        yield from self._inputs()

    def _inputs(self) -> Iterator[Item]:
        later = f"COUNT({absolute(f'B{self.last_printed + 1}:E{self.last + 1}')})>0"
        notice = f'IF({later}," Only the first rows print, until you set a larger print area.","")'
        yield Cell(f"A{self.top}", "Unknowns", HEADING, span=COLUMNS)
        yield Cell(f"A{self.top + 1}", HINT, QUIET, f'"{HINT}"&{notice}')
        yield Height(self.header, row_points(1))
        titles = ["label", *(f"reading {count}" for count in range(1, MOST_READINGS + 1)), "dilution"]
        numbers = ([None if np.isnan(value) else value for value in column] for column in self._given.tolist())
        for column, title, values in zip("ABCDEF", titles, (self._labels, *numbers), strict=True):
            yield Cell(f"{column}{self.header}", title, HEADER.aligned("left") if column == "A" else HEADER)
            yield Run(f"{column}{self.first}", self.count, values, INPUT.aligned("left") if column == "A" else INPUT)
        yield DefinedName("unknowns", f"A{self.first}:F{self.last}")
        yield DefinedName("unknown_results", f"G{self.first}:K{self.last}")

    def faults(self) -> list[Fault]:
        """Call it after `items`."""
        intact = self._area(self._intact.column)
        with_working = "+".join(
            f"COUNTIFS({self._area(column)},{ANY_NUMBER},{intact},{ANY_NUMBER})" for column in "BCDE"
        )
        return [
            (
                f"COUNT({absolute(f'B{self.header}:E{self.bottom}')})>{with_working}",
                "A row of unknowns has readings but no formulas. Start a new row as a copy of another.",
            ),
            (
                f"COUNTIF({intact},0)>0",
                "A result for an unknown has been typed over. Undo that, or copy a row onto it.",
            ),
        ]


def _cv(rows: RowWorking, reader: Reader, readings: list[Worked], count: Worked) -> tuple[str, np.ndarray]:
    """Of the replicates' own concentrations, if there are several and each has one."""
    several = count.values > 1
    repeats = (
        rows.add(f'IF({count.cell}>1,{reading.cell},"")', np.where(several, reading.values, np.nan), count)
        for reading in readings
    )
    xs = [reader.x_for(rows, reading) for reading in repeats]
    each, values = ",".join(x.cell for x in xs), np.array([x.values for x in xs])
    mean = np.nansum(values, axis=0) / count.values
    deviation = np.sqrt(np.nansum((values - mean) ** 2, axis=0) / (count.values - 1))
    complete = several & (np.count_nonzero(~np.isnan(values), axis=0) == count.values) & (mean != 0)
    formula = f'IF(AND({count.cell}>1,COUNT({each})={count.cell}),STDEV({each})/ABS(AVERAGE({each})),"")'
    return formula, np.where(complete, deviation / abs(mean), np.nan)


def _diluted(limit: Limit, x: Worked, dilution: Worked) -> str:
    return f'IF({x.cell}="","",IF({limit.open},"{OPEN}",IF({limit.x.cell}="","",{limit.x.cell}*{dilution.cell})))'


def _range_flag(parts: ReportParts, band: Band, mean: Worked, x: Worked) -> tuple[str, list[CellValue]]:
    """Before dilution. The range is judged by the reading, since one beyond a plateau has no concentration."""
    fit, sign = band.fit, band.direction
    low, high = band.heights(np.array([fit.x.min(), fit.x.max()]))
    low_at, high_at = parts.record.kept("lowest reading", low), parts.record.kept("highest reading", high)
    # A blank anchors the curve, but nothing has checked its shape between there and the first true standard.
    weakest = fit.x[fit.x > 0].min()
    flags = [
        ("above range", f"{band.direction_cell}*({mean.cell}-{high_at})>0", sign * (mean.values - high) > 0),
        ("below range", f'OR({x.cell}="",{band.direction_cell}*({mean.cell}-{low_at})<0)', ~(x.values >= fit.x.min())),
        ("below LOD", f"{x.cell}<N(fit_lod)", x.values < fit.lod),
        ("below LOQ", f"{x.cell}<N(fit_loq)", x.values < fit.loq),
        ("below range", f"{x.cell}<{parts.record.kept('weakest standard', weakest)}", x.values < weakest),
    ]
    formula, values = f'"{FINE}"', np.full(len(x.values), FINE, dtype=object)
    for flag, condition, holds in reversed(flags):
        formula, values = f'IF({condition},"{flag}",{formula})', np.where(holds, flag, values)
    return formula, np.where(np.isnan(mean.values), "", values).tolist()
