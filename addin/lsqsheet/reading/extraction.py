"""From a table and its roles to the points that are fitted: gaps go, and replicates are stacked."""

from collections import Counter
from dataclasses import replace
from functools import cached_property

import numpy as np

from lsqsheet.arrays import Flags, Indexes
from lsqsheet.errors import LsqError, left_out, quoted, some
from lsqsheet.expression import evaluate, names, parse, predictor_symbols
from lsqsheet.reading.cells.forms import CellKind
from lsqsheet.reading.cells.numbers import same_unit
from lsqsheet.reading.columns.fields import Field, Fields, without
from lsqsheet.reading.columns.labels import Labels, grouping, indicators, read_labels
from lsqsheet.reading.columns.replicates import replicate_name
from lsqsheet.reading.columns.roles import Roles, named_in
from lsqsheet.reading.columns.uncertainties import in_units_of, plus_minus
from lsqsheet.reading.columns.values import joined_dates, read_column, read_variable
from lsqsheet.reading.observations import Column, Grouping, Observations


class Extraction:
    """Reads every column that has a role, decides which cells are points, and then gives each column's points."""

    def __init__(self, fields: Fields, roles: Roles, notes: list[str]) -> None:
        self._table, self._fields, self._roles, self._notes = fields[0].table, fields, roles, notes
        categories = [field for field in roles.x if field.content == "labels"]
        self._labels = {field: read_labels(field) for field in roles.by + categories}
        # The columns that a formula for the weights uses, and that the fit will not see.
        unseen = [field for field in without(fields, roles.x) if field.bare not in ("x", "y", "observed")]
        self._in_weights = named_in(roles.weights, unseen)
        needed = [*without(roles.x, categories), *roles.y, roles.weights, roles.sigma, roles.sigma_x, *self._in_weights]
        self._columns = {each: self._read(each) for each in needed if isinstance(each, Field)}
        if clock := roles.clock:
            day = next(field for field in reversed(roles.x) if field.column < clock.column)
            self._columns[day] = joined_dates(self._columns[day], read_column(clock, [], new=clock.content == "times"))
        self._y = [self._columns[field] for field in roles.y]
        if len({(each.kind, same_unit(each.unit)) for each in self._y if each.unit or each.kind != "number"}) > 1:
            raise LsqError(f"The columns {some([each.name for each in self._y])} differ in unit: convert them to one.")
        # Each point's row, and which of the y columns it is from. A slice saves copying a long table that has no gaps.
        self._rows: Indexes | slice = slice(None)
        if len(present := self._present()) > 1 or roles.series or not present.all():
            self._sources, self._rows = present.nonzero() if roles.series else present.T.nonzero()[::-1]
        self._labels = {field: Labels(texts, codes[self._rows]) for field, (texts, codes) in self._labels.items()}
        self._scan_rows = self._table.rows[self._rows]

    def observations(self) -> Observations:
        roles, notes = self._roles, self._notes
        if replicated := len(roles.y) > 1 and not roles.series:
            notes.append(f"The replicates in {some([field.name for field in roles.y])} were fitted together.")
        name = replicate_name(roles.y) if replicated else "y" if roles.series else roles.y[0].header or "y"
        x, y = self._predictors(name), replace(self._stacked(self._y), name=name)
        if self._table.heading.row is None and len(self._fields) > 2:
            pairs = [*zip(x, roles.x, strict=False), (y, roles.y[0])][: len(roles.x) + (len(roles.y) == 1)]
            notes.append(f"There is no header, so {some([f'{each.name} is {field.name}' for each, field in pairs])}.")
        weights = self._weights(x, y)
        sigma, sigma_x = self._uncertainty(roles.sigma, roles.y, y), self._uncertainty(roles.sigma_x, roles.x, x[0])
        return Observations(x, y, weights, sigma, tuple(notes), self._place, sigma_x, self._groups(), self._name)

    def _read(self, field: Field) -> Column:
        if field.kinds.max() <= CellKind.GAP and field not in self._roles.y[1:]:
            raise field.no_values()
        return read_variable(field, self._notes, field.unit, is_x=field in self._roles.x, dated=field.says("date"))

    def _present(self) -> Flags:
        """For each y column, the rows that are fitted."""
        table, roles, first = self._table, self._roles, self._roles.y[0].column
        missing = np.array([np.isnan(column.values) for column in self._y])
        no_y = np.logical_and.reduce(missing)
        unknown = [np.isnan(self._columns[field].values) for field in without(list(self._columns), roles.y)]
        gaps = np.logical_or.reduce([no_y, *unknown, *(labels.codes < 0 for labels in self._labels.values())])
        if gaps.all():
            raise LsqError(f"Every row of {table.place} lacks a value: fill them in, or name other columns.")
        if gaps.any():
            _refuse_merged_x(roles.x[0], no_y)
            self._notes.append(left_out(table.scan.rows_place(table.rows[gaps], first), "a value is missing"))
        if len(missing) > 1 and (partial := missing.any(axis=0) & ~gaps).any():
            what, place = "value" if roles.series else "replicate", table.scan.rows_place(table.rows[partial], first)
            self._notes.append(f"A {what} is missing in {place}, and the rest were fitted.")
        return np.asarray(~missing & ~gaps)

    def _stacked(self, columns: list[Column]) -> Column:
        """One column for each y column, as one value for each point."""
        if len(columns) == 1:
            return columns[0].take(self._rows)
        return replace(columns[0], values=np.array([each.values for each in columns])[self._sources, self._rows])

    def _predictors(self, response: str) -> tuple[Column, ...]:
        """A predictor with no header is x, or x1, x2. Namesakes are told apart by their columns."""
        fields = self._roles.x
        uses = Counter([response.casefold(), *(field.header.casefold() for field in fields)])
        found = []
        for number, field in enumerate(fields, 1):
            name = field.header or ("x" if len(fields) == 1 else f"x{number}")
            if uses[name.casefold()] > bool(field.header) and len(fields) > 1:
                name = f"{name} ({self._table.scan.column_place(field.column)})"
            if field.content == "labels":
                found += indicators(name, self._labels[field], self._notes)
            else:
                found.append(replace(self._columns[field].take(self._rows), name=name))
        return tuple(found)

    def _weights(self, x: tuple[Column, ...], y: Column) -> Column | str | None:
        formula = self._roles.weights
        if not (isinstance(formula, str) and self._in_weights):
            return self._columns[formula].take(self._rows) if isinstance(formula, Field) else formula
        columns = [*x, *(self._columns[field].take(self._rows) for field in self._in_weights)]
        headers = [column.name for column in columns]
        values = {symbol: column.values for symbol, column in zip(predictor_symbols(headers), columns, strict=True)}
        node, values["observed"] = parse(formula, headers), y.values
        if unknown := [name for name in names(node) if name not in values]:
            advice = "write observed for the reading" if unknown[0] == "y" else "write them in the headers' names"
            raise LsqError(f"The weights use {quoted(unknown[0])}, which is not a column: {advice}.")
        weights = np.array(evaluate(node, values), np.float64)
        return Column(formula, np.where(np.isnan(weights), np.inf, weights))  # The fit refuses it, and names the row.

    def _uncertainty(self, named: Field | str | None, fields: Fields, of: Column) -> Column | str | None:
        """What was named wins over ± in the cells."""
        marked = [field for field in fields if field in self._columns and any(form.plus_minus for form in field.forms)]
        several_x = fields is self._roles.x and len(fields) > 1
        if marked and not (named or self._roles.weights or several_x):
            return self._stacked([plus_minus(field, self._columns[field]) for field in fields])
        if marked:
            self._notes.append(f"The ± in {some([field.name for field in marked])} was not used.")
        if isinstance(named, Field):
            return in_units_of(self._columns[named].take(self._rows), named, of, self._notes)
        return named

    def _groups(self) -> Grouping | None:
        columns = [(field.name, self._labels[field]) for field in self._roles.by]
        if series := self._roles.series:
            texts, codes = np.unique(series[1], return_inverse=True)
            columns.append((series[0], Labels(texts.tolist(), codes[self._sources])))
        return grouping(*zip(*columns, strict=True)) if columns else None

    def _place(self, index: int) -> str:
        scan, y, row = self._table.scan, self._roles.y, self._scan_rows[index]
        return scan.address(y[self._sources[index]].column, row) if y[1:] else scan.row_place(row, y[0].column)

    @cached_property
    def _names(self) -> Labels | None:
        """What the table calls each point, if anything."""
        unused = without(self._fields, [*self._labels, *self._columns])
        naming = [each for each in unused if each.content in ("labels", "months") and not each.says("remark")]
        return Labels(*self._table.scan.texts(naming[0].column, self._scan_rows)) if naming else None

    def _name(self, index: int) -> str:
        return str(self._names.texts[self._names.codes[index]]) if self._names else ""


def _refuse_merged_x(field: Field, no_y: Flags) -> None:
    """An x that is written once for each equal group of rows is merged across them, and not missing from most."""
    starts = np.flatnonzero(field.kinds[~no_y] != CellKind.BLANK)
    sizes = np.diff(starts, append=np.count_nonzero(~no_y))
    if field.content != "labels" and len(starts) > 2 and starts[0] == 0 and sizes.min() == sizes.max() > 1:
        where = field.scan.address(field.column, field.rows[~no_y][1])
        raise LsqError(f"{field} is written once for every {sizes[0]} rows: fill it down, from {where}.")
