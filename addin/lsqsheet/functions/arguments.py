"""A worksheet function's arguments as a Request."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from lsqsheet.analysis import parsers
from lsqsheet.analysis.fits import Request
from lsqsheet.errors import LsqError, listed, nearest
from lsqsheet.reading.grid import CellError, Content, Grid
from lsqsheet.reading.observations import Choice

OPTIONS = {
    "x": "A header or a range: the predictor. Repeat it for several.",
    "y": "A header or a range: the response. Several columns are replicates, fitted together.",
    "weights": 'A header, a range, or a formula such as "1/x^2". Only their ratios matter.',
    "sigma": "A header or a range of known standard deviations. Standard errors then come from these, not the scatter.",
    "start": 'Starting values, to choose among equally good fits: "a=1, b=2", or a range of names beside values.',
    "fixed": 'Parameters to hold at a value: "bottom=0", or a range of names beside values.',
    "bounds": 'Limits on parameters: "0<a<5, b>0".',
    "level": "The level of all limits. The default is 0.95.",
    "limits": 'For LSQ_PREDICT and LSQ_INVERSE: TRUE adds limits for one new reading, and "mean" those for the mean.',
    "notes": 'For LSQ_PREDICT and LSQ_INVERSE: TRUE adds a last column that says "extrapolated" where that is so.',
}
OPTIONS_HELP = f'Options in pairs, as in "weights", "1/x^2". The names are {listed(OPTIONS)}.'

_LIMITS = {"reading": "reading", "prediction": "reading", "mean": "mean", "confidence": "mean"}
_SWITCH = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False, "": False}


@dataclass(frozen=True)
class Call:
    request: Request
    limits: str | None  # "reading" or "mean"
    notes: bool


def as_grid(value: Any) -> Grid:
    """A range, rows, one flat list taken as a column, or a single value."""
    if isinstance(value, Grid):
        return value
    rows = value.tolist() if hasattr(value, "tolist") else value
    if not isinstance(rows, list | tuple):
        return Grid.from_rows([[rows]])
    return Grid.from_rows(rows if not rows or isinstance(rows[0], list | tuple) else [[cell] for cell in rows])


def filled_cells(value: Any) -> list[Content]:
    return [cell for row in as_grid(value).rows() for cell in row if cell is not None and cell != ""]


def as_text(value: Any, what: str) -> str:
    """One cell's text, or "" for an empty or omitted one."""
    cells = [value] if type(value) is str else filled_cells(value)
    if len(cells) > 1:
        if what == "model" and sum(isinstance(cell, int | float) for cell in cells) > 1:
            raise LsqError(
                "The second argument is the model, not a range of x values as in LINEST; "
                'write =LSQ_FIT(C2:C9, "line", "x", A2:A9).'
            )
        raise LsqError(f"The {what} must be one piece of text, not a range of {len(cells)} cells.")
    if cells and isinstance(cells[0], CellError):
        raise LsqError(f"The {what} is {cells[0]}; if it is text, put it in double quotes.")
    return "".join(f"{cell:.17g}" if isinstance(cell, float) and cell % 1 == 0 else str(cell) for cell in cells).strip()


def read_call(model: Any, options: Sequence[Any], versus: Any = None) -> Call:
    model_text, versus_text = as_text(model, "model"), as_text(versus, "versus model")
    if len(options) % 2:
        if skipped := [text for text in (model_text, versus_text) if text.lower() in OPTIONS]:
            raise LsqError(f'"{skipped[0]}" stands where a model belongs; put "line", or an empty place, before it.')
        raise LsqError('Options come in pairs of a name and a value, as in "weights", "1/x^2"; one has no value.')
    given: dict[str, list[Any]] = {}
    for key, value in zip(options[::2], options[1::2], strict=True):
        name = as_text(key, "option's name").lower()
        if not name and not filled_cells(value):
            continue
        if name not in OPTIONS:
            guess = nearest(name, OPTIONS)
            advice = f'did you mean "{guess}"?' if guess else f"use {listed(OPTIONS, 'or')}."
            raise LsqError(f'There is no option "{name[:40]}"; {advice}')
        if name in given and name not in ("x", "y", "start", "fixed", "bounds"):
            raise LsqError(f'The option "{name}" is given twice; remove one.')
        given.setdefault(name, []).append(value)

    def text(name: str) -> str:
        return as_text(given[name][0], f"value of {name}").lower() if name in given else ""

    x, y, weights, sigma = (_columns(name, given.get(name, ())) for name in ("x", "y", "weights", "sigma"))
    request = Request(
        model_text or "line",
        versus_text or None,
        Choice(x, y, weights[0] if weights else None, sigma[0] if sigma else None),
        start=_settings(given.get("start", ())),
        fixed=_settings(given.get("fixed", ())),
        bounds=_settings(given.get("bounds", ())),
        level=parsers.level(text("level")) if text("level") else 0.95,
    )
    limits = _LIMITS.get(text("limits")) or ("reading" if _switch("limits", text("limits"), ' or "mean"') else None)
    return Call(request, limits, _switch("notes", text("notes")))


def _switch(name: str, text: str, otherwise: str = "") -> bool:
    if text not in _SWITCH:
        raise LsqError(f'The option "{name}" is "{text[:40]}"; give TRUE or FALSE{otherwise}.')
    return _SWITCH[text]


def _columns(name: str, values: Sequence[Any]) -> tuple[str | Grid, ...]:
    """One cell names a column. More are the column itself."""
    grids = map(as_grid, values)
    found = (grid if len(grid.cells) > 1 or grid.width > 1 else as_text(grid, f"value of {name}") for grid in grids)
    return tuple(each for each in found if each)


def _settings(values: Sequence[Any]) -> str | None:
    """Text as it is, and a range of names beside (or above) values as the same text."""
    parts = []
    for value in values:
        rows = as_grid(value).rows()
        if len(rows) == 2 and all(isinstance(cell, str) for cell in rows[0]) and isinstance(rows[1][0], int | float):
            rows = list(zip(*rows, strict=True))
        parts += ["=".join(map(str, filled_cells([row]))) for row in rows]
    return ", ".join(parts) or None
