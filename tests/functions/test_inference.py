"""Limits, derived values, diagnostics and named values reach cells and the command line alike."""

import subprocess
import sys

import numpy as np
import pandas
import pytest
import statsmodels.api as sm
from pytest import approx
from scipy import stats

import lsqsheet
from lsqsheet.functions import LSQ_COMPARE, LSQ_FIT, LSQ_INVERSE, LSQ_PREDICT, LSQ_STAT, CellError
from tests.support.command import run, run_json
from tests.support.examples import TEXTBOOK, TEXTBOOK_X, TEXTBOOK_Y
from tests.support.methods import method

CARS = [["wt", "hp", "mpg"], [2.6, 110, 21], [2.9, 105, 20.5], [2.3, 93, 22.8], [3.2, 120, 21.4], [3.4, 175, 18.7]]
CARS += [[3.5, 105, 18.1], [3.6, 245, 14.3], [1.8, 66, 32.4]]
REGRESSION = sm.OLS([row[2] for row in CARS[1:]], [[1, *row[:2]] for row in CARS[1:]]).fit()
AT_3_AND_150 = float(REGRESSION.predict([1, 3, 150])[0])


def cells(name):
    data = method(name)["data"]
    return [["x", "y"], *map(list, zip(data["x"], data["y"], strict=True))]


@pytest.fixture
def saved(tmp_path):
    def save(rows):
        (tmp_path / "data.csv").write_text("\n".join(",".join(map(str, row)) for row in rows), encoding="utf-8")
        return tmp_path / "data.csv"

    return save


def test_an_open_limit_in_each_interface(saved):
    rows, model = cells("profile_bod"), "A*(1-EXP(-k*x))"
    assert LSQ_STAT("upper k", rows, model, "level", 0.99) is CellError.NA
    assert LSQ_FIT(rows, model, "level", 0.99)[3][4] == "none"
    assert run_json("fit", saved(rows), "--model", model, "--level", 99)["parameters"]["k"]["upper"] is None
    assert "none" in run("fit", saved(rows), "--model", model, "--level", 99).stdout
    assert LSQ_INVERSE(18, rows, model, "limits", True)[0][2] == "none"


def test_a_derived_value_in_each_interface(saved):
    rows, record = cells("half_life"), method("half_life")
    model, (half, _) = record["model"], record["expected"]["derived"]
    wanted = approx([half["value"], half["se"], *record["expected"]["half_life_profile_95"]], rel=1e-6)
    prefixes = "", "se ", "lower ", "upper "
    assert [LSQ_STAT(f"{prefix}LN(2)/k", rows, model) for prefix in prefixes] == wanted
    assert [LSQ_STAT(f"{prefix}half", rows, model, "derive", "half = LN(2)/k") for prefix in prefixes] == wanted
    assert LSQ_FIT(rows, model, "derive", [["half", "LN(2)/k"], ["twice", "2*half"]])[5][1:5] == wanted
    derived = run_json("fit", saved(rows), "--model", model, "--derive", "half=LN(2)/k", "--derive", "a+c")["derived"]
    assert list(derived) == ["half", "a+c"] and list(derived["half"].values()) == wanted


def test_a_formula_is_never_taken_for_a_name_that_it_resembles():
    model = "a*x + p"
    a, p = (LSQ_STAT(name, TEXTBOOK, model) for name in "ap")
    found = [LSQ_STAT(name, TEXTBOOK, model) for name in ("-a", "p - a", "p-a", "a-p", "a^2", "(a)")]
    assert found == approx([-a, p - a, p - a, a - p, a * a, a])
    assert [LSQ_STAT(name, TEXTBOOK, model) for name in ("2", "q", "se q", "")] == [CellError.NAME] * 4


def test_chi_squared_and_r_in_each_interface(saved):
    chi2 = 15.0642655367 / 4
    wanted = approx([chi2, chi2 / 3, stats.chi2.sf(chi2, 3), stats.pearsonr(TEXTBOOK_X, TEXTBOOK_Y)[0]])
    assert [
        LSQ_STAT(name, TEXTBOOK, "line", "sigma", "2.0") for name in ("chi2", "reduced chi2", "chi2 p", "r")
    ] == wanted
    record = run_json("fit", saved(TEXTBOOK), "--sigma", "2.0")
    assert [record[key] for key in ("chi_squared", "reduced_chi_squared", "chi_squared_p", "r")] == wanted
    beside = {row[3]: row[4] for row in LSQ_FIT(TEXTBOOK, "line", "sigma", "2.0")}
    assert [beside[label] for label in ("χ²", "reduced χ²", "p of χ²", "r")] == wanted
    assert LSQ_STAT("chi2", TEXTBOOK) is CellError.NA


def test_lack_of_fit_and_detection_limits(saved):
    rows, expected = cells("lack_of_fit_line"), method("lack_of_fit_line")["expected"]
    assert LSQ_STAT("lack of fit p", rows) == approx(expected["p"])
    wanted = {"f": expected["F"], "df1": 4, "df2": 24, "p": expected["p"]}
    assert run_json("fit", saved(rows))["lack_of_fit"] == approx(wanted)
    assert LSQ_STAT("lod", cells("din32645")) == approx(method("din32645")["expected"]["ich_lod_3.3"])


def test_diagnostics_in_each_interface(saved):
    theirs = REGRESSION.get_influence()
    wanted = [theirs.hat_matrix_diag, theirs.resid_studentized_external, theirs.cooks_distance[0]]
    record = run_json("fit", saved(CARS), "--diagnostics")
    for name, values in zip(("leverage", "studentized", "cooks distance"), wanted, strict=True):
        assert np.ravel(LSQ_STAT(name, CARS)) == approx(values) == record[name.replace(" ", "_")]
    inflation = 1 / (1 - np.corrcoef(np.array(CARS[1:]).T)[0, 1] ** 2)
    assert LSQ_STAT("vif wt", CARS) == approx(inflation) == record["parameters"]["hp"]["vif"]
    assert "Cook's distance" in run("fit", saved(CARS), "--diagnostics").stdout


def test_an_outlier_is_named_by_its_row_and_label_and_adds_no_row_to_the_spill():
    rows = [["Sample", "x", "y"], *([f"S{x}", x, 2 * x + (-1) ** x / 5] for x in range(1, 13))]
    height = len(LSQ_FIT(rows))
    rows[7][2] += 5
    spill = LSQ_FIT(rows)
    assert len(spill) == height and "outlier in row 8 (S7)" in spill[4][6] and len(spill[0]) == 7


def test_an_ec50_beyond_the_doses_in_a_cell():
    rows = [[x, 100 * x / (5 + x) + (-1) ** place / 100] for place, x in enumerate(np.geomspace(0.01, 2, 9).tolist())]
    assert LSQ_STAT("ec50", rows, "4pl") == LSQ_FIT(rows, "4pl")[4][1] == "> 2"
    assert LSQ_STAT("estimate ec50", rows, "4pl") == approx(5, rel=0.05)


def test_compare_has_one_r_squared(saved):
    total = np.var(TEXTBOOK_Y) * 5
    for row in LSQ_COMPARE(TEXTBOOK, "line; origin")[1:3]:
        assert row[6] == approx(1 - row[2] / total)
    for record in run_json("compare", saved(TEXTBOOK), "--model", "line; origin"):
        assert record["r_squared"] == approx(1 - record["rss"] / total)


@pytest.mark.parametrize("typed", ["3,150", "wt=3, hp=150", "HP = 150; WT = 3,0", "x2=150,x1=3"])
def test_new_values_by_name_on_the_command_line(typed, saved):
    assert run_json("fit", saved(CARS), "--predict", typed)["predictions"][0]["y"] == approx(AT_3_AND_150)


@pytest.mark.parametrize("typed", ["wt=3", "wt=3, wt=4", "wt=3, hp=150, cyl=4", "wt=3, 150", "3"])
def test_new_values_that_do_not_name_each_predictor_once(typed, saved):
    result = run("fit", saved(CARS), "--predict", typed)
    assert result.exit_code == 2 and "wt and hp" in result.stderr


def test_new_values_by_name_in_a_cell_and_in_python():
    assert LSQ_PREDICT("hp=150, wt=3", CARS) == [[approx(AT_3_AND_150)]]
    assert LSQ_PREDICT([["car", "hp", "wt"], ["mine", 150, 3]], CARS) == [[""], [approx(AT_3_AND_150)]]
    frame = pandas.DataFrame(CARS[1:], columns=CARS[0])
    fit = lsqsheet.fit(frame[["wt", "hp"]], frame["mpg"])
    assert (
        fit.predict(pandas.DataFrame({"hp": [150], "wt": [3]}))
        == approx([AT_3_AND_150])
        == fit.predict({"hp": 150, "wt": 3})
    )
    with pytest.raises(lsqsheet.LsqError, match="no column wt"):
        fit.predict(pandas.DataFrame({"hp": [150], "weight": [3]}))


def test_pandas_dates_and_gaps_in_python():
    days = pandas.date_range("2024-01-01", periods=5).astype("datetime64[ns]")
    for x in (days, days.to_numpy(), pandas.Series(days), pandas.DataFrame({"day": days}), days - days[0]):
        assert lsqsheet.fit(x, [1, 3, 5, 7, 9]).parameters["slope"] == approx(2)
    with pytest.raises(lsqsheet.LsqError):
        lsqsheet.fit([1, 2, 3, 4], pandas.Series([1, pandas.NA, 3, 4], dtype="Float64"))


@pytest.mark.parametrize("flag", [("--sigma", "0.5"), ("--model", "line"), ("--level", "0.9")])
def test_a_flag_given_twice_is_refused(flag, saved):
    result = run("fit", saved(TEXTBOOK), *flag, *flag)
    assert result.exit_code == 2 and "twice" in result.stderr


def test_control_characters_in_a_header_do_not_reach_the_terminal(saved):
    path = saved([["a\x1b[2Jb\x9b", "c\x07\u202e"], *TEXTBOOK])
    for arguments in (["fit", path], ["compare", path], ["fit", path, "--x", "zzz"]):
        result = run(*arguments, color=True)
        assert not {"\x9b", "\x07", "\u202e"} & set(result.output) and "\x1b[2J" not in result.output


@pytest.mark.skipif(sys.platform != "linux", reason="needs /dev/full")
def test_a_full_disk_under_standard_output_gets_a_sentence(saved):
    with open("/dev/full", "w") as full:  # noqa: PTH123
        command = [sys.executable, "-m", "lsqsheet", "fit", saved(TEXTBOOK)]
        result = subprocess.run(command, stdout=full, stderr=subprocess.PIPE, text=True)
    assert result.returncode == 2 and result.stderr.count("\n") == 1 and "could not be printed" in result.stderr


@pytest.mark.filterwarnings("error")
def test_pandas_rows_are_never_paired_by_place_against_their_labels():
    frame = pandas.DataFrame(CARS[1:], columns=CARS[0])
    fit = lsqsheet.fit(frame[["wt", "hp"]], frame["mpg"])
    assert fit.predict(pandas.Series({"hp": 150, "wt": 3})) == approx([AT_3_AND_150])
    with pytest.raises(lsqsheet.LsqError, match="different orders"):
        lsqsheet.fit(frame["wt"], frame["mpg"].sort_values())
    hours = pandas.Series(pandas.date_range("2024-03-31", periods=5, freq="h", tz="Europe/Berlin"))
    assert lsqsheet.fit(hours, range(5)).parameters["slope"] == approx(24)


def test_a_5pl_s_halfway_dose_beyond_the_doses_is_no_plain_number():
    doses = np.geomspace(0.01, 10, 12)
    responses = 100 / (1 + (doses / 3) ** 1.5) ** 0.3 + 0.05 * np.cos(2.0 * np.arange(12))  # Half-way at 13.
    rows = [["Drug", "Dose", "Response"], *(["A", *point] for point in zip(doses, responses, strict=True))]
    arguments = rows, "5pl", "fixed", "bottom=0"
    assert LSQ_STAT("ec50", *arguments) == pytest.approx(3, rel=0.1)
    assert LSQ_STAT("halfway_dose", *arguments) == "> 10"
    assert LSQ_STAT("estimate halfway_dose", *arguments) == pytest.approx(13, rel=0.1)
    assert "halfway_dose is beyond the doses tested" in LSQ_STAT("notes", *arguments)
    assert LSQ_STAT("flag", *arguments, "by", "Drug") == [["beyond doses"]]
