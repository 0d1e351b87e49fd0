"""What the worksheet functions give with `by`. A group that has no fit keeps its place, and has #N/A."""

import math
import re
from collections.abc import Callable
from typing import cast

import numpy as np

from lsqsheet.analysis.groups import GroupAnalysis, title_of
from lsqsheet.analysis.results import ResultRows, limit_labels
from lsqsheet.analysis.statistics import named_value
from lsqsheet.errors import LsqError
from lsqsheet.fitting import Fit
from lsqsheet.grid import CellError

MAX_ANSWERS = 2_000_000  # Cells from one call of LSQ_PREDICT or LSQ_INVERSE.

_OF_A_TEST = re.compile(r"(one curve|separate|slopes) (f|df1|df2|p|verdict)")


def grouped_values(found: GroupAnalysis, name: str) -> list[list[float | str | None]]:
    """A column with a value for each group, or for each point. A test's figure is one value, and None is unknown."""
    key = " ".join(name.casefold().replace("_", " ").split())
    values = {label: named_value(analysis, name) for label, analysis in found.analyses.items()}
    first = next(iter(values.values()))
    if first is None:
        if asked := _OF_A_TEST.fullmatch(key):
            return [[getattr(found.groups.tests.get(asked[1].replace(" ", "_")), asked[2], math.nan)]]
        if key == "flag":
            return [[found.flag(label)] for label in found.labels]
        return [list(label) for label in found.labels] if key == "group" else [[None]]
    if isinstance(first, np.ndarray):
        column = np.full(len(found.observations.y.values), np.nan)
        for label, each in values.items():
            column[found.groups.rows[label]] = each
        return [[each] for each in column.tolist()]
    if key == "notes" and isinstance(first, str):
        values |= found.refusals
    return [[cast("float | str | None", values.get(label, math.nan))] for label in found.labels]


def side_by_side(found: GroupAnalysis, answer: Callable[[Fit], ResultRows]) -> ResultRows:
    """Each group's columns of answers, from left to right. Beside a header, or an empty first cell, go their titles."""
    fits = found.groups.fits
    first = answer(next(iter(fits.values())))
    if (size := len(first) * len(first[0]) * len(found.labels)) > MAX_ANSWERS:
        raise LsqError(f"That would fill {size:,} cells and the limit is {MAX_ANSWERS:,}; ask for fewer values.")
    missing: ResultRows = [[CellError.NA if row[0] != "" else ""] * len(row) for row in first]
    blocks = [answer(fits[label]) if label in fits else missing for label in found.labels]
    rows = [[cell for part in parts for cell in part] for parts in zip(*blocks, strict=True)]
    if len(rows) > 1 and first[0][0] == "":
        others = [*(limit_labels(found.groups.level) if found.request.value("limits") else ()), "note"]
        rows[0] = [title for label in found.labels for title in (title_of(label), *others)[: len(first[0])]]
    return rows
