"""Descent and convergence, beneath the search."""

import numpy as np
import pytest
from scipy.optimize import curve_fit

from lsqsheet.fitting.models.model import read_model
from lsqsheet.fitting.nonlinear.descent import descend
from lsqsheet.fitting.nonlinear.projection import Projection
from lsqsheet.fitting.points import Points
from lsqsheet.fitting.qr import solved


@pytest.mark.parametrize("rows", [12, 3000])
@np.errstate(all="ignore")
def test_each_trial_can_have_its_own_data(rows):
    generator, x = np.random.default_rng(1), np.linspace(0, 5, rows)
    rates, levels = np.array([[0.3], [1.0], [4.0]]), np.array([[0.0], [5.0], [-2.0]])
    y = 7 * np.exp(-rates * x) + levels + generator.normal(0, 0.1, (3, rows))
    weights = generator.uniform(1, 2, (3, rows))
    separation = read_model("a*EXP(-k*[t])+[level]", ("t", "level")).separation
    projection = Projection(separation, Points({"[t]": x, "[level]": levels}, y, weights))
    theta, rss = descend(projection, np.ones((3, 1)), None, 50, 1e-12, rival=None)
    for row in range(3):
        (_, rate), _ = curve_fit(lambda x, a, k: a * np.exp(-k * x), x, y[row] - levels[row], sigma=1 / weights[row])
        assert theta[row, 0] == pytest.approx(rate, rel=1e-5)
    assert projection.rss(theta) == pytest.approx(rss)


def test_a_matrix_with_no_inverse_spoils_no_other():
    matrices = np.array([[[2.0, 0], [0, 4]], [[1, 2], [2, 4]], [[np.nan, 0], [0, 1]]])
    answers = solved(matrices, np.ones((3, 2, 1)))[..., 0]
    assert answers[0].tolist() == [0.5, 0.25]
    assert np.isnan(answers[1:]).all()
    assert np.isnan(solved(matrices[1], np.ones(2))).all()
