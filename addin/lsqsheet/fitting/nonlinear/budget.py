"""A limit on a search's work, so that a cell cannot freeze its spreadsheet.

Work is counted, not timed, so the same data give the same answer on any computer. The unit is about a microsecond on
an ordinary one.
"""

from dataclasses import dataclass
from functools import lru_cache

from lsqsheet.expression import Apply, operation_of, walk
from lsqsheet.fitting.models.separation import Separation

_LIMIT = 4e6  # Leaves a second for converging and checking.

_PER_CALL = 50.0  # Python's own share, whatever the size.
_PER_VALUE = 0.0006  # One operation of the formula, at one point.
_PER_PRODUCT = 0.00015  # One pair of columns in the factorisation, at one point.
_PERIODIC = 10  # A sine costs about this many operations.
_SLOPES = 3  # The derivatives and the values together take about this many times the operations of the values.


@dataclass
class Budget:
    left: float = _LIMIT

    @property
    def is_spent(self) -> bool:
        return self.left <= 0


def price(separation: Separation, rows: int, width: int) -> tuple[float, float]:
    """Of evaluating and factorising `width` columns: for each call, and for each trial in it."""
    operations = _operations(separation) * (_SLOPES if width > len(separation.linear) + 1 else 1)
    return _PER_CALL + operations / 2, rows * (_PER_VALUE * operations + _PER_PRODUCT * width * width)


@lru_cache(maxsize=256)
def _operations(separation: Separation) -> int:
    nodes = {node for part in separation.parts for node in walk(part)}
    return sum(_PERIODIC if isinstance(node, Apply) and operation_of(node).period else 1 for node in nodes)
