"""A calibration's weights. In 1/y and 1/y^2, y is the line's height and not the reading, as everywhere in lsqsheet.

Weights from the readings would favour whichever happen to be low, and drag the line down. So the line is fitted with
the last line's weights, round after round, starting from the line through the end standards.
"""

from collections.abc import Iterator

from lsqsheet.sheets.description import Item, Sheet, Width
from lsqsheet.sheets.templates.data.inputs import DATA
from lsqsheet.sheets.templates.data.replicates import data_row
from lsqsheet.sheets.templates.fits.line import end_mean
from lsqsheet.sheets.templates.steps import Steps, headed_row

REWEIGHTING = "Reweighting"
WEIGHTINGS = {"1": 0, "1/x": 1, "1/x^2": 2, "1/y": 1, "1/y^2": 2}  # With the power of each.
ROUNDS = 40  # Each round divides the error by about the readings' relative scatter.
SETTLED = 1e-10  # The last round's relative change in the line's height, at either end.


def weigh(steps: Steps) -> Sheet:
    """Add the columns `point_weight`, which is 0 in an unused row, and `shown_weight`. Returns the sheet of rounds."""
    steps.value("weighting", 'IFERROR(SUBSTITUTE(SUBSTITUTE(fit_weights," ",""),"²","^2"),"")')
    powers = "".join(f'IF(weighting="{text}",{power},' for text, power in WEIGHTINGS.items())
    steps.value("weight_power", f"{powers}-1{')' * len(WEIGHTINGS)}")
    steps.value("weighted_by_y", 'MID(weighting,3,1)="y"')
    steps.refuse("weight_power<0", "The weights must be 1, 1/x, 1/x^2, 1/y or 1/y^2: choose one from the list.")

    x, in_use = steps.cell("point_x"), steps.cell("in_use")
    along = steps.column("along", f"IF({in_use}=1,({x}-x_least)/x_span,0)")
    steps.column("safe_y", f"IF({in_use}=1,{steps.cell('point_y')},0)")
    for name, column in ("low_end", "A"), ("high_end", "B"):
        last, before = (f"{REWEIGHTING}!{column}{row}" for row in (ROUNDS + 2, ROUNDS + 1))
        steps.value(name, last, "The line's height at the least or greatest x, for weights in y.")
        steps.value(f"{name}_settled", f"IFERROR(ABS({before}/{last}-1)<{SETTLED},FALSE)")
    steps.refuse(
        "IF(weighted_by_y,NOT(IFERROR(AND(low_end_settled,high_end_settled,low_end/high_end>0),FALSE)),FALSE)",
        "The line comes too near zero for weights of <fit_weights>: clear any blank standard, or choose other weights.",
    )
    size = f"IF(weighted_by_y,low_end+(high_end-low_end)*{along},{x})^weight_power"
    usable = f'IFERROR(IF(SIGN({size})=1,1/{size},"bad"),"bad")'
    weight = steps.column("point_weight", f"IF({in_use}=0,0,IF(weight_power<1,1,{usable}))")
    steps.column("shown_weight", f'IF({in_use}=1,{weight},"")')
    steps.value("first_unweighted", 'IFERROR(MATCH("bad",point_weight,0),0)')
    column = DATA.column_letter("IF(weighted_by_y,column_y,column_1)")
    steps.refuse(
        "first_unweighted>0",
        f"Data!<{column}><{data_row('first_unweighted')}> is "
        "<IF(weighted_by_y,INDEX(point_y,first_unweighted),INDEX(point_x,first_unweighted))>, "
        "which has no positive weight of <fit_weights>: clear that row, or choose weights of 1.",
    )
    return Sheet(REWEIGHTING, (*_rounds(), *(Width(column, 16) for column in "ABCDEF")), hidden=True)


def reading_variance(x: str, y: str) -> str:
    """One over the weight of a new reading. Where that is not positive the square root fails, and so do the limits."""
    size = f"IF(weighted_by_y,{y},{x})"
    return f"IF(weight_power=0,1,IF(weight_power=1,SQRT({size})^2,{size}^2))"


def _rounds() -> Iterator[Item]:
    for row in range(2, ROUNDS + 3):
        weights = f"in_use/(A{row}+(B{row}-A{row})*along)^weight_power"
        last = row - 1
        formulas = {
            "low end": end_mean("least") if row == 2 else f"E{last}-F{last}*D{last}",
            "high end": end_mean("greatest") if row == 2 else f"A{row}+F{last}",
            "total weight": f"SUMPRODUCT({weights})",
            "mean along": f"SUMPRODUCT({weights},along)/C{row}",
            "mean y": f"SUMPRODUCT({weights},safe_y)/C{row}",
            "rise": f"SUMPRODUCT({weights},along-D{row},safe_y-E{row})/SUMPRODUCT({weights},(along-D{row})^2)",
        }
        guarded = {heading: f"IF(weighted_by_y,{formula},0)" for heading, formula in formulas.items()}
        yield from headed_row(row, guarded, headed=row == 2)
