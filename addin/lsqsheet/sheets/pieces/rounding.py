"""Numbers rounded to what their standard errors support: 9.807 ± 0.067, with the error to two digits."""

import math

from lsqsheet.sheets.pieces.sentences import Phrase, number, quoted
from lsqsheet.sheets.styles import SCIENTIFIC, result_format

ERROR_DIGITS = 2
PLAIN_EXPONENTS = range(-4, 7)  # Beyond these powers of ten, the zeros are too many to count.
MOST_DIGITS = 12  # An error that would leave more is that of rounding, in an exact fit.
CELL_DIGITS = 10  # As many as a column has room for.


def places_for(error: float, digits: int = ERROR_DIGITS) -> int:
    """The decimal places that show so many digits of the error. They are negative for tens, hundreds and so on."""
    return digits - 1 - math.floor(math.log10(error))


def places_formula(error: str, digits: int = ERROR_DIGITS) -> str:
    return f"{digits - 1}-INT(LOG10({error}))"


def to_places(formula: str, value: float, places: str, count: int) -> Phrase:
    """A number to `count` decimal places, zeros and all, where `places` is the formula for that count."""
    power, exponent = _exponent(f"MAX(ABS({formula}),10^-({places}))", max(abs(value), 10.0**-count))
    scientific = _fixed(f"{formula}/10^{power}", value / 10.0**exponent, f"{places}+{power}", count + exponent)
    scientific += quoted("E") + Phrase(power, str(exponent))
    return _fixed(formula, value, places, count).when(_is_plain(power), exponent in PLAIN_EXPONENTS, scientific)


def with_error(formula: str, value: float, error_formula: str, error: float) -> Phrase:
    """'9.807 ± 0.067' or '(6.67 ± 0.12)E-11', and the value alone where there is no error."""
    known = math.isfinite(value) and error > 10.0**-MOST_DIGITS * abs(value)
    pair = ((formula, value if known else 1), (error_formula, error if known else 1))
    places, count = places_formula(error_formula), places_for(pair[1][1])
    power, exponent = _exponent(f"MAX(ABS({formula}),{error_formula})", max(abs(pair[0][1]), pair[1][1]))
    plain = [_fixed(*each, places, count) for each in pair]
    scaled = [_fixed(f"{at}/10^{power}", of / 10.0**exponent, f"{places}+{power}", count + exponent) for at, of in pair]
    scientific = quoted("(") + scaled[0] + " ± " + scaled[1] + ")E" + Phrase(power, str(exponent))
    both = (plain[0] + " ± " + plain[1]).when(_is_plain(power), exponent in PLAIN_EXPONENTS, scientific)
    has_error = f"AND(ISNUMBER({error_formula}),{error_formula}>1E-{MOST_DIGITS}*ABS({formula}))"
    return both.when(has_error, known, number(formula, value, 7) + "")


def error_format(value: float, error: float) -> str:
    """The number format in which a cell shows `value` to the same place as `with_error` does."""
    if not (math.isfinite(value) and error > 10.0**-MOST_DIGITS * abs(value)):
        return "General"
    places, exponent = places_for(error), math.floor(math.log10(max(abs(value), error)))
    if exponent not in PLAIN_EXPONENTS:
        decimals = max(1, places + exponent)
        return "0." + "0" * decimals + "E+00" if decimals <= SCIENTIFIC.count("0") - 3 else "General"
    if max(exponent, 0) + 1 + places > CELL_DIGITS:
        return "General"
    return "0." + "0" * places if places > 0 else "0"


def limit_format(value: float, error: float) -> str:
    """Likewise, but never so coarse that a value far nearer to zero than its error shows as zero."""
    if not (math.isfinite(value) and value):
        return "General"
    return error_format(value, min(error, 10 * abs(value))) if error > 0 else result_format(value, 4)


def _fixed(formula: str, value: float, places: str, count: int) -> Phrase:
    """FIXED writes the reader's own decimal mark. Rounding first keeps a minus sign off a zero."""
    text = f"{round(value, count) + 0.0:.{max(0, count)}f}"
    return Phrase(f"FIXED(ROUND({formula},{places})+0,MAX(0,{places}),TRUE)", text)


def _exponent(formula: str, size: float) -> tuple[str, int]:
    return f"INT(LOG10({formula}))", math.floor(math.log10(size))


def _is_plain(power: str) -> str:
    return f"AND({power}>={PLAIN_EXPONENTS[0]},{power}<={PLAIN_EXPONENTS[-1]})"
