"""The labels and the shared parameters, checked against the data and the model."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence
from itertools import chain, count
from typing import Any

import numpy as np

from lsqsheet.arrays import Indexes
from lsqsheet.errors import LsqError, PointError, listed
from lsqsheet.fitting.arguments import read_name
from lsqsheet.fitting.points import BLOCK
from lsqsheet.fitting.problem import Problem

MAX_GROUPS = 20_000


def read_labels(labels: Any, levels: Sequence[Hashable] | None, n: int) -> dict[Hashable, Indexes]:
    """Each group's points, in the order in which its label first appears. A row of labels becomes a tuple."""
    if hasattr(labels, "columns"):  # A data frame.
        labels = labels.to_numpy()
    if getattr(labels, "shape", ())[1:] == (1,):
        labels = labels[:, 0]
    if isinstance(labels, str) or not hasattr(labels, "__len__") or getattr(labels, "ndim", 1) == 0 or len(labels) != n:
        raise LsqError(f"x has {n} rows; give labels as a list with one label, or one row of labels, for each.")
    numbers: dict[Any, int] = defaultdict(count().__next__)
    try:
        codes = np.fromiter(map(numbers.__getitem__, _each_label(labels)), np.intp, n)
    except TypeError:
        raise LsqError("Each label must be a piece of text, a number, or a row of those.") from None
    if len(numbers) > MAX_GROUPS:
        raise LsqError(f"There are {len(numbers):,} groups and the limit is {MAX_GROUPS:,}; fit fewer at a time.")
    codes = codes.astype(np.uint16)  # Which numpy sorts in linear time.
    order, ends = codes.argsort(kind="stable"), np.bincount(codes).cumsum().tolist()
    rows = {label: order[start:end] for label, start, end in zip(numbers, [0, *ends], ends, strict=False)}
    if missing := [int(indexes[0]) for label, indexes in rows.items() if _is_missing(label)]:
        raise PointError(missing[0], "The label of", " is missing; give it one, or remove that point.")
    return rows if levels is None else {levels[code]: indexes for code, indexes in rows.items()}


def _each_label(labels: Any) -> Iterator[Any]:
    """As Python's own values. An array's text is made a block at a time, which is quicker than all at once."""
    blocks: Iterable[Any]
    if isinstance(labels, np.ndarray):
        blocks = (labels[start : start + BLOCK].tolist() for start in range(0, len(labels), BLOCK))
    else:
        blocks = [labels.tolist() if hasattr(labels, "tolist") else labels]
    return chain.from_iterable(map(tuple, block) if isinstance(next(iter(block)), list) else block for block in blocks)


def _is_missing(label: Any) -> bool:
    if type(label) is tuple:
        return any(map(_is_missing, label))
    # NaN and NaT are unequal to themselves, and pandas' NA is neither equal nor unequal.
    return label is None or not isinstance(same := label == label, bool | np.bool_) or not same


def read_shared(shared: str | Sequence[str], problem: Problem) -> tuple[str, ...]:
    """As the model spells them, and in its order."""
    model = problem.model
    typed = [name.strip() for name in shared.split(",") if name.strip()] if isinstance(shared, str) else shared or ()
    chosen = dict.fromkeys(read_name("shared", name, model.parameters) for name in typed)
    if fixed := [name for name in chosen if name in problem.held]:
        raise LsqError(f"{listed(fixed)} cannot be both fixed and shared; leave it out of one or the other.")
    if chosen and (model.name == "endpoints" or (model.name == "3pl" and "hill" in chosen)):
        raise LsqError(f"The {model.name} model does not fit {listed(chosen)}; leave out shared, or use another model.")
    return tuple(name for name in model.parameters if name in chosen)
