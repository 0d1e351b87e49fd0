"""What the data can say of an EC50 that they do not enclose."""

import numpy as np

from lsqsheet.expression import Name, Node, evaluate, names
from lsqsheet.fitting.inference import goodness
from lsqsheet.fitting.inference.fitted import FittedModel

FLAT = "flat"  # In place of an EC50.


def beyond_doses(fit: FittedModel, quantity: Node | None = None) -> str:
    """For an EC50 outside the doses, or a formula of it alone, all that the data say: "> 10". Otherwise nothing.

    Where y does not depend on the dose, an EC50 is only that of the noise, wherever it lies.
    """
    name = fit.model.dose
    if name is None or name not in fit.solution.estimates or (quantity and names(quantity) != (name,)):
        return ""
    if goodness.shows_no_trend(fit, goodness.squares_about_mean(fit.y, fit.weights)):
        return FLAT
    doses, value = fit.columns["x"], fit.solution.estimates[name]
    if doses.max() > 0 and name in fit.scales:
        doses = doses[doses > 0]  # The untreated control is no dose.
    if doses.min() <= value <= doses.max():
        return ""
    nearest = np.clip(value, doses.min(), doses.max())
    estimate, edge = (float(evaluate(quantity or Name(name), {name: each})) for each in (value, nearest))
    return f"{'>' if estimate > edge else '<'} {edge:.6g}"
