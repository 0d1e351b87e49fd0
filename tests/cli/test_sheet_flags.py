"""`fit --worksheet` and `fit --calibration`."""

import openpyxl
import pytest

from tests.support.command import run
from tests.support.shared import ROOT

TEXTBOOK = ROOT / "workbooks" / "textbook.csv"


def test_a_worksheet_comes_with_its_key(tmp_path):
    assert run("fit", TEXTBOOK, "-o", tmp_path / "class.xlsx", "--worksheet").exit_code == 0
    book = openpyxl.load_workbook(tmp_path / "class.xlsx", data_only=True)
    assert book.sheetnames == ["Worksheet", "Key"]
    assert book["Key"]["B5"].value == pytest.approx(1031 / 1416)


def test_a_calibration_starts_with_the_readings_to_be_read_back(tmp_path):
    assert run("fit", TEXTBOOK, "-o", tmp_path / "assay.xlsx", "--calibration", "--inverse", 10).exit_code == 0
    sheet = openpyxl.load_workbook(tmp_path / "assay.xlsx", data_only=True)["Calibration"]
    ((_, area),) = sheet.defined_names["unknown_results"].destinations
    assert sheet[area][0][0].value == pytest.approx((10 - 113 / 59) / (1031 / 1416))


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        (["--worksheet"], "-o worksheet.xlsx"),
        (["--worksheet", "--calibration", "-o", "out.xlsx"], "choose one"),
        (["--calibration", "--by", "columns", "-o", "out.xlsx"], "leave out --by"),
        (["--worksheet", "--model", "power", "-o", "out.xlsx"], "straight lines"),
    ],
)
def test_a_sheet_that_cannot_be_made_leaves_no_file(tmp_path, monkeypatch, flags, words):
    monkeypatch.chdir(tmp_path)
    result = run("fit", TEXTBOOK, *flags)
    assert result.exit_code != 0
    assert words in result.stderr
    assert list(tmp_path.iterdir()) == []
