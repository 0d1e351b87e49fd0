"""Results as text for a person to read."""

import math
from collections.abc import Iterable, Sequence
from itertools import zip_longest
from pathlib import Path

from lsqsheet.analysis import results
from lsqsheet.analysis.fits import Analysis, Comparison
from lsqsheet.analysis.results import Result
from lsqsheet.analysis.statistics import POINT_STATISTICS
from lsqsheet.cli.records import Answers
from lsqsheet.cli.terminal import say
from lsqsheet.reading.observations import Observations, variable_names

_ROWS_SHOWN = 30


def show_fit(analysis: Analysis, answers: Answers, diagnostics: bool, output: Path | None) -> None:
    fit, observations = analysis.fit, analysis.observations
    say(fit.equation, bold=True)
    say(_columns_used(observations))
    if fit.terms:
        terms = results.term_rows(fit)
        if len(observations.x) > 1 and fit.vif:
            terms = [[*row, fit.vif.get(str(row[0]), "") if place else "VIF"] for place, row in enumerate(terms)]
        _table(terms)
    statistics = [row for row in results.statistic_rows(fit) if _text(row[1])]
    half = (len(statistics) + 1) // 2
    for start in (0, half):
        _table(list(zip(*statistics[start : start + half], strict=True)), labelled=False)
    if further := results.further_rows(fit):
        _table(list(zip(*further, strict=True)), labelled=False)
    if fit.anova:
        _table(results.anova_rows(fit))
    _residual_table(analysis)
    if diagnostics:
        _point_table(analysis)

    whose = "the mean" if answers.mean else "one new reading"
    limits = results.limit_labels(fit.level)
    x, y = observations.x, observations.y
    if answers.predictions:
        rows = [
            [*map(results.shown, each["x"] if len(x) > 1 else [each["x"]], x), each["y"], each["lower"], each["upper"]]
            for each in answers.predictions
        ]
        title = f"Predictions, with limits for {whose}"
        _table([[*(column.name for column in x), y.name, *limits], *rows], title, labelled=False)
    if answers.inverses:
        rows = [
            [each["y"], *(results.shown(each[key], x[0]) for key in ("x", "lower", "upper"))]
            for each in answers.inverses
        ]
        if not answers.mean and fit.job.readings > 1:
            whose = f"the mean of {fit.job.readings} readings"
        _table([[y.name, x[0].name, *limits], *rows], f"x for each y, with limits for {whose}", labelled=False)
    _ending(answers.notes, output)


def show_comparison(comparison: Comparison, output: Path | None) -> None:
    rows = results.comparison_rows(comparison)
    say(f"Best: {comparison.fits[0].model.name}, {comparison.fits[0].equation}", bold=True)
    say(_columns_used(comparison.observations))
    _table([[row[0], *row[2:]] for row in rows], digits=5)
    say()
    for fit in comparison.fits:
        say(f"{fit.model.name}: {fit.equation}")
    _ending(comparison.notes, output)


def _columns_used(observations: Observations) -> str:
    names = ", ".join(variable_names(observations.x))
    return f"x: {names}   y: {observations.y.name}   {len(observations.y.values):,} points"


def _residual_table(analysis: Analysis) -> None:
    headers, *rows, totals = results.residual_rows(analysis, _ROWS_SHOWN)
    x = analysis.observations.x
    for place, column in enumerate(x, 1):
        for row in rows:
            row[place] = results.shown(float(row[place]), column)
        totals[place] = totals[place] if column.kind == "number" else ""
    first = len(x) + 2
    headers[first : first + 6] = ["expected", "residual", "squared", "versus", "residual", "squared"]
    for place in (first + 1, first + 4):  # Residuals that cancel leave only rounding.
        for row in (*rows, totals):
            row[place] = 0 if abs(float(row[place])) < 1e-12 * abs(float(row[first - 1])) else row[place]
    if analysis.fit.n > len(rows):
        rows.append([f"… {analysis.fit.n - len(rows):,} more"])
    squares = "" if analysis.fit.weights is None else "; each square is times its weight"
    title = f"Residuals, versus {analysis.versus.equation}{squares}"
    _table([headers, *rows, totals], title, digits=6)


def _point_table(analysis: Analysis) -> None:
    columns = [statistic(analysis.fit).tolist() for statistic in POINT_STATISTICS.values()]
    rows = ([analysis.name_of_point(index), *values] for index, values in enumerate(zip(*columns, strict=True)))
    _table([["in the source", "leverage", "studentized", "Cook's distance"], *rows], digits=4)


def _ending(notes: Sequence[str], output: Path | None) -> None:
    if notes or output:
        say()
    for note in notes:
        say(f"Note: {note}")
    if output:
        say(f"Wrote {output}")


def _table(rows: Iterable[Sequence[Result]], title: str = "", labelled: bool = True, digits: int = 7) -> None:
    """Columns as wide as their contents: a number is never cut short to suit a narrow window."""
    columns = []
    for place, column in enumerate(zip_longest(*rows, fillvalue="")):
        header, *cells = (_text(cell, digits) for cell in column)
        width = max(map(len, (header, *cells)))
        align = str.ljust if labelled and not place else str.rjust
        columns.append([align(text, width) for text in (header, "─" * width, *cells)])
    say(f"\n{title}" if title else "")
    say("\n".join("  ".join(line).rstrip() for line in zip(*columns, strict=True)))


def _text(value: Result, digits: int = 7) -> str:
    if not isinstance(value, float):
        return str(value)
    if 10**digits <= abs(value) < 1e15:
        return f"{value:.0f}"
    return "" if math.isnan(value) else f"{value + 0.0:.{digits}g}"
