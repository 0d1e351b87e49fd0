"""Many curves at once: a fit for each group, parameters that they share, and tests of whether they differ."""

from lsqsheet.fitting.groups.f_tests import GroupTest
from lsqsheet.fitting.groups.result import Groups
from lsqsheet.fitting.groups.solve import fit_groups

__all__ = ["GroupTest", "Groups", "fit_groups"]
