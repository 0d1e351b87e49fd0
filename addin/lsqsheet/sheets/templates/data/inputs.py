"""The sheets that people paste on, and the formulas that read their cells.

No formula names a cell there. Each takes INDEX of one block of whole columns, by position, so sorting, cutting,
inserting and deleting cells, rows or columns leave nothing to follow and nothing to break.

These sheets ship empty, so that a paste has nothing to mix with. Until it comes, a hidden sample is read instead.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from string import ascii_uppercase
from typing import Literal

from lsqsheet.grid import Grid
from lsqsheet.reading.observations import Choice
from lsqsheet.reading.reader import read_observations
from lsqsheet.sheets.addresses import letter
from lsqsheet.sheets.description import Cell, CellValue, DefinedName, Item, Page, Run, Sheet, Width
from lsqsheet.sheets.examples import TABLES
from lsqsheet.sheets.styles import HEADER, HINT, INPUT
from lsqsheet.sheets.templates.steps import Steps

MISSING_WORDS = ("NA", "NaN", "N/A", "#N/A")
LABEL_HEADINGS = ("#", "no.", "row", "index", "name", "sample", "well")  # And "label…", "ID" and "… ID".

Sample = Sequence[Sequence[CellValue]]  # A row of headings, then the rows, from column A.


@dataclass(frozen=True)
class InputSheet:
    """Rows and columns are formulas here, and count from the block's corner."""

    name: str

    @property
    def block(self) -> str:
        return f"{self.name.lower()}_cells"

    @property
    def sampled(self) -> str:
        """The name of the step that is TRUE while the sample stands in."""
        return f"{self.name.lower()}_is_sample"

    @property
    def is_empty(self) -> str:
        headings = f"INDEX({self.block},1,0)"
        return f'IFERROR(COUNTIF({self.block},"<>")=COUNTIF({headings},"<>")-COUNT({headings}),FALSE)'

    def sheets(self, headings: Sequence[str], sample: Sample, rows: int) -> tuple[Sheet, Sheet]:
        """The empty sheet and its hidden sample. Only inputs live here, so deleting any row or column is safe."""

        def items() -> Iterator[Item]:
            yield DefinedName(self.block, "$A:$Z", workbook=True)
            for index, heading in enumerate(["label (optional)", *headings]):
                align: Literal["left", "right"] = "right" if index else "left"
                yield Cell(f"{letter(index + 1)}1", heading, HEADER.aligned(align))
                yield Width(letter(index + 1), 14, style=INPUT.aligned(align))
            hint = letter(len(headings) + 3)
            yield from (Cell(f"{hint}1", "Type over the headings, and paste below them.", HINT), Width(hint, 38))

        columns = enumerate(zip(*sample[: rows + 1], strict=True), 1)
        cells = (Run(f"{letter(index)}1", len(column), column) for index, column in columns)
        return (
            Sheet(self.name, tuple(items()), Page(landscape=False, repeated_row=1), frozen_at="A2"),
            Sheet(f"{self.name} sample", (DefinedName(self._sample, "$A:$Z", workbook=True), *cells), hidden=True),
        )

    @property
    def _sample(self) -> str:
        return f"{self.name.lower()}_sample"

    def _shown(self, formula: Callable[[str], str]) -> str:
        return f"IF({self.sampled},{formula(self._sample)},{formula(self.block)})"

    def text(self, row: str, column: str) -> str:
        trimmed = self._shown(lambda block: f"TRIM(INDEX({block},{row},{column}))")
        return f'IFERROR({trimmed},"")'

    def numbers_in(self, column: str) -> str:
        return self._shown(lambda block: f"COUNT(INDEX({block},0,{column}))")

    @property
    def inserted_columns(self) -> str:
        """The block moves right if a column is inserted before it. MIN makes a number of COLUMN's array."""
        return f"(MIN(COLUMN({self.block}))-1)"

    def column_letter(self, column: str) -> str:
        return f'MID("{ascii_uppercase}",{self.inserted_columns}+{column},1)'

    @property
    def has_numbers_for_labels(self) -> str:
        """Whether the first column holds numbers under a heading that does not say that they are only labels."""
        heading = self.text("1", "1")
        exact = ",".join(f'{heading}="{word}"' for word in LABEL_HEADINGS)
        labels = f'OR(LEFT({heading},5)="label",RIGHT(" "&{heading},3)=" id",{exact})'
        return f"AND({self.numbers_in('1')}>0,NOT({labels}))"

    @property
    def about_numbers_for_labels(self) -> str:
        return (
            f"Column <{self.column_letter('1')}> of {self.name} is for labels but holds numbers: "
            "insert a column before it, or head it “label”."
        )

    def read_numbers(self, steps: Steps, key: str, column: str) -> str:
        """Add the columns `typed_key` and `number_key`, and return the latter's cell: a number, "" or "bad".

        A plain reference would turn a blank into 0, and LibreOffice would turn TRUE into 1. Google Sheets has only as
        many rows as it shows.
        """

        def content(block: str) -> str:
            cell = f"INDEX({block},ROW(),{column})"
            kept = f'IF(ISBLANK({cell}),"",IF(ISLOGICAL({cell}),IF({cell},"TRUE","FALSE"),{cell}))'
            return f'IF(ROW()>ROWS({block}),"",{kept})'

        return steps.column(f"number_{key}", _number_from(steps.column(f"typed_{key}", self._shown(content))))

    def overflow(self, steps: Steps, key: str, column: str) -> tuple[str, str]:
        """The condition that a column goes on below the rows that are read, and the sentence for it."""
        cells = f"INDEX({self.block},0,{column})"
        read = f"ROWS(typed_{key})-COUNTBLANK(typed_{key})+IFERROR(SIGN(LEN(INDEX({self.block},1,{column}))),1)"
        # The first count is quick, but takes in formulas that give "". The second, which does not, visits every row.
        return (
            f'IF(COUNTIF({cells},"<>")>{read},ROWS({self.block})-COUNTBLANK({cells})>{read},FALSE)',
            f"Too many rows: this workbook reads {self.name} down to row {steps.rows + 1}, so clear what lies below "
            "or make a larger one with lsqsheet template --rows.",
        )


DATA = InputSheet("Data")


def example_sheets(name: str, rows: int) -> tuple[Sheet, Sheet]:
    """Data for an x and a y, with one of the worked examples as its sample."""
    points = read_observations(Grid.from_rows(TABLES[name]), Choice())
    (x,), y = points.x, points.y
    sample = [(None, *point) for point in zip(x.values.tolist(), y.values.tolist(), strict=True)]
    return DATA.sheets(("x", "y"), [(None, x.name, y.name), *sample], rows)


def _number_from(cell: str) -> str:
    """Text counts as a number only if it starts with that number's own spelling.

    That lets in "2.10" and keeps out what VALUE would guess at by locale: "1,234", "1-2", "3/4".
    """
    text = f"TRIM({cell})"
    missing = ",".join(f'{text}="{word}"' for word in MISSING_WORDS)
    converted = f'IFERROR(IF(FIND(VALUE({text})&"",{text})=1,VALUE({text}),"bad"),IF(OR({missing}),"","bad"))'
    return f'IF(ISNUMBER({cell}),{cell},IF(ISERROR({cell}),IF(ISNA({cell}),"","bad"),IF({text}="","",{converted})))'
