"""Tables and cells as Python's libraries hold them."""

import numpy as np
import pandas as pd
import pytest

from lsqsheet.functions.frames import as_grid
from tests.support.reading import columns, read

DAYS = np.array(["2024-01-05", "2024-01-06", "NaT", "2024-01-08T12"], "datetime64[ns]")
SERIALS = [45296, 45297, 45299.5]


def test_a_data_frame_keeps_its_headers_gaps_and_dates():
    frame = pd.DataFrame({"day": DAYS, "who": list("abcd"), "n": pd.array([2, None, 5, 9], "Int64")})
    for table in (frame, frame.set_index("day"), frame.set_index("who"), dict(frame.items())):
        found = read(as_grid(table))
        assert (columns(found), found.label(1)) == ({"day": [45296, 45299.5], "n": [2, 9]}, "d")


def test_an_index_is_a_column_only_if_it_means_something():
    assert columns(read(as_grid(pd.DataFrame([[1, 2], [2, 5], [4, 7]], index=[7, 3, 9])))) == {
        "x": [1, 2, 4],
        "y": [2, 5, 7],
    }
    assert columns(read(as_grid(pd.Series([2, 5, 6, 7], DAYS, name="v")))) == {"x": SERIALS, "v": [2, 5, 7]}
    assert as_grid(pd.Series([2, 5])).rows() == [[2], [5]]


@pytest.mark.parametrize("days", [DAYS, list(DAYS), pd.Series(DAYS), pd.Series(DAYS).tolist()])
def test_dates_in_nanoseconds_are_days(days):
    (x,) = read(as_grid([2, 5, 6, 7]), x=as_grid(days)).x
    assert (x.values.tolist(), x.kind) == (SERIALS, "datetime")


def test_durations_and_gaps_as_cells():
    rows = [
        [np.timedelta64(6, "h"), 1],
        [np.timedelta64(1, "D"), pd.NA],
        [pd.NaT, 2],
        [pd.Timedelta(hours=36), np.float32(4)],
    ]
    assert columns(read(rows)) == {"x": [0.25, 1.5], "y": [1, 4]}
