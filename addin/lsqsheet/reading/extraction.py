"""From a table and its roles to the points that are fitted: summaries and gaps go, and replicates are stacked."""

from collections import Counter
from dataclasses import replace

import numpy as np

from lsqsheet.arrays import Flags, Indexes
from lsqsheet.errors import LsqError
from lsqsheet.expression import evaluate, names, parse, predictor_symbols
from lsqsheet.reading.cells.forms import CellKind
from lsqsheet.reading.cells.numbers import same_unit
from lsqsheet.reading.cells.scan import Scan
from lsqsheet.reading.columns.conventions import ColumnCells
from lsqsheet.reading.columns.fields import Field, no_values
from lsqsheet.reading.columns.replicates import replicate_name
from lsqsheet.reading.columns.roles import Roles, named_in
from lsqsheet.reading.columns.values import as_dates, joined_dates, read_column
from lsqsheet.reading.layout.tables import Table
from lsqsheet.reading.layout.totals import SUMMARY_REASON, computed_summaries
from lsqsheet.reading.observations import Column, Observations
from lsqsheet.reading.places import address, column_place, left_out, quoted, row_place, rows_place, some


def collect(table: Table, fields: list[Field], roles: Roles, notes: list[str]) -> Observations:
    scan = table.scan
    neighbours = tuple(field.column for field in fields if field.content in ("numbers", "dates"))

    def read(field: Field) -> Column:
        strip = ColumnCells(scan, field.column, table.rows, table.pick, field.name, neighbours)
        if field == roles.clock:
            return read_column(strip, [], new=field.content == "times")
        column = read_column(strip, notes, table.heading.units.get(field.column, ""))
        if np.isnan(column.values[0]) and np.isnan(column.values).all() and (field not in roles.y or len(roles.y) == 1):
            raise no_values(table, field)
        return as_dates(column, notes) if field.names_a_date and field in roles.x else column

    x, y = [read(field) for field in roles.x], [read(field) for field in roles.y]
    if roles.clock:
        at = next(index for index, field in reversed(list(enumerate(roles.x))) if field.column < roles.clock.column)
        x[at] = joined_dates(x[at], read(roles.clock))
    weights = read(roles.weights) if isinstance(roles.weights, Field) else roles.weights
    if isinstance(weights, str):
        others = [field for field in fields if field.header and field not in roles.x and field.bare not in ("x", "y")]
        if named := named_in(weights, others):
            weights = _computed(weights, [*x, *map(read, named)], y)
    sigma = read(roles.sigma) if roles.sigma else None
    if (
        len(
            {
                (column.kind == "number", same_unit(column.unit))
                for column in y
                if column.unit or column.kind != "number"
            }
        )
        > 1
    ):
        raise LsqError(f"The replicates {some([column.name for column in y])} differ in unit: convert them to one.")

    shared = [*x, *(column for column in (weights, sigma) if isinstance(column, Column))]
    present = _present(table, fields, roles, shared, y, notes)
    count = len(y)
    # Each row gives its replicates one after another, so that the points stay in the table's order.
    kept: Indexes | slice = slice(None) if present is None else present.T.ravel().nonzero()[0]

    def spread(column: Column) -> Column:
        return replace(column, values=(column.values if count == 1 else column.values.repeat(count))[kept])

    def place(index: int) -> str:
        row, replicate = divmod(index if isinstance(kept, slice) else int(kept[index]), count)
        column = roles.y[replicate].column
        return row_place(scan, table.rows[row], column) if count == 1 else address(scan, column, table.rows[row])

    if count == 1:
        response = replace(spread(y[0]), name=roles.y[0].header or "y")
    else:
        stacked = np.column_stack([column.values for column in y]).ravel()[kept]
        response = replace(y[0], name=replicate_name(table, roles.y), values=stacked)
        notes.append(f"The replicates in {some([field.name for field in roles.y])} were fitted together.")
    predictors = _named(scan, roles, [spread(column) for column in x], response.name)
    if table.heading.row is None and len(fields) > 2:
        pairs = [*zip(predictors, roles.x, strict=True), (response, roles.y[0])][: len(x) + (count == 1)]
        notes.append(f"There is no header, so {some([f'{column.name} is {field.name}' for column, field in pairs])}.")
    return Observations(
        predictors,
        response,
        spread(weights) if isinstance(weights, Column) else weights,
        spread(sigma) if sigma else None,
        tuple(notes),
        place,
    )


def _computed(formula: str, columns: list[Column], y: list[Column]) -> Column:
    """Weights such as 1/sd^2, from columns that the fit itself will not see."""
    headers = [column.name for column in columns]
    values = {symbol: column.values for symbol, column in zip(predictor_symbols(headers), columns, strict=True)}
    node = parse(formula, headers)
    if len(y) == 1:
        values["y"] = y[0].values
    if unknown := [name for name in names(node) if name not in values]:
        raise LsqError(
            f"The weights use {quoted(unknown[0])}, which is not a column: write them in the headers' names."
        )
    weights = np.array(evaluate(node, values), np.float64)
    # Only a gap in a column drops its row. A weight that cannot be computed must reach the fit, which refuses it.
    gaps = np.isnan([values[name] for name in names(node)]).any(axis=0)
    return Column(formula, np.where(gaps, np.nan, np.where(np.isnan(weights), np.inf, weights)))


def _present(
    table: Table, fields: list[Field], roles: Roles, shared: list[Column], y: list[Column], notes: list[str]
) -> Flags | None:
    """For each y column, the rows that are fitted. None if that is all of them."""
    scan, rows, first = table.scan, table.rows, roles.y[0].column
    labels = [field.column for field in fields if field.content in ("labels", "mostly text", "months", "counter")]
    amounts = [column.values for column in (*shared[: len(roles.x)], *y) if column.kind == "number"]
    summaries = computed_summaries(scan, rows, labels, amounts) if amounts else []
    missing = np.isnan([column.values for column in y]) if len(y) > 1 else np.isnan(y[0].values)[np.newaxis]
    no_y = np.asarray(missing.all(axis=0))
    gaps = no_y.copy()
    for column in shared:
        gaps |= np.isnan(column.values)
    if not summaries and not gaps.any() and not missing.any():
        return None
    _refuse_merged_x(table, roles, no_y)
    if summaries:
        gaps[summaries] = False
        notes.append(left_out(rows_place(scan, rows[summaries], first), SUMMARY_REASON))
    if gaps.any():
        notes.append(left_out(rows_place(scan, rows[gaps], first), "a value is missing"))
    gaps[summaries] = True
    if gaps.all():
        raise LsqError(
            f"Every row of {table.place} lacks a value that the fit needs: fill them in, or name other columns."
        )
    if (partial := missing.any(axis=0) & ~gaps).any():
        notes.append(f"A replicate is missing in {rows_place(scan, rows[partial], first)}, and the rest were fitted.")
    present: Flags = ~missing & ~gaps
    return present


def _refuse_merged_x(table: Table, roles: Roles, no_y: Flags) -> None:
    """An x that is written once for each equal group of rows is merged across them, and not missing from most."""
    field = roles.x[0]
    blank = (table.scan.kinds[field.column][table.pick] == CellKind.BLANK)[~no_y]
    starts = (~blank).nonzero()[0]
    sizes = np.diff(starts, append=len(blank))
    if len(starts) > 2 and starts[0] == 0 and sizes.min() == sizes.max() > 1:
        where = address(table.scan, field.column, table.rows[~no_y][1])
        raise LsqError(f"{quoted(field.name)} is written once for every {sizes[0]} rows: fill it down, from {where}.")


def _named(scan: Scan, roles: Roles, x: list[Column], response: str) -> tuple[Column, ...]:
    """A predictor with no header is x, or x1, x2. Namesakes are told apart by their columns."""
    uses = Counter([response.casefold(), *(field.header.casefold() for field in roles.x)])
    named = []
    for number, (column, field) in enumerate(zip(x, roles.x, strict=True), 1):
        name = field.header or ("x" if len(x) == 1 else f"x{number}")
        if uses[name.casefold()] > bool(field.header) and len(x) > 1:
            name = f"{name} ({column_place(scan, field.column)})"
        named.append(replace(column, name=name))
    return tuple(named)
