"""From a plate's cells to its standard curve and its unknowns."""

from lsqsheet.analysis.fits import Analysis, analyse_observations, formula_on_one_line
from lsqsheet.analysis.request import Request
from lsqsheet.reading.grid import Grid
from lsqsheet.reading.plates import Unknown, read_plate


def analyse_plate(grid: Grid, request: Request) -> tuple[Analysis, list[Unknown]]:
    standards, unknowns = read_plate(grid, request.columns, formula_on_one_line(request.model))
    return analyse_observations(standards, request), unknowns
