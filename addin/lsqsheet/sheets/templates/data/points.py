"""Which rows of Data are points, and every refusal that is about its cells and not about a model.

Each column that is read has a key: "1" for x, "y" for y, "2" to "6" for further predictors, and "y2" and so on for
repeats of y. `column_y` is then its place on Data, `heading_y` its heading, and `number_y` its cells as read.
"""

from collections.abc import Mapping

from lsqsheet.sheets.templates.data.inputs import DATA
from lsqsheet.sheets.templates.steps import Steps

TOTALS_LABELS = ("total", "totals", "grand total", "sum", "mean", "average")


def find_table(steps: Steps) -> None:
    """`first_column` is where the numbers start: after the labels, or in their place if a table was pasted there."""
    steps.value(DATA.sampled, DATA.is_empty, "TRUE while Data is empty.")
    steps.value("numbers_for_labels", DATA.has_numbers_for_labels)
    two_columns = "COUNT(data_cells)=COUNT(INDEX(data_cells,0,1),INDEX(data_cells,0,2))"
    moved_over = f"{DATA.inserted_columns}>0"
    steps.value("first_column", f"IF(numbers_for_labels,IF(OR({two_columns},{moved_over}),1,2),2)")
    steps.refuse(
        "ISERROR(ROWS(data_cells))", "The Data sheet or all its columns are gone: undo that, or open a new copy."
    )
    steps.refuse(
        "COUNT(INDEX(data_cells,1,first_column),INDEX(data_cells,1,first_column+1))=2",
        "Row 1 of Data holds numbers but is for headings: insert a row above it.",
    )
    steps.refuse("AND(numbers_for_labels,first_column=2)", DATA.about_numbers_for_labels)


def read_pairs(steps: Steps) -> None:
    """The points of a template that has one x and one y."""
    find_table(steps)
    cells = read_columns(steps, {"1": "first_column", "y": "first_column+1"})
    name_points(steps, cells["1"], cells["y"], *judge_rows(steps, cells, "{count}=2"))
    steps.note(f"{DATA.numbers_in('column_y+1')}>0", "Only <heading_1> and <heading_y> are fitted, not the rest.")


def read_columns(steps: Steps, places: Mapping[str, str]) -> dict[str, str]:
    """Each column's cell in the row at hand, by its key."""
    cells = {}
    for key, place in places.items():
        default = key if key.startswith("y") else "x" if key == "1" else f"x{key}"
        heading = DATA.text("1", f"column_{key}")
        steps.value(f"column_{key}", place)
        steps.value(f"heading_{key}", f'IF({heading}="","{default}",LEFT({heading},60))')
        cells[key] = DATA.read_numbers(steps, key, f"column_{key}")
    return cells


def judge_rows(steps: Steps, cells: Mapping[str, str], complete: str) -> tuple[str, str]:
    """The condition that the row at hand is fitted, and its label. In `complete`, {count} counts the row's numbers."""
    bad = ",".join(f'{cell}="bad"' for cell in cells.values())
    count = "+".join(f"ISNUMBER({cell})" for cell in cells.values())
    label = steps.column("typed_label", f'IF(first_column=1,"",{DATA.text("ROW()", "1")})')
    totals = ",".join(f'{label}="{word}"' for word in TOTALS_LABELS)
    filled = f'IF({complete.replace("{count}", count)},IF(OR({totals}),"totals","point"),"partial")'
    state = steps.column("row_state", f'IF(OR({bad}),"bad",IF({count}=0,"",{filled}))')
    _refuse_bad_cells(steps, list(cells))
    return f'{state}="point"', f'IF({label}="","row "&(ROW()-1),{label})'


def name_points(steps: Steps, x: str, y: str, used: str, label: str) -> None:
    """Columns `in_use` (1 or 0), `row_label`, `point_x` and `point_y`, and the extent of x and y."""
    in_use = steps.column("in_use", f"IF({used},1,0)")
    steps.column("row_label", f'IF({in_use}=1,{label},"")')
    steps.value("point_count", "SUM(in_use)")
    for axis, value in ("x", x), ("y", y):
        steps.column(f"point_{axis}", f'IF({in_use}=1,{value},"")')
        steps.value(f"{axis}_least", f"MIN(point_{axis})")
        steps.value(f"{axis}_greatest", f"MAX(point_{axis})")
        steps.value(f"{axis}_size", f"MAX(ABS({axis}_least),ABS({axis}_greatest))")
        steps.value(f"{axis}_span", f"{axis}_greatest-{axis}_least")
        steps.value(
            f"{axis}_varies",
            f"SIGN({axis}_span-1E-13*{axis}_size)=1",
            "Differences in the last digits are rounding.",
        )


def _refuse_bad_cells(steps: Steps, keys: list[str]) -> None:
    for state in "bad", "totals", "partial":
        steps.value(f"first_{state}", f'IFERROR(MATCH("{state}",row_state,0)+1,0)', "A row of Data, or 0 for none.")
    for key in keys:
        if key.startswith("y"):
            steps.refuse(*DATA.overflow(steps, key, f"column_{key}"))
    for key in keys:
        shown = f'IFERROR("“"&LEFT(INDEX(typed_{key},first_bad-1),30)&"”","an error")'
        advice = 'IF(first_bad=2,"correct it, or move it to row 1 if it is a heading","correct or clear it")'
        steps.refuse(
            f'IF(first_bad=0,FALSE,INDEX(number_{key},first_bad-1)="bad")',
            f"Data!<{DATA.column_letter(f'column_{key}')}><first_bad> holds <{shown}>, "
            f"which is not a plain number: <{advice}>.",
        )
    steps.refuse("first_totals>0", "Row <first_totals> of Data is labelled as a total or a mean: clear that row.")
    steps.value("partial_rows", 'COUNTIF(row_state,"partial")')
    steps.note("partial_rows=1", "Row <first_partial> of Data lacks a number and is left out.")
    steps.note(
        "partial_rows>1", "<partial_rows> rows of Data lack a number and are left out, from row <first_partial>."
    )


def refuse_swapped(steps: Steps) -> None:
    steps.refuse(
        'AND(heading_1="y",heading_y<>"y")',
        f"Column <{DATA.column_letter('column_1')}> of Data is headed y, "
        f"but y belongs in column <{DATA.column_letter('column_y')}>: move it there.",
    )


def refuse_too_few(steps: Steps, needed: str) -> None:
    x, y = (DATA.column_letter(f"column_{key}") for key in "1y")
    steps.refuse(
        f"point_count<{needed}",
        f"Too few rows: the fit needs <{needed}> complete rows on Data, with x in column <{x}> and y in column <{y}>, "
        'and has <point_count><IF(first_partial=0,"","; row "&first_partial&" lacks a number")>.',
    )
    steps.refuse("NOT(x_varies)", f"Every x on Data is the same: the fit needs different values in column <{x}>.")
    # Beyond these sizes a sum of squares overflows, or underflows and loses its digits without any error.
    steps.refuse(
        "OR(ABS(LOG10(x_span))>60,ABS(LOG10(IF(y_varies,y_span,1)))>60)",
        "The numbers on Data are too large or too small to square: change their units.",
    )
