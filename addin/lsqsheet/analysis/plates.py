"""A plate in one table: the standards, and among them the unknowns, which have readings and no concentration."""

import re
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from lsqsheet.analysis.fits import Analysis, analyse_observations, formula_on_one_line
from lsqsheet.analysis.request import Request
from lsqsheet.arrays import Flags, Floats
from lsqsheet.errors import LsqError, left_out, sentence, some
from lsqsheet.grid import Grid
from lsqsheet.reading.cells.forms import CellKind
from lsqsheet.reading.columns.conventions import ColumnCells
from lsqsheet.reading.columns.fields import Field, names_of, without
from lsqsheet.reading.columns.roles import Roles
from lsqsheet.reading.columns.values import read_column
from lsqsheet.reading.extraction import Extraction
from lsqsheet.reading.observations import Choice, Observations
from lsqsheet.reading.reader import find_table

MOST_READINGS = 4  # Of one unknown.

_WELL = re.compile("well|tube|vial|position")  # Such a column tells one sample's replicates apart.
_DILUTION = re.compile(r"(?:.* )?(?:dil\.?|dilution|df)(?: ?factor)?")


class Unknown(NamedTuple):
    """NaN is a blank cell."""

    label: str
    readings: tuple[float, ...]
    dilution: float = np.nan


def analyse_plate(grid: Grid, request: Request) -> tuple[Analysis, list[Unknown]]:
    standards, unknowns = _read_plate(grid, request.columns, formula_on_one_line(request.model))
    return analyse_observations(standards, request), unknowns


@np.errstate(all="ignore")
def _read_plate(grid: Grid, choice: Choice, formula: str) -> tuple[Observations, list[Unknown]]:
    notes = list(grid.notes)
    fields, choice = find_table(grid, choice, notes)
    dilutions = [field for field in fields if _DILUTION.fullmatch(field.bare.replace("_", " "))]
    others = without(fields, dilutions)
    aside = not (choice.x and choice.y) and all(_only_for_unknowns(field, others) for field in dilutions)
    roles = Roles(others if aside else fields, choice, formula, True, notes)
    standards = Extraction(fields, roles, notes).observations()
    if len(roles.x) > 1 or roles.x[0].content == "labels":
        return standards, []
    readings = np.column_stack([_values(field) for field in roles.y])
    unknown = np.isnan(_values(roles.x[0])) & ~np.isnan(readings).all(axis=1)
    if not unknown.any():
        return standards, []

    dilutions = without(dilutions, [*roles.x, *roles.y])
    factors = _factors(dilutions, unknown)
    rows = zip(_labels(fields, unknown), map(tuple, readings[unknown].tolist()), factors.tolist(), strict=True)
    unknowns, notes = [Unknown(*row) for row in rows], _notes(standards.notes, roles, unknown, dilutions)
    naming = [field for field in fields if field.says("identifier") and not _WELL.match(field.bare)]
    if len(roles.y) == 1 and naming and (samples := _by_sample(unknowns, _labels(naming, unknown))):
        unknowns = samples
        notes.append(f"Unknowns with the same {some([field.name for field in naming + dilutions])} are replicates.")
    return replace(standards, notes=tuple(notes)), unknowns


def _by_sample(wells: list[Unknown], names: list[str]) -> list[Unknown]:
    """Wells of one name and dilution as one unknown. Nothing, if no name repeats or the names are only of kinds."""
    samples: dict[tuple[str, float], Unknown] = {}
    for well, name in zip(wells, names, strict=True):
        key = name, float(np.nan_to_num(well.dilution, nan=1))
        earlier = samples[key].readings if key in samples else ()
        samples[key] = Unknown(name, (*earlier, *well.readings), well.dilution)
    most = max(len(sample.readings) for sample in samples.values())
    return list(samples.values()) if len(set(names)) > 1 and 1 < most <= MOST_READINGS else []


def _values(field: Field) -> Floats:
    return read_column(field, []).values


def _only_for_unknowns(dilution: Field, others: list[Field]) -> bool:
    """Whether no row with a concentration is diluted. Otherwise the dilution may itself be x, as in a titration."""
    concentration = next((field for field in others if field.is_variable), None)
    if concentration is None:
        return False
    diluted = (dilution.kinds > CellKind.GAP) & (dilution.values != 1)
    return not (diluted & (concentration.kinds > CellKind.GAP)).any()


def _factors(dilutions: list[Field], unknown: Flags) -> Floats:
    if not dilutions:
        return np.full(np.count_nonzero(unknown), np.nan)
    if len(dilutions) > 1:
        raise LsqError(f"Each of {names_of(dilutions)} may be the dilution: keep one column, with the whole factor.")
    (field,) = dilutions
    cells = ColumnCells(field.scan, field.column, field.rows[unknown], field.name, field.neighbours)
    # A spreadsheet turns 1:10 into a time of day, which is below 1 too.
    if (unfit := (cells.kinds > CellKind.GAP) & ~((cells.kinds == CellKind.VALUE) & (cells.values >= 1))).any():
        raise cells.refusal(unfit, "which is not a dilution factor: write 10 for one part in ten, and 1 for neat")
    return read_column(cells, [], new=True).values


def _labels(fields: list[Field], unknown: Flags) -> list[str]:
    """All that the table calls each unknown, such as its well and its sample's name, or else its row."""
    table = fields[0].table
    rows = table.rows[unknown]
    naming = [
        table.scan.texts(field.column, rows)
        for field in fields
        if (field.content in ("labels", "counter") or field.says("identifier")) and not field.says("remark")
    ]
    return [
        " ".join(filter(None, (texts[codes[index]] for texts, codes in naming))) or table.scan.row_place(row)
        for index, row in enumerate(rows)
    ]


def _notes(notes: tuple[str, ...], roles: Roles, unknown: Flags, dilutions: list[Field]) -> list[str]:
    """The unknowns are no longer among the rows that were left out."""
    table = roles.x[0].table
    place = table.scan.rows_place(table.rows[unknown], roles.y[0].column)
    factors = f", times {dilutions[0].name}" if dilutions else ""
    said = sentence(f"with no {roles.x[0].name}, {place} went to the table of unknowns, to be read back{factors}")
    untrue = {left_out(place, "a value is missing"), *(f"Not used: {field.name}." for field in dilutions)}
    return [*(note for note in notes if note not in untrue), said]
