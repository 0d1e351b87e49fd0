"""Refit: fit a Residuals sheet's own columns again with its own model, and say which cells to change."""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from lsqsheet.analysis.fits import analyse_observations
from lsqsheet.analysis.request import Request
from lsqsheet.errors import LsqError
from lsqsheet.reading.cells.dates import moment
from lsqsheet.reading.grid import Grid
from lsqsheet.reading.observations import Column, Observations
from lsqsheet.sheets.addresses import letter
from lsqsheet.sheets.reports.record import FORMAT, KEPT, MARKER, Settings, Stored
from lsqsheet.sheets.reports.residuals import residuals_report

NO_REPORT = "Refit works on a Residuals sheet made by lsqsheet, and this is not one; go to that sheet first."
DAMAGED = "A row or column that Refit needs has been deleted from this sheet; undo that, or make a new residual table."


@dataclass(frozen=True)
class _Tagged:
    """A sheet's values, with the index of each tagged row and column."""

    grid: Grid
    rows: dict[str, int]
    columns: dict[str, int]

    def row(self, tag: str) -> int:
        if tag not in self.rows:
            raise LsqError(DAMAGED)
        return self.rows[tag]

    def numbers(self, rows: Sequence[int], tag: str) -> np.ndarray:
        """What the sheet's formulas take for numbers, with NaN for a blank. Anything else is refused."""
        if tag not in self.columns:
            raise LsqError(DAMAGED)
        return np.array([self._number(row, self.columns[tag]) for row in rows])

    def _number(self, row: int, column: int) -> float:
        cell = self.grid.cell(row, column)
        if cell is None or cell == "":
            return np.nan
        if isinstance(cell, str | bool):
            raise LsqError(f"Cell {letter(column + 1)}{row + 1} holds '{cell}'; type a number there, or clear it.")
        return cell if isinstance(cell, float | int) else moment(cell)[0]


def refit(grid: Grid) -> list[tuple[int, int, Stored]]:
    """`grid` has the sheet's values from A1. Each change is a row and a column, from 1, and a number, text or blank."""
    sheet = _find_tags(grid)
    settings = _settings(sheet)
    observations = _observations(sheet, settings)
    analysis = analyse_observations(observations, settings.request)
    # A rival that holds no estimates needs nothing from Python, and the mean stands in for it.
    rival = Request(settings.versus or "mean", origin=settings.versus_origin if settings.versus else None)
    predict = _asked(sheet, "predict", [letter(2 + index) for index in range(len(settings.x))])
    inverse = _asked(sheet, "inverse", ["B"]).ravel()
    stored = residuals_report(analysis, analyse_observations(observations, rival).fit, predict, inverse).stored
    return [
        (sheet.rows[row] + 1, sheet.columns[column] + 1, value)
        for (row, column), value in stored.items()
        if row in sheet.rows and column in sheet.columns
    ]


def _find_tags(grid: Grid) -> _Tagged:
    marked = next((row for row in reversed(grid.cells) if MARKER in row), None)
    if marked is None:
        raise LsqError(NO_REPORT)
    at = list(marked).index(MARKER)
    rows = {tag: index for index, row in enumerate(grid.cells) if len(row) > at and isinstance(tag := row[at], str)}
    return _Tagged(grid, rows, {tag: index for index, tag in enumerate(marked) if isinstance(tag, str)})


def _settings(sheet: _Tagged) -> Settings:
    try:
        found = json.loads(str(sheet.grid.cell(sheet.row("settings"), sheet.columns[KEPT])))
        if found["format"] > FORMAT:
            raise LsqError("This sheet was made by a later release of lsqsheet; upgrade lsqsheet to refit it.")
        return Settings.from_stored(found)
    except (json.JSONDecodeError, KeyError, TypeError):
        raise LsqError(DAMAGED) from None


def _observations(sheet: _Tagged, settings: Settings) -> Observations:
    """The complete rows between the header and the totals, hidden or not, as the sheet's own formulas see them."""
    rows, predictors = range(sheet.row("header") + 1, sheet.row("totals")), len(settings.x)
    tags = [letter(2 + index) for index in range(predictors + 1)]
    tags += [letter(predictors + 9)] if settings.weights_column else []
    block = np.array([sheet.numbers(rows, tag) for tag in tags])
    complete = np.flatnonzero(~np.isnan(block).any(axis=0))
    if not len(complete):
        raise LsqError("No row of the table is complete; type the data in the yellow cells.")
    values = block[:, complete]
    last = Column(settings.weights_column or "", values[-1])
    return Observations(
        tuple(map(Column, settings.x, values, settings.x_kinds)),
        Column(settings.y, values[predictors]),
        last if settings.weights_column == "weights" else settings.weights_formula,
        last if settings.weights_column == "sigma" else None,
        place=lambda index: f"row {rows[complete[index]] + 1}",
    )


def _asked(sheet: _Tagged, kind: str, tags: Sequence[str]) -> np.ndarray:
    """What is typed in the rows tagged "predict 1", "predict 2" and so on. A row that was deleted asks nothing."""
    rows = {int(tag.split()[1]): row for tag, row in sheet.rows.items() if re.fullmatch(rf"{kind} \d+", tag)}
    asked = np.full((max(rows, default=0), len(tags)), np.nan)
    for number, row in rows.items():
        asked[number - 1] = [sheet.numbers([row], tag)[0] for tag in tags]
    return asked
