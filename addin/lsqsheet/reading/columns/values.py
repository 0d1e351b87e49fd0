"""The values of one column: every cell is a number of one sort and one unit, or a gap, or it is refused."""

import re
from collections import Counter

import numpy as np

from lsqsheet.arrays import Flags, Floats
from lsqsheet.errors import LsqError, quoted, sentence
from lsqsheet.reading.cells.dates import MONTH_NUMBERS, serials
from lsqsheet.reading.cells.forms import MONTH, REMEDY, CellKind, Form
from lsqsheet.reading.cells.numbers import CURRENCIES, complete, last_digit, same_unit
from lsqsheet.reading.cells.spellings import NO_VALUE
from lsqsheet.reading.columns.conventions import ColumnCells, settle_dates, settle_marks
from lsqsheet.reading.observations import Column, ColumnKind

_RATIO = re.compile(r"0?[1-9]\d*:0?[1-9]\d*(?::00)?")
_MISSING_CODE = re.compile(r"-99+(?:\.9+)?|9{3,}(?:\.9+)?|99\.9+|-?3276[78]|65535|-?(?:1|9\.9\d*)e\+[23]\d")
_BARE = re.compile(r"-\d+|-9\.?9.*")  # Other negative codes are whole, or like -9.99 and -999.25.
_DECLARATION = re.compile(r"(?i)missing|no.?data|fill.?value|invalid|not (?:available|measured)")
_MINUTES_HEADER = re.compile(r"(?i)(?<!:)\bm\w* ?: ?s")  # mm:ss, but not hh:mm:ss.
_DAY_AND_MONTH = re.compile(r"(?:\d\d?|\d{4})\.(?:0[1-9]|1[0-2]?)\.?")  # Or the year and month: 1947.01.
_PREAMBLE = 100  # So many rows above the table are searched for such a code.
_RATIO_HEADER = re.compile(r"(?i)\b(?:ratio|dilution|titer|titre)")
_CLOCKS = ((1, 1, "midnight: give each time its date"), (0.5, 13 / 24, "noon: write 1:00 as 13:00"))  # In days.
_RUN_OF_DATES = 5  # So many numbers in order are not all real dates by chance.
_FAR = 3  # A code for a missing value is further from the data than this many times their range.
_CLEAR = 0.25  # Readings that stay this share of their range above zero do not stray to a bare -1.
_SERIALS = (20_000, 80_000)  # 1954 to 2119.


def read_column(strip: ColumnCells, notes: list[str], unit: str = "", *, new: bool = False) -> Column:
    """Gaps are nan. `unit` is the one that the header gives. `new` values may leave their unit out."""
    found = [form for form in strip.forms if form.kind > CellKind.GAP]
    if found == [MONTH] and not new:
        return _months(strip, notes)
    if any(form.kind < CellKind.VALUE for form in found):
        raise _fault(strip)
    if all(form.meaning == "number" for form in found):
        values = np.ascontiguousarray(settle_marks(strip, notes))
        return Column(strip.name, values, "number", _shared_unit(strip, found, unit, new))
    is_time, values = _holds_times(strip), settle_dates(strip, notes)
    if not is_time:
        return Column(strip.name, values, _date_kind(values))
    if _MINUTES_HEADER.search(f"{strip.name} {unit}"):
        values = np.where(strip.matching(r"\d+:\d\d"), values / 60, values)
    elif not new:
        _check_times(strip)
    return Column(strip.name, values, "time")


def read_variable(strip: ColumnCells, notes: list[str], unit: str, *, is_x: bool, dated: bool) -> Column:
    """A column that is to be fitted, whose numbers must be what they seem. `dated` says that its header is a date's."""
    column = read_column(strip, notes, unit)
    _ask_about_missing_codes(strip, column.values)
    _refuse_dates_in_disguise(strip, headed=is_x and dated)
    return as_dates(column, notes, headed=dated) if is_x and (dated or column.values[0] > 190_000) else column


def _date_kind(values: Floats) -> ColumnKind:
    return "datetime" if (values % 1 > 0).any() else "date"


def as_dates(column: Column, notes: list[str], *, headed: bool = True) -> Column:
    """Numbers `headed` as dates may be serial numbers. Digits such as 20240131 and 202401 show it by their run."""
    values, dates = column.values[known := ~np.isnan(column.values)], column.values.copy()
    if column.kind != "number" or column.unit or not len(values):
        return column
    if not (headed and are_serials(values)):
        places = len(f"{values.max():.0f}")  # 202401, 20240131, or that and hours, minutes and seconds.
        if (values % 1).any() or places not in range(6, 15, 2) or values.min() < 19 * 10 ** (places - 2):
            return column
        stamps = (values * 100 + 1 if places == 6 else values).astype(np.int64) * 10 ** (14 - max(places, 8))
        month, day, hour, minute, second = (stamps // 100**place % 100 for place in reversed(range(5)))
        days, real = serials(stamps // 100**5, month, day)
        real &= (stamps < 22 * 10**12) & (hour <= 24) & (minute < 60) & (second < 60)
        is_run = len(np.unique(values)) >= (_RUN_OF_DATES if places < 12 else 2) and (np.diff(values) >= 0).all()
        if not (real.all() and (headed or is_run)):
            return column
        notes.append(f"In {column.name}, numbers such as {values[0]:.0f} were read as dates.")
        dates[known] = days + (hour * 3600 + minute * 60 + second) / 86400
    return Column(column.name, dates, _date_kind(dates))


def _refuse_dates_in_disguise(strip: ColumnCells, *, headed: bool) -> None:
    """0930, 0945, 1000 go up in equal steps as times of day, and 30.01, 31.01, 01.02 as dates, but not as numbers."""
    first, earliest = strip.text(strip.kinds > CellKind.GAP), strip.values == np.fmin.reduce(strip.values)
    if re.fullmatch(r"\d{4}", first) and re.fullmatch(r"0\d{3}", strip.text(earliest)):
        hours, minutes = np.divmod(strip.values[~np.isnan(strip.values)], 100)
        if 0 < minutes.max() < 60 and hours.min() < hours.max() < 24:
            raise strip.refusal(earliest, "which may be a time of day: write it like 09:30, or without the first 0")
    if headed and _DAY_AND_MONTH.fullmatch(first) and strip.matching(_DAY_AND_MONTH)[strip.values > 0].all():
        raise strip.refusal(strip.values > 0, "which may be a date: write dates like 2024-01-31, or rename the column")


def joined_dates(whole: Column, part: Column) -> Column:
    """Dates and times of day, or years and numbered months, as one column."""
    if part.kind == "time":
        return Column(whole.name, whole.values + part.values, "datetime")
    year, month = (np.nan_to_num(values).astype(np.intp) for values in (whole.values, (part.values - 1) % 12 + 1))
    dates = serials(year, month, np.ones_like(year))[0]
    return Column(part.name, np.where(np.isnan(whole.values + part.values), np.nan, dates), "date")


def are_serials(values: Floats) -> bool:
    return not ((values < _SERIALS[0]) | (values > _SERIALS[1])).any()


def _ask_about_missing_codes(strip: ColumnCells, values: Floats) -> None:
    """A value may stand for a missing one if the lines above the table say so. One far from the rest may also if it is
    like -99.99, or is named up there, or is the only negative one, is bare, and breaks the others' order.
    """
    above = np.argwhere(strip.scan.kinds[:, : min(max(strip.rows[0] - 1, 0), _PREAMBLE)])
    preamble = " ".join(strip.scan.text(*at) for at in above)
    for extreme in (np.fmin.reduce(values), np.fmax.reduce(values)) if strip.scan.told.missing is None else ():
        code = f"{extreme:.15g}"
        named = re.search(rf"(?<![\w.-]){re.escape(code)}(?:\.?0*)(?![\w/:-]|\.\d)", preamble)
        known = named or _MISSING_CODE.fullmatch(code)
        lone = (known or _BARE.fullmatch(code)) and extreme <= -1 and (values[values < 0] == extreme).all()
        if not (known or lone) or len(others := values[~(rows := values == extreme) & ~np.isnan(values)]) < 3:
            continue
        far, steps = _is_far(extreme, others) and not _goes_with_another(strip, rows), np.diff(complete(values)[0])
        at_lowest = any(each.values[rows][0] == np.fmin.reduce(each.values) for each in strip.beside())
        usual = code in ("-1", "-9", "-9.99") and others.min() > 10 * last_digit(others[:50])  # Not among 3, 5 and 8.
        clear = others.min() > np.ptp(others) * (_CLEAR if usual and not at_lowest else 1) and (usual or not at_lowest)
        odd = (far or clear) and len(set(others)) > 3 and steps.min() < 0 < steps.max()
        if (named and _DECLARATION.search(preamble)) or (known and far) or (lone and (known or odd)):
            raise strip.question(rows, "which may be a code for a missing value", "missing", code, "none")


def _is_far(value: float, others: Floats) -> bool:
    return bool(abs(others - value).min() > _FAR * np.ptp(others))


def _goes_with_another(strip: ColumnCells, rows: Flags) -> bool:
    """Whether another column leaps up in these rows too, as a top standard of 100 does beside a reading of 99.9."""
    pairs = ((each.values[rows][0], each.values[~rows]) for each in strip.beside() if np.ptp(each.values[~rows]))
    return any(own > rest[0] and _is_far(own, rest) and not _MISSING_CODE.fullmatch(f"{own:g}") for own, rest in pairs)


def _fault(strip: ColumnCells) -> LsqError:
    faults = strip.flag(lambda form: CellKind.GAP < form.kind < CellKind.VALUE)
    if MONTH in strip.forms and (others := faults & ~strip.flag(MONTH.__eq__)).any():
        return strip.refusal(others, f"which is not the name of a month: {REMEDY}")
    form = strip.scan.form(strip.column, row := strip.rows[faults.argmax()])
    if form == NO_VALUE:
        where = strip.scan.address(strip.column, row)
        return LsqError(sentence(f"{where} holds a formula with no stored value: {form.meaning}"))
    if _RATIO.fullmatch(strip.text(faults)):
        return strip.question(faults, "which may be a ratio", "notation", "ratios")
    problem = form.meaning if form.meaning.startswith("which") else f"which is not a number: {REMEDY}"
    return strip.refusal(faults, problem)


def _months(strip: ColumnCells, notes: list[str]) -> Column:
    texts, codes = strip.texts()
    values = np.array([MONTH_NUMBERS.get(text.casefold().removesuffix("."), np.nan) for text in texts], float)[codes]
    steps = np.diff(values[known := ~np.isnan(values)])
    if (steps % 12).max(initial=0) > 6 or np.count_nonzero(steps < 0) > len(steps) / 3 + 1:
        problem = "and the months are not in order, so their years are unknown: write dates like 2024-01"
        raise strip.refusal(known, problem)
    values[known] = months = np.append(values[known][0], steps % 12).cumsum()
    notes.append(f"The months in {strip.name} were numbered in order, from {months[0]:.0f} to {months[-1]:.0f}.")
    return Column(strip.name, values)


def _shared_unit(strip: ColumnCells, found: list[Form], declared: str, new: bool) -> str:
    if not any(form.unit for form in found):
        return declared
    counts: Counter[str] = Counter()
    for code, count in enumerate(np.bincount(strip.codes[strip.values != 0]).tolist()):  # Zero is zero in any unit.
        if count and strip.scan.forms[code].kind == CellKind.VALUE:
            counts[same_unit(strip.scan.forms[code].unit)] += count
    headed = {same_unit(word) for word in (declared, *re.findall(r"[^\s()\[\],]+", strip.name)[1:])} - {""}
    units = set(counts) - {""}
    if new or (units <= headed and "%" not in units) or all(unit in CURRENCIES for unit in units):
        del counts[""]
    usual = same_unit(declared) if new and declared else max(counts, key=counts.__getitem__, default="")
    odd = strip.flag(lambda form: form.kind == CellKind.VALUE and same_unit(form.unit) in counts.keys() - {usual})
    if (odd := odd & (strip.values != 0)).any():
        others = f"the data are in {usual}" if new else f"others are in {usual}" if usual else "others have no unit"
        raise strip.refusal(odd, f"but {others}: write the whole column in one unit")
    return next(form.unit for form in sorted(found, key=lambda form: (not form.unit, same_unit(form.unit) != usual)))


def _holds_times(strip: ColumnCells) -> bool:
    """Rather than dates. A mixture is refused, but a date that has lost its format is still one, and 0 is a time."""
    sorts = {word: strip.having(word) for word in ("date", "time", "number")}
    numbers = strip.values[sorts["number"]]
    bare = not any(form.meaning == "number" and (form.unit or form.reading) for form in strip.forms)
    if bare and (are_serials(numbers) if sorts["date"].any() else not numbers.any()):
        del sorts["number"]
    rare, *usual = sorted((word for word in sorts if sorts[word].any()), key=lambda word: sorts[word].sum())
    if usual:
        raise strip.refusal(sorts[rare], f"which is a {rare}, unlike {quoted(strip.text(sorts[usual[-1]]))}: {REMEDY}")
    return rare == "time"


def _check_times(strip: ColumnCells) -> None:
    """1:10, 1:20 may be dilutions. A log that runs from 23:50 to 00:10 has gone on twenty minutes, not back a day."""
    times = strip.values[timed := ~np.isnan(strip.values)]
    hours, minutes = np.divmod(np.round(times * 1440), 60)
    is_mixture = len(np.unique(hours)) > 2 and not np.ptp(hours + minutes)  # 10:50, 20:40, 30:30.
    like_ratios = (hours == 1).all() or is_mixture or _RATIO_HEADER.search(strip.name)
    if like_ratios and _RATIO.fullmatch(strip.text(timed)) and "times" not in strip.scan.told.notation:
        raise strip.question(timed, "which could be a ratio or a time", "notation", "ratios", "times")
    back = (steps := np.diff(times)) < 0
    for period, latest, problem in _CLOCKS:
        if back.any() and times.max() < latest and 0 < steps[back].max() + period <= 1.5 * steps.max():
            timed[timed] = np.append(False, back)
            raise strip.refusal(timed, f"so the times pass {problem}")
