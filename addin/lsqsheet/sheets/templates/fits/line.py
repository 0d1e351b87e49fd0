"""The weighted least-squares line, from sums about the means, which keep their digits when x is a year or a date."""

from lsqsheet.sheets.pieces.sentences import Phrase, quoted, signed
from lsqsheet.sheets.templates.data.points import read_pairs, refuse_swapped, refuse_too_few
from lsqsheet.sheets.templates.steps import Steps


def steps_to_best_line(rows: int, rss: str, parameters: str) -> Steps:
    """The start of an unweighted template in one x, whose own model has so many parameters and this RSS."""
    steps = Steps(rows)
    read_pairs(steps)
    refuse_swapped(steps)
    refuse_too_few(steps, parameters)
    fit_line(steps)
    measure_scatter(steps, rss, parameters)
    return steps


def centre_points(steps: Steps, weights: str = "in_use") -> None:
    """Columns `x_offset` and `y_offset`: each point less the weighted mean, and 0 in an unused row."""
    steps.value("weight_total", f"SUM({weights})")
    for axis in "xy":
        mean = f"SUMPRODUCT({weights},point_{axis})/weight_total"
        steps.value(f"mean_{axis}", f"IF({axis}_varies,{mean},{axis}_least)")
        point = steps.cell(f"point_{axis}")
        steps.column(f"{axis}_offset", f"IF(AND({steps.cell('in_use')}=1,{axis}_varies),{point}-mean_{axis},0)")
    steps.value("spread_y", f"SUMPRODUCT({weights},y_offset,y_offset)", "The total sum of squares.")


def fit_line(steps: Steps, weights: str = "in_use") -> None:
    centre_points(steps, weights)
    steps.value("spread_x", f"SUMPRODUCT({weights},x_offset,x_offset)")
    steps.value("line_slope", f"SUMPRODUCT({weights},x_offset,y_offset)/spread_x")
    steps.value("line_intercept", "mean_y-line_slope*mean_x")
    steps.value("line_rss", f"SUMPRODUCT({weights},(y_offset-line_slope*x_offset)^2)")


def measure_scatter(steps: Steps, rss: str, parameters: str) -> None:
    """What standard errors and limits are built from. With no degree of freedom these are errors, shown as blanks."""
    steps.value("freedom", f"point_count-{parameters}", "Degrees of freedom.")
    steps.value("scatter", f"SQRT({rss}/freedom)", "The residual standard deviation.")
    steps.value("t_critical", "TINV(0.05,freedom)", "For 95% limits.")
    steps.note("freedom=0", "There are only as many points as terms, so there are no standard errors or limits.")


def line_leverage(x: str) -> str:
    """The variance of the line's height at x, as a multiple of the residual variance."""
    return f"1/weight_total+({x}-mean_x)^2/spread_x"


def line_inverse(y: str) -> str:
    return f"mean_x+({y}-mean_y)/line_slope"


def end_mean(end: str) -> str:
    """The mean y at the "least" or "greatest" x."""
    return f"AVERAGEIF(point_x,x_{end},point_y)"


def move_origin(steps: Steps, needed: str) -> None:
    """`round_origin`: 0, or a round number at the least x if it is `needed`. The rules are `models.origin`'s."""
    scale = "10^MAX(0,1-INT(LOG10(x_span)))"
    steps.value("round_origin", f"IF(AND(x_size/x_span>=2,{needed}),INT(x_least*{scale})/{scale},0)")


def counted_from_origin() -> Phrase:
    """x, or (x - 1990)."""
    return quoted("x").when("SIGN(fit_origin)=0", True, quoted("(x") + signed("(-fit_origin)", 0, 15) + ")")
