"""The values of one column: every cell is a number of one sort and one unit, or a gap, or it is refused."""

import re
from collections import Counter

import numpy as np

from lsqsheet.arrays import Flags, Floats
from lsqsheet.errors import LsqError
from lsqsheet.reading.cells.dates import serials
from lsqsheet.reading.cells.forms import LOGICAL, MONTH, PLAIN, CellKind, Form
from lsqsheet.reading.cells.numbers import CURRENCIES, same_unit
from lsqsheet.reading.cells.spellings import NO_VALUE
from lsqsheet.reading.columns.conventions import ColumnCells, settle_dates, settle_marks
from lsqsheet.reading.observations import Column, ColumnKind
from lsqsheet.reading.places import address, quoted, sentence

_REMEDY = "correct it, or clear it to leave the row out"
_RATIO = re.compile(r"0?[1-9]\d*:0?[1-9]\d*(?::00)?")
_MISSING_CODE = re.compile(r"-99+(?:\.9+)?|9{3,}(?:\.9+)?|99\.9+|-?3276[78]|65535|-?(?:1|9\.9\d*)e\+[23]\d")
_DECLARATION = re.compile(r"(?i)missing|no.?data|fill.?value|invalid|not (?:available|measured)")
_MINUTES_HEADER = re.compile(r"(?i)(?<!:)\bm\w* ?: ?s")  # mm:ss, but not hh:mm:ss.
_PREAMBLE = 100  # So many rows above the table are searched for such a code.
_RATIO_HEADER = re.compile(r"(?i)\b(?:ratio|dilution|titer|titre)")
_CLOCKS = ((1, 1, "midnight: give each time its date"), (0.5, 13 / 24, "noon: write 1:00 as 13:00"))  # In days.
_RUN_OF_DATES = 5  # So many numbers in order are not all real dates by chance.
_FAR = 3  # A code for a missing value is further from the data than this many times their range.
_SERIALS = (20_000, 80_000)  # 1954 to 2119.


def read_column(strip: ColumnCells, notes: list[str], unit: str = "", *, new: bool = False) -> Column:
    """Gaps are nan. `unit` is the one that the header gives. `new` values may leave their unit out."""
    found = strip.forms()
    if found == [PLAIN]:
        return Column(strip.name, np.ascontiguousarray(settle_marks(strip, strip.values, notes)), "number", unit)
    values = strip.values.copy()
    if MONTH in found and not new and all(form == MONTH or form.kind <= CellKind.GAP for form in found):
        return _months(strip, values, notes)
    if any(CellKind.GAP < form.kind < CellKind.VALUE for form in found):
        raise _fault(strip)
    if any(form.kind <= CellKind.GAP for form in found):
        values[strip.flag(lambda form: form.kind <= CellKind.GAP)] = np.nan
    found = [form for form in found if form.kind == CellKind.VALUE]
    meanings = {form.meaning for form in found}
    if meanings <= {"number"}:
        values = settle_marks(strip, values, notes)
        return Column(strip.name, values, "number", _shared_unit(strip, found, values, unit, new))
    kind = _shared_kind(strip, meanings, values)
    settle_dates(strip, values, notes)
    if kind == "time" and _MINUTES_HEADER.search(f"{strip.name} {unit}"):
        texts, codes = strip.texts()
        values[np.array([bool(re.fullmatch(r"\d+:\d\d", text)) for text in texts])[codes]] /= 60
    elif kind == "time" and not new:
        _check_times(strip, values)
    return Column(strip.name, values, "date" if kind == "datetime" and not (values % 1 > 0).any() else kind)


def as_dates(column: Column, notes: list[str], *, headed: bool = True) -> Column:
    """Numbers `headed` as dates may be serial numbers. Digits such as 20240131 and 202401 show it by their run."""
    known = ~np.isnan(column.values)
    values = column.values[known]
    if column.kind != "number" or column.unit or not len(values):
        return column
    if headed and are_serials(values):
        return Column(column.name, column.values, "datetime" if (values % 1).any() else "date")
    places = len(f"{values.max():.0f}")  # 202401, 20240131, or that and hours, minutes and seconds.
    if (values % 1).any() or places not in range(6, 15, 2) or values.min() < 19 * 10 ** (places - 2):
        return column
    stamps = (values * 100 + 1 if places == 6 else values).astype(np.int64) * 10 ** (14 - max(places, 8))
    month, day, hour, minute, second = (stamps // 100**place % 100 for place in reversed(range(5)))
    dates, real = serials(stamps // 100**5, month, day)
    real &= (stamps < 22 * 10**12) & (hour <= 24) & (minute < 60) & (second < 60)
    if not real.all() or not (headed or (len(np.unique(values)) >= _RUN_OF_DATES and (np.diff(values) >= 0).all())):
        return column
    notes.append(f"In {column.name}, numbers such as {values[0]:.0f} were read as dates.")
    converted = column.values.copy()
    converted[known] = dates + (hour * 3600 + minute * 60 + second) / 86400
    return Column(column.name, converted, "datetime" if places > 8 else "date")


def refuse_clock_digits(strip: ColumnCells, values: Floats) -> None:
    """0930, 0945, 1000 go up in equal steps as times of day, and do not as numbers."""
    if values[0] < 2400 and re.fullmatch(r"\d{4}", strip.text(np.array([True]))):
        hours, minutes = np.divmod(values[~np.isnan(values)], 100)
        earliest = values == np.nanmin(values)
        if (
            minutes.any()
            and minutes.max() < 60
            and np.ptp(hours)
            and hours.max() < 24
            and strip.text(earliest)[0] == "0"
        ):
            raise strip.refusal(earliest, "which may be a time of day: write it like 09:30, or without the first 0")


def joined_dates(whole: Column, part: Column) -> Column:
    """Dates and times of day, or years and numbered months, as one column."""
    if part.kind == "time":
        return Column(whole.name, whole.values + part.values, "datetime")
    year, month = (np.nan_to_num(values).astype(np.intp) for values in (whole.values, (part.values - 1) % 12 + 1))
    dates = serials(year, month, np.ones_like(year))[0]
    return Column(part.name, np.where(np.isnan(whole.values + part.values), np.nan, dates), "date")


def are_serials(values: Floats) -> bool:
    return not ((values < _SERIALS[0]) | (values > _SERIALS[1])).any()


def ask_about_missing_codes(strip: ColumnCells, values: Floats) -> None:
    """A value may stand for a missing one if the lines above the table say so. One far from the rest may also if it is
    like -99.99, or is named up there, or is the only negative one and breaks the others' order.
    """
    scan = strip.scan
    if scan.keeps_the_values:
        return
    texts = [scan.text(*at) for at in np.argwhere(scan.kinds[:, : min(max(strip.rows[0] - 1, 0), _PREAMBLE)])]
    for extreme in (np.fmin.reduce(values), np.fmax.reduce(values)):
        code = f"{extreme:.15g}"
        named = any(re.search(rf"(?<![\w.-]){re.escape(code)}(?:\.?0*)(?![\w/:-]|\.\d)", text) for text in texts)
        known = named or _MISSING_CODE.fullmatch(code)
        only_negative = extreme <= -1 and np.count_nonzero(values < 0) == np.count_nonzero(values == extreme)
        if not (known or only_negative) or len(others := values[(values != extreme) & ~np.isnan(values)]) < 3:
            continue
        span, steps = np.ptp(others), np.diff(values[~np.isnan(values)])
        far = abs(others - extreme).min() > _FAR * span and not _goes_with_another(strip, values == extreme)
        out_of_line = (far or others.min() > span) and len(np.unique(others)) > 3 and steps.min() < 0 < steps.max()
        declared = named and any(map(_DECLARATION.search, texts))
        if declared or (known and far) or (only_negative and (known or out_of_line)):
            raise strip.question(values == extreme, "which may be a code for a missing value", "missing", code, "none")


def _goes_with_another(strip: ColumnCells, rows: Flags) -> bool:
    """Whether another column leaps in these rows too, as a top standard of 100 does beside a reading of 99.9."""
    others = (each.values for each in strip.beside() if (each.kinds == CellKind.VALUE).all())
    leaping = (
        each[rows][0] for each in others if each[rows].min() - each[~rows].max() > _FAR * np.ptp(each[~rows]) > 0
    )
    return any(not _MISSING_CODE.fullmatch(f"{value:.15g}") for value in leaping)


def _fault(strip: ColumnCells) -> LsqError:
    faults = strip.flag(lambda form: CellKind.GAP < form.kind < CellKind.VALUE)
    if MONTH in strip.forms() and (others := faults & ~strip.flag(MONTH.__eq__)).any():
        return strip.refusal(others, f"which is not the name of a month: {_REMEDY}")
    row = strip.rows[faults.argmax()]
    form = strip.scan.form(strip.column, row)
    if form == NO_VALUE:
        where = address(strip.scan, strip.column, row)
        return LsqError(sentence(f"{where} holds a formula with no stored value: {form.meaning}"))
    if _RATIO.fullmatch(strip.text(faults)):
        return strip.question(faults, "which may be a ratio", "notation", "ratios")
    if form == LOGICAL:
        return strip.refusal(faults, "which is not a number: type 1 for TRUE and 0 for FALSE")
    explained = form.kind != CellKind.TEXT and form.meaning
    return strip.refusal(faults, form.meaning if explained else f"which is not a number: {_REMEDY}")


def _months(strip: ColumnCells, values: Floats, notes: list[str]) -> Column:
    known = strip.flag(MONTH.__eq__)
    steps = np.diff(values[known]) % 12
    if steps.max(initial=0) > 6 or np.count_nonzero(np.diff(values[known]) < 0) > len(steps) / 3 + 1:
        problem = "and the months are not in order, so their years are unknown: write dates like 2024-01"
        raise strip.refusal(known, problem)
    values[known] = values[known][0] + np.append(0, np.cumsum(steps))
    values[~known] = np.nan
    first, last = values[known][[0, -1]]
    notes.append(f"The months in {strip.name} were numbered in order, from {first:.0f} to {last:.0f}.")
    return Column(strip.name, values)


def _shared_unit(strip: ColumnCells, found: list[Form], values: Floats, declared: str, new: bool) -> str:
    if not any(form.unit for form in found):
        return declared
    counts: Counter[str] = Counter()
    for code, count in enumerate(np.bincount(strip.codes[values != 0]).tolist()):  # Zero is zero in any unit.
        if count and strip.scan.forms[code].kind == CellKind.VALUE:
            counts[same_unit(strip.scan.forms[code].unit)] += count
    headed = {same_unit(word) for word in (declared, *re.findall(r"[^\s()\[\],]+", strip.name)[1:])} - {""}
    units = set(counts) - {""}
    if new or (units <= headed and "%" not in units) or all(unit in CURRENCIES for unit in units):
        del counts[""]
    usual = same_unit(declared) if new and declared else max(counts, key=counts.__getitem__, default="")
    odd = strip.flag(lambda form: form.kind == CellKind.VALUE and same_unit(form.unit) in counts.keys() - {usual})
    if (odd := odd & (values != 0)).any():
        others = f"the data are in {usual}" if new else f"others are in {usual}" if usual else "others have no unit"
        raise strip.refusal(odd, f"but {others}: write the whole column in one unit")
    return next(form.unit for form in sorted(found, key=lambda form: (not form.unit, same_unit(form.unit) != usual)))


def _shared_kind(strip: ColumnCells, meanings: set[str], values: Floats) -> ColumnKind:
    numbers = strip.flag(lambda form: form.meaning == "number")
    times = strip.flag(lambda form: form.meaning == "time")
    dates = strip.flag(lambda form: form.meaning in ("date", "datetime"))
    # A date that has lost its format is still the same date, and 0 is a time.
    bare = not strip.flag(lambda form: bool(form.unit or form.reading))[numbers].any()
    if bare and (are_serials(values[numbers]) if dates.any() else not values[numbers].any()):
        numbers = np.zeros_like(numbers)
    sorts = [(flags, word) for flags, word in ((dates, "date"), (times, "time"), (numbers, "number")) if flags.any()]
    if len(sorts) > 1:
        sorts.sort(key=lambda pair: np.count_nonzero(pair[0]))
        (rare, rare_word), (usual, _) = sorts[0], sorts[-1]
        raise strip.refusal(rare, f"which is a {rare_word}, unlike {quoted(strip.text(usual))}: {_REMEDY}")
    return "time" if times.any() else "datetime" if "datetime" in meanings else "date"


def _check_times(strip: ColumnCells, values: Floats) -> None:
    """1:10, 1:20 may be dilutions. A log that runs from 23:50 to 00:10 has gone on twenty minutes, not back a day."""
    timed = ~np.isnan(values)
    hours, minutes = np.divmod(np.round(values[timed] * 1440), 60)
    is_mixture = len(np.unique(hours)) > 2 and not np.ptp(hours + minutes)  # 10:50, 20:40, 30:30.
    like_ratios = ((hours == 1).all() or is_mixture or _RATIO_HEADER.search(strip.name)) and _RATIO.fullmatch(
        strip.text(timed)
    )
    if like_ratios and "times" not in strip.scan.notation:
        raise strip.question(timed, "which could be a ratio or a time", "notation", "ratios", "times")
    known = timed.nonzero()[0]
    steps = np.diff(values[known])
    back = steps < 0
    for period, latest, problem in _CLOCKS:
        if back.any() and values[known].max() < latest and 0 < steps[back].max() + period <= 1.5 * steps.max():
            raise strip.refusal(np.arange(len(values)) == known[back.argmax() + 1], f"so the times pass {problem}")
