"""Every kind of question, answered in each interface by adding the very words that it offers there."""

import csv
import re
import shlex

import pytest
from click.testing import CliRunner

from lsqsheet.cli import main
from lsqsheet.errors import LsqError
from lsqsheet.functions import LSQ_FIT
from lsqsheet.grid import Grid
from lsqsheet.hosts.boxes import BOXES
from lsqsheet.hosts.commands import write_report
from tests.support.reading import csv_bytes

T, V = [1.5, 2, 4, 5.5, 7, 9], [3.1, 4.4, 8.3, 10.6, 14.5, 18.2]
OTHER = [5.5, 1.2, 7.1, 3.3, 9.4, 2.8]


def table(header, *columns):
    return [header.split("|"), *map(list, zip(*columns, strict=True))]


TABLES = {
    "spread": table('t (s)|v "raw", m/s|Streuung; roh', T, V, [0.11, 0.15, 0.1, 0.3, 0.25, 0.4]),
    "computed": table("t|v|v²", T, V, [round(v * v, 2) for v in V]),
    "no headers": table("", T, V, [0.11, 0.15, 0.1, 0.3, 0.25, 0.4])[1:],
    "groups": table("Who|t|v", "aaabbb", T, V),
    "codes": table("Gruppe|t|v", [1, 1, 1, 2, 2, 2], T, V),
    "series": table("t|Sample 1|Sample 2", T, V, [3.5, 4.1, 9.9, 12.1, 15.1, 21.3]),
    "one x": table("t|u|v", T, OTHER, V),
    "empty": table("t|v|w", T, V, [None] * 6),
    "side by side": table("t|v||t|v", T, V, [None] * 6, T, OTHER),
    "stacked": [*table("t|v", T, V), [None, None], *table("t|v", T, OTHER)],
    "total": table("t|v", [*T[:4], 13], [*V[:4], 26.4]),
    "missing": table("t|v", T, [*V[:5], -999]),
    "thousands": table("t|v", range(6), ["950", "990", "1.100", "1.250", "1.400", "1.520"]),
    "dates": table("t|v", [f"0{day}/02/2024" for day in range(3, 9)], V),
    "dilutions": table("t|v", ["1:10", "1:20", "1:30", "1:40"], V[:4]),
}


def offers(message):
    _, add, words = message.strip().rpartition(": add ")
    assert add, message
    return words.removesuffix(".").split(" or ")


@pytest.fixture(params=TABLES)
def asked(request):
    return TABLES[request.param], "a*x + b" if request.param == "one x" else "line"


def test_in_a_cell(asked):
    rows, model = asked
    for words in offers(LSQ_FIT(rows, model)[-1][-1]):
        assert len(result := LSQ_FIT(rows, model, *next(csv.reader([words], skipinitialspace=True)))) > 2, result


def test_on_the_command_line(asked, tmp_path):
    rows, model = asked
    (tmp_path / "data.csv").write_bytes(csv_bytes(rows, "\t"))
    command = ["fit", str(tmp_path / "data.csv"), "--model", model, "--json"]
    for words in offers(CliRunner().invoke(main, command).stderr):
        result = CliRunner().invoke(main, [*command, *shlex.split(words)])
        assert result.exit_code == 0, (words, result.output)


def test_from_the_buttons(asked, tmp_path):
    grid, model = Grid.from_rows(asked[0], top=3, left=2), asked[1]
    with pytest.raises(LsqError) as caught:
        write_report("table", grid, tmp_path / "report.xlsx", {"model": model})
    names = {box.label: name for name, box in BOXES.items()}
    answers = str(caught.value).removesuffix(".").partition(": put ")[2]
    assert answers, caught.value
    for number, words in enumerate(answers.split(", or put ")):
        typed = {names[label]: text for text, label in re.findall(r'"(.*?)" in (.+?)(?=, "| and "|$)', words)}
        write_report("table", grid, tmp_path / f"{number}.xlsx", {"model": model, **typed})
        assert (tmp_path / f"{number}.xlsx").stat().st_size
