"""`python -m tests.benchmarks [PART ...]` prints the manual's tables of speed and accuracy: by default, all of them."""

import sys
from importlib import import_module

from tests.benchmarks.timing import machine

PARTS = (
    "peers",
    "curves",
    "features",
    "templates",
    "calc",
    "groups",
    "accuracy",
    "coverage",
    "breaks",
    "reading",
    "strategies",
)

print(machine())
for name in sys.argv[1:] or PARTS:
    import_module(f"tests.benchmarks.{name}").main()
