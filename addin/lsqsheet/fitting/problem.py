"""A least-squares problem: a model, its data, and what is known of its parameters beforehand."""

from dataclasses import dataclass, field

from lsqsheet.fitting.models.model import Model
from lsqsheet.fitting.points import Points
from lsqsheet.fitting.solution import Bounds


@dataclass(frozen=True, eq=False)
class Problem:
    """`held` parameters keep their values. `start` chooses among equally good fits."""

    model: Model
    points: Points
    start: dict[str, float] = field(default_factory=dict)
    held: dict[str, float] = field(default_factory=dict)
    bounds: Bounds = field(default_factory=dict)

    def on(self, points: Points) -> "Problem":
        """The same problem, with other data or other weights."""
        return Problem(self.model, points, self.start, self.held, self.bounds)
