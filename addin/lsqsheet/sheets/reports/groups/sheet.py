"""The Groups sheet as a whole."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from lsqsheet.analysis.groups import GroupAnalysis, GroupLabel, title_of
from lsqsheet.analysis.results import as_given
from lsqsheet.reading.observations import Observations
from lsqsheet.sheets.addresses import letter
from lsqsheet.sheets.description import Cell, DefinedName, Highlight, Item, Page, Run, Sheet, Validation
from lsqsheet.sheets.pieces.residuals import residual_table
from lsqsheet.sheets.pieces.sentences import Phrase
from lsqsheet.sheets.pieces.table import LONG_TABLE
from lsqsheet.sheets.render.limits import check_sheet
from lsqsheet.sheets.reports import observed
from lsqsheet.sheets.reports.blocks import Block, ReportParts, Stack, sentence_block, together
from lsqsheet.sheets.reports.charts.curves import Spacing, spacing_for
from lsqsheet.sheets.reports.diagnostics import MARK, check_marks
from lsqsheet.sheets.reports.frame import LEAST_SCALE
from lsqsheet.sheets.reports.groups import charts, results
from lsqsheet.sheets.reports.groups.points import NUMBERS, GroupedModel, GroupedPoints
from lsqsheet.sheets.reports.groups.table import Asked, GroupTable
from lsqsheet.sheets.reports.overtyping import FORMULA_LOST, RESULT_LOST, guard
from lsqsheet.sheets.reports.record import Report, Settings, options_to_keep, same_data
from lsqsheet.sheets.reports.residuals import NewPoints, Numbers
from lsqsheet.sheets.reports.shown import ShownFit
from lsqsheet.sheets.reports.status import CHANGED, Fault, data_faults, row_faults
from lsqsheet.sheets.reports.summary import answer, remarks
from lsqsheet.sheets.reports.weights import keep_weights
from lsqsheet.sheets.styles import NUMBER, OUTLIER, SUBHEADER

NAMES = "group_names"  # The name of the hidden list, and its tag.
MARK_WIDTH = 7.5
MOST_PRINTED = 500  # Points. With more, the printed sheet ends before their table.


def groups_sheets(found: GroupAnalysis, *, predict: NewPoints = (), inverse: Numbers = ()) -> list[Sheet]:
    sheet = GroupsLayout(found, found.labels, predict, inverse).report().sheet
    check_sheet(sheet)
    return [sheet]


class GroupsLayout:
    """Refit gives all the sheet's `labels`, even those with no points left, and the settings it was `made` with."""

    def __init__(
        self,
        found: GroupAnalysis,
        labels: Sequence[GroupLabel],
        predict: NewPoints,
        inverse: Numbers,
        made: Settings | None = None,
    ) -> None:
        self._found = found = replace(
            found, observations=_placed(found.observations, "this sheet" if made else "the source")
        )
        self._points = points = GroupedPoints(found, labels)
        self._titles = titles = _titles(labels)
        count = len(found.observations.x)
        x, y = np.asarray(predict, dtype=float).reshape(-1, count), np.asarray(inverse, dtype=float).ravel()
        asked = made.groups["asked"] if made else _titles_of_questions(found.observations, x, y)
        self._asked = Asked(x, y, asked, found.request.value("limits") == "mean")
        self._group_table = GroupTable(points, titles, self._asked)
        self._stack = Stack(self._blocks())

        table = replace(
            points.table(self._stack.end + 2, titles), long=made.long if made else len(points.order) > LONG_TABLE
        )
        frame = observed.frame_of(table, titles, () if table.long else (MARK_WIDTH,))
        self._table_columns = len(frame.table_widths)
        frame = replace(frame, table_widths=tuple(self._group_table.widths(frame.table_widths)), optional=0)
        self._parts = parts = observed.parts_of(table, frame)
        self._model = GroupedModel(points, "Each group's curve", "p_", found.groups.model, points.fits)
        self._rival = points.rival(table, made.versus if made else None)
        origins = (fit.model.origin for model in (self._model, self._rival) for fit in model.fits if fit)
        self._moved = count == 1 and (made.origin is None if made else any(origins))
        self._expected = [model.expected(table, self._moved) for model in (self._model, self._rival)]
        self._spacing = self._spacing_for(made) if count == 1 else None
        self._charts = charts.GroupCharts(
            parts, self._model, self._expected[0].values, titles, self._spacing, self._moved
        )

    def report(self) -> Report:
        parts, table, record = self._parts, self._parts.table, self._parts.record
        uncertainties = keep_weights(table, self._found.observations, record)
        numbers = table.sources[NUMBERS][0]
        record.tag_column(numbers, NUMBERS)
        beside = self._charts.beside_summary()
        items = [
            *parts.frame.placed(beside),
            *self._marks(),
            *self._stack.items(parts, charts=len(beside)),
            *observed.around_table(parts, self._stack.end, observed.REFIT_HINT),
            *residual_table(table, *self._expected),
            Validation(
                f"{numbers}{table.first}:{numbers}{table.last}",
                "Type a group's number.",
                between=(1, len(self._titles)),
            ),
        ]
        self._model.keep(parts)
        self._rival.keep(parts)
        self._keep_names()
        record.name_up_to_date([same_data(table, record, parts.hidden_cells)])
        guard(parts, items)
        record.close(table, self._settings(uncertainties), len(parts.frame.table_widths))
        return Report(Sheet("Groups", (*items, *parts.hidden_cells.items()), self._page(items)), record)

    def _blocks(self) -> Iterator[Block | None]:
        found, titles = self._found, self._titles
        yield together(
            Block(answer.HEAD_ROWS, self._head),
            results.brief_block(self._points, titles, charts.colours(len(titles)), self._asked),
        )
        yield results.tests_block(found)
        yield together(
            sentence_block(
                "Form", found.groups.model.equation(y_name=found.observations.y.name) * bool(found.groups.shared)
            ),
            remarks.notes_block(" ".join(found.groups.notes)),
            sentence_block(observed.SOURCE, " ".join(found.observations.notes)),
        )
        yield self._group_table.block
        yield Block(charts.small_rows(len(titles)), lambda parts, top: self._charts.small(parts, top), wide=True)

    def _head(self, parts: ReportParts, top: int) -> Iterator[Item]:
        texts = results.answer_texts(self._found)
        first, second = (Phrase(parts.record.kept(f"answer {n}", text), text) for n, text in enumerate(texts, 1))
        title = observed.title("Groups", self._found.observations) + f", by {', '.join(self._found.names)}"
        yield from answer.head(parts.frame, title, first, second, self._faults())
        yield parts.struck_when_stale(f"A{top + 1}:A{top + 2}")

    def _faults(self) -> list[Fault]:
        table = self._parts.table
        assert table.scored is not None
        unfitted = self._parts.record.kept("points of groups with no fit", int((~table.scored).sum()))
        faults = [*data_faults(table), FORMULA_LOST, CHANGED, *row_faults(table, "DEF", unfitted), RESULT_LOST]
        if not self._found.request.versus:  # Refit keeps to the one curve that the sheet's formulas have.
            gone = "One curve can no longer be fitted to all the groups, so its totals mean nothing. Make a new sheet."
            faults.append((f"COUNT({table.area(table.column('I'))})=0", gone))
        return faults + self._charts.faults()

    def _marks(self) -> Iterator[Item]:
        table, points = self._parts.table, self._points
        if table.long:
            return
        at = letter(table.last_column + 1)
        outlying = points.of_each(points.fits, lambda fit: np.isin(np.arange(fit.n), fit.outliers), 0.0)
        marks = [MARK if each else "" for each in outlying]
        self._parts.record.tag_column(at, "mark", marks)
        check_marks(self._parts, at, outlying > 0)
        yield from (
            Cell(f"{at}{table.header}", "mark", SUBHEADER),
            Run(f"{at}{table.first}", table.count, marks, NUMBER),
        )
        condition = f'AND({self._parts.record.up_to_date}=1,${at}{table.first}="{MARK}")'
        yield Highlight(f"A{table.first}:{at}{table.last + 1}", condition, OUTLIER)

    def _keep_names(self) -> None:
        hidden_cells, count = self._parts.hidden_cells, len(self._titles)
        top, (tags, column) = hidden_cells.rows(NAMES, count + 1) + 1, map(hidden_cells.column, (0, 1))
        hidden_cells.add(
            Run(f"{tags}{top}", count, numbered=f"{NAMES} "),
            Run(f"{column}{top}", count, self._titles),
            DefinedName(NAMES, f"{column}{top}:{column}{top + count - 1}"),
        )

    def _spacing_for(self, made: Settings | None) -> Spacing:
        if made:
            return Spacing(made.curve_points, made.logarithmic)
        fits = [ShownFit(fit, "stored", "", "", fit) for fit in self._points.fits[: len(charts.COLOURS)] if fit]
        fits = fits or [ShownFit(fit, "stored", "", "", fit) for fit in self._points.fits if fit][:1]
        return spacing_for(self._parts.table.x[0].values, fits)

    def _page(self, items: Sequence[Item]) -> Page:
        """Only the table of groups goes on to pages at the side, if it must."""
        frame, table = self._parts.frame, self._parts.table
        with_points, wide = table.count <= MOST_PRINTED, len(frame.table_widths) > frame.right
        if with_points and not wide:
            return frame.page(items, self._stack.end, table.header, table.totals)
        top, end = self._stack.under_charts, self._stack.under_charts + self._group_table.block.rows
        right = letter(frame.right)
        areas = [f"A1:{right}{top - 1 if wide else end}"]
        if wide:
            areas += [f"{letter(first)}{top}:{letter(last)}{end}" for first, last in self._group_table.pages(frame)]
        if with_points:
            areas.append(f"A{end + 1}:{letter(max(frame.right, self._table_columns))}{table.totals}")
        elif self._stack.end > end + 1:
            areas.append(f"A{end + 1}:{right}{self._stack.end - 1}")
        return Page(",".join(areas), repeated_row=table.header if with_points else top, scale=LEAST_SCALE)

    def _settings(self, uncertainties: dict[str, str | None]) -> Settings:
        found, observations = self._found, self._found.observations
        return Settings(
            found.request.model,
            [column.name for column in observations.x],
            observations.y.name,
            [column.kind for column in observations.x],
            uncertainties,
            options_to_keep(found.request),
            None if self._moved else 0.0,
            found.request.versus or self._rival.name,
            curve_points=self._spacing.points if self._spacing else 0,
            logarithmic=bool(self._spacing and self._spacing.logarithmic),
            long=self._parts.table.long,
            groups={
                "names": list(found.names),
                "own rivals": bool(found.request.versus),
                "predict": self._asked.x.tolist(),
                "asked": list(self._asked.titles),
                "inverse": self._asked.y.tolist(),
            },
        )


def _titles(labels: Sequence[GroupLabel]) -> list[str]:
    """No two alike, and none empty."""
    titles = [title_of(label) for label in labels]
    counts = Counter(titles)
    return [
        title if title and counts[title] == 1 else f"{title} ({number})".strip()
        for number, title in enumerate(titles, 1)
    ]


def _titles_of_questions(observations: Observations, x: np.ndarray, y: np.ndarray) -> list[str]:
    def text(value: object) -> str:
        return f"{value:g}" if isinstance(value, float) else str(value)

    points = (", ".join(map(text, as_given(point, observations.x))) for point in x.tolist())
    return [*(f"y at {point}" for point in points), *(f"x for {value:g}" for value in y)]


def _placed(observations: Observations, where: str) -> Observations:
    """The table is in another order than the source, so a note must say whose row it means."""
    return replace(observations, place=lambda index: f"{observations.place(index)} of {where}")
