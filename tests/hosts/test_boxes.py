"""The boxes that Excel's ribbon and Calc's dialog share."""

import pytest

from lsqsheet.errors import LsqError, Question
from lsqsheet.grid import Grid
from lsqsheet.hosts import commands
from lsqsheet.hosts.boxes import as_request
from tests.support.examples import TEXTBOOK


def test_semicolons_part_the_values_of_an_option_that_repeats():
    request = as_request({"x": "wt; Rate (a; b);", "weights": "a;b"})
    assert (request.given("x"), request.given("weights")) == (["wt", "Rate (a; b)"], ["a;b"])


def test_a_question_says_what_to_put_in_which_box(monkeypatch, tmp_path):
    def ask(*_):
        raise Question("Which is y", [("y", "A"), ("y", "B")], [("y", "A"), ("sigma", "B")])

    monkeypatch.setattr(commands, "analyse", ask)
    with pytest.raises(LsqError) as refusal:
        commands.write_report("table", Grid.from_rows(TEXTBOOK), tmp_path / "report.xlsx", {})
    assert str(refusal.value) == 'Which is y: put "A; B" in Y, or put "A" in Y and "B" in Uncertainty.'
