"""Random numbers for the search that are the same on every run."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from lsqsheet.arrays import Floats, Indexes


class Sizes(NamedTuple):
    """A range of magnitudes, to be covered evenly in their logarithm, and the share that are to be negative."""

    least: float
    greatest: float
    negative: float = 0.0


@lru_cache(maxsize=2048)
def _stratified(seed: int, turn: int, count: int) -> Floats:
    generator = np.random.default_rng([seed, turn])
    return (generator.permutation(count) + generator.random(count)) / count


@lru_cache(maxsize=2048)
def _spread(seed: int, turn: int, count: int, sizes: Sizes) -> Floats:
    least, greatest, negative = sizes
    share = _stratified(seed, turn, count) - negative
    within = np.where(share < 0, -share / (negative or 1), share / (1 - negative))
    return np.asarray(np.copysign(least * (greatest / least) ** within, share))


@lru_cache(maxsize=2048)
def _indexes(seed: int, turn: int, count: int, length: int, bias: int) -> Indexes:
    return (_stratified(seed, turn, count) ** bias * length).astype(np.intp)


@lru_cache(maxsize=2048)
def _steps(seed: int, turn: int, count: int, longest: float) -> Indexes:
    return np.array(np.ceil(longest ** (1 - np.square(_stratified(seed, turn, count)))), dtype=np.intp)


class LatinHypercube:
    """Each call gives one number per candidate, evenly spread and freshly shuffled: a Latin hypercube."""

    def __init__(self, seed: int, count: int) -> None:
        self.seed, self.count, self._turn = seed, count, 0

    def uniform(self) -> Floats:
        self._turn += 1
        return _stratified(self.seed, self._turn, self.count)

    def indexes(self, length: int, bias: int = 1) -> Indexes:
        """Into a list. A bias of 2 or 3 favours its beginning."""
        self._turn += 1
        return _indexes(self.seed, self._turn, self.count, length, bias)

    def steps(self, longest: float) -> Indexes:
        """Whole numbers of every order of size from 1 up, with long ones the commonest."""
        self._turn += 1
        return _steps(self.seed, self._turn, self.count, longest)

    def sizes(self, sizes: Sizes) -> Floats:
        self._turn += 1
        return _spread(self.seed, self._turn, self.count, sizes)
