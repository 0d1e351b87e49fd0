"""Grouped results as rows of cells. Saved workbooks point at these by position, so the layout depends on no data."""

import math
from collections.abc import Iterator

import numpy as np

from lsqsheet.analysis.fits import Analysis
from lsqsheet.analysis.groups import GroupAnalysis, GroupLabel, title_of
from lsqsheet.analysis.results import Result, ResultRows, limit_labels, note_rows, residual_rows, shown_limit
from lsqsheet.errors import LsqError


def grouped_fit_rows(found: GroupAnalysis) -> ResultRows:
    return [*group_rows(found), *test_rows(found), *note_rows(found.notes)]


def group_rows(found: GroupAnalysis) -> ResultRows:
    """A header, and for each group its labels, each term with its limits, n, R², any flag, and its note or refusal."""
    ends = limit_labels(found.groups.level)
    terms = [title for name in _term_names(found) for title in (name, *(f"{name} {end}" for end in ends))]
    return [[*found.names, *terms, "n", "R²", "flag", "note"], *(group_row(found, label) for label in found.labels)]


def group_row(found: GroupAnalysis, label: GroupLabel) -> list[Result]:
    figures: list[Result] = [math.nan] * (3 * len(_term_names(found)))
    r_squared = math.nan
    if fit := found.groups.fits.get(label):
        figures, r_squared = [], fit.r_squared
        for term in (*fit.terms, *fit.derived):
            figures += [fit.shown_estimate(term), shown_limit(term.lower), shown_limit(term.upper)]
    return [*label, *figures, len(found.groups.rows[label]), r_squared, found.flag(label), found.note(label)]


def _term_names(found: GroupAnalysis) -> tuple[str, ...]:
    return *found.groups.model.parameters, *found.groups.job.derived


def test_rows(found: GroupAnalysis) -> ResultRows:
    """A header and the tests, if there are any."""
    rows: ResultRows = [
        [test.title, test.f, test.df1, test.df2, test.p, test.verdict] for test in found.groups.tests.values()
    ]
    return [["test", "F", "df1", "df2", "p", "verdict"], *rows] if rows else []


def grouped_residual_rows(found: GroupAnalysis) -> ResultRows:
    """The textbook's table, with the points in the data's order, each with its own group's label and curves."""
    observations, weighted = found.observations, next(iter(found.groups.fits.values())).weights is not None
    observed = [*observations.x, observations.y]
    headers: list[Result] = [title_of(found.names), *(column.name for column in observed)]
    for model in (found.groups.model.name, found.request.versus or _versus_name(found)):
        headers += [f"expected, {model}", "observed − expected", "weight × squared" if weighted else "squared"]
    headers += ["weight"] * weighted
    table = np.full((len(observations.y.values), len(headers) - 1), np.nan)
    table[:, : len(observed)] = np.transpose([column.values for column in observed])
    titles = np.empty(len(table), dtype=object)
    for label in found.labels:
        rows = found.groups.rows[label]
        titles[rows] = title_of(label)
        if analysis := found.analyses.get(label):
            table[rows] = list(_residuals(analysis, label))
    totals = np.nansum(table[~np.isnan(table[:, len(observed)])], axis=0)
    body = ([title, *row] for title, row in zip(titles, table.tolist(), strict=True))
    return [headers, *body, ["Totals", *totals.tolist()]]


def _versus_name(found: GroupAnalysis) -> str:
    return " or ".join(dict.fromkeys(analysis.versus_model for analysis in found.analyses.values()))


def _residuals(analysis: Analysis, label: GroupLabel) -> Iterator[list[Result]]:
    try:
        return (row[1:] for row in residual_rows(analysis)[1:-1])
    except LsqError as refusal:
        raise LsqError(f"The second model cannot be fitted to {title_of(label)[:60]}. {refusal}") from None
