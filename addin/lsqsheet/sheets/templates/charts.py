"""A template's charts. They read copies on the hidden sheet, where an unused row is #N/A and so is not drawn."""

from collections.abc import Callable, Mapping, Sequence

from lsqsheet.sheets.description import Axis, Chart, Series
from lsqsheet.sheets.styles import ACCENT, CONTRAST, INK
from lsqsheet.sheets.templates.steps import STEPS, Steps

CURVE_POINTS = 201
HEIGHT, GAP = 10.5, 0.2  # Centimetres.
RESIDUAL = "observed − expected"

Models = Mapping[str, Callable[[str], str]]  # Each one's title, and its height as a formula of x.


def _linked_axis(steps: Steps, title: str, name: str) -> Axis:
    """Excel takes the title from the named cell. LibreOffice keeps `title`, which must therefore suit any data."""
    return Axis(title, title_cell=steps.address(name))


def _plotted(steps: Steps, name: str, formula: str) -> str:
    """The area of a new column for a chart."""
    steps.column(name, f"IF({steps.cell('in_use')}=1,IFERROR(({formula})+0,NA()),NA())")
    return steps.area(name)


def curves(steps: Steps, models: Models, ends: tuple[str, str] = ("x_least", "x_greatest")) -> list[Series]:
    """Each model on an even grid between the ends: the first solid, the second dashed."""
    least, greatest = ends
    spaced = f"{least}+(ROW()-2)/{CURVE_POINTS - 1}*({greatest}-{least})"
    x = steps.column("grid_x", spaced, CURVE_POINTS)
    series = []
    for index, (title, height) in enumerate(models.items()):
        steps.column(f"grid_y_{index + 1}", f'IF(verdict="OK",IFERROR({height(x)},NA()),NA())', CURVE_POINTS)
        areas = steps.area("grid_x"), steps.area(f"grid_y_{index + 1}")
        series.append(Series(title, *areas, "dashes" if index else "line", (ACCENT, CONTRAST)[index], STEPS))
    return series


def two_charts(
    steps: Steps,
    column: str,
    title: str,
    lines: Sequence[Series],
    misses: Sequence[str],
    *,
    across: tuple[str, str] | None = None,
    lower: tuple[str, str] = ("Residuals", RESIDUAL),
    titles: tuple[str, str] = ("x", "y"),
) -> list[Chart]:
    """The points with `lines`, above each line's `misses`. `across` replaces x: a formula and its title's name."""
    formula, name = across or (steps.cell("point_x"), "heading_1")
    x, y = _plotted(steps, "chart_x", formula), _plotted(steps, "chart_y", steps.cell("point_y"))
    x_axis = _linked_axis(steps, titles[0], name)
    observed = Series("Observed", x, y, "points", INK, STEPS, in_legend=False)
    below = tuple(
        Series(line.name, x, _plotted(steps, f"chart_miss_{index + 1}", miss), "points", line.colour, STEPS)
        for index, (line, miss) in enumerate(zip(lines, misses, strict=True))
    )
    return [
        Chart(
            f"{column}1",
            title,
            x_axis,
            _linked_axis(steps, titles[1], "heading_y"),
            (observed, *lines),
            height=HEIGHT,
            columns=1,
        ),
        Chart(f"{column}1", lower[0], x_axis, Axis(lower[1]), below, height=HEIGHT, drop=HEIGHT + GAP, columns=1),
    ]


def rival_charts(steps: Steps, title: str, models: Models) -> list[Chart]:
    """The charts beside a table of columns B to I."""
    x, y = steps.cell("point_x"), steps.cell("point_y")
    return two_charts(steps, "K", title, curves(steps, models), [f"{y}-({height(x)})" for height in models.values()])
