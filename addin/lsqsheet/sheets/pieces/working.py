"""The working table, columns B to H, and the normal equations that its totals fill."""

from collections.abc import Iterator

from lsqsheet.sheets.description import Cell, Height, Item
from lsqsheet.sheets.pieces.line import Line, Moments
from lsqsheet.sheets.pieces.residuals import Expected, residual_columns
from lsqsheet.sheets.pieces.sentences import Phrase, number, quoted, signed
from lsqsheet.sheets.pieces.table import (
    ANY_NUMBER,
    DataTable,
    computed_column,
    given_columns,
    header_height,
    row_points,
)
from lsqsheet.sheets.styles import HEADING, NUMBER, SENTENCE, SUBHEADER, TEXT, data_format, lines_needed, result_format

NORMAL_EQUATIONS_ROWS = 11


def working_table(
    table: DataTable, line: Line, number_format: str | None = None, inputs: tuple[str, ...] = ()
) -> Iterator[Item]:
    """With weights, column I holds the weight w of each complete row, and D, E and H are multiplied by it."""
    x, y, weights = table.x[0].values - line.origin, table.y.values, table.weight_values
    w, shown, cell = "w·" * bool(table.weights), line.shifted("x"), line.shifted("B{row}")
    products = [
        ("D", f"{w}{shown}²", table.weighted(f"{cell}^2"), weights * x**2),
        ("E", f"{w}{shown}·y", table.weighted(f"{cell}*C{{row}}"), weights * x * y),
        ("I", "w, where used", "1/J{row}^2" if table.sigma else "J{row}", weights),
    ]
    yield from given_columns(table)
    yield header_height(table)
    for column, header, formula, values in products[: 3 if table.weights else 2]:
        whole = data_format(values) == "General"
        shown_as = number_format or ("General" if whole else result_format(values, 6))
        yield from computed_column(table, column, header, formula, values, shown_as)
    expected = Expected("", line.formula("B{row}"), line.at(table.x[0].values), number_format, inputs)
    yield from residual_columns(table, expected, "FGH")


def normal_equations(table: DataTable, line: Line, cached: Moments, top: int) -> Iterator[Item]:
    """Three steps in columns A to H: the sums, the equations, and their solution. Needs the names of `moments`."""
    sums = _sums(table, line)
    yield Cell(f"A{top}", "1. Add up", HEADING)
    for column, (label, formula, value) in zip("BCDEF", sums, strict=True):
        yield Cell(f"{column}{top}", label, SUBHEADER)
        yield Cell(f"{column}{top + 1}", value, NUMBER, formula)
    yield Cell(f"G{top}", style=SUBHEADER, span=2)
    live = [(f"{column}{top + 1}", value) for column, (_, _, value) in zip("BCDEF", sums, strict=True)]
    n, x, y, _, xy = (number(*total) for total in live)
    n_, x_, y_, xx_, xy_ = (label for label, _, _ in sums)

    yield Cell(
        f"A{top + 3}", "2. Fill in the normal equations, where m is the slope and b the intercept", HEADING, span=8
    )
    yield from _step(top + 4, f"{n_}·b + {x_}·m = {y_}", n + "b" + signed(*live[1]) + "m = " + y)
    yield from _step(top + 5, f"{x_}·b + {xx_}·m = {xy_}", x + "b" + signed(*live[3]) + "m = " + xy)

    # Both differences in the fraction for m are taken from centred sums, since the raw ones lose their digits.
    below = cached.weight_total * cached.spread_x
    fraction = number(f"{line.names[0]}*weight_total*spread_x", line.slope * below) + " / "
    fraction += number("weight_total*spread_x", below)
    slope, intercept = number(line.names[0], line.slope), number(line.names[1], line.intercept)
    yield Cell(f"A{top + 7}", "3. Solve them", HEADING, span=8)
    rule = f"m = ({n_}·{xy_} − {x_}·{y_}) / ({n_}·{xx_} − ({x_})²)"
    yield from _step(top + 8, rule, quoted("m = ") + fraction + " = " + slope)
    filled = quoted("b = (") + y + " - " + _bracketed(line.names[0], line.slope) + " × " + _bracketed(*live[1])
    yield from _step(top + 9, f"b = ({y_} − m·{x_}) / {n_}", filled + ") / " + n + " = " + intercept)
    yield from (Height(top + offset, 6) for offset in (2, 6))


def _sums(table: DataTable, line: Line) -> list[tuple[str, str, float]]:
    x, y, weights = table.x[0].values - line.origin, table.y.values, table.weight_values
    if table.weights:
        column = table.area("I")
        labels = ["Σw", "Σwx", "Σwy", "Σwx²", "Σwxy"]
        formulas = [table.total("I"), f"SUMPRODUCT({column},observed_x)", f"SUMPRODUCT({column},observed_y)"]
    else:
        labels = ["N", "Σx", "Σy", "Σx²", "Σxy"]
        count = f"COUNTIFS(observed_x,{ANY_NUMBER},observed_y,{ANY_NUMBER})"
        formulas = [count, table.total("B"), table.total("C")]
    if line.origin:
        formulas[1] = f"weight_total*{line.shifted('mean_x')}"
    formulas += [table.total("D"), table.total("E")]
    values = [float((weights * term).sum()) for term in (1, x, y, x**2, x * y)]
    return list(zip(labels, formulas, values, strict=True))


def _step(row: int, rule: str, filled: Phrase) -> Iterator[Item]:
    yield Cell(f"A{row}", rule, TEXT, span=3)
    yield filled.or_else("").cell(f"D{row}", SENTENCE, span=5)
    yield Height(row, row_points(lines_needed(filled.text, 66)))


def _bracketed(formula: str, value: float) -> Phrase:
    plain = number(formula, value)
    return (quoted("(") + plain + ")").when(f"{formula}<0", value < 0, plain)
