import os
import pty
import subprocess
import sys

import openpyxl
import pytest

from lsqsheet.cli import main
from tests.support.command import run, run_json
from tests.support.examples import PASTA_CURVE
from tests.support.shared import ROOT

TEXTBOOK, PASTA = ROOT / "workbooks/textbook.csv", ROOT / "workbooks/pasta.csv"


def test_fit_prints_the_result_and_writes_a_workbook(tmp_path):
    result = run("fit", TEXTBOOK, "--model", "y=.5x+4.5", "--versus", "x-3", "-o", tmp_path / "out.xlsx")
    lines = [line.split() for line in result.stdout.splitlines()]
    assert ["Totals", "72", "62", "58.5", "3.5", "32.25", "57", "5", "41"] in lines
    assert openpyxl.load_workbook(tmp_path / "out.xlsx").sheetnames[0] == "Residuals"


def test_json_has_the_fixed_form():
    record = run_json("fit", PASTA, "--model", "a*b^x+c", "--predict", "2300 ml", "--inverse", 100, "--inverse", -1)
    assert (record["model"], record["x"], record["y"]) == ("a*b^x+c", ["Water volume"], "Rating")
    assert (record["n"], record["df"], record["rss"]) == (18, 15, pytest.approx(41.4732568552554))
    assert {name: term["estimate"] for name, term in record["parameters"].items()} == pytest.approx(PASTA_CURVE)
    assert set(record["parameters"]["a"]) >= {"estimate", "standard_error", "lower", "upper"}
    assert list(record["predictions"][0]) == ["x", "y", "lower", "upper"] and record["predictions"][0]["x"] == 2300
    assert record["inverses"][0]["x"] == pytest.approx(2292.34, abs=0.005)
    assert record["inverses"][1] == {"y": -1, "x": None, "lower": None, "upper": None}
    assert any("Extrapolation" in note for note in record["notes"])


def test_compare(tmp_path):
    ranked = run_json("compare", PASTA, "-o", tmp_path / "out.xlsx")
    assert ranked[0]["model"] == "exponential" and {"equation", "rss"} < set(ranked[0])
    assert [each["aicc"] for each in ranked] == sorted(each["aicc"] for each in ranked)
    assert (tmp_path / "out.xlsx").exists()
    text = run("compare", PASTA, "--model", "line", "--model", "a*LN(x-600)").stdout
    assert text.startswith("Best: line") and "a*LN(x-600) is left out. The model has no value at row 2" in text


def test_dates_are_shown_as_dates():
    result = run("fit", "-", "--predict", "2027-03-01", input="day,y\n2027-01-01,1\n2027-01-11,3\n2027-01-31,4\n")
    assert "x = 2027-03-01 is outside the data's range, 2027-01-01 to 2027-01-31" in result.stdout


def test_standard_input_and_headers_that_look_like_markup():
    result = run("fit", "-", "--predict", "4,1", input="[b]u,:smile:,v\n1,0,1\n2,1,5\n3,0,3\n4,1,7\n5,1,8\n")
    assert "x: [b]u, :smile:" in result.stdout and "Predictions" in result.stdout


@pytest.mark.parametrize(
    ("arguments", "mentions"),
    [
        (["fit", TEXTBOOK, "--modle", "line"], "--model"),
        (["fit"], "FILE"),
        (["fitt"], "fit"),
        (["--nonsense"], "--nonsense"),
        (["fit", "absent.csv"], "absent.csv"),
        (["fit", TEXTBOOK, "--model", "a*(x"], "character 3"),
        (["fit", TEXTBOOK, "--versus", "poly9"], "10 parameters"),
        (["fit", TEXTBOOK, "--predict", "soon"], "--predict has 'soon', which is not a number; write a number"),
        (["fit", TEXTBOOK, "-o", "out.csv"], ".xlsx"),
        (["fit", TEXTBOOK, "-o", "taken.xlsx"], "--force"),
        (["fit", TEXTBOOK, "--model", "poly9", "-o", "out.xlsx"], "10 parameters"),
        (["template", "curv"], "curve"),
        (["template"], "--all"),
        (["build", "word"], "excel"),
    ],
)
def test_bad_input_is_one_sentence_and_writes_nothing(arguments, mentions, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "taken.xlsx").write_text("mine")
    result = run(*arguments)
    assert (result.exit_code, result.stdout, result.stderr.count("\n")) == (2, "", 1)
    assert mentions in result.stderr
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {"taken.xlsx": "mine"}


@pytest.mark.parametrize("name", main.commands)
def test_every_option_is_explained(name):
    options = [each for each in main.commands[name].params if each.param_type_name == "option"]
    assert all(option.help for option in options)
    assert run(name, "--help").stdout.startswith(f"Usage: lsqsheet {name}")


def test_fit_loads_no_heavy_library():
    script = "import sys; from lsqsheet.cli import main; main(sys.argv[1:], standalone_mode=False); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script, "fit", TEXTBOOK], encoding="utf-8").split()
    assert "numpy" in loaded and not {"scipy", "pandas", "openpyxl", "xlwings", "ironcalc"} & set(loaded)


def test_a_long_report_shows_progress_on_a_terminal(tmp_path):
    (tmp_path / "long.csv").write_text("".join(f"{row},{row * 7 % 11}\n" for row in range(30_000)))
    ours, theirs = pty.openpty()
    command = [sys.executable, "-m", "lsqsheet", "fit", "long.csv", "-o", "long.xlsx"]
    environment = os.environ | {"TERM": "xterm"}
    shown = b""
    with subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.DEVNULL, stderr=theirs, env=environment):
        os.close(theirs)
        with pytest.raises(OSError):  # How a terminal says that its program has ended.
            while True:
                shown += os.read(ours, 4096)
    assert b"Writing the workbook" in shown and b"100%" in shown


def test_points_and_predictions_are_shown_as_the_source_and_the_notes_name_them():
    sales = [10, 21, 12, 23, 14, 250, 16, 27, 18, 28, 21, 31]
    rows = (f"2026-{n // 2 + 1:02}-01,{('North', 'South')[n % 2]},{y}\n" for n, y in enumerate(sales))
    options = ["--x", "Month", "--x", "Region", "--predict", "2026-07-01,North", "--predict", "2026-07-01,South"]
    text = run("fit", "-", *options, input="Month,Region,Sales\n" + "".join(rows)).stdout
    starts = [line.split()[:5] for line in text.splitlines()]
    assert "an outlier in row 7" in text and ["row", "7", "2026-03-01", "South", "250"] in starts
    assert [line[1] for line in starts if line[:1] == ["2026-07-01"]] == ["North", "South"]
    assert "count in days" in text
