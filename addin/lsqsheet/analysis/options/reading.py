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
        "Known standard deviations of y: a column, one number (0.01) or a share of y (2%). Standard errors then come "
        "from these, not the scatter. Cells such as 0.905 ± 0.010 bring their own.",
        label="Uncertainty",
    ),
    Option(
        "sigma x",
        "reading",
        "The same for x, to allow for errors in both. If only x's standard deviation over y's is known, give it as "
        "ratio 1 (Deming regression).",
        label="Uncertainty of x",
    ),
    Option(
        "by",
        "reading",
        "A column of labels, for one fit to each group. Repeat it for several. The word columns makes each y column a "
        "group.",
        choices=("columns",),
        repeats=True,
        label="Groups",
    ),
]
