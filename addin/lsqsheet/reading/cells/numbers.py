"""Numbers as people write them: 1,234.5 and 1.234,5, −3, (40), 12 %, $5, 500 ml, 1.2×10^3."""

import re
from collections.abc import Sequence
from math import isfinite

import numpy as np

from lsqsheet.arrays import Floats, Indexes
from lsqsheet.reading.cells.forms import FAULTY, CellKind, Form, Reading, Spelling

CURRENCIES = "$€£¥₹₩₽₺₪¢"
PLUS_MINUS = re.compile(r"±|\+/?[-−]")
_SIGN = "[-+−–‒‐－]"
_SPACERS = " \u00a0\u202f\u2009'’"
_SYMBOL = f"[A-Z]{{0,2}}[{CURRENCIES}]|USD|EUR|GBP|CHF|CAD|AUD|Rs\\.?"
_UNIT = f"(?:[^\\W\\d_]|[%‰°℃℉{CURRENCIES}]|(?<=\\s)/)[^\\s,;|]{{0,15}}(?: [^\\W\\d]{{1,8}})?"
_NUMBER = re.compile(
    rf"""\s*(?:'|=")?(?P<bracket>\()?(?P<sign>{_SIGN})?\s*(?:(?P<symbol>{_SYMBOL})\s*)?(?P<inner>\(|{_SIGN})?
    (?P<digits>[.,]?0(?:0|[.,{_SPACERS}](?=0))*\.?)
    (?:(?:[eEdD](?={_SIGN})|[eE]|\s?[x×*·]\s?00\^)(?P<exponent_sign>{_SIGN})?(?P<exponent>0+))?
    (?P<trailing>-)?\s*(?P<unit>(?-x:{_UNIT}))??(?P<close>\))?"?\s*""",
    re.VERBOSE,
)
_GROUPED = r"(?:0{1,3}(?:_000)+|00?(?:_00)+_000)"  # Western, or Indian: 1,23,456.


def number_spelling(shape: str) -> Spelling | None:
    if not (match := _NUMBER.fullmatch(shape)):
        return None
    signs = [sign for sign in match.group("bracket", "sign", "inner", "trailing") if sign]
    unit = match["unit"] or ""
    if match["close"] and "(" in unit:
        unit += ")"
    elif ("(" in signs) != bool(match["close"]):
        return None
    marks = _marks(match["digits"])
    is_code = match.start("unit") == match.end("digits") and "0" in unit  # Such as 1988F1, 1h30 and 4k7.
    if marks is None or len(signs) > 1 or is_code:
        return None
    decimal, reading = marks
    if reading == "either" and (unit == "%" or match["exponent"]):
        reading = "comma"
    elif reading == "either" and match["symbol"] in ("$", "£"):
        decimal, reading = "", "point"
    unit = f"{match['symbol'] or ''}{unit}".replace("μ", "µ")
    form = Form(CellKind.VALUE, "number", unit, reading)
    start, end = match.span("digits")
    sign = -1.0 if signs and signs != ["+"] else 1.0
    shift = -2 if unit == "%" else 0
    power = slice(*match.span("exponent"))
    power_sign = 1 if match["exponent_sign"] in (None, "+") else -1
    base = shape.find("00^")
    dropped = set(match["digits"]) - {"0", decimal}

    def read(texts: Sequence[str]) -> tuple[Floats, Indexes]:
        # The power of ten goes into the text, since dividing 12.3 by 100 would not give the float nearest 0.123.
        if match["exponent"]:
            joined = "\n".join([f"{text[start:end]}e{power_sign * int(text[power]) + shift}" for text in texts])
        else:
            ending = f"e{shift}" if shift else ""
            joined = f"{ending}\n".join([text[start:end] for text in texts]) + ending
        for mark in dropped:
            joined = joined.replace(mark, "")
        values = sign * np.fromiter(map(float, joined.replace(",", ".").split("\n")), np.float64, len(texts))
        which = np.zeros(len(texts), np.intp)
        if reading == "either":
            which[np.abs(values) < 1] = 1  # Nobody writes 125 as 0,125.
        if match["exponent"]:
            which[[base >= 0 and text[base : base + 2] != "10" for text in texts]] = 2
        which[np.isinf(values)] = 2
        return values, which

    return Spelling((form, form._replace(reading="comma"), FAULTY), read)


def plus_minus_spelling(shape: str) -> Spelling | None:
    """`0.905 ± 0.010`, `(5.2 +/- 0.1) cm`, `12 ± 2%`. This gives the value, whose unit may stand after the spread."""
    if len(parts := PLUS_MINUS.split(shape)) != 2:
        return None
    before, after = parts
    if bracketed := before.lstrip().startswith("("):
        before, after = before.replace("(", " ", 1), after.replace(")", "", 1)
    value, spread = number_spelling(before), number_spelling(after)
    if not (value and spread and (read := value.read)):
        return None
    unit, spread_unit = value.forms[0].unit, spread.forms[0].unit
    if spread_unit != "%" or bracketed:
        if spread_unit == "%" or (unit and spread_unit and same_unit(unit) != same_unit(spread_unit)):
            return None
        unit = unit or spread_unit
    return Spelling(tuple(form._replace(unit=unit, plus_minus=True) for form in value.forms), read)


def _marks(digits: str) -> tuple[str, Reading] | None:
    """The decimal mark of a run of digits and marks, and what that says of its column. None if it is no number."""
    if re.fullmatch(r"0{1,3},000", digits):
        return ",", "either"
    if re.fullmatch(r"0*\.?0*", digits):
        return ".", ""  # 1.234 is doubted only among decimal commas, which is the column's business.
    for decimal, other in (".,", ",."):
        whole, mark, fraction = digits.partition(decimal)
        spacers = set(whole) - {"0"}
        grouped = len(spacers) == 1 and re.fullmatch(_GROUPED, whole.replace(min(spacers), "_"))
        if set(fraction) <= {"0"} and (grouped or not spacers):
            return decimal, "" if not mark and other not in spacers else "point" if decimal == "." else "comma"
    return None


def complete(*columns: Floats) -> Floats:
    """The columns as a matrix, without the rows in which any has a gap."""
    matrix = np.array(columns)
    return matrix.compress(np.isfinite(matrix).all(axis=0), axis=1)


def last_digit(values: Floats) -> float:
    """The place of the last decimal that these numbers are written to: 0.01 for 1.5 and 2.25, and 1 for 20."""
    parts = (f"{value:.12g}".partition("e") for value in values.tolist() if isfinite(value))
    return 10.0 ** -min(300, max([0, *(len(digits.partition(".")[2]) - int(power or 0) for digits, _, power in parts)]))


def common_step(values: Floats) -> float:
    """The largest step of which the last of these numbers are all multiples: 5 for 10, 15 and 40."""
    digit = last_digit(values := values[-50:])
    return float(np.gcd.reduce(np.round(values[np.isfinite(values)] / digit).astype(np.int64)) * digit)


def same_unit(unit: str) -> str:
    """One spelling for ml and mL, ug and µg, day and days. Case matters otherwise: mm is not mM."""
    unit = re.sub(r"^u(?=[a-zA-Z])", "µ", unit.replace("L", "l").replace(" ", "")).removesuffix(".")
    return unit.casefold().removesuffix("s") if len(unit) > 3 or unit.casefold() in ("day", "lbs", "hrs") else unit
