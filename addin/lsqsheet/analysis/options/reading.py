"""The options that say how to read the cells. Each is a field of `Choice`."""

from lsqsheet.analysis.options.option import Option

READING_OPTIONS = [
    Option("x", "reading", "The predictor: a column's header, letter or number. Repeat it for several.", repeats=True),
    Option("y", "reading", "The response. Several columns are replicates, fitted together.", repeats=True),
    Option(
        "weights",
        "reading",
        "A column of weights, or a formula such as 1/x^2. Only their ratios matter.",
        choices=("1/x", "1/x^2", "1/y", "1/y^2"),
    ),
    Option(
        "sigma",
        "reading",
        "A column of known standard deviations. Standard errors then come from these, not the scatter.",
        label="Uncertainty",
    ),
]
