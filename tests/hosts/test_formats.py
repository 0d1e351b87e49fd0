"""What Excel's number formats say of a cell."""

import pytest
from openpyxl.styles.numbers import BUILTIN_FORMATS

from lsqsheet.hosts.formats import format_meaning


@pytest.mark.parametrize("number", BUILTIN_FORMATS)
def test_the_built_in_formats(number):
    dates, times = (14, 15, 16, 17, 22), (18, 19, 20, 21, 45, 46, 47)  # ECMA-376, part 1, 18.8.30
    assert format_meaning(BUILTIN_FORMATS[number]) == ("date" if number in dates else "time" if number in times else "")


@pytest.mark.parametrize(
    ("code", "meaning"),
    [
        ("mmm", "date"),
        ("[mm]", "time"),
        ("[$-F400]h:mm:ss\\ AM/PM", "time"),
        ('0.0" days"', ""),
        ("0\\h", ""),
        ("[$USD] 0.00;[Red]-0.00", ""),
        ("0_s*d", ""),
    ],
)
def test_formats_of_a_users_own(code, meaning):
    assert format_meaning(code) == meaning
