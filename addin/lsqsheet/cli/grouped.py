"""`lsqsheet fit --by`: the fits behind a progress bar, and then their table or their JSON."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

from lsqsheet.analysis import group_results, results
from lsqsheet.analysis.groups import GroupAnalysis, GroupLabel, read_groups, title_of
from lsqsheet.analysis.new_values import variable_names
from lsqsheet.analysis.request import Request
from lsqsheet.arrays import Floats
from lsqsheet.cli import display, records
from lsqsheet.cli.progress import progress_bar
from lsqsheet.cli.records import Answers, JsonObject
from lsqsheet.cli.terminal import say
from lsqsheet.errors import LsqError
from lsqsheet.fitting.groups import fit_groups
from lsqsheet.grid import Grid

_MANY_GROUPS = 50  # Fewer are done before a bar could be read.
_DIGITS = 5  # A row has three figures for every term.


def analyse_with_progress(grid: Grid, request: Request) -> GroupAnalysis:
    """With every group's limits worked out, as they take longer than the fits."""
    if request.versus:
        raise LsqError("--versus compares two models of one curve; leave out --versus or --by.")
    with progress_bar("Fitting the groups", _MANY_GROUPS) as report:
        found = read_groups(grid, request, partial(fit_groups, progress=report))
    with progress_bar("Working out their limits", _MANY_GROUPS) as report:
        for done, label in enumerate(found.labels, 1):
            group_results.group_row(found, label)
            report(done, len(found.labels))
    return found


def group_answers(found: GroupAnalysis, xs: Floats, ys: Floats, mean: bool) -> dict[GroupLabel, Answers]:
    return {label: records.answers(analysis, xs, ys, mean) for label, analysis in found.analyses.items()}


def groups_json(found: GroupAnalysis, answers: dict[GroupLabel, Answers], diagnostics: bool) -> str:
    """A test that would mean nothing is null."""

    def described(label: GroupLabel) -> JsonObject:
        if label in found.refusals:
            return {"group": list(label), "refusal": found.refusals[label]}
        return {"group": list(label), "flag": found.flag(label)} | records.fit_record(
            found.analyses[label], answers[label], diagnostics
        )

    groups = found.groups
    tests: JsonObject = dict.fromkeys(["one_curve", "separate"] if groups.shared else ["one_curve"])
    tests |= {name: records.described_test(test) | {"verdict": test.verdict} for name, test in groups.tests.items()}
    return records.as_json(
        {
            "model": groups.model.name,
            "by": list(found.names),
            "shared": list(groups.shared),
            "rss": groups.rss,
            "df": groups.df,
            "notes": list(found.notes),
            "groups": list(map(described, found.labels)),
            "tests": tests,
        }
    )


def show_groups(
    found: GroupAnalysis, answers: dict[GroupLabel, Answers], diagnostics: bool, output: Path | None
) -> None:
    groups, count = found.groups, len(found.labels)
    y, x = found.observations.y.name, variable_names(found.observations.x)
    is_regression = groups.model.linear and len(found.observations.x) > 1 and groups.model.name == "line"
    say(f"{y} ~ {' + '.join(x)}" if is_regression else groups.model.equation(y_name=y), bold=True)
    shared = f"   shared: {', '.join(groups.shared)}" if groups.shared else ""
    by = f"by: {title_of(found.names)}   {count:,} group{'s' * (count > 1)}"
    say(f"{display.columns_used(found.observations)}   {by}{shared}")
    header, *rows = group_results.group_rows(found)
    ends = results.limit_labels(groups.level)
    header = [next((end for end in ends if str(title).endswith(f" {end}")), title) for title in header]
    order = _reading_order(found, len(header))
    display.table([[row[place] for place in order] for row in (header, *rows)], digits=_DIGITS)
    if tests := group_results.test_rows(found):
        display.table(tests, digits=_DIGITS)
    _show_answers(found, answers)
    for label, analysis in found.analyses.items() if diagnostics else ():
        display.point_table(analysis, title_of(label))
    display.ending([*found.notes, *_notes_on_answers(found, answers)], output)


def _reading_order(found: GroupAnalysis, width: int) -> list[int]:
    """A terminal shows only the first columns, so any flags and the EC50 come straight after the labels."""
    labels, model, flag = len(found.names), found.groups.model, width - 2
    dose = [labels + 3 * model.parameters.index(model.dose) + part for part in range(3)] if model.dose else []
    order = dict.fromkeys([*range(labels), flag, *dose, *range(width)])
    return [place for place in order if place != flag or any(map(found.flag, found.labels))]


def _show_answers(found: GroupAnalysis, answers: dict[GroupLabel, Answers]) -> None:
    """The tables of one fit, with a block of rows for each group."""
    tables = {label: display.answer_tables(found.analyses[label], each) for label, each in answers.items()}
    for title, (header, *_) in next(iter(tables.values())).items():
        rows = [[*label, *row] for label, each in tables.items() for row in each[title][1:]]
        display.table([[*found.names, *header], *rows], title)


def _notes_on_answers(found: GroupAnalysis, answers: dict[GroupLabel, Answers]) -> Iterator[str]:
    """Each once, with the groups that it is about unless that is all of them."""
    about: dict[str, list[str]] = {}
    for label, each in answers.items():
        for note in each.notes[len(set(found.analyses[label].notes)) :]:
            about.setdefault(note, []).append(title_of(label))
    for note, titles in about.items():
        others = f" and {len(titles) - 1:,} more" if len(titles) > 1 else ""
        yield note if len(titles) == len(answers) else f"For {titles[0]}{others}: {note}"
