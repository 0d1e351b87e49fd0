"""Any formula, on any data, is fitted or refused in a sentence."""

import random
from contextlib import suppress

import pytest

from lsqsheet import LsqError
from lsqsheet.fitting.models.model import read_model, takes_one_x
from tests.support.formula_fuzz import attempt


@pytest.mark.parametrize("seed", range(0, 200, 50))
def test_a_fit_raises_nothing_but_refusals(seed):
    assert sum(attempt(each) for each in range(seed, seed + 50)) > 10


@pytest.mark.parametrize("seed", [126, 928, 1256, 10915, 11130, 13514, 13815])
def test_rare_formulas(seed):
    """A held zero, a corner that cannot move, a domain's edge, overflows, a factor of 0 and a power of 0."""
    attempt(seed)


def test_any_text_is_read_or_refused():
    pieces = [
        *"~~++-*:.()01 ",
        "y~",
        "y ~ ",
        "wt",
        "wt",
        "Region",
        "I(",
        "log(",
        "x",
        "^2",
        "a",
        "[",
        "]",
        "f(u)=",
        "u",
    ]
    generator, read = random.Random(2), 0
    for _ in range(3000):
        text = generator.choice(["", "y~"]) + "".join(generator.choices(pieces, k=generator.randint(0, 6)))
        headers = generator.choice([("wt",), ("Region: South",), ("wt", "Region: South", "Region: West")])
        takes_one_x(text, headers)
        with suppress(LsqError):
            read += bool(read_model(text, headers).equation())
    assert read > 150
