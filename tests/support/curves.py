"""The reference tables that hold many curves."""

import csv
from collections import defaultdict

import numpy as np
import pytest

from tests.support.shared import SHARED


def curves_of(name, labels, x, y):
    """x and y for each combination of labels."""
    path = SHARED / "reference" / name
    if not path.exists():
        pytest.skip(f"the reference data {name} is not in a folder named shared beside the checkout")
    points = defaultdict(list)
    for row in csv.DictReader(path.read_text(encoding="utf-8").splitlines()):
        points[tuple(row[label] for label in labels)].append((float(row[x]), float(row[y])))
    return {label: np.array(pairs).T for label, pairs in points.items()}
