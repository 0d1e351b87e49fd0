"""How many digits an equation needs. At four, a*b^x + c can have twice the RSS of the fit that it stands for."""

import numpy as np

from lsqsheet.expression import evaluate
from lsqsheet.fitting.inference.fitted import FittedModel

_LEAST_DIGITS, _MOST_DIGITS = 10, 17  # The second gives back any float.
_ROWS_CHECKED = 1000
_OF_SIZE, _OF_SCATTER = 1e-9, 1e-6  # How far rounding may move a fitted value.
_ROUNDING = 1e-14  # Of y's size: no number of digits does better.


def retypable_equation(fit: FittedModel) -> str:
    """The fewest digits that keep the fitted values within a billionth of y's size and a millionth of the scatter."""
    rows = np.r_[0 : fit.n : fit.n // _ROWS_CHECKED + 1, fit.x.argmin(axis=0), fit.x.argmax(axis=0)]
    columns = {symbol: column[rows] for symbol, column in fit.columns.items()}
    fitted = fit.at(columns)
    size = np.abs(fitted).max()
    scatter = np.abs(fit.y[rows] - fitted).mean()
    tolerance = max(min(_OF_SIZE * size, _OF_SCATTER * scatter), _ROUNDING * size)

    def within(values: dict[str, float], allowed: float) -> bool:
        return bool(np.abs(evaluate(fit.model.expression, values | columns) - fitted).max() <= allowed)

    values = fit.parameters
    if fit.exact:
        # Typed decimals are not exact in binary, which leaves a perfect line with an intercept such as 3E-17.
        for name in fit.model.separation.linear:
            if within(values | {name: 0.0}, _ROUNDING / 10 * size):
                values[name] = 0.0
    for digits in range(_LEAST_DIGITS, _MOST_DIGITS + 1):
        if within({name: float(f"{value:.{digits}g}") for name, value in values.items()}, tolerance):
            break
    return fit.model.equation(values, digits, fit.y_name)
