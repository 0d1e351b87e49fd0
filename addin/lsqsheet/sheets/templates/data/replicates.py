"""Readings side by side, as duplicates are typed, and the columns beside them that only look like readings."""

from collections.abc import Iterator, Sequence

from lsqsheet.sheets.pieces.table import ANY_NUMBER
from lsqsheet.sheets.templates.data.inputs import DATA, InputSheet
from lsqsheet.sheets.templates.data.points import find_table, judge_rows, name_points, read_columns
from lsqsheet.sheets.templates.steps import Steps

MOST_READINGS = 4
HEADINGS = ("reading", *(f"reading {count}" for count in range(2, MOST_READINGS + 1)))
# A heading with one of these words is not a reading's. A space stands for the edge of a word.
OTHER_WORDS = (" mean", " average", " avg", " sd ", " se ", " sem ", "dev", " cv ", " rsd ", " err", " dil", " weight")
# Repeats that differ on average by half their size, and by a tenth of the standards' span, are something else.
UNLIKE_SIZE, UNLIKE_SPAN = 0.5, 0.1
# A true third reading lies about as far from the mean of two as they do from each other. Their mean, rounded, is at
# least ten times nearer, which chance does not manage in four rows.
NEAR_MEAN, FEWEST_TO_TELL = 0.1, 4


def reading_keys(stem: str) -> list[str]:
    return [stem, *(f"{stem}{count}" for count in range(2, MOST_READINGS + 1))]


def data_row(point: str) -> str:
    """The row of Data that a point is from. Points count from 1."""
    return f"2+INT(({point}-1)/reading_columns)"


def read_standards(steps: Steps) -> None:
    """Each reading is a point, and the points run along each row of Data in turn."""
    find_table(steps)
    keys = reading_keys("y")
    places = {"1": "first_column"} | {key: f"first_column+{count}" for count, key in enumerate(keys, 1)}
    cells = read_columns(steps, places)
    used, label = judge_rows(steps, cells, f"AND(ISNUMBER({cells['1']}),{{count}}>1)")
    steps.column("standard_label", f'IF({used},{label},"")')
    steps.column("row_readings", f"IF({used},COUNT({','.join(cells[key] for key in keys)}),0)")
    widths = (f"{count}*SIGN(COUNT(number_{key}))" for count, key in enumerate(keys, 1))
    steps.value("reading_columns", f"MAX(1,{','.join(widths)})")

    row = f"({data_row('ROW()-1')})"
    readings = ",".join(f"INDEX(number_{key},{row}-1)" for key in keys)
    y = steps.column("reading", f"CHOOSE(1+MOD(ROW()-2,reading_columns),{readings})")
    x, count, label = (f"INDEX({name},{row}-1)" for name in ("number_1", "row_readings", "standard_label"))
    name_points(steps, x, y, f"AND({count}>0,ISNUMBER({y}))", label)

    for refusal in not_readings(steps, DATA, keys, "column_y"):
        steps.refuse(*refusal)
    steps.refuse(
        "point_count<SUM(row_readings)",
        f"Too many rows: with <reading_columns> readings in each, this workbook reads Data down to row "
        f"<1+INT({steps.rows}/reading_columns)>, so make a larger one with lsqsheet template --rows.",
    )


def not_readings(steps: Steps, sheet: InputSheet, keys: Sequence[str], first: str) -> Iterator[tuple[str, str]]:
    """Conditions and sentences for a mean, a spread or a dilution beside the readings, which start in `first`."""
    beyond = f"{first}+{MOST_READINGS}"
    yield (
        f"{sheet.numbers_in(beyond)}>0",
        f"Column <{sheet.column_letter(beyond)}> of {sheet.name} holds numbers, but there is room for only "
        f"{MOST_READINGS} readings in a row: clear it.",
    )
    for index, key in enumerate(keys[1:], 1):
        column = f"{first}+{index}"
        steps.value(f"words_{key}", _words(sheet.text("1", column)))
        signs = [*(f'ISNUMBER(SEARCH("{word}",words_{key}))' for word in OTHER_WORDS), _unlike(key, keys[0])]
        if index > 1:
            signs.append(_is_mean(steps, key, keys[:index]))
        yield (
            f"AND(COUNT(number_{key})>0,OR({','.join(signs)}))",
            f"Column <{sheet.column_letter(column)}> of {sheet.name} does not look like a repeat of the readings in "
            f"column <{sheet.column_letter(first)}>: clear it if it is a mean, a spread or anything else.",
        )


def _words(heading: str) -> str:
    for mark in "()%._":
        heading = f'SUBSTITUTE({heading},"{mark}"," ")'
    return f'" "&{heading}&" "'


def _unlike(key: str, first: str) -> str:
    """Both means are over the rows that have both."""
    ours, theirs = (f"AVERAGEIF(number_{a},{ANY_NUMBER},number_{b})" for a, b in ((first, key), (key, first)))
    return f"IFERROR(ABS({ours}-{theirs})/MAX({UNLIKE_SIZE}*ABS({theirs}),{UNLIKE_SPAN}*y_span)>1,FALSE)"


def _is_mean(steps: Steps, key: str, earlier: Sequence[str]) -> str:
    cell, cells = steps.cell(f"number_{key}"), ",".join(steps.cell(f"number_{other}") for other in earlier)
    for name, distance in ("off_mean", f"ABS({cell}-AVERAGE({cells}))"), ("spread", f"MAX({cells})-MIN({cells})"):
        steps.column(f"{name}_{key}", f'IF(AND(ISNUMBER({cell}),COUNT({cells})>1),{distance},"")')
    near = f"IFERROR(SUM(off_mean_{key})/SUM(spread_{key})<{NEAR_MEAN},FALSE)"
    return f"AND(COUNT(spread_{key})>={FEWEST_TO_TELL},{near})"
