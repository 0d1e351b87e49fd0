"""From a problem to its estimates: held values, bounds and the origin of x are dealt with, and a solver is chosen."""

from lsqsheet.fitting.estimation.bounded import solve
from lsqsheet.fitting.estimation.completion import estimate, finished, likeliest, with_advice

__all__ = ["estimate", "finished", "likeliest", "solve", "with_advice"]
