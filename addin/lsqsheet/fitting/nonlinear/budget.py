"""A limit on a fit's work, so that a cell cannot freeze its spreadsheet.

Work is counted, not timed, so the same data give the same answer on any computer. The unit is about a microsecond on
an ordinary one.

One fit can take several searches: with x moved, with a bound that turns out to bind, or with new weights. They draw on
one allowance, each taking at most a fixed share of what is left, so that the first cannot starve the rest.
"""

from contextvars import ContextVar
from dataclasses import dataclass, field
from functools import lru_cache

from lsqsheet.expression import Apply, operation_of, walk
from lsqsheet.fitting.models.separation import Separation

_ALLOWANCE = 5e6  # For a whole fit.
_SHARE = 0.8  # Of what is left, for one search.
_LEAST = 5e4  # Even when nothing is left: enough for a first look, or to follow the last answer down.

_PER_CALL = 50.0  # Python's own share, whatever the size.
_PER_VALUE = 0.0006  # One operation of the formula, at one point.
_PER_PRODUCT = 0.00015  # One pair of columns in the factorisation, at one point.
_PERIODIC = 10  # A sine costs about this many operations.
_SLOPES = 3  # The derivatives and the values together take about this many times the operations of the values.


@dataclass
class Budget:
    """What one search may still do."""

    left: float = _SHARE * _ALLOWANCE

    @property
    def is_spent(self) -> bool:
        return self.left <= 0


@dataclass
class Allowance:
    """What a whole fit may still do. A search that runs out can fall back on the `latest` estimates of another."""

    left: float
    latest: dict[str, float] = field(default_factory=dict)

    @property
    def for_a_search(self) -> float:
        return max(_SHARE * self.left, _LEAST)


_current: ContextVar[Allowance | None] = ContextVar("allowance", default=None)


def allowance() -> Allowance:
    """That of the fit in hand. Outside `OneAllowance` each search has its own."""
    return _current.get() or Allowance(_ALLOWANCE)


class OneAllowance:
    """The searches in a `with` block draw on one allowance: any that is in force, or else a `share` of a new one."""

    def __init__(self, share: float = 1.0) -> None:
        self._share = share

    def __enter__(self) -> None:
        self._token = _current.set(_current.get() or Allowance(self._share * _ALLOWANCE))

    def __exit__(self, *_: object) -> None:
        _current.reset(self._token)


def price(separation: Separation, rows: int, width: int) -> tuple[float, float]:
    """Of evaluating and factorising `width` columns: for each call, and for each trial in it."""
    operations = _operations(separation) * (_SLOPES if width > len(separation.linear) + 1 else 1)
    return _PER_CALL + operations / 2, rows * (_PER_VALUE * operations + _PER_PRODUCT * width * width)


@lru_cache(maxsize=256)
def _operations(separation: Separation) -> int:
    nodes = {node for part in separation.parts for node in walk(part)}
    return sum(_PERIODIC if isinstance(node, Apply) and operation_of(node).period else 1 for node in nodes)
