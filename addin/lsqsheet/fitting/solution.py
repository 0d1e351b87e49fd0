"""What every solver returns."""

from collections.abc import Sequence
from typing import NamedTuple

from lsqsheet.arrays import Floats
from lsqsheet.errors import LsqError

Bounds = dict[str, tuple[float, float]]  # The least and the greatest value that a solver may give a parameter.


class Solution(NamedTuple):
    """`factor` is F in (JᵀWJ)⁻¹ = F·Fᵀ, with a row for each name in `free`.

    The factor is kept rather than the product, because a variance taken from the product loses twice the digits.
    A parameter that stopped at a bound has an estimate and is not free.
    """

    estimates: dict[str, float]
    rss: float
    free: tuple[str, ...] = ()
    factor: Sequence[Sequence[float]] | Floats = ()
    notes: tuple[str, ...] = ()


class UndeterminedError(LsqError):
    """The data fit equally well, or ever better, along some direction in some parameters."""

    def __init__(self, cause: str, advice: str = "fix a value, add data, or use a model with fewer terms") -> None:
        super().__init__(f"{cause}; {advice}.")
        self.cause = cause

    def __reduce__(self) -> tuple[type, tuple[str, ...]]:
        return LsqError, self.args
