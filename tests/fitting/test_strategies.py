"""Each strategy of the search, with a problem that is lost without it.

`python -m tests.benchmarks strategies` switches each one off, and shows that its test then fails.
"""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from itertools import combinations
from typing import NamedTuple

import numpy as np
import pytest

import lsqsheet
from lsqsheet.fitting.models.model import read_model
from lsqsheet.fitting.nonlinear import convergence, doubts, projection, solver
from lsqsheet.fitting.nonlinear.projection import Projection
from lsqsheet.fitting.nonlinear.search import glance, pool, priors, proposals, rounds, spectrum, stages
from lsqsheet.fitting.nonlinear.search.candidates import Drawing
from lsqsheet.fitting.nonlinear.search.direct import integrals
from lsqsheet.fitting.nonlinear.search.latin_hypercube import LatinHypercube
from lsqsheet.fitting.nonlinear.search.rivals import outside, richards
from lsqsheet.fitting.nonlinear.search.rounds import Move
from lsqsheet.fitting.points import Points
from lsqsheet.fitting.solution import UndeterminedError
from tests.support.designs import experiment
from tests.support.field_models import field_problem, preset_truth, rss_from_the_truth
from tests.support.hard_models import FAMILIES, hard_problem


class Strategy(NamedTuple):
    check: Callable[[], None]
    off: tuple  # An object, one of its attributes, and the value that switches the strategy off.


def solves(name, *seeds):
    def check():
        for formula, x, y, reference in map(partial(hard_problem if name in FAMILIES else field_problem, name), seeds):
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
    """On whole numbers, every frequency above π has one below it that fits just as well."""
    x = np.arange(20.0)
    for seed in range(10, 20):
        y = np.sin(2.9 * x + seed) * 0.95**x + np.random.default_rng(seed).normal(0, 0.3, len(x))
        with suppress(UndeterminedError):
            assert lsqsheet.fit(x, y, "a*SIN(w*x)").parameters["w"] < np.pi


@np.errstate(all="ignore")
def finds_the_best_step():
    """In a noisy wave, which no sigmoid suits, against a grid of sigmoids."""
    x = np.linspace(1, 30, 25)
    y = np.array([-19, -3, -8, -18, -36, -62, -86, -103, -122, -118, -91, -73, -46], dtype=float)
    y = np.append(y, [-17, -5, -4, -2, -34, -50, -84, -108, -117, -113, -102, -75])
    grid = 1 / (1 + (x / np.linspace(1, 30, 200)[:, None, None]) ** np.geomspace(1, 300, 20)[:, None]).reshape(-1, 25)
    grid -= grid.mean(axis=1, keepdims=True)
    assert lsqsheet.fit(x, y, "4pl").rss <= len(y) * y.var() - np.max((grid @ y) ** 2 / np.vecdot(grid, grid))


def looks_past_a_vague_term():
    """In heavy noise, a valley far from the truth is deeper than the truth's own."""
    x, y, truth = experiment("two-phase-decay", np.random.default_rng(29), noise=(0.05, 0.15))
    nearby = rss_from_the_truth(preset_truth("two-phase-decay")[0], truth, x, y)
    assert lsqsheet.fit(x, y, "two-phase-decay").rss < 0.9 * nearby


def looks_past_a_vague_asymmetry():
    x, y, truth = experiment("5pl", np.random.default_rng(103), rows=(17, 25), noise=(0.05, 0.09))
    assert lsqsheet.fit(x, y, "5pl").rss < 0.999 * rss_from_the_truth(preset_truth("5pl")[0], truth, x, y)


def counts_the_cycles(*seeds):
    """For a wave on x with wide gaps, against scipy started at the truth."""

    def check():
        for generator in map(np.random.default_rng, seeds):
            x, period = np.geomspace(0.3, 20, 18).repeat(2), generator.uniform(3, 25)
            y = np.sin(2 * np.pi * x / period + 1) + 0.2 * generator.standard_t(4, len(x))
            truth = {"amplitude": 1, "period": period, "phase": 1, "offset": 0}
            assert lsqsheet.fit(x, y, "sine").rss <= rss_from_the_truth(preset_truth("sine")[0], truth, x, y) * 1.000001

    return check


def places_a_step_beside_a_hole(*seeds):
    """Against a grid of places and slopes."""

    def check():
        for generator in map(np.random.default_rng, seeds):
            x = np.r_[generator.uniform(0, 6, 12), generator.uniform(14, 20, 12)]
            y = 1 / (1 + np.exp(-0.8 * (x - 9))) + 0.1 * generator.standard_t(4, len(x))
            places, slopes = np.meshgrid(np.linspace(0, 20, 200), np.geomspace(0.1, 10, 40))
            steps = 1 / (1 + np.exp(-slopes.reshape(-1, 1) * (x - places.reshape(-1, 1))))
            assert lsqsheet.fit(x, y, "logistic").rss <= y @ y - np.max((steps @ y) ** 2 / np.vecdot(steps, steps))

    return check


def picks_the_best_two_rates():
    """For a hyperbola, which has every rate in it, against a grid of pairs."""
    x, y, _ = experiment("3pl", np.random.default_rng(20))
    rates = np.geomspace(0.1 / x.max(), 3 / x[x > 0].min(), 60)
    designs = (np.exp(-np.outer(x, [0, *pair])) for pair in combinations(rates, 2))
    least = min(np.square(y - design @ np.linalg.lstsq(design, y)[0]).sum() for design in designs)
    assert lsqsheet.fit(x, y, "two-phase-decay").rss <= least


def fits_no_cancelled_basis():
    """Far beyond the data, 1 - 1/(1 + 10^u) is a few rounding errors, which can follow the noise."""
    doses = np.geomspace(0.01, 100, 25)
    y = 100 / (1 + doses / 40) + np.random.default_rng(134).normal(0, 5, len(doses))
    assert lsqsheet.fit(np.log10(doses) - 6, y, "4pl-log").rss == pytest.approx(lsqsheet.fit(doses, y, "4pl").rss)


def fits_no_rounded_sum():
    x, formula, truth = np.linspace(0.5, 18, 25), "a/(1+x/c)^g+d", {"a": 5, "c": 6, "g": -0.8, "d": 1}
    for seed in (2, 9, 13):
        y = 1 + 5 * (1 + x / 6) ** 0.8 + np.random.default_rng(seed).normal(0, 0.3, len(x))
        assert lsqsheet.fit(x, y, formula).rss <= rss_from_the_truth(formula, truth, x, y) * (1 + 1e-7)


def follows_a_partial_start():
    x = np.linspace(0, 1000, 400)
    y = np.sin(8e-7 * x**2.9) + np.random.default_rng(0).normal(0, 0.05, len(x))
    assert lsqsheet.fit(x, y, "a*SIN(w*x^n)", start={"n": 2.9}).parameters["w"] == pytest.approx(8e-7, rel=0.05)


def settles_large_residuals():
    """Brown and Dennis's problem, whose least RSS is 85822.2 (Moré, Garbow and Hillstrom 1981)."""
    fit = lsqsheet.fit(np.arange(1, 21) / 5, np.zeros(20), "(a+b*x-EXP(x))^2+(c+d*SIN(x)-COS(x))^2")
    assert fit.rss == pytest.approx(85822.2, rel=1e-6)


@np.errstate(all="ignore")
def looks_where_there_is_most_to_explain():
    x = np.arange(200.0)
    points = Points({"x": x}, np.exp(-(((x - 71) / 2) ** 2)))
    rows = pool.Pool(Projection(read_model("gaussian", ("x",)).separation, points), points, None)
    means = rows.proposer(len(x), 0, rows.deviations, {}).drawn(LatinHypercube(0, 500), {})[:, 0]
    assert np.mean(np.abs(means - 71) < 6) > 0.08  # Drawn evenly, 4% are this near.


def aimless(drawing, *nodes):
    for node in nodes:
        drawing.draw(node, None)


def replaced(moves, by):
    return rounds, "SCHEDULE", tuple(by if each in moves else each for each in rounds.SCHEDULE)


STRATEGIES = {
    # Drawing candidates
    "sizes from units": Strategy(draws_near("elovich", 0.5), (Drawing, "by_units", lambda _, name, sizes: sizes)),
    "goals for terms": Strategy(solves("biphasic dose", 0, 1), (Drawing, "term_goal", lambda *_: None)),
    "zeros among the data": Strategy(draws_near("lorentzian", 0.5), (Drawing, "shift", lambda *given: given[3])),
    "goals for powers": Strategy(
        solves("biphasic dose", 0, 1), (Drawing, "draw_power", lambda *given: aimless(*given[:3]))
    ),
    "goals for exponents": Strategy(
        draws_near("arrhenius", 0.05), (Drawing, "draw_exponent", lambda *given: aimless(*given[:2]))
    ),
    "the sign as written": Strategy(solves("peaks_on_a_decay", 3), (priors, "AFTER_A_MINUS", priors.EXPONENT_CHANGE)),
    "goals for logarithms": Strategy(
        draws_near("log-scaled rate", 0.1), (Drawing, "draw_logarithm", lambda *given: aimless(*given[:2]))
    ),
    "goals for roots": Strategy(
        draws_near("root of a line", 0.1),
        (Drawing, "draw_homogeneous", lambda drawing, node, _: aimless(drawing, *node.operands)),
    ),
    "quotients": Strategy(solves("two resonances", 0, 1), (proposals, "quotient_estimates", lambda *_: ())),
    "rows of interest": Strategy(looks_where_there_is_most_to_explain, (pool, "by_interest", lambda *_: None)),
    "a partial start": Strategy(follows_a_partial_start, (rounds, "keeping_start", lambda *_: {})),
    # Waves
    "peaks of the spectrum": Strategy(solves("variable star", 0, 1), (priors, "FROM_THE_SPECTRUM", 0)),
    "sums of peaks": Strategy(solves("two_tones_multiplied", 0, 1), (spectrum, "WITH_OTHERS", spectrum.ALONE)),
    "sidebands": Strategy(solves("wave_in_a_wave", *range(6)), (spectrum, "WITHIN_ANOTHER", spectrum.ALONE)),
    "every frequency": Strategy(solves("ringing_at_few_points", 23), (spectrum, "_MOST_SCANNED", 0)),
    "the residuals' spectrum": Strategy(solves("faint planet", 0, 2, 3), replaced({Move.MEND}, Move.REDRAW)),
    "no aliases": Strategy(takes_no_alias, (spectrum, "too_fast", lambda *given: np.zeros(len(given[2]), bool))),
    # The glance
    "the mirror image": Strategy(
        solves("rising_either_way", *range(8)), (glance, "deeper_mirror_image", lambda *_: None)
    ),
    "doubting a vague asymmetry": Strategy(looks_past_a_vague_asymmetry, (richards, "_LEEWAY", np.inf)),
    "doubting an estimate of rates": Strategy(picks_the_best_two_rates, (glance, "_may_miss_a_rate", lambda *_: False)),
    "no estimate of a wave across a gap": Strategy(counts_the_cycles(1508, 2561), (integrals, "_WIDEST_GAP", 1)),
    "nor of anything beside a hole": Strategy(places_a_step_beside_a_hole(132, 158, 204), (glance, "_HOLE", 1)),
    "rivals elsewhere": Strategy(solves("unlike_decays", *range(12)), (outside, "_PROMISING", 0)),
    "doubting near twins": Strategy(solves("svensson", 1001, 1025, 1026), (glance, "has_near_twins", lambda _: False)),
    "doubting few points": Strategy(solves("ringing_at_few_points", 9, 46, 54), (pool, "_SPARE_POINTS", 0)),
    "doubting a vague term": Strategy(looks_past_a_vague_term, (doubts, "_CLEAR", 0)),
    # The rounds
    "varied descents": Strategy(solves("lactin", 3), (proposals, "_VERY_BEST", 1)),
    "keeping the best": Strategy(solves("a dozen peaks", 1), (rounds, "keeping_most", lambda *_: {})),
    "redrawing by term": Strategy(solves("a dozen peaks", 1), (proposals, "_BY_TERM", 0)),
    "neighbours": Strategy(solves("wave packet", 5, 6, 7, 8), replaced({Move.NEIGHBOURS}, Move.REDRAW)),
    "drawing afresh": Strategy(solves("lactin", 1, 3), replaced({Move.AFRESH, Move.RESCALED}, Move.REDRAW)),
    "the shape first": Strategy(solves("lactin", 1, 3), replaced({Move.RESCALED}, Move.AFRESH)),
    "no depth from rounding": Strategy(solves("svensson", 6, 15), (pool, "_FAR", np.inf)),
    "nor from a basis that cancels": Strategy(fits_no_cancelled_basis, (projection, "_CANCELLED", 0)),
    "nor from a sum that rounds": Strategy(fits_no_rounded_sum, (pool, "_MATTERS", np.inf)),
    "patience with streaks": Strategy(solves("peaks_on_a_decay", 3, 9), (rounds, "_STREAKY_PATIENCE", (1, 1))),
    "patience with opposed terms": Strategy(solves("peaks_on_a_decay", 12, 55), (rounds, "_OPPOSED_PATIENCE", 2)),
    "patience with waves": Strategy(solves("wave_in_a_wave", 23), (rounds, "_RICH_SPECTRUM_PATIENCE", 4)),
    "patience when adrift": Strategy(finds_the_best_step, (rounds, "_ADRIFT_PATIENCE", 1)),
    "a second search": Strategy(solves("lactin", 9, 25, 27), (stages, "_is_enough", lambda *_: True)),
    "a second pool": Strategy(solves("needle in a long log", 1), (solver, "_is_doubtful", lambda *_: False)),
    # Converging
    "learning the curvature": Strategy(settles_large_residuals, (convergence, "_updated", lambda *_: None)),
}


@pytest.mark.parametrize("name", STRATEGIES)
def test_strategy(name):
    STRATEGIES[name].check()
