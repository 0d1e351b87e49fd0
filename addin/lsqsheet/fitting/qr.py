"""The triangle of a QR factorisation, for many small matrices at once."""

from functools import cache

import numpy as np

from lsqsheet.arrays import Floats


def triangle_of(columns: Floats) -> Floats:
    """R of the QR factorisation of each matrix, given by its columns."""
    *batch, width, rows = columns.shape
    if rows < width:
        columns = np.concatenate([columns, np.zeros((*batch, width, width - rows))], axis=-1)
    return np.where(_upper(width), np.linalg.qr(columns.mT, mode="raw")[0][..., :width].mT, 0.0)


@cache
def _upper(width: int) -> np.ndarray:
    return np.tri(width, dtype=bool).T
