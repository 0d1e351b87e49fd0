"""What a class is set: the points, the lines to try on them, and how many decimal places to work to."""

import math
from dataclasses import dataclass, replace

import numpy as np

from lsqsheet import fitting
from lsqsheet.analysis.fits import Analysis
from lsqsheet.errors import LsqError
from lsqsheet.sheets.pieces.line import Line
from lsqsheet.sheets.pieces.table import Given
from lsqsheet.sheets.reports import observed

FEWEST_POINTS, MOST_POINTS = 3, 30  # With two any line through them is the answer, and more do not fit on a page.
NEAR_BEST = 1.5  # A line whose squares total less than this many times the least would give the answer away.
SLOPE_DIGITS = 2  # Of a line that the worksheet makes up, so that the arithmetic can be done by hand.


@dataclass(frozen=True, eq=False)
class Exercise:
    title: str
    x: Given
    y: Given
    lines: tuple[Line, ...]  # One or two. With one, the table's second half is for the student's own.
    best: Line
    places: tuple[int, int]  # For expected values and residuals, and for squares.

    def squares(self, line: Line) -> float:
        return float(((self.y.values - line.at(self.x.values)) ** 2).sum())


def exercise_of(analysis: Analysis) -> Exercise:
    """The lines are those that were typed with their numbers, such as y = x - 3, or else one that is made up."""
    _check(analysis)
    observations, fits = analysis.observations, [analysis.fit, *[analysis.versus] * bool(analysis.request.versus)]
    x, y = observed.given(observations.x[0]), observed.given(observations.y)
    best = fitting.fit(x.values, y.values, origin=0.0)
    assert best.line
    typical = max(best.rmse, 0.001 * float(np.ptp(y.values)))  # The size of a residual, of which two digits matter.
    places = [max(0, 1 - math.floor(math.log10(size))) for size in (typical, typical**2)]
    title = f"{observations.y.name} against {observations.x[0].name}"
    exercise = Exercise(title, x, y, (), Line(*best.line, names=("p_slope", "p_intercept")), (places[0], places[1]))
    lines = [Line(*fit.line) for fit in fits if fit.scored and fit.line] or [_made_up(exercise)]
    named = (replace(line, names=(f"line_{n}_slope", f"line_{n}_intercept")) for n, line in enumerate(lines, 1))
    return replace(exercise, lines=tuple(named))


def _check(analysis: Analysis) -> None:
    fit, observations = analysis.fit, analysis.observations
    if fit.line is None or (analysis.request.versus and analysis.versus.line is None):
        raise LsqError("A worksheet is about straight lines in one x; choose the line model, or type a line to try.")
    if fit.weights is not None or not (fit.scored or fit.is_best_line):
        raise LsqError("A worksheet's best line has no weights and nothing held fixed; leave those options out.")
    if any(column.kind != "number" for column in (*observations.x, observations.y)):
        raise LsqError("A worksheet is worked by hand, which dates and times cannot be; count days or years instead.")
    if not FEWEST_POINTS <= fit.n <= MOST_POINTS:
        raise LsqError(
            f"A worksheet holds from {FEWEST_POINTS} to {MOST_POINTS} points, and these are {fit.n:,}; "
            "select a number in that range."
        )
    if not (np.ptp(fit.x) and np.ptp(fit.y)):
        raise LsqError("A worksheet needs points that differ in x and in y; select others.")


def _made_up(exercise: Exercise) -> Line:
    """Through the first point towards the last, in round numbers, and tilted further while it is too near the best."""
    x, y = exercise.x.values, exercise.y.values
    first, last = int(x.argmin()), int(x.argmax())
    steepness = float(np.ptp(y) / np.ptp(x))
    least = max(NEAR_BEST * exercise.squares(exercise.best), 1e-4 * float(np.ptp(y)) ** 2)
    slope = float((y[last] - y[first]) / (x[last] - x[first]))
    while True:
        rounded = float(f"{slope:.{SLOPE_DIGITS}g}")
        intercept = round(float(y[first] - rounded * x[first]), 1 - math.floor(math.log10(np.ptp(y))))
        if exercise.squares(line := Line(rounded, intercept)) > least:
            return line
        slope -= math.copysign(steepness / 10, exercise.best.slope)
