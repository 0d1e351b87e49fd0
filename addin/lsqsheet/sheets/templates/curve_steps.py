"""Least squares for a*b^x + c by formulas alone, with no starting guess.

Write the curve as amplitude*EXP(rate*(x - anchor)) + c. For a given rate it is a straight line in that exponential,
so amplitude and c have a closed form, and the search is in one dimension:

1. Scan rates of both signs, spaced geometrically from a barely bent line to a curve that has died away between the
   two outermost points. The anchor is the end where the curve is steep, so the exponential never exceeds 1.
2. Take the two deepest dips in the RSS, because a coarse scan can put close rivals in the wrong order.
3. In each, find where the RSS's derivative is zero: bisection, then secant steps. The RSS itself is too flat at its
   minimum to give more than half the digits.
4. Give the better of the two one Gauss–Newton step, row by row and without cancellation. That restores the digits
   that a nearly straight curve loses, tests that the search has settled, and yields the standard errors.
"""

import re
from collections.abc import Iterator, Mapping

from lsqsheet.sheets.addresses import letter
from lsqsheet.sheets.description import Cell, DefinedName, Item, Sheet, Width
from lsqsheet.sheets.styles import HEADER
from lsqsheet.sheets.templates.line_steps import move_origin
from lsqsheet.sheets.templates.steps import Steps

SEARCH = "Search"
SCAN_EACH_WAY, BISECTIONS, SECANTS = 40, 9, 5
# Rate times the span of x. The two sides differ so that bisection never lands on 0, where the curve is a constant.
GENTLEST_FALL, GENTLEST_RISE = 0.05, 0.06
STEEPEST = 25  # Rate times the outermost gap in x.
STRAIGHT = 0.001  # Below this, a and c are huge, opposite, and no longer good to eight digits.
TOP_ROWS = 100

_SEARCHED = ("in_use", "safe_x", "y_offset")
_SCAN_END = 2 * SCAN_EACH_WAY + 1
_REFINE_TOPS = (_SCAN_END + 2, _SCAN_END + BISECTIONS + SECANTS + 4)


def fit_curve(steps: Steps) -> Sheet:
    """Add `curve_a`, `curve_b`, `curve_c` and their companions to the steps, and return the sheet of the search."""
    in_use, x = steps.cell("in_use"), steps.cell("point_x")
    steps.column("safe_x", f"IF({in_use}=1,{x},x_least)")
    for name, distance in ("above_least", f"{x}-x_least"), ("below_greatest", f"x_greatest-{x}"):
        steps.column(name, f'IF({in_use}=1,IF(({distance})/x_span>1E-13,{distance},""),"")')
    for name in _SEARCHED:
        steps.name_top(name, TOP_ROWS)
    steps.value("all_at_top", "SUM(top_in_use)=point_count")
    steps.value("steepest_fall", f"{STEEPEST}*x_span/MIN(above_least)")
    steps.value("steepest_rise", f"{STEEPEST}*x_span/MIN(below_greatest)")
    steps.value("first_dip", "IFERROR(MATCH(SMALL(scan_dips,1),scan_dips,0),2)", "Places in the scan, on Search.")
    steps.value("second_dip", "IFERROR(MATCH(SMALL(scan_dips,2),scan_dips,0),first_dip)")
    _choose_winner(steps)
    _polish(steps)
    _refuse_without_curve(steps)
    _name_parameters(steps)
    items = [*_scan(), *_refine(_REFINE_TOPS[0], "first_dip"), *_refine(_REFINE_TOPS[1], "second_dip")]
    return Sheet(SEARCH, (*items, *(Width(letter(column), 16) for column in range(1, 10))), hidden=True)


def _shape(rate: str, anchor: str) -> str:
    return f"EXP({rate}*(safe_x-{anchor}))"


def _anchor(rate: str) -> str:
    return f"IF(SIGN({rate})=1,x_greatest,x_least)"


def _row(row: int, formulas: Mapping[str, str], *, headed: bool) -> Iterator[Item]:
    for column, (heading, formula) in enumerate(formulas.items(), 1):
        if headed:
            yield Cell(f"{letter(column)}{row - 1}", heading, HEADER)
        yield Cell(f"{letter(column)}{row}", formula=_quick_when_short(formula))


def _quick_when_short(formula: str) -> str:
    """The search passes over its columns 500 times, so it leaves out the rows past the top ones while they are unused.

    OFFSET would fit the data exactly, but would repeat the search at every keystroke in any cell.
    """
    short = re.sub(rf"\b({'|'.join(_SEARCHED)})\b", r"top_\1", formula)
    return formula if short == formula else f"IF(all_at_top,{short},{formula})"


def _scan() -> Iterator[Item]:
    last = SCAN_EACH_WAY - 1
    falls = [f"-{GENTLEST_FALL}*(steepest_fall/{GENTLEST_FALL})^({step}/{last})" for step in range(last, -1, -1)]
    rises = [f"{GENTLEST_RISE}*(steepest_rise/{GENTLEST_RISE})^({step}/{last})" for step in range(last + 1)]
    for row, bend in enumerate(falls + rises, 2):
        centred = f"({_shape(f'A{row}', f'B{row}')}-C{row})"
        dip = f'IF(AND(D{row}<=D{row - 1},D{row}<D{row + 1}),D{row},"")'
        formulas = {
            "rate": f"{bend}/x_span",
            "anchor": _anchor(f"A{row}"),
            "mean shape": f"SUMPRODUCT(in_use,{_shape(f'A{row}', f'B{row}')})/point_count",
            "unexplained": f"1-SUMPRODUCT(y_offset,{centred})^2/SUMPRODUCT(in_use,{centred}^2)/spread_y",
            "dip": dip if 2 < row < _SCAN_END else '""',
        }
        yield from _row(row, formulas, headed=row == 2)
    for name, column in ("scan_rates", "A"), ("scan_shares", "D"), ("scan_dips", "E"):
        yield DefinedName(name, f"{column}2:{column}{_SCAN_END}", workbook=True)


def _refine(top: int, dip: str) -> Iterator[Item]:
    for step in range(BISECTIONS + SECANTS):
        row = top + 1 + step
        last, before = row - 1, row - 2
        shape = _shape(f"C{row}", f"D{row}")
        centred, tilt = f"({shape}-E{row})", f"(safe_x-D{row})*{shape}"
        residual = f"(y_offset-F{row}*{centred})"
        secant = f"C{last}-(C{last}-C{before})*(H{last}/(H{last}-H{before}))"
        if step == 0:
            low, high = f"INDEX(scan_rates,{dip}-1)", f"INDEX(scan_rates,{dip}+1)"
        elif step <= BISECTIONS:
            low, high = f"IF(SIGN(H{last})=-1,C{last},A{last})", f"IF(SIGN(H{last})=-1,B{last},C{last})"
        else:
            low, high = f"A{last}", f"B{last}"
        formulas = {
            "low": low,
            "high": high,
            "rate": f"(A{row}+B{row})/2" if step < BISECTIONS else f"MEDIAN(A{row},B{row},IFERROR({secant},C{last}))",
            "anchor": _anchor(f"C{row}"),
            "mean shape": f"SUMPRODUCT(in_use,{shape})/point_count",
            "amplitude": f"SUMPRODUCT(y_offset,{centred})/SUMPRODUCT(in_use,{centred}^2)",
            "mean tilt": f"SUMPRODUCT(in_use,{tilt})/point_count",
            # On perfectly straight data the rate closes in on 0 until the shape is constant and the amplitude 0/0.
            "RSS derivative": f"IFERROR(-2*F{row}*SUMPRODUCT(in_use,{residual},{tilt}-G{row})/x_span/spread_y,0)",
        }
        yield from _row(row, formulas, headed=step == 0)
    yield Cell(f"I{top}", "RSS", HEADER)
    yield Cell(f"I{row}", formula=_quick_when_short(f"IFERROR(SUMPRODUCT(in_use,{residual}^2),line_rss)"))


def _choose_winner(steps: Steps) -> None:
    first, second = (top + BISECTIONS + SECANTS for top in _REFINE_TOPS)
    steps.value("second_wins", f"SIGN({SEARCH}!I{second}-{SEARCH}!I{first})=-1")
    for name, column in ("found_rate", "C"), ("anchor", "D"):
        steps.value(name, f"IF(second_wins,{SEARCH}!{column}{second},{SEARCH}!{column}{first})")


def _polish(steps: Steps) -> None:
    """`shape` and `tilt` are the Jacobian's columns, which are then centred and made orthogonal."""
    distance = f"({steps.cell('safe_x')}-anchor)"
    power = steps.column("exponent", f"found_rate*{distance}")
    # EXP(z)-1 to full precision, by Kahan's trick: the rounding in EXP(z) cancels between the two factors.
    small = f"IF({power}>-1E-8,{power}*(1+{power}/2),(EXP({power})-1)*{power}/LN(EXP({power})))"
    steps.column("shape", f"IF({power}<-1,EXP({power})-1,{small})")
    steps.column("tilt", f"{distance}*EXP({power})")
    for name in "shape", "tilt":
        steps.value(f"mean_{name}", f"SUMPRODUCT(in_use,{name})/point_count")
    centred = "(shape-mean_shape)"
    residual, across = f"(y_offset-found_amplitude*{centred})", f"(tilt-mean_tilt-tilt_on_shape*{centred})"
    steps.value("spread_shape", f"SUMPRODUCT(in_use,{centred}^2)")
    steps.value("tilt_on_shape", f"SUMPRODUCT(in_use,{centred},tilt-mean_tilt)/spread_shape")
    steps.value("spread_tilt", f"SUMPRODUCT(in_use,{across}^2)")
    steps.value("found_amplitude", f"SUMPRODUCT(in_use,y_offset,{centred})/spread_shape")
    steps.value("curve_rss", f"SUMPRODUCT(in_use,{residual}^2)")
    steps.value("last_step", f"SUMPRODUCT(in_use,{residual},{across})/spread_tilt/found_amplitude")
    steps.value("curve_rate", "found_rate+last_step", "LN(b).")
    steps.value("amplitude", "found_amplitude*(1-tilt_on_shape*last_step)")
    steps.value("curve_c", "mean_y-amplitude*(1+mean_shape+mean_tilt*last_step)")


def _refuse_without_curve(steps: Steps) -> None:
    share = "IFERROR(curve_rss,line_rss)/spread_y"
    steps.refuse("MIN(above_least)/x_span>1-1E-13", "Data has only two different x values, and a curve needs three.")
    steps.refuse("NOT(y_varies)", "There is no curve to find: every y is the same.")
    steps.refuse(
        f"MIN(INDEX(scan_shares,1),INDEX(scan_shares,{2 * SCAN_EACH_WAY}))-{share}<1E-13",
        "There is no curve to find: a jump at the first or last x fits better than any curve, so try another model.",
    )
    steps.refuse(
        f"ABS(found_rate*x_span)<{STRAIGHT}",
        "There is no curve to find: the points do not bend, so use the line template.",
    )
    steps.refuse(
        f"OR(ABS(last_step/found_rate)>1E-6,{share}-MIN(scan_shares)>1E-13)",
        "There is no curve to find: these points do not settle on one value of b, so try another model.",
    )
    steps.refuse("ABS(curve_rate)>700", "The x values are so small that b does not fit in a cell: use a smaller unit.")


def _name_parameters(steps: Steps) -> None:
    move_origin(steps, "MIN(ABS(x_least),ABS(x_greatest))*ABS(curve_rate)>100")
    overflows = "ABS(curve_rate*(anchor-round_origin))+ABS(LN(ABS(amplitude)))>690"
    steps.value("fit_origin", f"IF({overflows},anchor,round_origin)", "Where x is counted from.")
    steps.value("curve_a", "amplitude*EXP(curve_rate*(fit_origin-anchor))")
    steps.value("curve_b", "EXP(curve_rate)")
    steps.value("rate_error", "scatter/SQRT(spread_tilt)/ABS(amplitude)")
    steps.value(
        "a_error",
        "ABS(curve_a/amplitude)*scatter*SQRT(1/spread_shape+(fit_origin-anchor-tilt_on_shape)^2/spread_tilt)",
    )
    steps.value(
        "c_error", f"scatter*SQRT({_leverage('0', '0')})", "c is the curve's height where the exponential is 0."
    )
    steps.note("t_critical*rate_error/ABS(curve_rate)>1", "The scatter is too wide to be sure of the bend.")
    steps.note("SIGN(fit_origin)<>0", "x is counted from <fit_origin>, which keeps a to a usable size.")


def _leverage(exponential: str, tilt: str) -> str:
    centred = f"({exponential}-1-mean_shape)"
    return f"1/point_count+{centred}^2/spread_shape+({tilt}-mean_tilt-tilt_on_shape*{centred})^2/spread_tilt"


def curve_leverage(x: str) -> str:
    """The variance of the curve's height at x, as a multiple of the residual variance."""
    exponential = f"EXP(curve_rate*({x}-anchor))"
    return _leverage(exponential, f"({x}-anchor)*{exponential}")
