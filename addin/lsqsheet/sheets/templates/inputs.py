"""The sheets that people paste on, and the formulas that read their cells.

No formula names a cell there. Each takes INDEX of one block of whole columns, by position, so sorting, cutting,
inserting and deleting cells, rows or columns leave nothing to follow and nothing to break.
"""

from collections.abc import Iterable, Iterator, Sequence
from typing import Literal

from lsqsheet.reading.grid import Grid
from lsqsheet.reading.reader import read_observations
from lsqsheet.sheets.addresses import letter
from lsqsheet.sheets.description import Cell, CellValue, DefinedName, Item, Page, Run, Sheet, Width
from lsqsheet.sheets.examples import TABLES
from lsqsheet.sheets.styles import HEADER, HINT, INPUT
from lsqsheet.sheets.templates.steps import Steps

DATA = "Data"
MISSING_WORDS = ("NA", "NaN", "N/A", "#N/A")


def input_sheet(
    source: str, headings: Sequence[str], sample: Sequence[Sequence[CellValue]], more: Iterable[Item] = ()
) -> Sheet:
    """Only inputs live here, so that deleting any row or column is safe. The sample's rows start in column A."""

    def items() -> Iterator[Item]:
        yield DefinedName(_block(source), "$A:$Z", workbook=True)
        columns = list(zip(*sample, strict=True))
        for index, heading in enumerate(["label (optional)", *headings]):
            column = letter(index + 1)
            align: Literal["left", "right"] = "right" if index else "left"
            yield Cell(f"{column}1", heading, HEADER.aligned(align))
            yield Width(column, 18, style=INPUT.aligned(align))
            if index < len(columns):
                yield Run(f"{column}2", len(sample), columns[index], INPUT.aligned(align))
        hint = letter(len(headings) + 3)
        yield from (Cell(f"{hint}1", "Type over the headings, and paste below them.", HINT), Width(hint, 38), *more)

    return Sheet(source, tuple(items()), Page(landscape=False, repeated_row=1), frozen_at="A2")


def example_data(name: str, rows: int) -> Sheet:
    """A Data sheet that holds one of the worked examples, or as much of it as there is room for."""
    points = read_observations(Grid.from_rows(TABLES[name]))
    (x,), y = points.x, points.y
    sample = [(None, *point) for point in zip(x.values.tolist(), y.values.tolist(), strict=True)]
    return input_sheet(DATA, (x.name, y.name), sample[:rows])


def read_labels(steps: Steps, name: str, source: str = DATA) -> str:
    return steps.column(name, f'IFERROR(TRIM(INDEX({_block(source)},ROW(),1)),"")')


def read_numbers(steps: Steps, key: str, column: int, source: str = DATA) -> str:
    """Add the columns `typed_key` and `number_key`, and return the latter's cell: a number, "" or "bad".

    A plain reference would turn a blank into 0, and LibreOffice would turn TRUE into 1. Google Sheets has only as
    many rows as it shows.
    """
    cell = f"INDEX({_block(source)},ROW(),{column})"
    content = f'IF(ISBLANK({cell}),"",IF(ISLOGICAL({cell}),IF({cell},"TRUE","FALSE"),{cell}))'
    typed = steps.column(f"typed_{key}", f'IF(ROW()>ROWS({_block(source)}),"",{content})')
    return steps.column(f"number_{key}", _number_from(typed))


def overflow(steps: Steps, key: str, column: int, source: str = DATA) -> tuple[str, str]:
    """The condition that a column goes on below the rows that are read, and the sentence for it."""
    block = _block(source)
    cells = f"INDEX({block},0,{column})"
    read = f"ROWS(typed_{key})-COUNTBLANK(typed_{key})+IFERROR(SIGN(LEN(INDEX({block},1,{column}))),1)"
    # The first count is quick, but takes in formulas that give "". The second, which does not, visits every row.
    return (
        f'IF(COUNTIF({cells},"<>")>{read},ROWS({block})-COUNTBLANK({cells})>{read},FALSE)',
        f"Too many rows: this workbook reads {source} down to row {steps.rows + 1}, so clear what lies below "
        "or make a larger one with lsqsheet template --rows.",
    )


def _block(source: str) -> str:
    return f"{source.lower()}_cells"


def _number_from(cell: str) -> str:
    """Text counts as a number only if it starts with that number's own spelling.

    That lets in "2.10" and keeps out what VALUE would guess at by locale: "1,234", "1-2", "3/4".
    """
    text = f"TRIM({cell})"
    missing = ",".join(f'{text}="{word}"' for word in MISSING_WORDS)
    converted = f'IFERROR(IF(FIND(VALUE({text})&"",{text})=1,VALUE({text}),"bad"),IF(OR({missing}),"","bad"))'
    return f'IF(ISNUMBER({cell}),{cell},IF(ISERROR({cell}),IF(ISNA({cell}),"","bad"),IF({text}="","",{converted})))'
