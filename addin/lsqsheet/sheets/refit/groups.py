"""Refit for a Groups sheet, whose rows carry their groups' numbers."""

from dataclasses import replace

import numpy as np

from lsqsheet.analysis.groups import analyse_groups
from lsqsheet.errors import LsqError
from lsqsheet.reading.observations import Grouping
from lsqsheet.sheets.addresses import letter
from lsqsheet.sheets.refit.tagged import CellChange, TaggedSheet
from lsqsheet.sheets.reports.groups import GroupsLayout
from lsqsheet.sheets.reports.groups.points import NUMBERS
from lsqsheet.sheets.reports.groups.sheet import NAMES
from lsqsheet.sheets.reports.record import KEPT, Settings


def refit(sheet: TaggedSheet, settings: Settings) -> list[CellChange]:
    count = sum(tag.startswith(f"{NAMES} ") for tag in sheet.rows)
    labels = [(str(sheet.grid.cell(sheet.row(f"{NAMES} {n + 1}"), sheet.column(KEPT))),) for n in range(count)]
    rows, observations = sheet.observations(settings, also=[NUMBERS])
    numbers = sheet.numbers(rows.tolist(), NUMBERS)
    if (unknown := ~np.isin(numbers, np.arange(1, count + 1))).any():
        raise LsqError(
            f"Cell {letter(sheet.column(NUMBERS) + 1)}{rows[unknown.argmax()] + 1} is not the number of a group; type "
            f"one from 1 to {count}, or make a new sheet for a new group."
        )
    order = np.argsort(numbers, kind="stable")  # As the layout has its rows.
    present, codes = np.unique(numbers[order].astype(int) - 1, return_inverse=True)
    grouping = Grouping((", ".join(settings.groups["names"]),), tuple(labels[index] for index in present), codes)
    request = settings.request if settings.groups["own rivals"] else replace(settings.request, versus=None)
    found = analyse_groups(replace(observations.take(order), groups=grouping), request)
    layout = GroupsLayout(found, labels, settings.groups["predict"], settings.groups["inverse"], settings)
    return sheet.changes(layout.report().record, rows[order])
