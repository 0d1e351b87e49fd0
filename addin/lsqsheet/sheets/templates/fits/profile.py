"""The curve's profile-likelihood limits, by formulas alone.

The limits bound the parameters whose RSS is within t² residual variances of the least. For a given rate the curve is
linear in the rest, so its least RSS has a closed form, and two bisections find the rate's limits.

At each rate between those, the amplitude and c that are allowed fill an ellipse, whose reach along each is the root of
the RSS to spare times that term's variance. The limits of a and c are the furthest reach over all the rates. With
rate = middle + half·COS(angle), the reach is smooth in the angle, so a parabola through the best three of an even
table of angles gives five digits, or three of a limit that is many powers of ten from its estimate.
"""

import math
from collections.abc import Iterator

from lsqsheet.sheets.addresses import letter
from lsqsheet.sheets.description import Item, Sheet, Width
from lsqsheet.sheets.templates.fits.curve import anchor_for, centre_of, search_row, shape_at
from lsqsheet.sheets.templates.fits.curve_limits import OPEN
from lsqsheet.sheets.templates.steps import Steps

PROFILE = "Profile"
HALVINGS = 24  # Seven digits of the distance to a limit.
ANGLES = 60  # Steps in half a turn.

_TOPS = {-1: 2, 1: HALVINGS + 4}
_TABLE_TOP = 2 * HALVINGS + 6
_UNITS = {"a": "ABS(curve_a)", "c": "y_span"}  # Of the table, so that MATCH can tell tiny numbers apart.
_REACHES = {"a_lower": "H", "a_upper": "I", "c_lower": "J", "c_upper": "K"}


def name_limits(steps: Steps) -> Sheet:
    """Add `a_lower`, `a_upper` and their like for b, c and the rate, and return the sheet of the searches."""
    steps.value("allowed_rss", "searched_rss+(t_critical*scatter)^2")
    for side, name in (-1, "lower"), (1, "upper"):
        last = _TOPS[side] + HALVINGS - 1
        steps.value(f"rate_{name}", f'IF({PROFILE}!G{last}>{OPEN},"none",{PROFILE}!A{last})')
        steps.value(f"b_{name}", f'IF(OR(is_power,rate_{name}="none"),rate_{name},EXP(rate_{name}))')
    # With c, a curve passes from one bend to the other through a straight line, for which a and c are infinite.
    steps.value(
        "bend_is_known", "IF(COUNT(rate_lower,rate_upper)=2,OR(has_c=0,SIGN(rate_lower)=SIGN(rate_upper)),FALSE)"
    )
    steps.note("AND(freedom>0,NOT(bend_is_known))", "The scatter is too wide to be sure of the bend, or of a and c.")
    for name, column in _REACHES.items():
        _name_furthest(steps, name, column)
    items = (*_bisection(-1), *_bisection(1), *_reaches(), *(Width(letter(column), 16) for column in range(1, 12)))
    return Sheet(PROFILE, items, hidden=True)


def _best_at(row: int, rate: str) -> dict[str, str]:
    """Columns A to F: the best curve that has this rate."""
    centred = f"({shape_at(f'A{row}', f'B{row}')}-C{row})"
    return {
        "rate": rate,
        "anchor": anchor_for(f"A{row}"),
        "mean shape": centre_of(shape_at(f"A{row}", f"B{row}")),
        "spread": f"SUMPRODUCT(searched,{centred}^2)",
        "amplitude": f"SUMPRODUCT(target,{centred})/D{row}",
        "RSS to spare": f"allowed_rss-SUMPRODUCT(searched,(target-E{row}*{centred})^2)",
    }


def _bisection(side: int) -> Iterator[Item]:
    """On t from 0 to 1, which stands for t/(1 - t) times the linear margin, so it steps outward and then closes in."""
    for step in range(HALVINGS):
        row = _TOPS[side] + step
        rate = f"curve_rate{side:+}*t_critical*rate_error*G{row}/(1-G{row})"
        t = f"G{row - 1}+IF(SIGN(F{row - 1})=-1,-1,1)/2^{step + 1}" if step else "0.5"
        yield from search_row(row, _best_at(row, rate) | {"t": t}, headed=step == 0)


def _reaches() -> Iterator[Item]:
    """The table goes one step past each end, where the reach changes sides, so that every row has two neighbours."""
    for step in range(-1, ANGLES + 2):
        row, angle = _TABLE_TOP + 1 + step, math.pi * step / ANGLES
        rate = f"(rate_lower+rate_upper+(rate_upper-rate_lower)*{math.cos(angle):.15G})/2"
        sign = 0 if step in (0, ANGLES) else 1 if 0 < step < ANGLES else -1
        formulas = _best_at(row, rate) | {"root of that": f"{sign}*SQRT(MAX(0,F{row}))"}
        to_a = f"EXP(A{row}*(fit_origin-B{row})-LN({_UNITS['a']}))"
        for name, way in ("lower", "-"), ("upper", "+"):
            formulas[f"a, {name}"] = f"(E{row}{way}G{row}/SQRT(D{row}))*{to_a}"
        for name, way in ("lower", "-"), ("upper", "+"):
            reach = f"G{row}*SQRT(1/searched_count+C{row}^2/D{row})"
            formulas[f"c, {name}"] = f"(mean_y-E{row}*C{row}{way}{reach})/{_UNITS['c']}"
        yield from search_row(row, formulas, headed=step == -1)


def _name_furthest(steps: Steps, name: str, column: str) -> None:
    area = f"{PROFILE}!{column}{_TABLE_TOP}:{column}{_TABLE_TOP + ANGLES + 2}"
    inner = f"{PROFILE}!{column}{_TABLE_TOP + 1}:{column}{_TABLE_TOP + ANGLES + 1}"
    steps.value(f"{name}_best", f"{'MIN' if name.endswith('lower') else 'MAX'}({inner})")

    steps.value(f"{name}_row", f"MATCH({name}_best,{inner},0)")
    before, after = (f"INDEX({area},{name}_row{shift})/{name}_best" for shift in ("", "+2"))
    vertex = f"{name}_best*(1+IFERROR(({after}-{before})^2/8/(2-{before}-{after}),0))"
    steps.value(name, f'IF(bend_is_known,{_UNITS[name[0]]}*{vertex},"")')
