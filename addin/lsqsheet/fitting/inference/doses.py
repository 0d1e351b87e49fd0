"""What the data can say of an EC50 that they do not enclose."""

import numpy as np

from lsqsheet.expression import Name, Node, evaluate, names
from lsqsheet.fitting.inference import goodness
from lsqsheet.fitting.inference.fitted import FittedModel

FLAT = "flat"  # In place of an EC50.


def doses_beyond(fit: FittedModel) -> dict[str, str]:
    """Each of the model's doses that lies outside those tested, with all that the data say of it."""
    found = {name: beyond_doses(fit, fit.job.derived.get(name)) for name in fit.model.doses}
    return {name: shown for name, shown in found.items() if shown not in ("", FLAT)}


def beyond_doses(fit: FittedModel, quantity: Node | None = None) -> str:
    """For an EC50 outside the doses, or a formula of it alone, all that the data say: "> 10". Otherwise nothing.

    Where y does not depend on the dose, an EC50 is only that of the noise, wherever it lies.
    """
    name = fit.model.dose
    if name is None or name not in fit.solution.estimates:
        return ""
    quantity = quantity or Name(name)
    is_dose = quantity in map(fit.job.derived.get, fit.model.doses)
    if not is_dose and names(quantity) != (name,):
        return ""
    if goodness.shows_no_trend(fit, goodness.squares_about_mean(fit.y, fit.weights)):
        return FLAT
    doses, estimate = fit.columns["x"], float(evaluate(quantity, fit.parameters))
    if doses.max() > 0 and name in fit.scales:
        doses = doses[doses > 0]  # The untreated control is no dose.
    dose = estimate if is_dose else fit.solution.estimates[name]
    if not (dose < doses.min() or dose > doses.max()):
        return ""
    nearest = np.clip(dose, doses.min(), doses.max())
    edge = float(nearest if is_dose else evaluate(quantity, {name: nearest}))
    return f"{'>' if estimate > edge else '<'} {edge:.6g}"
