"""Linear least squares by Gram–Schmidt, in cells. LINEST fails on gaps, needs array entry, and hides collinearity.

The terms are the constant, then six centred predictors or six powers of the centred x, then y. Each term has its
share of the earlier ones taken away, twice, because the second pass removes what rounding left in the first. What
remains of y is the residual. A term of which nothing remains is a combination of the earlier ones. A term that is
not in use is a column of zeros, and drops out of every sum.

Gram–Schmidt twice is as accurate as Householder QR, and the normal equations are never formed.
"""

from collections.abc import Callable, Iterator
from math import comb

from lsqsheet.sheets.addresses import absolute, letter
from lsqsheet.sheets.description import Cell, Item, Sheet, Width
from lsqsheet.sheets.styles import LABEL
from lsqsheet.sheets.templates.fits.line import move_origin
from lsqsheet.sheets.templates.steps import COLUMN_STRIDE, Steps

SOLVE = "Solve"
MOST_TERMS = 6
TERMS = range(1, MOST_TERMS + 1)
PARAMETERS = range(MOST_TERMS + 1)
Y_TERM = MOST_TERMS + 1

_MATRICES = {
    "first": "First pass: each term's share (a row) of the earlier remainders (the columns)",
    "second": "Second pass",
    "made": "Each remainder as a combination of the terms",
    "plain": "Each term as a combination of 1 and the plain predictors or powers",
    "both": "Each remainder as a combination of 1 and the plain predictors or powers",
}


def _at(matrix: str, row: int, column: int) -> str:
    """Columns are spaced as those of the steps are, so that a row of shares lines up with a row of remainders."""
    return f"{letter(COLUMN_STRIDE * column + 1)}{list(_MATRICES).index(matrix) * (Y_TERM + 3) + row + 2}"


def _far(matrix: str, row: int, column: int) -> str:
    return absolute(_at(matrix, row, column), SOLVE)


def term_value(term: int, predictor: Callable[[int], str]) -> str:
    """A centred term at one point, whose nth predictor is in `predictor(n)`."""
    return f"IF(active_{term},IF(polynomial,({predictor(1)}-mean_x)^{term},{predictor(term)}-centre_{term}),0)"


def height(terms: list[str]) -> str:
    """The fitted y, from a point's centred terms."""
    return "centred_0" + "".join(f"+centred_{term}*{value}" for term, value in zip(TERMS, terms, strict=True))


def leverage(terms: list[str]) -> str:
    """The variance of the fitted y there, as a multiple of the residual variance."""
    values = ["1", *terms]
    remainders = ("+".join(f"{_far('made', row, at)}*{values[at]}" for at in range(row + 1)) for row in PARAMETERS)
    return "+".join(f"({remainder})^2*inverse_{row}" for row, remainder in enumerate(remainders))


def fit_terms(steps: Steps) -> Sheet:
    """Add `estimate_0` to `estimate_6`, `error_0` to `error_6` and `terms_rss`, and return the sheet of matrices."""
    move_origin(steps, "polynomial,degree*LOG10(x_size/x_span)>7")
    steps.value("fit_origin", "round_origin", "Where a polynomial's x is counted from.")
    _orthogonalise(steps, _terms(steps))
    steps.value("terms_rss", f"SUMSQ(remainder_{Y_TERM})")
    steps.value("centred_0", f"mean_y-{_far('made', Y_TERM, 0)}", "The coefficients of the centred terms.")
    for term in TERMS:
        steps.value(f"centred_{term}", f"-{_far('made', Y_TERM, term)}")
    for plain in PARAMETERS:
        later = range(plain, Y_TERM)
        steps.value(f"estimate_{plain}", "+".join(f"centred_{term}*{_far('plain', term, plain)}" for term in later))
        variance = "+".join(f"{_far('both', term, plain)}^2*inverse_{term}" for term in later)
        steps.value(f"error_{plain}", f"scatter*SQRT({variance})")
    for term in TERMS:
        _refuse_dependent(steps, term)
    widths = (Width(letter(COLUMN_STRIDE * column + 1), 16) for column in range(Y_TERM + 1))
    return Sheet(SOLVE, (*_matrices(), *widths), hidden=True)


def _terms(steps: Steps) -> list[str]:
    in_use = steps.cell("in_use")
    cells = []
    for term in TERMS:
        steps.value(f"centre_{term}", f"SUMPRODUCT(in_use,number_{term})/point_count")
        value = term_value(term, lambda predictor: steps.cell(f"number_{predictor}"))
        cells.append(steps.column(f"term_{term}", f"IF({in_use}=1,{value},0)"))
    return [*cells, steps.cell("y_offset")]


def _orthogonalise(steps: Steps, terms: list[str]) -> None:
    """The remainders lie side by side after the first passes, so that the earlier ones of a row are one range."""

    def less_shares(cell: str, matrix: str, term: int, start: int) -> str:
        shares = absolute(f"{_at(matrix, term, 0)}:{_at(matrix, term, term - 1)}", SOLVE)
        earlier = f"{steps.next_letter(start)}{{row}}:{steps.next_letter(start + term - 1)}{{row}}"
        switch = "TRUE" if term == Y_TERM else f"active_{term}"
        return f"IF(AND({steps.cell('in_use')}=1,{switch}),{cell}-SUMPRODUCT({shares},{earlier}),0)"

    passed = [
        steps.column(f"passed_{term}", less_shares(cell, "first", term, start=Y_TERM + 1 - term))
        for term, cell in enumerate(terms, 1)
    ]
    steps.column("remainder_0", steps.cell("in_use"))
    for term, cell in enumerate(passed, 1):
        steps.column(f"remainder_{term}", less_shares(cell, "second", term, start=-term))
    for term in PARAMETERS:
        steps.value(f"inverse_{term}", f"IFERROR(1/SUMSQ(remainder_{term}),0)")


def _matrices() -> Iterator[Item]:
    for matrix, title in _MATRICES.items():
        yield Cell(f"A{list(_MATRICES).index(matrix) * (Y_TERM + 3) + 1}", title, LABEL)
    for row in range(Y_TERM + 1):
        yield Cell(_at("made", row, row), 1)
        for column in range(row):
            term = "y_offset" if row == Y_TERM else f"term_{row}"
            for matrix, source in ("first", term), ("second", f"passed_{row}"):
                share = f"SUMPRODUCT({source},remainder_{column})*inverse_{column}"
                yield Cell(_at(matrix, row, column), formula=share)
            parts = (
                f"-({_at('first', row, via)}+{_at('second', row, via)})*{_at('made', via, column)}"
                for via in range(column, row)
            )
            yield Cell(_at("made", row, column), formula="".join(parts))
    for row in PARAMETERS:
        yield Cell(_at("plain", row, row), 1)
        for column in range(row):
            binomial = f"{comb(row, column)}*(fit_origin-mean_x)^{row - column}"
            linear = "0" if column else f"-centre_{row}"
            yield Cell(_at("plain", row, column), formula=f"IF(active_{row},IF(polynomial,{binomial},{linear}),0)")
        for column in range(row + 1):
            products = (f"{_at('made', row, via)}*{_at('plain', via, column)}" for via in range(column, row + 1))
            yield Cell(_at("both", row, column), formula="+".join(products))


def _refuse_dependent(steps: Steps, term: int) -> None:
    """A remainder under 1e-6 of its term leaves fewer than nine digits, and one under 1e-12 of the data is rounding."""
    rounding = f"IF(polynomial,0,1E-24*point_count*centre_{term}^2)"
    steps.value(f"squares_{term}", f"SUMSQ(term_{term})")
    gone = f"AND(active_{term},SIGN(SUMSQ(remainder_{term})-1E-12*squares_{term}-{rounding}-1E-280)<1)"
    steps.value(f"dependent_{term}", gone)
    if term == 1:
        steps.refuse("dependent_1", "The x values differ only in their last digits: subtract a round number from them.")
        return
    steps.refuse(
        f"AND(dependent_{term},polynomial)",
        f"The x values are too few or too bunched for degree <degree>: choose degree {term - 1} or less.",
    )
    steps.refuse(
        f"AND(dependent_{term},SIGN(squares_{term}-{rounding})<1)",
        f"<heading_{term}> is the same in every row: clear its column on Data.",
    )
    causes = "&".join(
        f'IF({_far("made", term, other)}^2*squares_{other}/squares_{term}>1E-8,", "&heading_{other},"")'
        for other in range(1, term)
    )
    steps.value(f"causes_{term}", f'IF(dependent_{term},MID({causes},3,400),"")')
    steps.refuse(
        f"dependent_{term}",
        f"<heading_{term}> can be worked out from <causes_{term}>, so their effects cannot be told apart: "
        "clear one of these columns on Data.",
    )
