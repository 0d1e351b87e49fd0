"""Where the Calibration sheet's parts go: the summary and the chart, then the standards, then the unknowns.

Python fits the curve and its numbers are stored, whatever the model. Refit stores them anew.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from lsqsheet.analysis.fits import Analysis
from lsqsheet.analysis.plates import Unknown
from lsqsheet.errors import LsqError
from lsqsheet.sheets.addresses import letter
from lsqsheet.sheets.calibration.band import Band
from lsqsheet.sheets.calibration.detection import detection_block
from lsqsheet.sheets.calibration.read_back import CurveReader, LineReader
from lsqsheet.sheets.calibration.standards import standards_table, tolerance_row
from lsqsheet.sheets.calibration.unknowns import COLUMNS, Unknowns
from lsqsheet.sheets.description import Chart, Item, Page, Sheet
from lsqsheet.sheets.pieces.hidden import HiddenCells
from lsqsheet.sheets.pieces.line import moments
from lsqsheet.sheets.pieces.sentences import Phrase, quoted
from lsqsheet.sheets.reports import observed
from lsqsheet.sheets.reports.blocks import Block, ReportParts, Stack, sentence_block, together
from lsqsheet.sheets.reports.charts.bands import confidence_band
from lsqsheet.sheets.reports.charts.curves import Spacing, across_data, spacing_for
from lsqsheet.sheets.reports.charts.figures import Figures, model_lines
from lsqsheet.sheets.reports.overtyping import FORMULA_LOST, RESULT_LOST, guard
from lsqsheet.sheets.reports.record import Record, Report, Settings, options_to_keep, same_data
from lsqsheet.sheets.reports.shown import shown_fit
from lsqsheet.sheets.reports.status import CHANGED, OLD_FIT, chart_faults, data_faults, row_faults
from lsqsheet.sheets.reports.summary import answer, remarks, terms
from lsqsheet.sheets.reports.weights import keep_weights

TAG = "calibration"  # Refit tells this sheet from a residual table by a hidden cell with this tag.
MOST_STANDARDS = 1000
CONCENTRATION_WIDTH, CHECK_WIDTH = 14, 19


class CalibrationLayout:
    """Refit gives the `spacing` that a sheet has."""

    def __init__(self, analysis: Analysis, unknowns: Sequence[Unknown] = (), spacing: Spacing | None = None) -> None:
        _check(analysis)
        self._analysis, observations = analysis, analysis.observations
        self._model = model = shown_fit(analysis.fit, "stored", "The curve", "p_")
        self._stack = Stack(self._blocks())
        table = observed.table_of(observations, model, self._stack.end + 2)
        table = replace(table, x=(replace(table.x[0], totalled=False),))
        self._unknowns = Unknowns(table.totals + 2, unknowns)
        more = [observed.WEIGHT_WIDTH, CHECK_WIDTH][max(0, table.last_column + 2 - COLUMNS) :]
        frame = observed.frame_of(table, [*model.labels, "Quantification (LOQ)"], more)
        widths = frame.table_widths
        frame = replace(frame, table_widths=(*widths[:6], CONCENTRATION_WIDTH, *widths[7:]))
        hidden_cells = HiddenCells(frame.first_hidden, self._unknowns.bottom + 1)
        self._parts = ReportParts(table, frame, hidden_cells, Record(hidden_cells), moments(table, hidden_cells))
        self._grid = across_data(table, hidden_cells, spacing or spacing_for(table.x[0].values, [model]))
        self._equation = answer.rounded_equation(self._parts, model)

    @np.errstate(all="ignore")
    def report(self) -> Report:
        parts, model, unknowns = self._parts, self._model, self._unknowns
        table, record = parts.table, parts.record
        uncertainties = keep_weights(table, self._analysis.observations, record)
        record.kept(TAG, 1)
        record.name_up_to_date([same_data(table, record, parts.hidden_cells), *terms.estimates_intact(parts, model)])
        band = Band(parts, model)
        reader = LineReader(parts, band) if model.fit.line else CurveReader(parts, band)
        hint = f"The unknowns are below, from row {unknowns.first}. After changing a standard, press Refit."
        items = [
            *standards_table(parts, model, reader),
            *unknowns.items(parts, band, reader),
            *self._stack.items(parts, charts=1),
            *observed.around_table(parts, self._stack.end, hint),
            *parts.frame.placed([self._chart()]),
        ]
        guard(parts, items)
        record.close(table, self._settings(uncertainties), len(parts.frame.table_widths))
        right = letter(parts.frame.right)
        page = Page(f"A1:{right}{table.totals},A{unknowns.top}:{right}{unknowns.last_printed}")
        return Report(Sheet("Calibration", (*items, *parts.hidden_cells.items()), page), record)

    def _blocks(self) -> Iterator[Block | None]:
        analysis = self._analysis
        name_of_point = partial(observed.name_of_point, analysis.observations)
        yield together(Block(answer.HEAD_ROWS, self._head), terms.terms_block(self._model))
        yield together(detection_block(analysis.fit), Block(1, tolerance_row))
        yield together(
            remarks.notes_block(" ".join(note.worded(name_of_point) for note in analysis.fit.findings)),
            sentence_block(observed.SOURCE, " ".join(analysis.observations.notes)),
        )

    def _head(self, parts: ReportParts, top: int) -> Iterator[Item]:
        table, fit = parts.table, self._model.fit
        faults = [*data_faults(table), FORMULA_LOST, *row_faults(table, "DEF"), CHANGED, RESULT_LOST]
        faults += self._unknowns.faults()
        text = f"{fit.n} standards from {fit.x.min():.4g} to {fit.x.max():.4g},   R² = {fit.r_squared:.5f}"
        title = observed.title("Calibration", self._analysis.observations)
        extent = Phrase(parts.record.kept("extent", text), text)
        yield from answer.head(
            parts.frame, title, self._equation, extent, faults + chart_faults(table, parts.hidden_cells)
        )
        yield parts.struck_when_stale("A2:A3")

    def _chart(self) -> Chart:
        parts, model, grid = self._parts, self._model, self._grid
        curve = grid.curve(model)
        legend = self._equation.when("up_to_date=1", True, quoted(OLD_FIT))
        (line,) = model_lines([model], grid, [curve.area])
        line = replace(line, name=legend.text, name_cell=parts.hidden_cells.cell("legend", legend.text, legend.formula))
        return Figures(parts, [(model, "E")], grid).main([line, *confidence_band(parts, model, grid, curve)])

    def _settings(self, uncertainties: dict[str, str | None]) -> Settings:
        request, observations, spacing = self._analysis.request, self._analysis.observations, self._grid.spacing
        return Settings(
            request.model,
            [observations.x[0].name],
            observations.y.name,
            ["number"],
            uncertainties,
            options_to_keep(request),
            self._analysis.fit.model.origin,
            curve_points=spacing.points,
            logarithmic=spacing.logarithmic,
        )


def _check(analysis: Analysis) -> None:
    fit, observations = analysis.fit, analysis.observations
    if len(observations.x) > 1 or any(column.kind != "number" for column in (*observations.x, observations.y)):
        raise LsqError("A calibration needs one column of concentrations and their readings; choose those as x and y.")
    if fit.x.min() < 0 or fit.model.name == "4pl-log":
        raise LsqError(
            "A recovery and a dilution need concentrations themselves, not logarithms or negative numbers; "
            "give those as x, with a model such as 4pl."
        )
    if fit.scored or fit.df < 1 or len(np.unique(fit.x)) < 2:
        raise LsqError(
            "A calibration needs a model to fit, at least two concentrations, and more standards than terms; "
            "add standards, or choose another model."
        )
    if fit.n > MOST_STANDARDS:
        raise LsqError(f"A Calibration sheet holds {MOST_STANDARDS:,} standards, not {fit.n:,}; make a residual table.")
