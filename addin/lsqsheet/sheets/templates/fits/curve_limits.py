"""The curve's standard errors, the limits on a new reading, and the limits on an x that is read back.

As in `curve`, u is x, or LN(x) for a power law.
"""

from lsqsheet.sheets.templates.steps import Steps

HALVINGS = 36  # Ten digits of the distance to a limit.
OPEN = 1 - 1e-6  # A search that gets this far has gone a million linear margins without leaving the band.


def name_errors(steps: Steps) -> None:
    steps.value("rate_error", "scatter/SQRT(spread_tilt)/ABS(amplitude)")
    steps.value("b_error", "IF(is_power,1,curve_b)*rate_error")
    steps.value(
        "a_error",
        "ABS(curve_a/amplitude)*scatter*SQRT(1/spread_shape+(fit_origin-anchor-tilt_on_shape)^2/spread_tilt)",
    )
    steps.value(
        "c_error", f"scatter*SQRT({_leverage('0', '0')})", "c is the curve's height where the exponential is 0."
    )


def _leverage(exponential: str, tilt: str) -> str:
    """The variance of the curve's height, as a multiple of the residual variance."""
    centred = f"({exponential}-1-mean_shape)"
    return f"has_c/point_count+{centred}^2/spread_shape+({tilt}-mean_tilt-tilt_on_shape*{centred})^2/spread_tilt"


def _exponential(u: str) -> str:
    return f"EXP(curve_rate*({u}-anchor))"


def _margin(u: str) -> str:
    return f"t_critical*scatter*SQRT(1+{_leverage(_exponential(u), f'({u}-anchor)*{_exponential(u)}')})"


def curve_margin(x: str) -> str:
    """Half the width of the limits on one new reading. A power law is certain of its own height at 0."""
    return f"IF(AND(is_power,SIGN({x})=0),t_critical*scatter,{_margin(f'IF(is_power,LN({x}),{x})')})"


def _u_for(y: str) -> str:
    return f"(anchor+LN(({y}-curve_c)/amplitude)/curve_rate)"


def _x_at(u: str) -> str:
    return f"IF(is_power,EXP({u}),{u})"


def curve_inverse(y: str) -> str:
    return _x_at(_u_for(y))


def band_crossing(steps: Steps, y: str, side: int, key: str) -> str:
    """Where the band for one new reading crosses `y`, below the estimate or above it, or "none" if it never does.

    A column bisects on t from 0 to 1, which stands for t/(1 - t) times the linear margin. So it tries 1, 3, 7, 15 and
    so on margins until it has left the band, and then closes in.
    """
    name = f"{'lower' if side < 0 else 'upper'}_{key}"
    steps.value(f"from_{name}", f'IF(ISNUMBER({y}),IFERROR({_u_for(y)},""),"")')
    linear = f"{side}*{_margin(f'from_{name}')}/ABS(curve_rate*({y}-curve_c))"
    steps.value(f"reach_{name}", f'IF(from_{name}="","",IFERROR({linear},""))')

    def u_at(t: str) -> str:
        return f"(from_{name}+reach_{name}*{t}/(1-{t}))"

    last = f"{steps.next_letter()}{{row-1}}"
    miss = f"ABS(amplitude*{_exponential(u_at(last))}+curve_c-{y})"
    outward = f"IFERROR(IF({miss}/({_margin(u_at(last))})>1,-1,1),1)"
    steps.column(
        f"search_{name}", f"IF(OR(ROW()=2,NOT(ISNUMBER(reach_{name}))),0.5,{last}+{outward}*2^(1-ROW()))", HALVINGS
    )
    found = f"INDEX(search_{name},{HALVINGS})"
    return f'IF(ISNUMBER(reach_{name}),IF({found}>{OPEN},"none",{_x_at(u_at(found))}),"")'
