"""How well each model fits, and the analysis of variance. Nearly all of it follows from the table's totals."""

from collections.abc import Iterator

from lsqsheet.fitting import Anova, Fit
from lsqsheet.fitting.inference.statistics import adjusted
from lsqsheet.sheets.description import Cell, DefinedName, Item
from lsqsheet.sheets.reports.blocks import Block, ReportParts, block_header, figure, kept_figure
from lsqsheet.sheets.reports.shown import ShownFit
from lsqsheet.sheets.styles import NUMBER, PROBABILITY, result_format

SHARE = "0.00000"
SQUARES_OF_Y = "(spread_y+weight_total*mean_y^2)"  # About zero.


def statistics_block(model: ShownFit, versus: ShownFit) -> Block:
    """Also names fit_rss, fit_n and fit_df, and what limits and tests need: unit_sd, multiplier and exact_fit."""
    fit = model.fit
    uncentred = fit.uncentred and versus.fit.uncentred  # Two values of R² can only be compared if measured alike.

    def draw(parts: ReportParts, top: int) -> Iterator[Item]:
        r_squared = "R² about 0" if uncentred else "R²"
        yield from block_header(
            parts.frame, top, "How well", ["RSS", "root RSS", "RMSE", "residual SD", r_squared, "adjusted R²"]
        )
        yield from _statistics(parts, top + 1, model, "F", uncentred)
        yield from _statistics(parts, top + 2, versus, "I", uncentred)
        yield DefinedName("fit_rss", f"B{top + 1}")
        yield from _checks(parts, top + 3, model)
        yield from _chi_squared(parts, top + 5, fit) if fit.known_sigma else ()
        if not fit.scored:
            _name_scatter(parts, fit)

    return Block(7 if fit.known_sigma else 5, draw)


def _name_scatter(parts: ReportParts, fit: Fit) -> None:
    named, tail = parts.hidden_cells.named, f"{1 - fit.level:.12G}"
    named(
        "multiplier",
        fit.multiplier,
        f"-NORMSINV({tail}/2)" if fit.known_sigma else f"IFERROR(TINV({tail},fit_df),NA())",
    )
    named(
        "unit_sd",
        1 if fit.known_sigma else fit.residual_sd,
        None if fit.known_sigma else "IFERROR(SQRT(fit_rss/fit_df),NA())",
    )
    # What is left of an exact fit is rounding, and a test against that means nothing.
    named("exact_fit", int(fit.exact), f"IFERROR(IF(fit_rss<=1E-27*{SQUARES_OF_Y},1,0),1)")


def _statistics(parts: ReportParts, row: int, shown: ShownFit, squares: str, uncentred: bool) -> Iterator[Item]:
    table, fit = parts.table, shown.fit
    rss, n = f"B{row}", f"COUNT({table.area(table.column(squares))})"
    df = f"({n}-{fit.n - fit.df})"
    yield Cell(f"A{row}", shown.title)
    yield figure(rss, fit.rss, f'IF({n}>0,{table.total(squares)},"")')
    yield figure(f"C{row}", fit.root_rss, f"SQRT({rss})", needs=rss)
    yield figure(f"D{row}", fit.rmse, f"SQRT({rss}/{n})")
    yield figure(f"E{row}", fit.residual_sd, f"SQRT({rss}/{df})")
    share, total = (fit.r_squared, SQUARES_OF_Y) if uncentred else (fit.centred_r_squared, "spread_y")
    yield figure(f"F{row}", share, f"1-{rss}/{total}", SHARE, needs=rss)
    if not fit.scored:
        formula = f"1-(1-F{row})*{n if uncentred else f'({n}-1)'}/{df}"
        yield figure(f"G{row}", adjusted(share, fit.n - (not uncentred), fit.df), formula, SHARE, needs=f"F{row}")


def _checks(parts: ReportParts, top: int, shown: ShownFit) -> Iterator[Item]:
    table, fit, row = parts.table, shown.fit, top + 1
    yield Cell(f"B{row}", fit.n, NUMBER, f"COUNT({table.area(table.column('F'))})")
    yield Cell(f"C{row}", fit.df, NUMBER, f"B{row}-{fit.n - fit.df}")
    yield from (DefinedName("fit_n", f"B{row}"), DefinedName("fit_df", f"C{row}"))
    labels = ["points", "df", "r" * (not fit.scored), "R² about 0" * fit.uncentred]
    if shown.kind == "line":
        yield figure(f"D{row}", fit.r, "p_slope*SQRT(spread_x/spread_y)", SHARE)
    elif not fit.scored:
        yield kept_figure(parts, f"D{row}", "r", fit.r, SHARE)
    if fit.uncentred:
        yield figure(f"E{row}", fit.r_squared, f"1-fit_rss/{SQUARES_OF_Y}", SHARE)
    # Refit must blank the test if the x no longer repeat, so it is always kept.
    test = None if shown.kind == "typed" else fit.lack_of_fit
    cells = (
        kept_figure(parts, f"F{row}", "lack of fit, F", test.f if test else None, "#,##0.00"),
        kept_figure(parts, f"G{row}", "lack of fit, p", test.p if test else None, PROBABILITY),
    )
    yield from cells if test else ()
    yield from block_header(parts.frame, top, "Checks", labels + ["lack of fit F", "lack of fit p"] * bool(test))


def _chi_squared(parts: ReportParts, top: int, fit: Fit) -> Iterator[Item]:
    row = top + 1
    yield from block_header(parts.frame, top, "Against sigma", ["χ²", "reduced χ²", "p of χ²"])
    yield figure(f"B{row}", fit.chi_squared, "fit_rss", result_format(fit.chi_squared, 4), needs="fit_rss")
    reduced = fit.reduced_chi_squared
    yield figure(f"C{row}", reduced, "fit_rss/fit_df", result_format(reduced, 3), needs="fit_rss")
    yield figure(f"D{row}", fit.chi_squared_p, "CHIDIST(fit_rss,fit_df)", PROBABILITY, needs=f"C{row}")


def anova_block(shown: ShownFit, anova: Anova) -> Block:
    def draw(parts: ReportParts, top: int) -> Iterator[Item]:
        fit = shown.fit
        about_zero = anova.total_df == fit.n  # As it is with an intercept fixed at 0, though R² is then not.
        yield from block_header(
            parts.frame, top, "ANOVA", ["df", "squares", "mean square", "F" + ", by sigma" * fit.known_sigma, "p"]
        )
        regression, residual, total = top + 1, top + 2, top + 3
        about, total_df = ("total, about 0", "fit_n") if about_zero else ("total", "fit_n-1")
        rows = (
            (regression, "regression", anova.regression_df, f"B{total}-B{residual}", anova.regression_ss),
            (residual, "residual", anova.residual_df, "fit_df", anova.residual_ss),
            (total, about, anova.total_df, total_df, anova.total_ss),
        )
        squares = (f"MAX(0,C{total}-C{residual})", "fit_rss", SQUARES_OF_Y if about_zero else "spread_y")
        for (row, label, df, df_formula, value), formula in zip(rows, squares, strict=True):
            yield Cell(f"A{row}", label)
            yield Cell(f"B{row}", df, NUMBER, df_formula)
            yield figure(f"C{row}", value, formula)
        for row, value in ((regression, anova.regression_ms), (residual, anova.residual_ms)):
            yield figure(f"D{row}", value, f"C{row}/B{row}")
        f, tail = f'IF(exact_fit=1,"",D{regression}/D{residual})', f"FDIST(E{regression},B{regression},B{residual})"
        if fit.known_sigma:  # The scatter is then known, and is not the residuals' mean square.
            f, tail = f"D{regression}", f"CHIDIST(C{regression},B{regression})"
        yield figure(f"E{regression}", anova.f, f)
        yield figure(f"F{regression}", anova.p, tail, PROBABILITY, needs=f"E{regression}")
        if shown.goes_stale:
            yield parts.struck_when_stale(f"B{regression}:F{total}")

    return Block(4, draw)
