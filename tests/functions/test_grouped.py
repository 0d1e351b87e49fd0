"""The worksheet functions with `by`."""

import re

import numpy as np
import pytest
from pytest import approx

from lsqsheet.functions import LSQ_COMPARE, LSQ_FIT, LSQ_INVERSE, LSQ_PREDICT, LSQ_STAT, LSQ_TABLE, cache, grouped
from lsqsheet.grid import CellError
from tests.support.methods import method

HEADERS = ["dose", "y", "drug"]
A = [[1, 3.1, "A"], [2, 4.9, "A"], [3, 7.2, "A"], [4, 8.8, "A"]]
B = [[1, 2.0, "B"], [2, 2.4, "B"], [3, 3.1, "B"], [5, 4.0, "B"]]
TABLE = [HEADERS, *B[:2], [2, 5.0, "lone"], *A, *B[2:]]
BY = "by", "drug"


def alone(rows):
    return [HEADERS[:2], *(row[:2] for row in rows)]


def test_the_fit_is_a_header_a_row_for_each_group_the_tests_and_notes():
    rows = LSQ_FIT(TABLE, "line", *BY, "derive", "root = -intercept/slope")
    names = [f"{name}{end}" for name in ("slope", "intercept", "root") for end in ("", " lower 95%", " upper 95%")]
    assert rows[0] == ["drug", *names, "n", "R²", "flag", "note"]
    assert [row[0] for row in rows[1:7]] == ["B", "lone", "A", "test", "one line for all", "one slope for all"]
    wanted = [f"{end} {name}" for name in ("slope", "intercept", "-intercept/slope") for end in ("", "lower", "upper")]
    assert rows[3][1:12] == approx([LSQ_STAT(name, alone(A)) for name in (*wanted, "n", "r2")])
    assert rows[2][1:13] == [""] * 9 + [1, "", "not fitted"] and "only 1 point" in rows[2][13]
    assert rows[6][5].startswith("The slopes differ") and rows[7][0].startswith("1 of 3 groups")
    assert {len(row) for row in rows} == {14}


def test_shared_puromycin():
    record = method("shared_puromycin")
    data, expected = record["data"], record["expected"]
    states = ["treated" if each else "untreated" for each in data["treated"]]
    table = [["conc", "rate", "state"], *map(list, zip(data["x"], data["y"], states, strict=True))]
    arguments = table, "michaelis-menten", "by", "state", "shared", "Km"
    assert [row[1] for row in LSQ_FIT(*arguments)[1:3]] == approx([208.63007050788, 166.60409692078])
    assert np.ravel(LSQ_STAT("se Km", *arguments)) == approx([expected["Km_shared"]["se"]["Km"]] * 2)
    assert LSQ_STAT("separate p", *arguments) == [[approx(expected["Km_shared_vs_separate"]["p"])]]


def test_a_wide_table_is_the_same_as_a_long_one():
    wide = [["dose", "A", "B"], *([a[0], a[1], b[1]] for a, b in zip(A[:3], B, strict=False))]
    assert LSQ_STAT("slope", wide, "line", "by", "columns") == LSQ_STAT("slope", [HEADERS, *A[:3], *B[:3]], "line", *BY)


def test_a_statistic_is_a_column():
    def column(name):
        return LSQ_STAT(name, TABLE, "line", *BY)

    assert column("slope") == [[LSQ_STAT("slope", alone(B))], [CellError.NA], [LSQ_STAT("slope", alone(A))]]
    assert column("group") == [["B"], ["lone"], ["A"]]
    assert "only 1 point" in column("notes")[1][0]
    assert column("nonsense") == [[CellError.NAME]] and column("separate p") == [[CellError.NA]]
    of_b, of_a = (LSQ_STAT("leverage", alone(rows)) for rows in (B, A))
    assert column("leverage") == [*of_b[:2], [CellError.NA], *of_a, *of_b[2:]]


@pytest.mark.parametrize("function", [LSQ_PREDICT, LSQ_INVERSE])
@pytest.mark.parametrize("options", [(), ("limits", True), ("notes", True)])
def test_predictions_have_columns_for_each_group(function, options):
    new = [[3], [None], [40]]
    of_b, of_a = (function(new, alone(rows), "line", *options) for rows in (B, A))
    missing = [[cell] * len(of_a[0]) for cell in (CellError.NA, "", CellError.NA)]
    expected = [b + lone + a for b, lone, a in zip(of_b, missing, of_a, strict=True)]
    assert function(new, TABLE, "line", *BY, *options) == expected
    assert function([[3, None, 40]], TABLE, "line", *BY, *options) == expected


def test_a_header_above_the_new_values_gets_the_groups_titles_beside_it():
    assert LSQ_PREDICT(["dose", 3], TABLE, "line", *BY)[0] == ["B", "lone", "A"]
    assert LSQ_PREDICT(["dose", 3], TABLE, "line", *BY, "limits", True)[0][:4] == [
        "B",
        "lower 95%",
        "upper 95%",
        "lone",
    ]


def test_the_residual_table_sets_each_point_against_its_own_group_s_curves():
    rows = LSQ_TABLE(TABLE, "line", None, *BY)
    of_a, of_b = LSQ_TABLE(alone(A)), LSQ_TABLE(alone(B))
    assert [row[0] for row in rows] == [*(row[2] for row in TABLE), "Totals"]
    assert [row[1:] for row in rows[4:8]] == [row[1:] for row in of_a[1:5]]
    assert rows[3] == ["lone", 2, 5, *[""] * 6]
    assert rows[-1][1:] == approx(np.add(of_a[-1][1:], of_b[-1][1:]))


def test_an_ec50_beyond_the_doses_is_no_plain_number():
    doses, table = np.logspace(-2, 1, 10), [HEADERS]
    for drug, ec50 in (("strong", 0.3), ("weak", 25)):
        ys = 100 / (1 + doses / ec50) + np.random.default_rng(1).normal(0, 0.3, 10)
        table += [[dose, y, drug] for dose, y in zip(doses.tolist(), ys.tolist(), strict=True)]
    rows = LSQ_FIT(table, "dose-response", *BY)
    column = [row[rows[0].index("ec50")] for row in rows[1:3]]
    assert column == [approx(0.3, rel=0.05), "> 10"] and "beyond the doses" in rows[2][-1]
    assert LSQ_STAT("ec50", table, "dose-response", *BY) == [[each] for each in column]


def test_a_screen_s_doubtful_compounds_are_flagged():
    doses, generator, table = np.logspace(-2, 1, 8).repeat(2), np.random.default_rng(3), [HEADERS]
    curves = {"hit": 100 / (1 + doses / 0.3), "weak": 100 / (1 + doses / 25)} | {
        f"inactive {n}": 100 for n in range(12)
    }
    for drug, curve in curves.items():
        ys = curve + generator.normal(0, 0.5, 16)
        table += [[dose, y, drug] for dose, y in zip(doses.tolist(), ys.tolist(), strict=True)]
    flags, ec50s, notes = (LSQ_STAT(name, table, "dose-response", *BY) for name in ("flag", "ec50", "notes"))
    assert flags == [[""], ["beyond doses"], *[["flat"]] * 12]
    assert {each for (each,) in ec50s[2:]} == {"flat", CellError.NA}
    assert all(note.startswith("y shows no clear dependence on x") for (note,) in notes[2:])


def test_a_refusal_names_the_row():
    rows = LSQ_FIT([HEADERS, *A, [0, 1, "B"], *B], "logarithmic", *BY)
    assert "no value at row 6" in rows[2][-1]


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda: LSQ_FIT(alone(A), "line", "shared", "slope"), "add by"),
        (lambda: LSQ_COMPARE(alone(A), "line", "shared", "slope"), "add by"),
        (lambda: LSQ_COMPARE(TABLE, None, *BY), "ranked on one curve"),
        (lambda: LSQ_FIT(TABLE, "poly5", *BY), "No group can be fitted, and for B .* only 4 points"),
        (lambda: LSQ_TABLE(TABLE, "line", "poly5", *BY), "second model cannot be fitted to B"),
    ],
)
def test_what_cannot_be_done_with_groups_is_refused(call, words):
    assert re.search(words, str(call()))


def test_there_is_a_limit_to_the_answers(monkeypatch):
    monkeypatch.setattr(grouped, "MAX_ANSWERS", 6)
    assert len(LSQ_PREDICT([1, 2], TABLE, "line", *BY)) == 2
    assert LSQ_PREDICT([1, 2, 3], TABLE, "line", *BY) == [[CellError.VALUE]]


def test_cells_on_the_same_groups_share_their_fits():
    cache.cached_groups.clear()
    LSQ_FIT(TABLE, "line", *BY), LSQ_STAT("slope", TABLE, "line", *BY), LSQ_PREDICT(3, TABLE, "line", *BY)
    assert len(cache.cached_groups) == 1
    renamed = [[*row[:2], row[2].replace("A", "C")] for row in TABLE]
    assert LSQ_STAT("group", renamed, "line", *BY)[2] == ["C"] and LSQ_FIT(renamed, "line", *BY)[3][1] != ""
    assert LSQ_FIT(TABLE, "line", *BY, "shared", "slope") != LSQ_FIT(TABLE, "line", *BY)
