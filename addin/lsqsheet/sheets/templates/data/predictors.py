"""A table of several predictors, in which y is found by its heading. The others are the predictors, in order."""

from lsqsheet.sheets.templates.data.inputs import DATA
from lsqsheet.sheets.templates.data.points import find_table, judge_rows, name_points, read_columns
from lsqsheet.sheets.templates.steps import Steps


def read_predictors(steps: Steps, most: int) -> None:
    """A predictor after the first counts only if its column is filled."""
    find_table(steps)
    places = {"y": f"first_column+{_find_y(steps, most + 1)}-1"}
    for term in range(1, most + 1):
        places[str(term)] = f"first_column+{term - 1}+IF(first_column+{term - 1}<column_y,0,1)"
    cells = read_columns(steps, places)
    for term in range(2, most + 1):
        steps.value(f"filled_{term}", f"SIGN(COUNT(number_{term}))", "1 if this predictor's column is in use.")
    steps.value("numbers_needed", "2" + "".join(f"+filled_{term}" for term in range(2, most + 1)))
    name_points(steps, cells["1"], cells["y"], *judge_rows(steps, cells, "{count}=numbers_needed"))
    steps.refuse(
        "AND(y_place=0,numbers_needed>2)",
        "Which column is y? Choose its heading in the yellow cell above, or head it y on Data.",
    )


def _find_y(steps: Steps, columns: int) -> str:
    """y's place in the table. If nothing names it, it is the second of two columns, or the last of the sample's."""
    heading = steps.column("headings", DATA.text("1", "first_column+ROW()-2"), columns)
    steps.value("y_typed", 'IFERROR(TRIM(fit_y),"")')
    # A table pasted over the labels can leave the heading y behind it, above nothing.
    headed_y = f'AND({heading}="y",OR(first_column=2,{DATA.numbers_in("ROW()-1")}>0))'
    steps.column("is_y", f'IF(IF(y_typed="",{headed_y},{heading}=y_typed),1,0)', columns)
    last = f"{columns}-COUNTBLANK(headings)"
    steps.value("y_place", f"IFERROR(MATCH(1,is_y,0),IF({DATA.sampled},{last},0))", "0 if no heading names y.")
    beyond = f"first_column+{columns}"
    steps.refuse(
        f"{DATA.numbers_in(beyond)}>0",
        f"Column <{DATA.column_letter(beyond)}> of Data holds numbers, but there is room for only six predictors: "
        "clear it, or use lsqsheet fit.",
    )
    steps.refuse('AND(y_typed<>"",SUM(is_y)=0)', "No column of Data is headed “<y_typed>”: choose y's heading again.")
    steps.refuse("SUM(is_y)>1", "Two columns of Data have y's heading: rename one.")
    return "IF(y_place=0,2,y_place)"
