"""Results as text for a person to read."""

import math
from collections.abc import Iterable, Sequence
from itertools import zip_longest
from pathlib import Path

from lsqsheet.analysis import results
from lsqsheet.analysis.fits import Analysis, Comparison
from lsqsheet.analysis.new_values import variable_names
from lsqsheet.analysis.results import Result, ResultRows
from lsqsheet.analysis.statistics import POINT_STATISTICS
from lsqsheet.cli.records import Answers
from lsqsheet.cli.terminal import say
from lsqsheet.reading.observations import Observations

_ROWS_SHOWN = 30
_ROUNDING = 1e-12  # Of y. Residuals that cancel leave no more than this.
_LONGEST_RULE = 40  # Under the header of a column of sentences.


def show_fit(analysis: Analysis, answers: Answers, diagnostics: bool, output: Path | None) -> None:
    fit, observations = analysis.fit, analysis.observations
    say(fit.equation, bold=True)
    say(columns_used(observations))
    if fit.terms:
        terms = results.term_rows(fit)
        if len(observations.x) > 1 and fit.vif:
            terms = [[*row, fit.vif.get(str(row[0]), "") if place else "VIF"] for place, row in enumerate(terms)]
        table(zip(*(column for column in zip(*terms, strict=True) if any(map(_text, column[1:]))), strict=True))
    statistics = [row for row in results.statistic_rows(fit) if _text(row[1])]
    half = (len(statistics) + 1) // 2
    for start in (0, half):
        table(list(zip(*statistics[start : start + half], strict=True)), labelled=False)
    if further := results.further_rows(fit):
        table(list(zip(*further, strict=True)), labelled=False)
    if fit.anova:
        table(results.anova_rows(fit))
    _residual_table(analysis)
    if diagnostics:
        point_table(analysis)
    for title, rows in answer_tables(analysis, answers).items():
        table(rows, title, labelled=False)
    ending(answers.notes, output)


def answer_tables(analysis: Analysis, answers: Answers) -> dict[str, ResultRows]:
    """The predictions and the values read back, by their titles."""
    fit, observations = analysis.fit, analysis.observations
    tables: dict[str, ResultRows] = {}
    whose = "the mean" if answers.mean else "one new reading"
    limits = results.limit_labels(fit.level)
    x, y = observations.x, observations.y
    if answers.predictions:
        rows: ResultRows = [
            [*results.as_given(each["x"] if len(x) > 1 else [each["x"]], x), each["y"], each["lower"], each["upper"]]
            for each in answers.predictions
        ]
        tables[f"Predictions, with limits for {whose}"] = [[*variable_names(x), y.name, *limits], *rows]
    if answers.inverses:
        rows = [
            [each["y"], *(results.shown(each[key], x[0]) for key in ("x", "lower", "upper"))]
            for each in answers.inverses
        ]
        if not answers.mean and fit.job.readings > 1:
            whose = f"the mean of {fit.job.readings} readings"
        tables[f"x for each y, with limits for {whose}"] = [[y.name, x[0].name, *limits], *rows]
    return tables


def show_comparison(comparison: Comparison, output: Path | None) -> None:
    rows = results.comparison_rows(comparison)
    say(f"Best: {comparison.fits[0].model.name}, {comparison.fits[0].equation}", bold=True)
    say(columns_used(comparison.observations))
    table([[row[0], *row[2:]] for row in rows], digits=5)
    say()
    for fit in comparison.fits:
        say(f"{fit.model.name}: {fit.equation}")
    ending(comparison.notes, output)


def columns_used(observations: Observations) -> str:
    names = ", ".join(variable_names(observations.x))
    if any(column.kind != "number" for column in observations.x):
        names += " (dates and times count in days)"
    return f"x: {names}   y: {observations.y.name}   {len(observations.y.values):,} points"


def _residual_table(analysis: Analysis) -> None:
    headers, *rows, totals = results.residual_rows(analysis, _ROWS_SHOWN)
    x = analysis.observations.x
    first = len(x) + 2
    headers[first : first + 6] = ["expected", "residual", "squared", "versus", "residual", "squared"]
    for place in (first + 1, first + 4):
        for row in (*rows, totals):
            row[place] = 0 if abs(float(row[place])) < _ROUNDING * abs(float(row[first - 1])) else row[place]
    # A point goes by the same name as in the notes, and as skip takes it.
    headers[: len(x) + 1] = ["in the source", *variable_names(x)]
    for index, row in enumerate(rows):
        row[: len(x) + 1] = [analysis.name_of_point(index), *results.as_given(row[1 : len(x) + 1], x)]
    sums = {
        column.category or column: total if column.kind == "number" and not column.category else ""
        for column, total in zip(x, totals[1:], strict=False)
    }
    totals[1 : len(x) + 1] = sums.values()
    if analysis.fit.n > len(rows):
        rows.append([f"… {analysis.fit.n - len(rows):,} more"])
    squares = "" if analysis.fit.weights is None else "; each square is times its weight"
    title = f"Residuals, versus {analysis.versus.equation}{squares}"
    table([headers, *rows, totals], title, digits=6)


def point_table(analysis: Analysis, title: str = "") -> None:
    columns = [statistic(analysis.fit).tolist() for statistic in POINT_STATISTICS.values()]
    rows = ([analysis.name_of_point(index), *values] for index, values in enumerate(zip(*columns, strict=True)))
    table([["in the source", "leverage", "studentized", "Cook's distance"], *rows], title, digits=4)


def ending(notes: Sequence[str], output: Path | None) -> None:
    if notes or output:
        say()
    for note in notes:
        say(f"Note: {note}")
    if output:
        say(f"Wrote {output}")


def table(rows: Iterable[Sequence[Result]], title: str = "", labelled: bool = True, digits: int = 7) -> None:
    """Columns as wide as their contents: a number is never cut short to suit a narrow window."""
    columns = []
    for place, column in enumerate(zip_longest(*rows, fillvalue="")):
        header, *cells = (_text(cell, digits) for cell in column)
        width = max(map(len, (header, *cells)))
        is_text = not place or all(isinstance(cell, str) for cell in column)
        align = str.ljust if labelled and is_text else str.rjust
        rule = "─" * (min(width, max(len(header), _LONGEST_RULE)) if is_text else width)
        columns.append([align(text, width) for text in (header, rule, *cells)])
    say(f"\n{title}" if title else "")
    say("\n".join("  ".join(line).rstrip() for line in zip(*columns, strict=True)))


def _text(value: Result, digits: int = 7) -> str:
    if not isinstance(value, float):
        return str(value)
    if 10**digits <= abs(value) < 1e15:
        return f"{value:.0f}"
    return "" if math.isnan(value) else f"{value + 0.0:.{digits}g}"
