"""The nonlinear solver's steps, taken for a whole stack of data sets at once.

A quick pass takes the best few candidates downhill, and keeps only a clean result: a sound minimum, clear of the noise
and of any bound, that leaves little of y and no pattern. The rest get a thorough pass, in which several starts must
agree. So does a sample of the clean ones, and if any shows a second valley, the model is one that the quick pass cannot
be trusted with. What is still in doubt is left to the full search.

Screens are full of vague and flat curves, on which starts never agree. But a dose-response curve has few enough valleys
to be searched through. So there the deepest stands, and if it has no foot the data set is refused.
"""

from collections.abc import Callable, Sequence

from lsqsheet.arrays import Floats
from lsqsheet.expression import corners
from lsqsheet.fitting.groups.stacks.batch import MOST_NONLINEAR, QUICK, THOROUGH, Results, Stacked, StackSearch
from lsqsheet.fitting.groups.stacks.forms import Forms
from lsqsheet.fitting.groups.stacks.grid import Step
from lsqsheet.fitting.groups.stacks.valleys import SAME_VALLEY
from lsqsheet.fitting.models.separation import Separation
from lsqsheet.fitting.nonlinear.search.spectrum import angles
from lsqsheet.fitting.nonlinear.stack import of_like_size
from lsqsheet.fitting.points import Points
from lsqsheet.fitting.solution import Bounds

_NOTHING = 1e-20  # Of y's variation: an RSS below this is rounding error.
_AUDITED = 16  # Clean results that get the thorough pass too.


def can_stack(separation: Separation) -> bool:
    """Waves need each data set's spectrum, and corners need their own care."""
    smooth = not angles(separation) and not any(corner for part in separation.parts for corner in corners(part))
    return 0 < len(separation.nonlinear) <= MOST_NONLINEAR and smooth


class Passes:
    """Each method gives the results that are beyond doubt, by the places of their data sets."""

    def __init__(self, separation: Separation, sets: Sequence[Points], bounds: Sequence[Bounds]) -> None:
        self.separation, self.sets, self.bounds, self.forms = separation, sets, bounds, Forms()

    def followed_from(self, near: Floats) -> dict[int, Stacked]:
        """With no search, from a row of θ for each."""
        return self._pass(range(len(near)), lambda batch, places: batch.followed_from(near[places]))

    def searched(self, step: Step | None) -> dict[int, Stacked]:
        """`step` is for a dose-response curve."""

        def quickly(batch: StackSearch, _: list[int]) -> Results:
            return batch.from_likeliest(step) if step else batch.from_candidates(QUICK)

        def thoroughly(batch: StackSearch, _: list[int]) -> Results:
            return batch.searched_through(step) if step else batch.from_candidates(THOROUGH)

        everyone = range(len(self.sets))
        quick = self._pass(everyone, quickly)
        audited = list(quick)[:: len(quick) // _AUDITED + 1]
        thorough = self._pass([*audited, *(place for place in everyone if place not in quick)], thoroughly)
        if any(_shows_a_second_valley(quick[place], thorough[place]) for place in thorough.keys() & audited):
            if not (step or len(self.separation.nonlinear) == 1):  # Only there does the thorough pass see them all.
                return {}
            quick = self._pass(list(quick), thoroughly)
        return {place: each for place, each in (quick | thorough).items() if not each.has_rival}

    def _pass(self, places: Sequence[int], search: Callable[[StackSearch, list[int]], Results]) -> dict[int, Stacked]:
        found: dict[int, Stacked] = {}
        for rows in of_like_size([self.sets[place] for place in places]):
            chosen = [places[row] for row in rows]
            sets, bounds = [self.sets[place] for place in chosen], [self.bounds[place] for place in chosen]
            found |= {
                chosen[row]: each
                for row, each in search(StackSearch(self.separation, sets, bounds, self.forms), chosen)
            }
        return found


def _shows_a_second_valley(quick: Stacked, thorough: Stacked) -> bool:
    return thorough.has_rival or thorough.unexplained < quick.unexplained * (1 - SAME_VALLEY) - _NOTHING
