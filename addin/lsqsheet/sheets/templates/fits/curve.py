"""Least squares for a*b^x + c, a*b^x and a*x^b by formulas alone, with no starting guess.

Write each as amplitude*EXP(rate*(u - anchor)) + c, where u is x, or LN(x) for the power law. For a given rate that is
a straight line in the exponential, so amplitude and c have a closed form, and the search is in one dimension. Without
c the line goes through zero, and nothing is centred. A power law is 0 at x = 0 whatever it is fitted to, so such points
only add their squares afterwards.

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
from lsqsheet.sheets.templates.fits.line import move_origin
from lsqsheet.sheets.templates.steps import Steps, headed_row

SEARCH = "Search"
FORMS = ("a*b^x + c", "a*b^x", "a*x^b")
SCAN_EACH_WAY, BISECTIONS, SECANTS = 40, 9, 5
# Rate times the span of u. The two sides differ so that bisection never lands on 0, where the curve is a constant.
GENTLEST_FALL, GENTLEST_RISE = 0.05, 0.06
STEEPEST = 25  # Rate times the outermost gap in u.
STRAIGHT = 0.001  # Below this, a and c are huge, opposite, and no longer good to eight digits.
TOP_ROWS = 100

_SEARCHED = ("searched", "safe_u", "target")
_SCAN_END = 2 * SCAN_EACH_WAY + 1
_REFINE_TOPS = (_SCAN_END + 2, _SCAN_END + BISECTIONS + SECANTS + 4)


def fit_curve(steps: Steps) -> Sheet:
    """Add `curve_a`, `curve_b`, `curve_c` and their companions to the steps, and return the sheet of the search."""
    _choose_form(steps)
    _name_searched_points(steps)
    for name in _SEARCHED:
        steps.name_top(name, TOP_ROWS)
    steps.value("all_at_top", "SUM(top_searched)=searched_count")
    steps.value("steepest_fall", f"{STEEPEST}*u_span/MIN(above_least)")
    steps.value("steepest_rise", f"{STEEPEST}*u_span/MIN(below_greatest)")
    steps.value("first_dip", "IFERROR(MATCH(SMALL(scan_dips,1),scan_dips,0),2)", "Places in the scan, on Search.")
    steps.value("second_dip", "IFERROR(MATCH(SMALL(scan_dips,2),scan_dips,0),first_dip)")
    _choose_winner(steps)
    _polish(steps)
    _refuse_without_curve(steps)
    _name_parameters(steps)
    items = [*_scan(), *_refine(_REFINE_TOPS[0], "first_dip"), *_refine(_REFINE_TOPS[1], "second_dip")]
    return Sheet(SEARCH, (*items, *(Width(letter(column), 16) for column in range(1, 10))), hidden=True)


def _choose_form(steps: Steps) -> None:
    steps.value("form", 'IFERROR(SUBSTITUTE(fit_model," ",""),"")')
    offset, plain, power = (f'form="{form.replace(" ", "")}"' for form in FORMS)
    steps.value("has_c", f"IF({offset},1,0)")
    steps.value("is_power", power)
    steps.refuse(f"NOT(OR({offset},{plain},{power}))", "The model must be a*b^x + c, a*b^x or a*x^b: choose one.")
    steps.refuse(
        "AND(is_power,SIGN(x_least)=-1)",
        "Data has an x of <x_least>, and a power law has no value below zero: choose another model.",
    )


def _name_searched_points(steps: Steps) -> None:
    in_use, x, y = (steps.cell(name) for name in ("in_use", "point_x", "point_y"))
    searched = steps.column("searched", f"IF({in_use}=1,IF(is_power,MAX(0,SIGN({x})),1),0)")
    steps.column("y_at_zero", f'IF({in_use}>{searched},{y},"")')
    u = steps.column("point_u", f'IF({searched}=1,IF(is_power,LN({x}),{x}),"")')
    steps.column("target", f"IF({searched}=1,IF(has_c=1,{steps.cell('y_offset')},{y}),0)")
    steps.value("searched_count", "SUM(searched)")
    steps.value("spread_target", "SUMSQ(target)")
    steps.value("u_least", "MIN(point_u)")
    steps.value("u_greatest", "MAX(point_u)")
    steps.value("u_span", "u_greatest-u_least")
    steps.column("safe_u", f"IF({searched}=1,{u},u_least)")
    for name, distance in ("above_least", f"{u}-u_least"), ("below_greatest", f"u_greatest-{u}"):
        steps.column(name, f'IF({searched}=1,IF(({distance})/u_span>1E-13,{distance},""),"")')


def shape_at(rate: str, anchor: str) -> str:
    return f"EXP({rate}*(safe_u-{anchor}))"


def centre_of(column: str) -> str:
    """The mean, or without c nothing. It is not quite 0, as LibreOffice's ^ fails on a square that underflows."""
    return f"IF(has_c=1,SUMPRODUCT(searched,{column})/searched_count,-1E-100)"


def anchor_for(rate: str) -> str:
    return f"IF(SIGN({rate})=1,u_greatest,u_least)"


def search_row(row: int, formulas: Mapping[str, str], *, headed: bool) -> Iterator[Item]:
    return headed_row(row, {name: _quick_when_short(formula) for name, formula in formulas.items()}, headed=headed)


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
        centred = f"({shape_at(f'A{row}', f'B{row}')}-C{row})"
        dip = f'IF(AND(D{row}<=D{row - 1},D{row}<D{row + 1}),D{row},"")'
        formulas = {
            "rate": f"{bend}/u_span",
            "anchor": anchor_for(f"A{row}"),
            "mean shape": centre_of(shape_at(f"A{row}", f"B{row}")),
            "unexplained": f"1-SUMPRODUCT(target,{centred})^2/SUMPRODUCT(searched,{centred}^2)/spread_target",
            "dip": dip if 2 < row < _SCAN_END else '""',
        }
        yield from search_row(row, formulas, headed=row == 2)
    for name, column in ("scan_rates", "A"), ("scan_shares", "D"), ("scan_dips", "E"):
        yield DefinedName(name, f"{column}2:{column}{_SCAN_END}", workbook=True)


def _refine(top: int, dip: str) -> Iterator[Item]:
    for step in range(BISECTIONS + SECANTS):
        row = top + 1 + step
        last, before = row - 1, row - 2
        shape = shape_at(f"C{row}", f"D{row}")
        centred, tilt = f"({shape}-E{row})", f"(safe_u-D{row})*{shape}"
        residual = f"(target-F{row}*{centred})"
        slope = f"-2*F{row}*SUMPRODUCT(searched,{residual},{tilt}-G{row})"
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
            "anchor": anchor_for(f"C{row}"),
            "mean shape": centre_of(shape),
            "amplitude": f"SUMPRODUCT(target,{centred})/SUMPRODUCT(searched,{centred}^2)",
            "mean tilt": centre_of(tilt),
            # On perfectly straight data the rate closes in on 0 until the shape is constant and the amplitude 0/0.
            "RSS derivative": f"IFERROR({slope}/u_span/spread_target,0)",
        }
        yield from search_row(row, formulas, headed=step == 0)
    yield Cell(f"I{top}", "RSS", HEADER)
    yield Cell(f"I{row}", formula=_quick_when_short(f"IFERROR(SUMPRODUCT(searched,{residual}^2),line_rss)"))


def _choose_winner(steps: Steps) -> None:
    first, second = (top + BISECTIONS + SECANTS for top in _REFINE_TOPS)
    steps.value("second_wins", f"SIGN({SEARCH}!I{second}-{SEARCH}!I{first})=-1")
    for name, column in ("found_rate", "C"), ("anchor", "D"):
        steps.value(name, f"IF(second_wins,{SEARCH}!{column}{second},{SEARCH}!{column}{first})")


def _polish(steps: Steps) -> None:
    """`shape` and `tilt` are the Jacobian's columns, which are then centred and made orthogonal."""
    distance = f"({steps.cell('safe_u')}-anchor)"
    power = steps.column("exponent", f"found_rate*{distance}")
    # EXP(z)-1 to full precision, by Kahan's trick: the rounding in EXP(z) cancels between the two factors.
    small = f"IF({power}>-1E-8,{power}*(1+{power}/2),(EXP({power})-1)*{power}/LN(EXP({power})))"
    steps.column("shape", f"IF({power}<-1,EXP({power})-1,{small})")
    steps.column("tilt", f"{distance}*EXP({power})")
    steps.value("mean_shape", "IF(has_c=1,SUMPRODUCT(searched,shape)/searched_count,-1)")
    steps.value("mean_tilt", centre_of("tilt"))
    centred = "(shape-mean_shape)"
    residual, across = f"(target-found_amplitude*{centred})", f"(tilt-mean_tilt-tilt_on_shape*{centred})"
    steps.value("spread_shape", f"SUMPRODUCT(searched,{centred}^2)")
    steps.value("tilt_on_shape", f"SUMPRODUCT(searched,{centred},tilt-mean_tilt)/spread_shape")
    steps.value("spread_tilt", f"SUMPRODUCT(searched,{across}^2)")
    steps.value("found_amplitude", f"SUMPRODUCT(searched,target,{centred})/spread_shape")
    steps.value("searched_rss", f"SUMPRODUCT(searched,{residual}^2)")
    steps.value("curve_rss", "searched_rss+SUMSQ(y_at_zero)")
    steps.value("last_step", f"SUMPRODUCT(searched,{residual},{across})/spread_tilt/found_amplitude")
    steps.value("curve_rate", "found_rate+last_step", "LN(b), or b in a power law.")
    steps.value("amplitude", "found_amplitude*(1-tilt_on_shape*last_step)")
    steps.value("curve_c", "has_c*(mean_y-amplitude*(1+mean_shape+mean_tilt*last_step))")


def _refuse_without_curve(steps: Steps) -> None:
    share = "IFERROR(searched_rss,line_rss)/spread_target"
    steps.refuse("SIGN(u_span)=0", "Data has only one x above zero, and a power law needs two.")
    steps.refuse(
        "AND(has_c=1,MIN(above_least)/u_span>1-1E-13)",
        "Data has only two different x values, and a*b^x + c needs three.",
    )
    steps.refuse("NOT(y_varies)", "There is no curve to find: every y is the same.")
    steps.refuse(
        f"MIN(INDEX(scan_shares,1),INDEX(scan_shares,{2 * SCAN_EACH_WAY}))-{share}<1E-13",
        "There is no curve to find: a jump at the first or last x fits better than any curve, so try another model.",
    )
    steps.refuse(
        f"AND(has_c=1,ABS(found_rate*u_span)<{STRAIGHT})",
        "There is no curve to find: the points do not bend, so use the line template.",
    )
    steps.refuse(
        f"OR(ABS(last_step)/MAX(ABS(found_rate),(1-has_c)/u_span)>1E-6,{share}-MIN(scan_shares)>1E-13)",
        "There is no curve to find: these points do not settle on one value of b, so try another model.",
    )
    steps.refuse(
        "AND(NOT(is_power),ABS(curve_rate)>700)",
        "The x values are so small that b does not fit in a cell: use a smaller unit.",
    )
    steps.refuse(
        "AND(COUNT(y_at_zero)>0,SIGN(curve_rate)<1)",
        "A falling power law has no value at x = 0: clear that row, or choose another model.",
    )


def _name_parameters(steps: Steps) -> None:
    move_origin(steps, "NOT(is_power),MIN(ABS(x_least),ABS(x_greatest))*ABS(curve_rate)>100")
    steps.value("a_overflows", "ABS(curve_rate*(anchor-round_origin))+ABS(LN(ABS(amplitude)))>690")
    steps.refuse("AND(is_power,a_overflows)", "The power is so high that a does not fit in a cell: change x's unit.")
    steps.value("fit_origin", "IF(AND(a_overflows,NOT(is_power)),anchor,round_origin)", "Where x is counted from.")
    steps.value("curve_a", "amplitude*EXP(curve_rate*(fit_origin-anchor))")
    steps.value("curve_b", "IF(is_power,curve_rate,EXP(curve_rate))")
    steps.note("SIGN(fit_origin)<>0", "x is counted from <fit_origin>, which keeps a to a usable size.")
