"""Each column of a table: what it holds, what its header says of it, and how an option names it."""

import re
from collections.abc import Sequence
from functools import cached_property, lru_cache
from typing import Literal

import numpy as np

from lsqsheet.arrays import Floats
from lsqsheet.errors import CellRefusal, LsqError, quoted, sentence, some
from lsqsheet.grid import column_letters
from lsqsheet.reading.cells.forms import MONTH, CellKind
from lsqsheet.reading.columns.conventions import ColumnCells
from lsqsheet.reading.columns.values import read_column
from lsqsheet.reading.layout.tables import Table

FieldType = Literal["numbers", "dates", "times", "counter", "months", "labels", "mostly text", "stray", "empty"]

REPLICATE_WORDS = "rep|repl|replicate|replica|repeat|repetition|duplicate|dup|triplicate|trial|attempt|try"
# A header alone decides nothing. With the values it lets a column be passed over, and without them it raises a doubt.
_HEADERS = {
    "identifier": r"#|№|n[°º]\.?|.*(?:#|\b(?:n[or]\.?|id|code))|unnamed: 0|(?:row|line|obs|sample|trial|run|point|item"
    r"|record|case|subject|student|participant|patient|specimen|standard|std|tube|vial|well|serial|test|batch|lot|group"
    r"|name|label|status|description)\.? ?(?:number|num|index|name)?",
    "count": r"n|i|num|number|index|idx|count|observation|measurement|reading",
    "replicate": rf"(?:.*[ (-])?(?:{REPLICATE_WORDS})",
    "reading": r"(?:.*[ (-])?(?:y|r|run|read(?:ing)?|meas(?:urement)?|messung|versuch|essai|resp(?:onse)?|signal|result"
    r"|abs(?:orbance)?|od\d*)",  # These may number replicates, or separate series.
    "remark": r"(?:.* )?(?:note|remark|comment|flag|info|bemerkung|notiz|observation)(?:s|en)?",
    "spread": r"(?:.* )?(?:s\.?d\.?|s\.?e\.?m\.?|st(?:an)?d?(?:ard)?[ .]*(?:dev|err)\S*|unc(?:ertainty)?)(?: .*)?"
    r"|(?:.* )?std|[xy] ?err(?:or)?|(?:±|\+/?-).*|%? ?rsd ?%?|% ?cv|cv ?[(\[]?%[)\]]?",
    "uncertainty": r"(?:sigma|σ|δ|∆|delta |[dus] ).*|[us]\(.+\)|weights"
    r"|(?:.* )?(?:err|error|se|cv|ci|var|variance)(?: .*)?",
    "weight": r"[suw]|weight",
    "earlier fit": r"(?:predicted|fitted|residuals?|y-?hat|ŷ)\b.*|(?:observed . )?expected(?:,.*)?|squared",
    "date": r"(?:\w+ )?(?:date|datum|fecha|timestamp|datetime)|date[ /].*|month",
    "time": r"t|(?:.* )?(?:time|second|minute|hour|day|week|month|quarter|year|period|age|cycle)s?(?:[ /].*)?",
}
_TEXT_TO_NUMBERS = 2  # Up to this ratio the text in a column of numbers is taken for mistakes, which are refused.
_STRAY_SHARE = 0.5  # Numbers with no header that fill less of the rows than this were typed beside the table.
_COUNT_SPAN = 1.5  # A count of the rows spans at most this many times its length, when some have been deleted.
_EASILY_TYPED = re.compile('[^;"\ufffd]{1,60}')  # Any other header is more trouble than its column's letter.
_SAMPLE_ROWS = 1000  # Enough to see how columns are related.


class Field(ColumnCells):
    def __init__(self, table: Table, column: int) -> None:
        self.table, self.header = table, table.heading.names.get(column, "")
        super().__init__(table.scan, column, table.rows, self.header or table.scan.column_place(column), table.columns)
        self.bare, self._meanings = read_header(self.header[:200])
        self.content = _content(self)
        self.unit, self.group = table.heading.units.get(column, ""), table.heading.groups.get(column, "")
        others = f"{self.header} ({self.unit})", f"{self.group} {self.header}", self.group, self.unit
        self.names = [self.header], [self.header.casefold()], [self.bare], [each.casefold() for each in others]

    def __str__(self) -> str:
        return quoted(self.header) if self.header else self.name

    @cached_property
    def settled(self) -> Floats:
        """Its values, with their marks settled if they can be, and nan for what is not one."""
        try:
            return read_column(self, []).values
        except LsqError:
            return self.values

    @property
    def sample(self) -> Floats:
        return self.settled[:: len(self.rows) // _SAMPLE_ROWS + 1]

    @property
    def letter(self) -> str:
        """Or its row, as in `row 3`, where the table runs along the rows."""
        scan = self.scan
        return scan.column_place(self.column) if scan.turned else column_letters(scan.position(self.column, 0)[1])

    @property
    def number(self) -> str:
        return str(self.scan.columns[self.column] - self.scan.columns[self.neighbours[0]] + 1)

    @property
    def is_variable(self) -> bool:
        return self.content in ("numbers", "dates", "times")

    def may_be_uncertainty(self, others: Sequence["Field"]) -> bool:
        """By its header: `sigma`, `T error`, or `dT` beside `T`."""
        prefixed = self.bare[:1] in ("d", "u", "s", "e") and any(each.bare == self.bare[1:] != "" for each in others)
        return (prefixed or self.says("uncertainty")) and not (self.sample < 0).any()

    def counts_rows(self) -> bool:
        """Whether it counts 1, 2, 3, though rows may since have been deleted or sorted."""
        values = self.values[self.kinds == CellKind.VALUE]
        if len(values) < 2 or np.ptp(values) >= _COUNT_SPAN * len(values) or (values % 1).any():
            return False
        return bool(len(np.unique(values)) == len(values) and (values.min() in (0, 1) or (np.diff(values) == 1).all()))

    def no_values(self) -> LsqError:
        place = self.scan.column_place(self.column) + (f" ({self.header[:60]})" if self.header else "")
        return LsqError(sentence(f"{place} has no values: fill it in, or name other columns"))

    def says(self, *things: str) -> bool:
        return not self._meanings.isdisjoint(things)


Fields = list[Field]


@lru_cache(maxsize=1024)
def read_header(header: str) -> tuple[str, set[str]]:
    """The header without its case and unit, so that `Dose (mg)` gives `dose`, and what it may mean."""
    bare = (re.sub(r" ?(?:\(.*\)|\[.*\]| / .*|:)$", "", header) or header).casefold()
    texts = [text.replace("_", " ") for text in (bare, header.casefold())]
    return bare, {meaning for meaning, words in _HEADERS.items() if any(re.fullmatch(words, text) for text in texts)}


def read_fields(table: Table) -> Fields:
    fields = [Field(table, column) for column in table.columns]
    numeric = [field for field in fields if field.is_variable or field.content == "counter"]
    if len(numeric) > 1 and numeric[-1].content == "counter" and (len(numeric) == 2 or numeric[-1].says("count")):
        numeric[-1].content = "numbers"  # The second of two is y, and a last N is what was counted.
    if table.scan.grid.separator:
        _refuse_split_wrongly(table, fields)
    return fields


def _content(field: Field) -> FieldType:
    table, kinds, found = field.table, field.kinds, [form for form in field.forms if form.kind == CellKind.VALUE]
    numbers, texts = np.count_nonzero(kinds >= CellKind.FAULTY), np.count_nonzero(kinds == CellKind.TEXT)
    if not numbers and texts and 2 * np.count_nonzero(field.flag(MONTH.__eq__)) > texts:
        return "months"
    # Labels such as 1A and 2B look like numbers in mixed units.
    wordy = len({form.unit for form in found}) != 1 or texts > 1 or (texts and not (field.values % 1 > 0).any())
    if wordy and field.says("identifier", "remark"):
        return "labels"
    if not numbers:
        figures = field.column > table.columns[0] and field.text(kinds == CellKind.TEXT)[:1].isdigit()
        return "empty" if not texts else "mostly text" if figures else "labels"
    if texts > _TEXT_TO_NUMBERS * numbers or (texts > numbers and numbers < 2):
        return "mostly text"
    if numbers < _STRAY_SHARE * len(kinds) and (not field.header or np.count_nonzero(kinds) == 1):
        return "stray"  # Such as a result that was typed beside the first row.
    if found and found[0].meaning != "number" and all(form.meaning != "number" for form in found[1:]):
        return "times" if found[0].meaning == "time" else "dates"
    unheaded = not field.header and table.heading.row is not None and field.column == table.columns[0]
    return "counter" if (unheaded or field.says("identifier", "count")) and field.counts_rows() else "numbers"


def _refuse_split_wrongly(table: Table, fields: Fields) -> None:
    """In a text file, a number may have been cut at its comma or space, or have slid into the wrong column."""
    scan, headed, separator = table.scan, table.heading.row is not None, table.scan.grid.separator
    if scan.turned:
        if all(re.search(r"\w ?[=:] ?[-+.]?\d[\d.]*$", field.header[-50:]) for field in fields):
            where, problem = scan.address(fields[0].column, table.top), "which is a name and a value together"
            raise CellRefusal(where, str(fields[0]), problem, "put a separator between them")
        return
    length = len(scan.grid.cells[scan.rows[table.top]])
    for field in fields:
        beyond = scan.columns[field.column] >= length and not field.header and (headed or field.content == "stray")
        if beyond and (numbers := field.kinds == CellKind.VALUE).any():
            problem = f"beyond the {length} columns of the {'header' if headed else 'first row'}: name every column"
            raise field.refusal(numbers, f"{problem}, and put quotes around any value with {separator!r} in it")
    # Between spaces an empty cell leaves no trace.
    blank = [field.kinds == CellKind.BLANK for field in fields if field.is_variable and separator == " "]
    if len(blank) > 2 and (short := blank[-1] & ~blank[1]).any():
        place = scan.row_place(table.rows[short.argmax()])
        raise LsqError(sentence(f"{place} has fewer values than the others: write NA for each that is missing"))


def by_header(fields: Fields, text: str) -> Fields:
    """The columns that best answer to this header: as written, then in any case, then without or with the unit."""
    wanted = " ".join(text.split())
    ways = (wanted, *[wanted.casefold()] * 3) if wanted else ()
    found = ([field for field in fields if name in field.names[way]] for way, name in enumerate(ways))
    return next(filter(None, found), [])


def find_field(fields: Fields, text: str) -> Field | None:
    """The column with this header, or else this letter, or else this number, counted from the table's first."""
    if len(found := by_header(fields, text)) > 1:
        places = some([field.scan.column_place(field.column) for field in found])
        raise LsqError(f"{quoted(text.strip())} is the header of {places}: choose one by its letter or number.")
    ends = set(text.strip().upper().replace("$", "").split(":"))
    placed = (field for field in fields if ends in ({field.letter.upper()}, {field.number}))
    return found[0] if found else next(placed, None)


def handle(fields: Fields, field: Field, *, by_place: bool = False) -> str:
    """What to type for this column in an option: its header if that is its alone, or else its letter or number."""
    if not by_place and _EASILY_TYPED.fullmatch(field.header) and by_header(fields, field.header) == [field]:
        return field.header
    has_letter = (field.scan.grid.placed or field.scan.turned) and not by_header(fields, field.letter)
    return field.letter if has_letter else field.number


def without(fields: Fields, others: Sequence[object]) -> Fields:
    left_out = set(others)
    return [field for field in fields if field not in left_out]


def names_of(fields: Fields, conjunction: str = "and") -> str:
    return some(list(map(str, fields)), conjunction)
