"""The worksheet functions, as plain callables: rows of cell values in, rows out.

A failure is returned, never raised, as a CellError: a str such as "#VALUE!" that a host turns into a real error value.
"""

from lsqsheet.functions.arguments import OPTIONS_HELP
from lsqsheet.functions.registry import REGISTRY, Argument, Function
from lsqsheet.functions.worksheet import LSQ_COMPARE, LSQ_FIT, LSQ_INVERSE, LSQ_PREDICT, LSQ_STAT, LSQ_TABLE
from lsqsheet.grid import CellError

__all__ = [
    "LSQ_COMPARE",
    "LSQ_FIT",
    "LSQ_INVERSE",
    "LSQ_PREDICT",
    "LSQ_STAT",
    "LSQ_TABLE",
    "OPTIONS_HELP",
    "REGISTRY",
    "Argument",
    "CellError",
    "Function",
]
