"""x for a y by formulas alone, for any curve.

The chart's grid shows where the curve crosses y. With one crossing, a search starts just before it. With none, one
starts from each end of the data and heads outward. A search tries a step, keeps it if that brings the curve nearer
to y without passing it, and halves the step. So it builds its answer one binary digit at a time, needs no derivative,
and is not thrown by a pole or by the edge of the model's domain.
"""

import numpy as np

from lsqsheet.sheets.description import Cell, Run
from lsqsheet.sheets.pieces.hidden import HiddenCells
from lsqsheet.sheets.pieces.sentences import Phrase, quoted
from lsqsheet.sheets.reports.charts.curves import Plotted
from lsqsheet.sheets.reports.shown import ShownFit

REACH = 2**20  # The first step outward, in widths of the data.
STEPS = 74  # Enough to halve that to the last digit.


def x_for_y(
    shown: ShownFit, grid: Plotted, curve: Plotted, asked: str, y: float, hidden_cells: HiddenCells
) -> tuple[str, float, Phrase]:
    """The formula for x, its value (NaN for none), and what to say when there is none."""
    cell = hidden_cells.cell("y sought", y, f"SUM({asked})")
    before, after = (f"{curve.column}{curve.top + shift}:{curve.column}{curve.bottom - 1 + shift}" for shift in (0, 1))
    crossed = f"({before}<{cell})*({after}>={cell})+({before}>={cell})*({after}<{cell})"
    places = np.flatnonzero(np.diff(curve.values < y))
    count = hidden_cells.cell("crossings", len(places), f"IFERROR(SUM({crossed}),0)", array=True)
    index = int(places[0]) if len(places) else 0
    place = hidden_cells.cell("first crossing", index + 1, f"IFERROR(MATCH(1,{crossed},0),1)", array=True)

    width, span = grid.values[-1] - grid.values[0], "(x_high-curve_low)"
    start = f"INDEX({grid.area},{place})"
    step = f"IF({count}=0,-{REACH}*{span},INDEX({grid.area},{place}+1)-{start})"
    step_value = grid.values[index + 1] - grid.values[index] if len(places) else -REACH * width
    left, left_x = _search(shown, cell, y, (start, grid.values[index]), (step, step_value), width, hidden_cells)
    step, step_value = f"IF({count}=0,{REACH}*{span},0)", 0 if len(places) else REACH * width
    right, right_x = _search(shown, cell, y, ("x_high", grid.values[-1]), (step, step_value), width, hidden_cells)

    found = [x for x in (left_x, right_x)[: 1 if len(places) else 2] if not np.isnan(x)]
    several = f"OR({count}>1,AND({count}=0,COUNT({left},{right})=2))"
    is_several = len(places) > 1 or len(found) == 2
    # A copy of the asking row has no search of its own, and must not show this one's result.
    copied = f"{asked}<>{cell}"
    formula = f'IF(OR({copied},{several}),"",IF(OR({count}=1,ISNUMBER({left})),{left},{right}))'
    reason = quoted("Several x give this y.").when(several, is_several, quoted("No x gives this y."))
    reason = quoted("Only the original row can solve a curve.").when(copied, False, reason)
    return formula, found[0] if found and not is_several else np.nan, reason


def _search(
    shown: ShownFit,
    cell: str,
    y: float,
    start: tuple[str, float],
    step: tuple[str, float],
    width: float,
    hidden_cells: HiddenCells,
) -> tuple[str, float]:
    """One search; returns the address and value of its result."""

    def gap(x: float) -> float:
        return float(shown.at(np.array([[x]]))[0]) - y

    steps = step[1] * 0.5 ** np.arange(STEPS + 1)
    trials, xs, gaps = [], [start[1]], [gap(start[1])]
    for size in steps[1:]:
        trials.append(xs[-1] + size)
        tried = gap(trials[-1])
        nearer = gaps[-1] != 0 and abs(tried / gaps[-1] - 0.5) <= 0.5
        xs.append(trials[-1] if nearer else xs[-1])
        gaps.append(tried if nearer else gaps[-1])

    top = hidden_cells.rows("search: step, trial, x, gap", STEPS + 1)
    step_at, trial_at, x_at, gap_at = (hidden_cells.column(index) for index in range(1, 5))
    trial, kept = f"{trial_at}{{row}}", f"{x_at}{{row-1}}"
    test = f"ABS(({shown.formula([trial])}-{cell})/{gap_at}{{row-1}}-0.5)<=0.5"
    hidden_cells.add(
        Cell(f"{step_at}{top}", step[1], formula=step[0]),
        Cell(f"{x_at}{top}", start[1], formula=start[0]),
        Run(f"{step_at}{top + 1}", STEPS, steps[1:], formula=f"{step_at}{{row-1}}/2"),
        Run(f"{trial_at}{top + 1}", STEPS, trials, formula=f"{kept}+{step_at}{{row}}"),
        Run(f"{x_at}{top + 1}", STEPS, xs[1:], formula=f"IFERROR(IF({test},{trial},{kept}),{kept})"),
        Run(f"{gap_at}{top}", STEPS + 1, gaps, formula=f"{shown.formula([x_at + '{row}'])}-{cell}"),
    )

    # A search also ends beside an asymptote or a turning point. Only at a root does the curve pass through y.
    end, nudge = f"{x_at}{top + STEPS}", 1e-7 * abs(xs[-1] - start[1]) + 1e-10 * width + 1e-14 * abs(xs[-1])
    nudged = f"1E-7*ABS({end}-{x_at}{top})+1E-10*(x_high-curve_low)+1E-14*ABS({end})"
    nudge_at = hidden_cells.cell("nudge", nudge, nudged)
    signs = "*".join(f"SIGN({shown.formula([f'({end}{sign}{nudge_at})'])}-{cell})" for sign in "-+")
    root = xs[-1] if np.sign(gap(xs[-1] - nudge)) * np.sign(gap(xs[-1] + nudge)) < 0 else np.nan
    return hidden_cells.cell("root", "" if np.isnan(root) else root, f'IFERROR(IF({signs}<0,{end},""),"")'), root
