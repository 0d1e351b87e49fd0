"""Which columns a fit would take, for the pickers to show before anything is fitted."""

from dataclasses import dataclass, replace

import numpy as np

from lsqsheet.analysis.fits import for_the_reader
from lsqsheet.analysis.request import Request
from lsqsheet.errors import LsqError
from lsqsheet.grid import Grid
from lsqsheet.reading.columns.fields import handle
from lsqsheet.reading.columns.roles import Roles
from lsqsheet.reading.extraction import Extraction
from lsqsheet.reading.reader import find_table


@dataclass(frozen=True)
class Preview:
    """What a picker shows. Each column is given as an option would take it: by its header, or else by its letter."""

    headers: tuple[str, ...] = ()
    x: tuple[str, ...] = ()
    y: tuple[str, ...] = ()
    refusal: LsqError | None = None  # In place of x and y. It may be a Question.


@np.errstate(all="ignore")
def preview_columns(grid: Grid, request: Request) -> Preview:
    """The table's columns, and which of them would be fitted. Only a fault in the request is raised."""
    found, choice, (formula, one_x) = Preview(), request.columns, for_the_reader(request)
    try:
        fields, choice = find_table(grid, choice, [])
        handles = {field: handle(fields, field) for field in fields if field.content != "empty"}
        found = Preview(tuple(handles.values()))
        roles = Roles(fields, choice, formula, one_x, [])
        Extraction(fields, roles, []).observations()
    except LsqError as refusal:
        return replace(found, refusal=refusal.with_traceback(None))
    return replace(found, x=tuple(map(handles.__getitem__, roles.x)), y=tuple(handle(fields, each) for each in roles.y))
