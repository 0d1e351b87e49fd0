"""The limits of detection and quantification, each beside its definition, since laboratories differ."""

import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from lsqsheet.fitting import Fit
from lsqsheet.fitting.inference.distributions import t_multiplier
from lsqsheet.sheets.description import Cell, DefinedName, Item
from lsqsheet.sheets.reports.blocks import Block, ReportParts, block_header
from lsqsheet.sheets.styles import NUMBER, QUIET, result_format

ALPHA = 0.01  # DIN 32645's usual risk, of a false positive and of a false negative alike.
K = 3  # At its limit of quantification, the limits on x are a third of x.


def detection_block(fit: Fit) -> Block:
    """DIN 32645 is written for an unweighted straight line."""
    blank = "SD of a reading ÷ slope" if fit.line else "SD from the blank, read back"
    rows = [
        ("Detection (LOD)", "fit_lod", fit.lod, f"ICH Q2: 3.3 {blank}"),
        ("Quantification (LOQ)", "fit_loq", fit.loq, f"ICH Q2: 10 {blank}"),
    ]
    if fit.is_best_line and fit.weights is None:
        decision, quantification = din_limits(fit)
        rows += [
            ("DIN decision", "din_decision", decision, "DIN 32645: a blank reads above it 1% of the time"),
            ("DIN detection", "din_detection", 2 * decision, "DIN 32645: twice that, so it is missed 1% of the time"),
            (
                "DIN quantification",
                "din_quantification",
                quantification,
                "DIN 32645: its 99% limits are ± a third of it",
            ),
        ]

    def draw(parts: ReportParts, top: int) -> Iterator[Item]:
        yield from block_header(parts.frame, top, "Limits", ["concentration"])
        for row, (label, name, value, definition) in enumerate(rows, top + 1):
            yield Cell(f"A{row}", label)
            yield parts.record.result(name, f"B{row}", value, NUMBER.showing(result_format(value, 3)))
            yield DefinedName(name, f"B{row}")
            yield Cell(f"C{row}", definition, replace(QUIET, align="left", indent=1), span=parts.frame.summary - 2)
        yield parts.struck_when_stale(f"B{top + 1}:B{top + len(rows)}")

    return Block(1 + len(rows), draw)


def din_limits(fit: Fit) -> tuple[float, float]:
    """The decision limit, and the limit of quantification, which is NaN if x is never known that well.

    With s the residual SD over the slope and h(x) = √(1 + 1/n + (x − x̄)²/Sxx), the first is s·t·h(0) for a one-sided
    t. The second solves x = k·s·t·h(x) for a two-sided t, which is a quadratic once squared.
    """
    assert fit.line
    x = fit.x[:, 0]
    scatter, mean, spread = fit.residual_sd / abs(fit.line[0]), float(x.mean()), float(fit.n * x.var())
    at_zero = 1 + 1 / fit.n + mean**2 / spread
    decision = scatter * t_multiplier(1 - 2 * ALPHA, fit.df) * math.sqrt(at_zero)
    squared = (K * scatter * t_multiplier(1 - ALPHA, fit.df)) ** 2
    roots = np.roots([1 - squared / spread, 2 * squared * mean / spread, -squared * at_zero])
    return decision, float(min((root.real for root in roots if root.imag == 0 and root.real >= 0), default=math.nan))
