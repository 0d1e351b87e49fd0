"""Small inputs that are easily misread. Each gives the right fit, or a refusal with the words that it must have."""

import json

import pytest
from click.testing import CliRunner

from lsqsheet.cli import main
from tests.support.shared import each_shared


@pytest.mark.parametrize("case", each_shared("inputs.json", "id"))
def test_input(tmp_path, case):
    (tmp_path / "data.csv").write_bytes(case["text"].encode())
    result = CliRunner().invoke(main, ["fit", str(tmp_path / "data.csv"), *case["args"], "--json"])
    if result.exit_code:
        assert "refusal" in case, result.output
        assert (result.exit_code, result.stderr.count("\n")) == (2, 1), result.output
        assert all(word in result.stderr for word in case["refusal"]), result.stderr
        return
    answer, right = json.loads(result.stdout), case["right"]
    assert (answer["n"], answer["rss"]) == (right["n"], pytest.approx(right["rss"], rel=1e-5))
    estimates = right.get("estimates", {})
    assert {name: answer["parameters"][name]["estimate"] for name in estimates} == pytest.approx(estimates, rel=1e-4)
