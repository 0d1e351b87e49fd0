"""`lsqsheet fit --by`."""

import os
import pty
import subprocess
import sys
from contextlib import suppress

import numpy as np
import pytest
from pytest import approx

from tests.support.command import run, run_json
from tests.support.groups import reference_file
from tests.support.methods import method


@pytest.fixture
def puromycin(tmp_path):
    data, path = method("shared_puromycin")["data"], tmp_path / "puromycin.csv"
    states = ["treated" if each else "untreated" for each in data["treated"]]
    lines = [f"{x},{y},{state}" for x, y, state in zip(data["x"], data["y"], states, strict=True)]
    path.write_text("\n".join(["conc,rate,state", *lines]))
    return "fit", path, "--model", "michaelis-menten", "--by", "state"


def test_json(puromycin):
    expected = method("shared_puromycin")["expected"]
    found = run_json(*puromycin, "--shared", "Km", "--predict", "0.5")
    assert (found["model"], found["rss"], found["df"]) == ("michaelis-menten", approx(2240.8914386364), 20)
    assert [group["group"] for group in found["groups"]] == [["treated"], ["untreated"]]
    for name, key in (("one_curve", "all_shared_vs_Km_shared"), ("separate", "Km_shared_vs_separate")):
        assert [found["tests"][name][part] for part in ("f", "df1", "df2", "p")] == approx(list(expected[key].values()))
    treated = found["groups"][0]
    assert treated["parameters"]["Vmax"]["standard_error"] == approx(expected["Km_shared"]["se"]["Vt"])
    assert treated["predictions"][0]["y"] == approx(208.63007050788 * 0.5 / (0.5 + 0.057971832918772))
    assert treated.keys() == {"group", "flag", *run_json(*puromycin[:4], "--x", "conc", "--y", "rate")}
    assert list(run_json(*puromycin)["tests"]) == ["one_curve"]


def test_text(puromycin):
    with puromycin[1].open("a") as table:
        table.write("\n1,1,\x1b[2Jodd")
    text = run(*puromycin, "--predict", "2", "--inverse", "100", "--diagnostics").stdout
    rows = [line.split() for line in text.splitlines()]
    assert text.startswith("rate = Vmax*conc/(Km + conc)") and "3 groups" in text
    assert ["treated", "212.68"] in [row[:2] for row in rows]
    assert ["untreated", "2", "156.5458"] in [row[:3] for row in rows]
    for words in (
        "The curves differ",
        "only 1 point",
        "Extrapolation",
        "x for each y",
        "Cook's distance",
        "1 of 3",
        "not fitted",
        "name it in shared",
    ):
        assert words in text
    assert "\x1b" not in text
    assert run_json(*puromycin)["groups"][2].keys() == {"group", "refusal"}


def test_the_whole_screen_in_one_command():
    labels = "--by", "Cell_line", "--by", "Compound"
    groups = run_json("fit", reference_file("screen.csv"), "--model", "dose-response", *labels)["groups"]
    assert len(groups) == 216 and groups[0]["group"] == ["BT20", "abemaciclib"]
    assert sum("parameters" in group for group in groups) >= 210


def test_by_is_never_ignored(puromycin):
    for arguments in ((*puromycin, "--versus", "line"), ("compare", *puromycin[1:])):
        result = run(*arguments)
        assert result.exit_code and "by" in result.stderr and not result.stdout


def test_a_terminal_gets_a_progress_bar(tmp_path):
    x, groups = np.tile(np.arange(5), 300), np.arange(300).repeat(5)
    lines = (f"g{group},{x},{x * group + x % 2}" for group, x in zip(groups, x, strict=True))
    (tmp_path / "many.csv").write_text("\n".join(["group,x,y", *lines]))
    command = [sys.executable, "-m", "lsqsheet", "fit", tmp_path / "many.csv", "--by", "group"]
    screen, terminal = pty.openpty()
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=terminal, env=os.environ | {"TERM": "xterm"}):
        os.close(terminal)
        shown = b""
        with suppress(OSError):
            while more := os.read(screen, 4096):
                shown += more
    os.close(screen)
    assert b"Fitting the groups" in shown and b"100%" in shown
    assert not subprocess.run(command, capture_output=True, check=True).stderr


def test_a_workbook_gets_the_groups_sheet(puromycin, tmp_path):
    import openpyxl

    assert run(*puromycin, "--shared", "Km", "--predict", "0.5", "-o", tmp_path / "out.xlsx").exit_code == 0
    sheet = openpyxl.load_workbook(tmp_path / "out.xlsx", data_only=True)["Groups"]
    cells = [cell for row in sheet.values for cell in row]
    assert "untreated" in cells and approx(166.60409692078) in cells
