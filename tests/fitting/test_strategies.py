"""Each strategy of the search, with a problem that is lost without it.

`python -m tests.benchmarks strategies` switches each one off, and shows that its test then fails.
"""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np
import pytest

import lsqsheet
from lsqsheet.fitting.models.model import read_model
from lsqsheet.fitting.nonlinear import doubts
from lsqsheet.fitting.nonlinear.projection import Projection
from lsqsheet.fitting.nonlinear.search import pool, priors, proposals, rounds, spectrum
from lsqsheet.fitting.nonlinear.search.candidates import Drawing
from lsqsheet.fitting.nonlinear.search.latin_hypercube import LatinHypercube
from lsqsheet.fitting.nonlinear.search.rounds import Move
from lsqsheet.fitting.points import Points
from tests.support.field_models import field_problem


class Strategy(NamedTuple):
    check: Callable[[], None]
    off: tuple  # An object, one of its attributes, and the value that switches the strategy off.


def solves(name, *seeds):
    def check():
        for formula, x, y, reference in map(partial(field_problem, name), seeds):
            assert lsqsheet.fit(x, y, formula).rss <= reference * (1 + 1e-7)

    return check


def draws_near(name, left):
    """One batch of candidates has one that leaves under this share of y's variation, before any descent."""

    @np.errstate(all="ignore")
    def check():
        formula, x, y, _ = field_problem(name, 0)
        separation, points = read_model(formula, ("x",)).separation, Points({"x": x}, y)
        drawn = [Drawing(separation, points, LatinHypercube(seed, 256), {}).candidates() for seed in range(9)]
        assert np.median([Projection(separation, points).rss(each).min() for each in drawn]) < left * len(y) * y.var()

    return check


def takes_no_alias():
    x = np.arange(12.0)
    for w in np.linspace(2.2, 3.1, 30):
        y = np.sin(w * x + 1) * 0.9**x + np.random.default_rng(1).normal(0, 0.01, len(x))
        assert lsqsheet.fit(x, y, "a*EXP(-k*x)*SIN(w*x+p)").parameters["w"] == pytest.approx(w, abs=0.05)


@np.errstate(all="ignore")
def looks_where_there_is_most_to_explain():
    x = np.arange(200.0)
    points = Points({"x": x}, np.exp(-(((x - 71) / 2) ** 2)))
    rows = pool.Pool(Projection(read_model("gaussian", ("x",)).separation, points), points, None)
    means = rows.proposer(len(x), 0, rows.deviations, {}).drawn(LatinHypercube(0, 500), {})[:, 0]
    assert np.mean(np.abs(means - 71) < 6) > 0.08  # Drawn evenly, 4% are this near.


def without(move):
    return rounds, "SCHEDULE", tuple(Move.REDRAW if each is move else each for each in rounds.SCHEDULE)


def aimless(drawing, *nodes):
    for node in nodes:
        drawing.draw(node, None)


STRATEGIES = {
    "sizes from units": Strategy(draws_near("elovich", 0.5), (Drawing, "by_units", lambda _, name, sizes: sizes)),
    "goals for terms": Strategy(solves("sparse sampling", 0, 1), (Drawing, "term_goal", lambda *_: None)),
    "zeros among the data": Strategy(draws_near("lorentzian", 0.5), (Drawing, "shift", lambda *given: given[3])),
    "goals for powers": Strategy(
        solves("ramberg-osgood", 0, 1, 2), (Drawing, "draw_power", lambda *given: aimless(*given[:3]))
    ),
    "goals for exponents": Strategy(
        draws_near("arrhenius", 0.05), (Drawing, "draw_exponent", lambda *given: aimless(*given[:2]))
    ),
    "goals for logarithms": Strategy(
        draws_near("log-scaled rate", 0.1), (Drawing, "draw_logarithm", lambda *given: aimless(*given[:2]))
    ),
    "goals for roots": Strategy(
        draws_near("root of a line", 0.1),
        (Drawing, "draw_homogeneous", lambda drawing, node, _: aimless(drawing, *node.operands)),
    ),
    "peaks of the spectrum": Strategy(solves("sparse sampling", 0, 1), (priors, "FROM_THE_SPECTRUM", 0)),
    "sums of peaks": Strategy(solves("product of waves", 2, 3, 4), (spectrum, "WITH_OTHERS", spectrum.ALONE)),
    "no aliases": Strategy(takes_no_alias, (spectrum, "too_fast", lambda *given: np.zeros(len(given[2]), bool))),
    "quotients": Strategy(solves("two resonances", 0, 1), (proposals, "quotient_estimates", lambda *_: ())),
    "rows of interest": Strategy(looks_where_there_is_most_to_explain, (pool, "by_interest", lambda *_: None)),
    "keeping the best": Strategy(solves("five peaks", 3, 6), (rounds, "keeping_most", lambda *_: {})),
    "redrawing by term": Strategy(solves("a dozen peaks", 3), (proposals, "_BY_TERM", 0)),
    "the residuals' spectrum": Strategy(solves("faint planet", 0, 2, 3), without(Move.MEND)),
    "neighbours": Strategy(solves("wave packet", 5, 6, 7, 8), without(Move.NEIGHBOURS)),
    "drawing afresh": Strategy(solves("product of waves", 0, 1, 7), without(Move.AFRESH)),
    "patience with streaks": Strategy(solves("wave packet", 5, 6, 7, 8), (doubts, "pattern_in", lambda *_: 0)),
    "a second search": Strategy(solves("needle in a long log", 1), (doubts, "is_faint", lambda *_: False)),
}


@pytest.mark.parametrize("name", STRATEGIES)
def test_strategy(name):
    STRATEGIES[name].check()
