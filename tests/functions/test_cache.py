import numpy as np
import pytest

from lsqsheet import LsqError, fit
from lsqsheet.functions import LSQ_PREDICT, LSQ_STAT, cache

X, Y = np.arange(1.0, 6), np.array([2.0, 3, 7, 8, 12])


def test_cells_on_the_same_data_share_one_fit():
    cache.cached_fit.clear()
    for name in ("a", "b", "rss"):
        LSQ_STAT(name, np.c_[X, Y].tolist(), "exponential")
    LSQ_PREDICT(3, np.c_[X, Y].tolist(), "exponential")
    assert len(cache.cached_fit) == 1


def test_any_change_of_content_is_a_new_fit():
    fits = cache.FitCache(fit)
    first = fits(X, Y, "line")
    assert fits(X.copy(), Y.copy(), "line") is first
    others = [fits(X, np.nextafter(Y, 99), "line"), fits(Y, X, "line"), fits(X, Y, "origin"), fits(X, Y, "line", X)]
    others += [
        fits(X, Y, "line", sigma=X),
        fits(X, Y, "line", fixed={"slope": 1}),
        fits(X, Y, "line", start={"slope": 1}),
    ]
    assert len({id(each) for each in [first, *others]}) == 8


def test_it_is_bounded_in_count_and_in_size(monkeypatch):
    fits = cache.FitCache(fit)
    for shift in range(cache.MAX_FITS + 20):
        fits(X, Y + shift)
    assert len(fits) == cache.MAX_FITS
    monkeypatch.setattr(cache, "MAX_BYTES", 3 * (X.nbytes + Y.nbytes))
    fits(X, -Y)
    assert len(fits) == 3


def test_a_remembered_refusal_names_the_callers_own_row():
    fits = cache.FitCache(fit)
    for _ in range(2):
        with pytest.raises(LsqError, match="point 1") as refusal:
            fits(X - 1, Y, "logarithmic")
        assert "row 9" in str(refusal.value.at("row 9"))
