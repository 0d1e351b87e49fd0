"""The six functions. One added here appears in Excel, in Calc and in the manual."""

import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from lsqsheet.analysis import results
from lsqsheet.analysis.fits import Analysis, analyse, compare
from lsqsheet.analysis.group_results import grouped_fit_rows, grouped_residual_rows
from lsqsheet.analysis.groups import GroupAnalysis, is_grouped, read_groups
from lsqsheet.analysis.new_values import new_points
from lsqsheet.analysis.request import Request
from lsqsheet.analysis.results import Result, ResultRows
from lsqsheet.analysis.statistics import named_value
from lsqsheet.arrays import Floats
from lsqsheet.errors import LsqError
from lsqsheet.fitting import Fit, Limits
from lsqsheet.functions.arguments import as_text, filled_cells, read_request
from lsqsheet.functions.cache import cached_fit, cached_groups
from lsqsheet.functions.frames import as_grid
from lsqsheet.functions.grouped import grouped_values, side_by_side
from lsqsheet.functions.registry import Argument, with_sentence, worksheet_function
from lsqsheet.grid import CellError

DATA = Argument(
    "data", "The cells, with or without headers. Two columns are x, then y. With more, y is the last, or you are asked."
)
MODEL = Argument(
    "model", 'A preset such as "exponential", or a formula such as "a*b^x+c". The default is "line".', True
)


@worksheet_function(DATA, MODEL, example='=LSQ_FIT(B2:C6, "a*b^x+c")', failure=with_sentence)
def LSQ_FIT(data: Any = None, model: Any = None, *options: Any) -> ResultRows:
    """Fits a model by least squares. Gives the equation, a table of terms and statistics, and notes.

    The top-left cell is the equation, and the first estimate is in the third row and second column. After the
    statistics come the columns used, the analysis of variance if the model is linear, and any notes. Beside the
    statistics are r, χ² and the like, and in the last column any advice, such as the row of an outlier.

    With "by" it gives a header, a row for each group, the tests of whether they differ, and notes.
    """
    found = _analysis(data, read_request(model, options))
    return _rectangle(grouped_fit_rows(found) if isinstance(found, GroupAnalysis) else results.fit_rows(found))


@worksheet_function(
    DATA,
    MODEL,
    Argument("versus", "A second model. The default is the best line for a curve, and endpoints for a line.", True),
    example='=LSQ_TABLE(B2:C6, "y = 0.5x + 4.5", "y = x - 3")',
    failure=with_sentence,
)
def LSQ_TABLE(data: Any = None, model: Any = None, versus: Any = None, *options: Any) -> ResultRows:
    """Gives the residual table of two models side by side, with its totals.

    The first column holds the row labels, so a table entered in column A has its numbers in columns B to I. With
    "by" the labels are the groups', and each point is set against its own group's curves.
    """
    found = _analysis(data, read_request(model, options, versus))
    rows = grouped_residual_rows(found) if isinstance(found, GroupAnalysis) else results.residual_rows(found)
    return _rectangle(rows)


@worksheet_function(
    Argument("name", 'A parameter such as "slope", or "rss", "rmse", "r2", "n", "equation", "se slope" and so on.'),
    DATA,
    MODEL,
    example='=LSQ_STAT("slope", B2:C6)',
    failure=lambda sentence: CellError.VALUE,
)
def LSQ_STAT(name: Any = None, data: Any = None, model: Any = None, *options: Any) -> Result | ResultRows:
    """Gives one value from a fit: a parameter, its standard error or limit, a statistic, or the equation.

    A name can also be any formula in the parameters, such as "LN(2)/k". Put se, lower, upper, t, p or vif before it for
    that figure, as in "se slope". "equation" and "notes" give text. "leverage", "studentized" and "cooks distance" give
    a column, with a value for each point. A value that does not exist is #N/A, as is a limit that the data leave open,
    and an unknown name is #NAME?. An EC50 beyond the doses is text such as "> 10", and "estimate ec50" is its number.

    With "by" it gives a column, with a value for each group. "group" gives their labels, and "one curve p",
    "separate p" and "slopes p" the tests.
    """
    found, wanted = _analysis(data, read_request(model, options)), as_text(name, "name")
    if isinstance(found, GroupAnalysis):
        return [list(map(_as_cell, row)) for row in grouped_values(found, wanted)]
    value = named_value(found, wanted)
    return [[_as_cell(each)] for each in value.tolist()] if isinstance(value, np.ndarray) else _as_cell(value)


@worksheet_function(
    Argument(
        "new_x",
        "The x values to predict at. With several predictors, a row for each point, in order or under their headers.",
    ),
    DATA,
    MODEL,
    example='=LSQ_PREDICT(30, B2:C6, "line", "limits", TRUE)',
    failure=lambda sentence: [[CellError.VALUE]],
)
def LSQ_PREDICT(new_x: Any = None, data: Any = None, model: Any = None, *options: Any) -> ResultRows:
    """Gives the fitted y for each x. With "limits", also its lower and upper limits.

    The result has the shape of new_x. Limits go beside a column of values, and below a row of them. An empty cell
    gives an empty result, and an x at which the model has no value gives #N/A. With "by" it has a row for each x,
    and a column for each group, or three with limits.
    """
    request = read_request(model, options)
    found = _analysis(data, request)
    columns = found.observations.x
    xs = new_points(as_grid(new_x), columns)
    points = xs.reshape(-1, 1) if len(columns) == 1 else xs

    def answer(fit: Fit, given: Floats) -> ResultRows:
        return _estimates(request, given, points, fit.predict, fit.predict_limits, lambda _: fit.extrapolates(points))

    return _for_each_fit(found, xs if len(columns) == 1 else xs.sum(axis=1, keepdims=True), answer)


@worksheet_function(
    Argument("new_y", "The y values to read back through the fitted curve."),
    DATA,
    MODEL,
    example='=LSQ_INVERSE(10, B2:C6, "line", "limits", TRUE)',
    failure=lambda sentence: [[CellError.VALUE]],
)
def LSQ_INVERSE(new_y: Any = None, data: Any = None, model: Any = None, *options: Any) -> ResultRows:
    """Gives the x at which the fit reaches each y. With "limits", also its lower and upper limits.

    An x within the data is preferred. The result is #N/A where the curve never reaches y, or where there is no way to
    choose between several x. It is laid out as LSQ_PREDICT's is.
    """
    request = read_request(model, options)
    found = _analysis(data, request)

    def answer(fit: Fit, ys: Floats) -> ResultRows:
        return _estimates(request, ys, ys.ravel(), fit.inverse, fit.inverse_limits, fit.extrapolates)

    return _for_each_fit(found, new_points(as_grid(new_y), [found.observations.y]), answer)


@worksheet_function(
    DATA,
    Argument(
        "models", 'Models in a range, or in text such as "line; quadratic". The default is every suitable preset.', True
    ),
    example='=LSQ_COMPARE(B2:C6, "line; exponential")',
    failure=with_sentence,
)
def LSQ_COMPARE(data: Any = None, models: Any = None, *options: Any) -> ResultRows:
    """Fits several models and ranks them by AICc, best first.

    A model within 2 of the best AICc is about as well supported. Notes below the table name any that were left out.
    """
    cells = filled_cells(models)
    if not all(type(cell) is str for cell in cells):
        raise LsqError('The models must be text, such as "line; quadratic"; to choose x, add the option "x".')
    request = read_request(None, options)
    comparison = compare(as_grid(data), request, [str(cell) for cell in cells], cached_fit)
    return _rectangle([*results.comparison_rows(comparison), *results.note_rows(comparison.notes)])


def _analysis(data: Any, request: Request) -> Analysis | GroupAnalysis:
    if is_grouped(request):
        return read_groups(as_grid(data), request, cached_groups)
    return analyse(as_grid(data), request, cached_fit)


def _for_each_fit(
    found: Analysis | GroupAnalysis, given: Floats, answer: Callable[[Fit, Floats], ResultRows]
) -> ResultRows:
    if isinstance(found, GroupAnalysis):
        return side_by_side(found, lambda fit: answer(fit, given.reshape(-1, 1)))
    return answer(found.fit, given)


def _rectangle(rows: Sequence[Sequence[Result]]) -> ResultRows:
    """Rows of one length, empty where a value does not exist."""
    width = max(map(len, rows))
    return [
        ["" if isinstance(cell, float) and not math.isfinite(cell) else cell for cell in row]
        + [""] * (width - len(row))
        for row in rows
    ]


def _as_cell(value: float | str | None) -> Result:
    if value is None:
        return CellError.NAME
    return CellError.NA if isinstance(value, float) and not math.isfinite(value) else value


def _estimates(
    request: Request,
    given: Floats,
    points: Floats,
    estimate: Callable[[Floats], Floats],
    with_limits: Callable[[Floats, bool], Limits],
    extrapolates: Callable[[Floats], np.ndarray],
) -> ResultRows:
    """One answer for each of the `given` cells, whose values are `points`."""
    if not given.size:
        return [[""]]
    if whose := request.value("limits"):
        limits = with_limits(points, whose == "mean")
        numbers = np.array([limits.value, limits.lower, limits.upper])
    else:
        numbers = estimate(points)[None]
    cells = numbers.astype(object)
    cells[np.isinf(numbers)] = results.OPEN
    cells[np.isnan(numbers)] = np.array(CellError.NA, dtype=object)
    if request.value("notes"):
        cells = np.vstack([cells, np.where(extrapolates(numbers[0]), "extrapolated", "").astype(object)])
    cells[:, np.isnan(given).ravel()] = ""
    rows: ResultRows = (
        cells.reshape(given.shape) if len(cells) == 1 else cells if given.shape[0] == 1 < given.size else cells.T
    ).tolist()
    return rows
