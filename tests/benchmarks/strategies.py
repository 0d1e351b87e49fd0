"""Switches off each strategy of the search in turn. One whose test still passes needs a harder test, or deleting."""

import pytest

from lsqsheet import LsqError
from tests.benchmarks import timing
from tests.fitting.test_strategies import STRATEGIES


def outcome(check):
    try:
        check()
    except (AssertionError, LsqError):
        return "fails"
    return "passes"


def main():
    timing.heading("strategy", "its test", "without the strategy")
    for name, strategy in STRATEGIES.items():
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(*strategy.off)
            without = outcome(strategy.check)
        timing.row(name, outcome(strategy.check), without)
