"""How many digits an equation needs. At four, a*b^x + c can have twice the RSS of the fit that it stands for."""

import numpy as np

from lsqsheet.expression import evaluate
from lsqsheet.fitting.inference.fitted import FittedModel

_LEAST_DIGITS = 10


def retypable_equation(fit: FittedModel) -> str:
    """The fewest digits that keep the fitted values within a billionth of y's size and a millionth of the scatter."""
    rows = np.r_[0 : fit.n : fit.n // 1000 + 1, fit.x.argmin(axis=0), fit.x.argmax(axis=0)]
    columns = {symbol: column[rows] for symbol, column in fit.columns.items()}
    fitted = fit.at(columns)
    size = np.abs(fitted).max()
    scatter = np.abs(fit.y[rows] - fitted).mean()
    tolerance = max(min(1e-9 * size, 1e-6 * scatter), 1e-14 * size)

    def within(values: dict[str, float], allowed: float) -> bool:
        return bool(np.abs(evaluate(fit.model.expression, values | columns) - fitted).max() <= allowed)

    values = fit.parameters
    if fit.exact:
        # Typed decimals are not exact in binary, which leaves a perfect line with an intercept such as 3E-17.
        for name in fit.model.separation.linear:
            if within(values | {name: 0.0}, 1e-15 * size):
                values[name] = 0.0
    for digits in range(_LEAST_DIGITS, 18):
        if within({name: float(f"{value:.{digits}g}") for name, value in values.items()}, tolerance):
            break
    return fit.model.equation(values, digits, fit.y_name)
