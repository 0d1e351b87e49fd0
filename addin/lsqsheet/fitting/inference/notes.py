"""What a user should know about a fit, in plain words. A note that most fits carry is not read, so each is rare."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

from lsqsheet.arrays import Indexes
from lsqsheet.errors import listed
from lsqsheet.fitting.inference import diagnostics, goodness, roots
from lsqsheet.fitting.inference.distributions import chi_squared_tail
from lsqsheet.fitting.inference.doses import doses_beyond
from lsqsheet.fitting.inference.fitted import FittedModel
from lsqsheet.fitting.inference.patterns import RARE, ResidualPatterns
from lsqsheet.fitting.inference.statistics import FTest

_MOST_NAMED = 4
_COLLINEAR = 10.0  # The usual bar for variance inflation: a standard error over three times what it could be.
_TOO_MUCH_SCATTER = 0.001  # The p of χ² below which sigma cannot be right.


@dataclass(frozen=True)
class Note:
    """A note on some `points` has {} where they are named, as only the caller knows their rows.

    A `diagnostic` is advice on the data or the choice of model. Other notes say how to read the result.
    """

    text: str
    diagnostic: bool = False
    points: tuple[int, ...] = ()

    def worded(self, place: Callable[[int], str]) -> str:
        if not self.points:
            return self.text
        named = [place(index) for index in self.points[:_MOST_NAMED]]
        more = len(self.points) - len(named)
        return self.text.replace("{}", listed([*named, f"{more:,} more"] if more else named))


def notes_on(fit: FittedModel, about_mean: float, lack_of_fit: FTest | None) -> Iterator[Note]:
    """`about_mean` is y's own sum of squares."""
    if goodness.shows_no_trend(fit, about_mean):
        yield Note(f"y shows no clear dependence on x: at the {100 * fit.level:g}% level, its mean does as well.")
    yield from map(Note, _on_the_result(fit))
    if fit.scored:
        return
    for name, side in doses_beyond(fit).items():
        yield Note(f"{name} is beyond the doses tested ({side}), so its value is a guess; extend them.", True)
    if not fit.df:
        errors = "" if fit.known_sigma else ", and there are no standard errors"
        yield Note(f"There are as many parameters as points, so nothing is left to check the model against{errors}.")
        return
    outliers, influential = diagnostics.unusual_points(fit)
    if not fit.exact and len(outliers) < fit.n:  # In a shared fit, all of a small group can stray.
        yield from _on_scatter(fit, outliers, lack_of_fit)
    yield from _on_points(fit, tuple(outliers.tolist()), tuple(influential.tolist()))


def on_sigma(fit: FittedModel, rss: float) -> Iterator[str]:
    """`rss` is the fit's own, or that of all the groups that it was fitted with."""
    if fit.known_sigma and chi_squared_tail(rss, fit.df) < _TOO_MUCH_SCATTER:
        times = f"{fit.residual_sd:.2g}" if fit.residual_sd < 10 else f"{fit.residual_sd:,.0f}"
        yield f"The scatter is {times} times what sigma allows, so the standard errors are too small."


def _on_the_result(fit: FittedModel) -> Iterator[str]:
    if fit.model.name == "endpoints":
        yield "This line joins the points of least and greatest x: an estimate by hand, not a least-squares fit."
    elif fit.scored:
        yield "The formula has nothing to estimate, so it was scored against the data, not fitted."
    if fit.model.origin:
        yield f"x is measured from {fit.model.origin:.15g}, as the equation shows, so that the numbers suit a cell."
    yield from fit.solution.notes
    for name, value in fit.solution.estimates.items():
        if name not in fit.solution.free and value in fit.problem.bounds.get(name, ()):
            yield f"{name} is at its bound, {value:g}, so it has no standard error."
    if fit.scored:
        return
    if fit.misshapen:
        yield f"{listed(fit.misshapen)} is negative, so the data lack the {fit.model.name} shape; try another model."
    if (pole := roots.pole(fit)) is not None:
        yield f"The curve goes to infinity at x = {pole:.6g}, which is among the data; try another model."


def _on_scatter(fit: FittedModel, outliers: Indexes, lack_of_fit: FTest | None) -> Iterator[Note]:
    yield from map(Note, on_sigma(fit, fit.rss))
    patterns = ResidualPatterns(fit, outliers)
    if patterns.curve:
        yield Note("The residuals curve instead of scattering evenly, so try another model.")
    elif lack_of_fit and lack_of_fit.p < RARE:
        text = f"The curve misses the replicates' means by more than their scatter explains (p = {lack_of_fit.p:.2g})"
        yield Note(f"{text}, so try another model.", True)
    elif fit.reading_weights is None and (growth := patterns.growth_of_scatter()):
        yield Note(f"The scatter grows with y, about {growth:.0f} times over, so try the weights 1/y^2 or 1/y.", True)
    if patterns.cancel:
        yield Note(
            "The equation's terms cancel and lose digits in a cell; measure x from near the data, as in (x - 2000)."
        )
    inflation = diagnostics.variance_inflation(fit) if len(fit.columns) > 1 else {}
    if tangled := [name for name, factor in inflation.items() if factor > _COLLINEAR]:
        shown = listed(tangled if len(tangled) <= _MOST_NAMED + 1 else [*tangled[:_MOST_NAMED], "others"])
        text = f"The predictors are collinear (VIF up to {max(inflation.values()):,.0f})"
        yield Note(f"{text}, so the data say little of the separate effect of {shown}.", True)


def _on_points(fit: FittedModel, outliers: tuple[int, ...], influential: tuple[int, ...]) -> Iterator[Note]:
    if outliers:
        subject, it = ("There is an outlier", "it") if len(outliers) == 1 else ("There are outliers", "them")
        if fit.robust_weights is None:
            yield Note(
                f"{subject} in {{}}; the fit includes {it}, so check {it}, skip {it}, or try robust.", True, outliers
            )
        else:
            yield Note(f"{subject} in {{}}, and the robust fit gives {it} no weight.", True, outliers)
    if influential:
        yield Note("The fit leans heavily on {}, off the trend of the rest; check the values there.", True, influential)
