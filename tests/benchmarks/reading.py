"""10,000 tables with a known x and y, dressed in every way: how many are read rightly, and how many asked about."""

from tests.benchmarks.timing import heading, row
from tests.reading.dressing import outcomes

TABLES = 10_000
OUTCOMES = ("right", "asked", "asked, without the right answer", "refused", "wrong")


def main():
    counts, wrong = outcomes(range(TABLES))
    heading("table", "number", *OUTCOMES)
    for kind, count in sorted(counts.items()):
        row(kind.replace("_", " "), count.total(), *(f"{count[each] / count.total():.1%}" for each in OUTCOMES))
    assert not wrong, f"Wrong answers for the seeds {wrong}"


if __name__ == "__main__":
    main()
