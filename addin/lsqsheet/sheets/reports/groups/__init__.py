"""The Groups sheet: a curve for each group, the tests of whether they differ, and one residual table for all."""

from lsqsheet.sheets.reports.groups.sheet import GroupsLayout, groups_sheets

__all__ = ["GroupsLayout", "groups_sheets"]
