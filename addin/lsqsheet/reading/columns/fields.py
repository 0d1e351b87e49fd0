"""What each column of a table is: numbers, labels, a count of the rows, or next to nothing."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from lsqsheet.arrays import Floats
from lsqsheet.errors import LsqError, nearest
from lsqsheet.reading.cells.forms import MONTH, CellKind
from lsqsheet.reading.grid import column_letters
from lsqsheet.reading.layout.tables import Table
from lsqsheet.reading.places import cell_refusal, column_place, quoted, row_place, sentence, some

FieldType = Literal["numbers", "dates", "times", "counter", "months", "labels", "mostly text", "stray", "empty"]

_NUMBERING = r"#|№|n[°º]\.?|nr\.?|no\.|(?:lfd|s|sl|sr)\.? ?n[or]\.?|(?:.*[ _.-])?id|unnamed: 0"
_MAYBE_NUMBERING = (
    r"|n|i|no|num|number|.*(?:#| no\.?| nr\.?)|(?:row|line|index|idx|obs|observation|sample|trial|run|point|item|record"
    r"|entry|case|subject|student|participant|patient|specimen|standard|std|tube|vial|serial|seq|test|measurement"
    r"|reading|rep|replicate)\.?[ _]?(?:number|num|index)?"
)
_REMARK = r"(?:.*[ _])?(?:note|remark|comment|flag|status|info|bemerkung|notiz|observation)(?:s|en)?"
_LABELLING = re.compile(
    r"(?:.*[ _])?(?:name|label|note|remark|comment|id|code|well|sample|batch|lot|group|class"
    r"|flag|status|info|description|bemerkung|notiz|observation)(?:s|en)?"
)
_UNCERTAINTY = (
    r"(?:.*[ _])?(?:sd|s\.d\.|sem|st(?:an)?d?(?:ard)?[ ._]*(?:dev|err)\w*|unc(?:ertainty)?)(?:[ _].*)?|(?:.*[ _])?std"
    r"|.+_(?:err|se)|[xy][ _]?err(?:or)?|(?:±|\+/?-).*|%? ?rsd ?%?|% ?cv|cv ?%"
)
_DATING = re.compile(r"(?:\w+[ _])?(?:date|datum|fecha|timestamp|datetime)|date[ _/].*|month")
_TEXT_TO_NUMBERS = 2  # Up to this ratio the text in a column of numbers is taken for mistakes, which are refused.
_STRAY_SHARE = 0.5  # Numbers with no header that fill less of the rows than this were typed beside the table.
_LONGEST_HANDLE = 60  # A longer header is more trouble to type than its column's letter.
_COUNT_SPAN = 1.5  # A count of the rows spans at most this many times its length, when some have been deleted.


@dataclass(frozen=True, eq=False)
class Field:
    column: int  # In the scan.
    header: str  # Empty if there is none.
    name: str  # For messages: the header, or else the column's place.
    content: FieldType
    bare: str  # The header without its case and unit: `Dose (mg)` gives `dose`.

    @property
    def is_variable(self) -> bool:
        return self.content in ("numbers", "dates", "times")

    @property
    def is_numbering(self) -> bool:
        """Whether the header can only mean that the column numbers the rows."""
        return not self.header or bool(re.fullmatch(_NUMBERING, self.bare))

    @property
    def is_remark(self) -> bool:
        return bool(re.fullmatch(_REMARK, self.bare))

    @property
    def names_rows(self) -> bool:
        return self.content in ("labels", "months") and not self.is_remark

    @property
    def is_uncertainty(self) -> bool:
        return bool(re.fullmatch(_UNCERTAINTY, self.bare))

    @property
    def may_be_uncertainty(self) -> bool:
        return bool(re.fullmatch(r"sigma|σ|weights|(?:.*[ _])?(?:err|error|se)", self.bare))

    @property
    def names_a_date(self) -> bool:
        return bool(_DATING.fullmatch(self.bare))


def read_fields(table: Table) -> list[Field]:
    fields = []
    for column in table.columns:
        header = table.heading.names.get(column, "")
        name = header or column_place(table.scan, column)
        bare = re.sub(r" ?(?:\(.*\)|\[.*\]| / .*|:)$", "", header[:200]).casefold() or header[:200].casefold()
        fields.append(Field(column, header, name, _content(table, column, header[:200].casefold()), bare))
    numeric = [field for field in fields if field.is_variable or field.content == "counter"]
    if len(numeric) > 1 and numeric[-1].content == "counter" and not numeric[-1].is_numbering:
        fields[fields.index(numeric[-1])] = replace(numeric[-1], content="numbers")  # A last N is what was counted.
    if table.scan.grid.separator and not table.scan.turned:
        _refuse_long_rows(table, fields)
    if table.scan.turned and all(re.search(r"\w ?[=:] ?[-+.]?\d[\d.]*$", field.header[-50:]) for field in fields):
        problem = "which is a name and a value together: put a separator between them"
        raise cell_refusal(table.scan, fields[0].column, table.top, "", problem)
    if table.scan.grid.separator == " ":
        _refuse_short_rows(table, [field.column for field in fields if field.is_variable])
    return fields


def _content(table: Table, column: int, header: str) -> FieldType:
    scan, pick = table.scan, table.pick
    kinds, codes = scan.kinds[column][pick], scan.codes[column][pick]
    plain = not codes.any()
    numbers = len(kinds) if plain else np.count_nonzero(kinds >= CellKind.FAULTY)
    texts = 0 if plain else np.count_nonzero(kinds == CellKind.TEXT)
    if not numbers:
        if texts and np.count_nonzero(scan.marked(codes, MONTH.__eq__)) * 2 > texts:
            return "months"
        if _LABELLING.fullmatch(header) or not texts:
            return "labels" if _LABELLING.fullmatch(header) else "empty"
        first = table.rows[(kinds == CellKind.TEXT).argmax()]
        return "mostly text" if scan.text(column, first)[:1].isdigit() else "labels"
    if not plain and _LABELLING.fullmatch(header) and _has_words(table, column, int(texts)):
        return "labels"
    if texts > _TEXT_TO_NUMBERS * numbers or (texts > numbers and numbers < 2):
        return "mostly text"
    if numbers < _STRAY_SHARE * len(kinds) and (not header or (numbers == 1 and np.count_nonzero(kinds) == 1)):
        return "stray"  # Such as a result that was typed beside the first row.
    values = scan.values[column][pick]
    if not plain:
        meanings = scan.form(column, table.rows[(kinds == CellKind.VALUE).argmax()]).meaning
        if meanings in ("date", "datetime", "time"):
            return "times" if meanings == "time" else "dates"
        values = values[kinds == CellKind.VALUE]
    counts = (header or table.heading.row is not None) and _counts_rows(header, values)
    return "counter" if counts and (header or column == table.columns[0]) else "numbers"


def _has_words(table: Table, column: int, texts: int) -> bool:
    """Labels such as 1A and 2B would otherwise be numbers of mixed units. One word among numbers is a mistake."""
    codes = np.unique(table.scan.codes[column][table.pick]).tolist()
    found = [table.scan.forms[code] for code in codes]
    units = {form.unit for form in found if form.kind == CellKind.VALUE}
    whole = not np.any(table.scan.values[column][table.pick] % 1 > 0)
    return texts > 1 or len(units) > 1 or (whole and texts > 0) or not units


def _counts_rows(header: str, values: Floats) -> bool:
    if not len(values) or not re.fullmatch(f"{_NUMBERING}|{_MAYBE_NUMBERING}", header) or (values % 1).any():
        return False
    if re.fullmatch(_NUMBERING, header):
        return True
    # It counts, though rows may since have been deleted or sorted, and it may start again for each group.
    distinct = np.unique(values)
    close = distinct[-1] - distinct[0] < _COUNT_SPAN * len(distinct)
    return bool(close and (distinct[0] in (0, 1) or (np.diff(values) == 1).all()))


def _refuse_long_rows(table: Table, fields: Sequence[Field]) -> None:
    """In a text file, a number beyond the last header is a piece of another, cut at its comma or space."""
    scan, header = table.scan, table.heading.row
    length = len(scan.grid.cells[scan.rows[table.top]])
    for field in fields:
        if (
            scan.columns[field.column] >= length
            and not field.header
            and (header is not None or field.content == "stray")
        ):
            numbers = scan.kinds[field.column][table.pick] == CellKind.VALUE
            if numbers.any():
                problem = (
                    f"beyond the {length} columns of the {'first row' if header is None else 'header'}: name every "
                    f"column, and put quotes around any value that has {scan.grid.separator!r} in it"
                )
                raise cell_refusal(scan, field.column, table.rows[numbers.argmax()], "", problem)


def _refuse_short_rows(table: Table, columns: list[int]) -> None:
    """Between spaces an empty cell leaves no trace, and the values after it slide into the wrong columns."""
    kinds = table.scan.kinds[columns][:, table.pick]
    if len(columns) > 2 and (short := (kinds[-1] == CellKind.BLANK) & (kinds[1] != CellKind.BLANK)).any():
        place = row_place(table.scan, table.rows[short.argmax()])
        raise LsqError(sentence(f"{place} has fewer values than the others: write NA for each that is missing"))


def by_header(table: Table, fields: Sequence[Field], text: str) -> list[Field]:
    """The columns that best answer to this header: as written, then in any case, then without or with the unit."""
    wanted = " ".join(text.split())
    folded, heading = wanted.casefold(), table.heading

    def others(field: Field) -> set[str]:
        unit, group = heading.units.get(field.column, ""), heading.groups.get(field.column, "")
        return {
            f"{field.header} ({unit})".casefold(),
            f"{group} {field.header}".casefold(),
            group.casefold(),
            unit.casefold(),
        }

    return (
        [field for field in fields if field.header == wanted]
        or [field for field in fields if field.header.casefold() == folded]
        or [field for field in fields if field.bare == folded]
        or [field for field in fields if folded in others(field)]
    ) if wanted else []  # fmt: skip


def find_field(table: Table, fields: Sequence[Field], text: str) -> Field | None:
    """The column with this header, or else this letter, or else this number, counted from the table's first."""
    scan, text = table.scan, text.strip()
    found = by_header(table, fields, text)
    if len(found) > 1:
        places = some([column_place(scan, field.column) for field in found])
        raise LsqError(f"{quoted(text)} is the header of {places}: choose one by its letter or number.")
    if not found and re.fullmatch(r"[0-9]{1,5}", text):
        found = [
            field for field in fields if scan.columns[field.column] - scan.columns[fields[0].column] + 1 == int(text)
        ]
    elif not found and not scan.turned:
        letters = text.upper().replace("$", "").split(":")
        found = [f for f in fields if {column_letters(scan.grid.locate(*scan.index(f.column, 0))[1])} == set(letters)]
    return found[0] if found else None


def handle(table: Table, fields: Sequence[Field], field: Field) -> str:
    """What to type for this column in an option: its header if that is its alone, or else its letter or number."""
    letter = column_letters(table.scan.grid.locate(*table.scan.index(field.column, 0))[1])
    number = str(table.scan.columns[field.column] - table.scan.columns[fields[0].column] + 1)
    header = field.header if len(field.header) <= _LONGEST_HANDLE and "\ufffd" not in field.header else ""
    if by_header(table, fields, header) == [field]:
        return header
    return number if table.scan.turned or not table.scan.grid.placed or by_header(table, fields, letter) else letter


def no_values(table: Table, field: Field) -> LsqError:
    place = column_place(table.scan, field.column) + (f" ({field.header[:60]})" if field.header else "")
    return LsqError(sentence(f"{place} has no values: fill it in, or name the x and y columns"))


def unknown_field(fields: Sequence[Field], text: str, option: str) -> LsqError:
    headers = [field.header for field in fields if field.header]
    if guess := nearest(text[:200], headers):
        advice = f"did you mean {quoted(guess)}?"
    elif headers:
        advice = f"choose {some([quoted(header) for header in headers], 'or')}."
    else:
        advice = f"the table has no headers, so give a column's letter, or its number from 1 to {len(fields)}."
    return LsqError(f"There is no column {quoted(text)} for {option}: {advice}")
