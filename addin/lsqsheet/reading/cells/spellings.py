"""Deciding what a piece of text is: a number, a date, a gap, a label or a mistake."""

import re
from functools import lru_cache

from lsqsheet.grid import UNCALCULATED, CellError
from lsqsheet.reading.cells import forms
from lsqsheet.reading.cells.dates import MONTH_NUMBERS, date_spelling
from lsqsheet.reading.cells.forms import CellKind, Form, Spelling
from lsqsheet.reading.cells.numbers import CURRENCIES, number_spelling, plus_minus_spelling

LONGEST = 80  # Longer text is prose, whatever it holds.
INVISIBLE = "\u200b\u200e\u200f\u202a\u202c\u2060\ufeff"  # What copying from a web page leaves in a cell.

NO_VALUE = Form(CellKind.FAULTY, "open the workbook in a spreadsheet program, let it calculate and save it again")
_GAPS = "#n/a|#n/a n/a|#na|#nv|#n/d|#n/b|na|n/a|n.a.|n.a|<na>|nan|-nan|nat|null|none|missing"
_WORDS = {"": forms.BLANK, "true": forms.LOGICAL, "false": forms.LOGICAL, UNCALCULATED.casefold(): NO_VALUE}
_WORDS |= dict.fromkeys(_GAPS.split("|"), forms.GAP)
_WORDS |= {name + stop: forms.MONTH for name in MONTH_NUMBERS for stop in ("", ".")}
_ERRORS = {error.casefold().replace("/0", "") for error in CellError} | {"#wert!", "#zahl!", "#bezug!", "#valeur!"}
_TOTAL = r"(?:sub-?)?tota+l[se]?|sums?|[σς∑]|\w*summe|(?:ins)?gesamt|somme|suma|итого|合計|合计"
_AVERAGE = r"averages?|avg|means?|median|mittelwert|moyenne|promedio"
_STATISTIC = (
    r"s\.?d|s\.?e\.?m?|st(?:an)?d?(?:ard)?\.? ?(?:dev|err)\w*(?:\.[sp])?|std|var(?:iance)?|%? ?(?:cv|rsd) ?%?|n|count"
    r"|min(?:imum)?|max(?:imum)?|range|mode|overall|all|slope|intercept|r²|r\^0|r.squared?|rsq|correl\w*|ytd"
)


@lru_cache(maxsize=4096)
def spelling(shape: str) -> Spelling:
    """How to read text of this shape, which has 0 for every digit."""
    shape = re.sub(f"[{INVISIBLE}]", " ", shape)
    word = shape.strip().casefold()
    if len(word) > LONGEST:
        return Spelling((forms.TEXT,))
    if "0" in word and (found := date_spelling(shape) or number_spelling(shape) or plus_minus_spelling(shape)):
        return found
    if len(word) < 20 and word[:1] in CURRENCIES and word[1:].strip() == "-":  # Zero, in the accounting format.
        return Spelling((Form(CellKind.VALUE, "number", word[0]),), lambda texts: (0.0, 0))
    return Spelling((_form(word),))


def _form(word: str) -> Form:
    if word in _WORDS:
        return _WORDS[word]
    if not word.strip(".…*"):
        return forms.GAP
    if word.replace("/0", "") in _ERRORS or word == "err:000" or (len(word) > 3 and not word.strip("#")):
        return Form(CellKind.FAULTY, f"which is an error value: {forms.REMEDY}")
    if not word.strip("-–—−_=:+ "):
        return Form(CellKind.RULE, "which could mean zero or no value: type 0, or clear it to leave the row out")
    if word.startswith(("#", "//", "```")):
        return forms.COMMENT
    if re.fullmatch(r"[-+−]?(?:inf(?:inity)?|∞)", word) or ("0" in word and _nearly_a_number(word)):
        return forms.FAULTY
    word = word.strip("*:=. ")
    if re.fullmatch(rf"{_TOTAL}|\S+ (?:\S+ )?(?:sub-?)?totals?", word):
        return forms.TOTAL
    if re.fullmatch(_STATISTIC, word):
        return forms.STATISTIC
    return forms.SUMMARY if re.search(rf"\b(?:{_TOTAL}|{_AVERAGE})\b", word) else forms.TEXT


def _nearly_a_number(word: str) -> bool:
    """'<0.1', 'about 3', '5.2 ± ?' and '2.6*' are, but codes such as '1-2', '10.0.3' and '=1+1' are labels."""
    if re.fullmatch(r"=.*|\[0*,0*\]|0+:|0+(?:[-–_/.:]0+)+|\+?\(?0+\)?[- ]0[-0 ]{5,}", word):
        return False
    return bool(re.match(r"(?:approx\w*|about|around|circa|ca|c\.)?[\W0]*$|[<>≤≥~≈]=? ?0", word))
