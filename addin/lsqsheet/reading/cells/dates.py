"""Dates and times, as objects or as people write them, become Excel's serial numbers."""

import re
from collections.abc import Sequence
from datetime import UTC, date, datetime, time, timedelta
from functools import partial

import numpy as np

from lsqsheet.arrays import Flags, Floats, Indexes
from lsqsheet.reading.cells.forms import TEXT, CellKind, Form, Spelling

DATE, TIME = Form(CellKind.VALUE, "date"), Form(CellKind.VALUE, "time")
_IMPOSSIBLE = Form(CellKind.FAULTY, "which is not a real date or time: correct it")
_UNCLEAR = Form(CellKind.FAULTY, "which does not say what year it is in: write dates like 2024-01-31")
EPOCH = datetime(1899, 12, 30)
_UNIX_EPOCH = 25569
_DAY = timedelta(days=1)
_MONTH = np.timedelta64(1, "M")
_MONTHS = (  # English, German, French and Spanish.
    "jan january januar janv janvier ene enero",
    "feb february februar févr février febrero",
    "mar march mär mrz märz mars marzo",
    "apr april avr avril abr abril",
    "may mai mayo",
    "jun june juni juin junio",
    "jul july juli juil juillet julio",
    "aug august août ago agosto",
    "sep sept september septembre septiembre",
    "oct october okt oktober octobre octubre",
    "nov november novembre noviembre",
    "dec december dez dezember déc décembre dic diciembre",
)
MONTH_NUMBERS = {name: number for number, names in enumerate(_MONTHS, 1) for name in names.split()}

_CLOCK = (
    r"(?P<hour>0{1,5}):(?P<minute>00)(?::(?P<second>00))?(?:[.,](?P<fraction>0{1,9}))?\s*(?:(?P<half>[ap])\.?m\.?)?"
    r"\s*(?P<zone>Z|UTC|GMT|(?P<side>[+-])(?P<zone_hour>00):?(?P<zone_minute>00)?)?"
)
_NAME = r"(?P<name>[^\W\d_]{3,10})\.?"
_DAY_NUMBER = r"(?P<day>00?)(?:st|nd|rd|th|\.)?"
_CALENDARS = (
    r"(?P<year>0000)(?P<mark>[-/.])(?P<month>00?)(?P=mark)(?P<day>00?)",
    r"(?P<day>00?)\. ?(?P<month>00?)\. ?(?P<year>0000|00)",
    r"(?P<first>00?)(?P<mark>[-/])(?P<other>00?)(?P=mark)(?P<year>0000|(?<=/)00)",
    rf"{_DAY_NUMBER}[-/ ]?{_NAME}[-/, ]*(?P<year>0000|00)",
    rf"{_NAME}[-/ ]{_DAY_NUMBER}[-/, ]+(?P<year>0000|00)",
    rf"(?P<year>0000)[-/ ]{_NAME}(?:[-/ ](?P<day>00?))?",
    rf"{_NAME}[-/' ]*(?P<year>0000|00)",
    r"(?P<year>0000)[-/M](?P<month>00)",
    r"(?P<month>00?)[-/](?P<year>0000)",
    r"Q(?P<quarter>0)[-/ ]?(?P<year>0000)",
    r"(?P<year>0000)[-/ ]?Q(?P<quarter>0)",
)
_WEEKDAY = r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? )?"


def moment(cell: date | time | timedelta) -> tuple[float, Form]:
    if isinstance(cell, datetime):
        plain = cell.astimezone(UTC).replace(tzinfo=None) if cell.tzinfo else cell
        return (plain - EPOCH) / _DAY, DATE
    if isinstance(cell, date):
        return cell.toordinal() - EPOCH.toordinal(), DATE
    if isinstance(cell, time):
        cell = datetime.combine(EPOCH, cell, None) - EPOCH
    return cell / _DAY, TIME


def serials(year: Indexes, month: Indexes, day: Indexes) -> tuple[Floats, Flags]:
    """The serial number of each date, and whether there is such a date."""
    months = ((year - 1970) * 12 + month - 1).astype("datetime64[M]")
    first, following = (start.astype("datetime64[D]").astype(np.float64) for start in (months, months + _MONTH))
    real = (month >= 1) & (month <= 12) & (day >= 1) & (day <= following - first)
    return first + day - 1 + _UNIX_EPOCH, real


def calendar(values: Floats) -> tuple[Indexes, Indexes, Indexes]:
    """The year, month and day of each serial number."""
    days = (np.floor(values) - _UNIX_EPOCH).astype(np.intp).astype("datetime64[D]")
    months = days.astype("datetime64[M]")
    year, month = np.divmod(months.astype(np.intp), 12)
    return year + 1970, month + 1, (days - months).astype(np.intp) + 1


def _pattern(text: str) -> re.Pattern[str]:
    return re.compile(rf"\s*{text}\s*", re.IGNORECASE)


def date_spelling(shape: str) -> Spelling | None:
    clock = _pattern(rf"(?:(?P<date>.*?)(?:T|,?\s+))??{_CLOCK}").fullmatch(shape) if "0:0" in shape else None
    if clock and not clock["date"]:
        return Spelling((TIME, _IMPOSSIBLE), partial(_read, None, clock))
    text, offset = (clock["date"], clock.start("date")) if clock else (shape, 0)
    names_a_month = not MONTH_NUMBERS.keys().isdisjoint(re.findall(r"[^\W\d_]+", text.casefold()))
    if not (names_a_month or re.search(r"0000[-/mM]0|0[-/]0000|0[-/.] ?00?[-/.] ?00|[qQ]0", text)):
        return None
    for layout in _CALENDARS:
        match = _pattern(_WEEKDAY + layout).fullmatch(shape, offset, offset + len(text))
        fields = match.groupdict() if match else {}
        if match and fields.get("name", "jan").casefold() in MONTH_NUMBERS:
            form = DATE._replace(reading="zoned") if clock and clock["zone"] else DATE
            whole = fields.get("day") or "first" in fields
            if not whole and len(fields["year"]) == 2:
                form = form._replace(reading="short year")
            orders = [form._replace(reading=order) for order in ("either", "day first", "month first")]
            # 2023-24 is not a faulty month but a label.
            return Spelling((form, _IMPOSSIBLE if whole else TEXT, *orders), partial(_read, match, clock))
    unclear = _pattern(rf"00?-00?-00|{_DAY_NUMBER}[-/ ][^\W\d]+\.?|[^\W\d]+\.?[-/ ]0").fullmatch(text)
    return Spelling((_UNCLEAR,)) if unclear else None


def _read(day: re.Match[str] | None, clock: re.Match[str] | None, texts: Sequence[str]) -> tuple[Floats, Indexes]:
    days, which = _days(day, _numbers(day, texts)) if day else (np.zeros(len(texts)), np.zeros(len(texts), np.intp))
    if not clock:
        return days, which
    number = _numbers(clock, texts)
    hour, minute, second = number["hour"], number["minute"], number["second"]
    if clock["fraction"] and not clock["second"]:  # 12:34.5 is minutes and seconds, as in Excel.
        hour, minute, second = second, hour, minute
    else:
        which[minute > 59] = 1
    if clock["half"]:
        which[hour > 12] = 1
        hour = hour % 12 + (12 if clock["half"] in "pP" else 0)
    which[(second > 60) | (hour > 24 if day else False)] = 1
    minute = minute - (-1 if clock["side"] == "-" else 1) * (number["zone_hour"] * 60 + number["zone_minute"])
    fraction = number["fraction"] / 10 ** len(clock["fraction"] or "")
    return (days * 86400 + hour * 3600 + minute * 60 + second + fraction) / 86400, which


def _days(match: re.Match[str], number: dict[str, Indexes]) -> tuple[Floats, Indexes]:
    year = number["year"]
    if len(match["year"]) == 2:
        year += np.where(year < 30, 2000, 1900)  # Excel's rule.
    if "first" in number:
        first, other, swapped = number["first"], number["other"], number["other"] > 12
        values, real = serials(year, np.where(swapped, first, other), np.where(swapped, other, first))
        return values, np.select([~real, swapped, first > 12, first != other], [1, 4, 3, 2], 0)
    if "name" in match.groupdict():
        number["month"] = np.full_like(year, MONTH_NUMBERS[match["name"].casefold()])
    month = number["month"] if "month" in number else number["quarter"] * 3 - 2
    values, real = serials(year, month, number["day"] if match.groupdict().get("day") else np.ones_like(year))
    return values, (~real | (year < 1500) | (year > 2500)).astype(np.intp)


def _numbers(match: re.Match[str], texts: Sequence[str]) -> dict[str, Indexes]:
    """The number in each part of the match, or 0. Texts of one shape have their digits in the same places."""
    digits = np.frombuffer("".join(texts).encode("ascii", "replace"), np.uint8).reshape(len(texts), -1) - ord("0")
    parts = {name: digits[:, slice(*match.span(name))] for name, text in match.groupdict("0").items() if text.isdigit()}
    return {name: each @ 10 ** np.arange(each.shape[1])[::-1] for name, each in parts.items()}
