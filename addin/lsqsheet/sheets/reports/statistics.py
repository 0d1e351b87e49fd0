"""How well each model fits, and the analysis of variance. All of it follows from the table's totals."""

from collections.abc import Iterator

from lsqsheet.fitting import Anova, Fit
from lsqsheet.sheets.description import Cell, DefinedName, Item
from lsqsheet.sheets.reports.blocks import ReportParts, block_header, figure
from lsqsheet.sheets.reports.shown import ShownFit
from lsqsheet.sheets.styles import NUMBER, PROBABILITY

STATISTICS_HEIGHT = 3
ANOVA_HEIGHT = 4

_LABELS = ["RSS", "root RSS", "RMSE", "residual SD", "R²", "adjusted R²", "points", "df"]


def statistics_block(parts: ReportParts, top: int, model: ShownFit, versus: ShownFit) -> Iterator[Item]:
    """Also names fit_rss, fit_n and fit_df, and what the limits need: unit_sd and multiplier."""
    yield from block_header(top, "How well", _LABELS)
    yield from _statistics(parts, top + 1, model, "F")
    yield from _statistics(parts, top + 2, versus, "I")
    yield from (
        DefinedName(name, f"{column}{top + 1}") for name, column in (("fit_rss", "B"), ("fit_n", "H"), ("fit_df", "I"))
    )
    fit = model.fit
    if not fit.scored:
        tail = f"{1 - fit.level:.12G}"
        multiplier = f"-NORMSINV({tail}/2)" if fit.known_sigma else f"IFERROR(TINV({tail},fit_df),NA())"
        parts.hidden_cells.named("multiplier", fit.multiplier, multiplier)
        parts.hidden_cells.named(
            "unit_sd", fit.unit_sd, None if fit.known_sigma else "IFERROR(SQRT(fit_rss/fit_df),NA())"
        )


def _statistics(parts: ReportParts, row: int, shown: ShownFit, squares: str) -> Iterator[Item]:
    table, fit = parts.table, shown.fit
    rss, n, df = f"B{row}", f"H{row}", f"I{row}"
    yield Cell(f"A{row}", shown.title)
    yield figure(rss, fit.rss, f'IF({n}>0,{table.total(squares)},"")')
    yield figure(f"C{row}", fit.root_rss, f"SQRT({rss})", needs=rss)
    yield figure(f"D{row}", fit.rmse, f"SQRT({rss}/{n})")
    yield figure(f"E{row}", fit.residual_sd, f"SQRT({rss}/{df})")
    yield figure(f"F{row}", fit.r_squared, f"1-{rss}/{_total_squares(fit)}", "0.00000", needs=rss)
    if not fit.scored:
        total_df = n if fit.uncentred else f"({n}-1)"
        yield figure(f"G{row}", fit.adjusted_r_squared, f"1-(1-F{row})*{total_df}/{df}", "0.00000", needs=f"F{row}")
    yield Cell(n, fit.n, NUMBER, f"COUNT({table.area(table.column(squares))})")
    yield Cell(df, fit.df, NUMBER, f"{n}-{fit.n - fit.df}")


def anova_block(top: int, fit: Fit, anova: Anova) -> Iterator[Item]:
    yield from block_header(top, "ANOVA", ["df", "squares", "mean square", "F", "p"], 5)
    regression, residual, total = top + 1, top + 2, top + 3
    rows = (
        (regression, "regression", anova.regression_df, f"B{total}-B{residual}", anova.regression_ss),
        (residual, "residual", anova.residual_df, "fit_df", anova.residual_ss),
        (
            total,
            "total, about 0" if fit.uncentred else "total",
            anova.total_df,
            "fit_n" + "-1" * (not fit.uncentred),
            anova.total_ss,
        ),
    )
    squares = (f"MAX(0,C{total}-C{residual})", "fit_rss", _total_squares(fit))
    for (row, label, df, df_formula, value), formula in zip(rows, squares, strict=True):
        yield Cell(f"A{row}", label)
        yield Cell(f"B{row}", df, NUMBER, df_formula)
        yield figure(f"C{row}", value, formula)
    for row, value in ((regression, anova.regression_ms), (residual, anova.residual_ms)):
        yield figure(f"D{row}", value, f"C{row}/B{row}")
    yield figure(f"E{regression}", anova.f, f"D{regression}/D{residual}")
    tail = f"FDIST(E{regression},B{regression},B{residual})"
    yield figure(f"F{regression}", anova.p, tail, PROBABILITY, needs=f"E{regression}")


def _total_squares(fit: Fit) -> str:
    return "(spread_y+weight_total*mean_y^2)" if fit.uncentred else "spread_y"
