"""The options that say how to fit, and how to answer for a new x or y."""

from functools import partial

from lsqsheet.analysis import parsers
from lsqsheet.analysis.options.option import Option

FITTING_OPTIONS = [
    Option(
        "start",
        "fit",
        "Starting values, to choose among equally good fits: a=1, b=2.",
        partial(parsers.assignments, "start"),
        repeats=True,
        assigns=True,
    ),
    Option(
        "fixed",
        "fit",
        "Parameters to hold at a value: bottom=0, top=100.",
        partial(parsers.assignments, "fixed"),
        repeats=True,
        assigns=True,
    ),
    Option("bounds", "fit", "Bounds on parameters: 0<a<5, b>0, ka>ke.", parsers.bounds, repeats=True),
    Option(
        "level",
        "fit",
        "The level of all confidence limits. The default is 0.95.",
        parsers.level,
        default=0.95,
        choices=("90%", "95%", "99%"),
    ),
    Option(
        "robust",
        "fit",
        "A switch (TRUE in a cell): bisquare weights, which are less far from the curve, and zero for outliers.",
        partial(parsers.switch, "robust"),
        default=False,
    ),
    Option(
        "derive",
        "fit",
        "A quantity made from the parameters, to get with its error and limits: half = LN(2)/k. Repeat it for several.",
        parsers.formulas,
        repeats=True,
        assigns=True,
    ),
    Option(
        "readings",
        "fit",
        "Each y that is read back is the mean of this many readings, which narrows its limits.",
        partial(parsers.count, "readings"),
    ),
    Option(
        "shared",
        "groups",
        "With by: the parameters that all groups have in common, such as Km or top, bottom.",
        partial(parsers.names, "shared"),
        default=(),
        repeats=True,
    ),
    Option(
        "limits",
        "predictions",
        "The limits on a prediction or a value read back: for one new reading (reading, or TRUE) or for the mean "
        "(mean).",
        parsers.limits,
        choices=("reading", "mean"),
    ),
    Option(
        "notes",
        "cells",
        'For LSQ_PREDICT and LSQ_INVERSE: TRUE adds a last column that says "extrapolated" where that is so.',
        partial(parsers.switch, "notes"),
        default=False,
    ),
]
