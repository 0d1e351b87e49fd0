"""On two columns of plain numbers LSQ_STAT is SLOPE, however much a row happens to look like a total."""

import random

import pytest

from tests.reading.test_reader_properties import SERIES

STANDARDS = [[0, 10, 20, 30, 60], [1, 2, 3, 6], [5, 10, 15, 20, 50], [0, 25, 75, 100], [1, 1, 2, 4, 8, 16, 32, 64]]


def two_columns(chance):
    if chance.random() < 0.3:  # The top standard is the sum of the others, and so is its reading.
        x = chance.choice(STANDARDS)
        y = [round(0.0101 * each + chance.gauss(0, 0.001) * bool(each), 3) for each in x[:-1]]
        return x, [*y, round(sum(y), 3)]
    x = chance.choice(SERIES)(chance.randint(4, 14))
    slope, noise = chance.choice((1, 2, -1, 3)), chance.choice((0, 1, 2))
    return x, [slope * each + chance.choice((0, 5)) * (slope < 0) + chance.randint(-noise, noise) for each in x]


def test_lsq_stat_agrees_with_slope(book):
    chance = random.Random(13)
    for _ in range(120):
        rows = list(zip(*two_columns(chance), strict=True))
        if chance.random() < 0.3:
            rows.insert(-1, (None, None))
        book.clear("E1:F20")
        book.set("E1", rows)
        book.enter("H1", '=LSQ_STAT("slope";E1:F20)')
        book.enter("H2", "=SLOPE(F1:F20;E1:E20)")
        assert book.value("H1") == pytest.approx(book.value("H2"), rel=1e-11, abs=1e-13), rows
