"""The Residuals sheet: the answer and its summary, two charts, and the table in columns B to I."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from lsqsheet.analysis.fits import Analysis
from lsqsheet.fitting import Fit
from lsqsheet.fitting.models.presets import find_preset
from lsqsheet.sheets.description import Chart, Item, Sheet
from lsqsheet.sheets.pieces.residuals import residual_table, verdict
from lsqsheet.sheets.pieces.sentences import Phrase, quoted
from lsqsheet.sheets.render.limits import check_sheet
from lsqsheet.sheets.reports import diagnostics, observed
from lsqsheet.sheets.reports.blocks import Block, ReportParts, Stack, sentence_block, together
from lsqsheet.sheets.reports.charts.bands import confidence_band, forecast
from lsqsheet.sheets.reports.charts.curves import Spacing, across_data, spacing_for
from lsqsheet.sheets.reports.charts.figures import Figures, model_lines
from lsqsheet.sheets.reports.overtyping import FORMULA_LOST, RESULT_LOST, guard
from lsqsheet.sheets.reports.record import Report, Settings, options_to_keep, same_data
from lsqsheet.sheets.reports.shown import ShownFit, shown_fits
from lsqsheet.sheets.reports.status import CHANGED, OLD_FIT, TOO_FEW, Fault, chart_faults, data_faults, row_faults
from lsqsheet.sheets.reports.summary import answer, remarks, terms
from lsqsheet.sheets.reports.summary.predictions import predictions_items, questions
from lsqsheet.sheets.reports.summary.results import answer_lines
from lsqsheet.sheets.reports.summary.statistics import anova_block, statistics_block
from lsqsheet.sheets.reports.weights import keep_weights

NewPoints = Sequence[object] | np.ndarray
Numbers = Sequence[float] | np.ndarray

FEW_POINTS = 40  # With no more, two models' residuals can be told apart on one chart.


def residuals_sheet(analysis: Analysis, *, predict: NewPoints = (), inverse: Numbers = ()) -> Sheet:
    sheet = ResidualsLayout(analysis, analysis.versus, predict, inverse).report().sheet
    check_sheet(sheet)
    return sheet


class ResidualsLayout:
    """Stacking the blocks places the table, and then all is drawn. Refit gives the settings it was `made` with."""

    def __init__(
        self, analysis: Analysis, rival: Fit, predict: NewPoints, inverse: Numbers, made: Settings | None = None
    ) -> None:
        self._analysis, observations = analysis, analysis.observations
        self._both = self._model, self._versus = shown_fits(analysis.fit, rival)
        self._asked = questions(analysis, self._model.fit, predict, inverse)
        self._read_off = Block(self._asked.rows, self._predictions, wide=len(observations.x) > 1)
        self._stack = Stack(self._blocks())
        table = observed.table_of(observations, self._model, self._stack.end + 2)
        table = replace(table, long=made.long) if made else table
        labels = [*self._model.labels, *(term.name for term in self._model.derived)]
        summary = 7 + terms.has_vif(self._model)
        frame = observed.frame_of(table, labels, diagnostics.widths(table, self._model), summary)
        self._parts = parts = observed.parts_of(table, frame)
        self._uncertainties = keep_weights(table, observations, parts.record)
        self._diagnostics = diagnostics.Diagnostics(parts, self._model)
        self._hashed = self._diagnostics.stored if made is None or made.studentized else []
        self._grid = self._curve = None
        if len(table.x) == 1:
            spacing = (
                Spacing(made.curve_points, made.logarithmic) if made else spacing_for(table.x[0].values, self._drawn)
            )
            self._grid = across_data(table, parts.hidden_cells, spacing)
            self._curve = self._grid.curve(self._model)
        self._names = answer.variables(parts, analysis.fit)
        self._equation = answer.rounded_equation(parts, self._model)

    def report(self) -> Report:
        parts, table, record = self._parts, self._parts.table, self._parts.record
        intact = [check for shown in self._both for check in terms.estimates_intact(parts, shown)]
        record.name_up_to_date([same_data(table, record, parts.hidden_cells, self._hashed), *intact])
        items = [
            *self._stack.items(parts, charts=2),
            *observed.around_table(parts, self._stack.end, self._hint()),
            *residual_table(table, self._model.expected(table), self._versus.expected(table)),
            *self._diagnostics.items(),
            *parts.frame.placed(self._charts()),
        ]
        guard(parts, items)
        record.close(table, self._settings(), len(parts.frame.table_widths))
        page = parts.frame.page(items, self._stack.under_charts, table.header, table.totals)
        return Report(Sheet("Residuals", (*items, *parts.hidden_cells.items()), page), record)

    def _blocks(self) -> Iterator[Block | None]:
        analysis, model, versus = self._analysis, self._model, self._versus
        findings = () if model.kind == "typed" else analysis.fit.findings
        notes = " ".join(note.worded(partial(observed.name_of_point, analysis.observations)) for note in findings)
        yield together(Block(answer.HEAD_ROWS, self._head), terms.terms_block(model))
        yield together(
            sentence_block("Form", self._form()),
            self._equation_block("In full", model) if not model.fit.scored else None,
            remarks.notes_block(notes, shown=bool(notes) or model.goes_stale),
            sentence_block(observed.SOURCE, " ".join(analysis.observations.notes)),
        )
        rival = together(
            terms.rival_block(versus),
            self._equation_block("Its equation" if versus.estimates else versus.title, versus),
            remarks.verdict_block(model, versus),
        )
        yield from (rival, self._read_off) if versus in self._drawn else (self._read_off, rival)
        yield statistics_block(model, versus)
        if model.fit.anova:
            yield anova_block(model, model.fit.anova)

    @property
    def _drawn(self) -> tuple[ShownFit, ...]:
        """The rival is drawn if it was asked for, or if this is the textbook's exercise: a plain straight line."""
        analysis, fit = self._analysis, self._model.fit
        plain = self._model.line is not None and fit.weights is None and analysis.observations.x[0].kind == "number"
        plain = plain and not self._model.derived
        return self._both if analysis.request.versus or plain else (self._model,)

    def _head(self, parts: ReportParts, top: int) -> Iterator[Item]:
        if self._model.fit.scored:  # The question was which of two proposals is better.
            table = parts.table
            lines = self._equation, verdict(table, self._model.expected(table), self._versus.expected(table))
        else:
            lines = answer_lines(parts, top + answer.HEAD_ROWS, self._model, self._equation)
        title = observed.title("Residuals", self._analysis.observations)
        yield from answer.head(parts.frame, title, *lines, self._faults())
        if self._model.goes_stale:
            yield parts.struck_when_stale("A2:A3")

    def _equation_block(self, label: str, shown: ShownFit) -> Block:
        return Block(1, lambda parts, row: remarks.equation_row(parts, row, label, shown, self._names))

    def _predictions(self, parts: ReportParts, top: int) -> Iterator[Item]:
        curve = (self._grid.x, self._curve) if self._grid and self._curve else None
        return predictions_items(parts, top, self._model, self._asked, curve)

    def _charts(self) -> list[Chart]:
        parts, model, grid, curve = self._parts, self._model, self._grid, self._curve
        both = self._versus in self._drawn and self._versus.kind == "typed" and parts.table.count <= FEW_POINTS
        figures = Figures(parts, [(model, "E"), (self._versus, "H")][: 1 + both], grid, reach=self._asked.x[:, 0])
        outliers = (self._diagnostics.outlier, self._diagnostics.is_outlier) if self._diagnostics.outlier else None
        if grid is None or curve is None:
            return [figures.main([figures.diagonal()], outliers), figures.residuals()]
        areas = [curve.area, *(grid.curve(shown).area for shown in self._drawn[1:])]
        own, *lines = model_lines(self._drawn, grid, areas)
        if lines and model.fit.scored and self._versus.kind == "typed":
            text = self._versus.live_equation(self._names.x, self._names.y)
            lines = [
                replace(lines[0], name=text.text, name_cell=parts.hidden_cells.cell("legend", text.text, text.formula))
            ]
        legend = self._legend()
        lines.insert(0, replace(own, name=legend.text, name_cell=legend.formula))
        lines += () if model.fit.scored else confidence_band(parts, model, grid, curve)
        lines += forecast(parts, model, grid, self._stack.tops[self._read_off], self._asked.x[:, 0], self._asked.mean)
        return [figures.main(lines, outliers), figures.residuals()]

    def _legend(self) -> Phrase:
        if not self._model.goes_stale:
            return self._equation
        text = self._equation.when("up_to_date=1", True, quoted(OLD_FIT))
        return Phrase(self._parts.hidden_cells.cell("legend", text.text, text.formula), text.text)

    def _form(self) -> str:
        """The model in letters, to show which term is which. A multiple regression's are named after their columns."""
        model = self._model.fit.model
        preset = find_preset(model.name) is not None
        if self._model.kind != "stored" or not self._model.estimates or (preset and len(model.predictors) > 1):
            return ""
        return model.equation(y_name=self._model.fit.y_name) + f"   ({model.name})" * preset

    def _hint(self) -> str:
        return observed.REFIT_HINT if any(shown.goes_stale for shown in self._both) else observed.LIVE_HINT

    def _faults(self) -> list[Fault]:
        table = self._parts.table
        faults = [*data_faults(table), FORMULA_LOST]
        for shown in self._both:
            if shown.kind != "stored":
                sentence = "Type both a slope and an intercept." if shown.kind == "typed" else TOO_FEW
                faults.append((f"COUNT({','.join(shown.names.values())})<{len(shown.names)}", sentence))
        faults += row_faults(table, "DEFGHI")
        faults += [CHANGED] * any(shown.goes_stale for shown in self._both)
        return [*faults, RESULT_LOST, *chart_faults(table, self._parts.hidden_cells)]

    def _settings(self) -> Settings:
        request, observations = self._analysis.request, self._analysis.observations
        return Settings(
            request.model,
            [column.name for column in observations.x],
            observations.y.name,
            [column.kind for column in observations.x],
            self._uncertainties,
            options_to_keep(request),
            self._analysis.fit.model.origin,
            self._versus.fit.model.name,
            self._versus.fit.model.origin,
            self._grid.spacing.points if self._grid else 0,
            bool(self._grid and self._grid.spacing.logarithmic),
            long=self._parts.table.long,
        )
