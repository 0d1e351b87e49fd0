"""Copying a sheet from the worker's file into the user's document, with the settings that `importSheet` leaves out."""

from __future__ import annotations

import zlib
from typing import Any

from .window import press

_PAGE_SETTINGS = (
    *("IsLandscape", "LeftMargin", "RightMargin", "TopMargin", "BottomMargin"),
    *("HeaderIsOn", "FooterIsOn", "PrintDownFirst"),
)
_FONT_SETTINGS = ("CharFontName", "CharHeight")
_HIGHLIGHT_SETTINGS = (*_FONT_SETTINGS, "CharColor", "CharWeight", "CharStrikeout", "CellBackColor")


def import_sheet(context: Any, source: Any, sheet: Any, view: Any, name: str) -> None:
    """Puts the sheet last and shows it. Undo does not record the import, and knows the other sheets by number."""
    document, shows_grid = view.Model, _shows_grid(source, sheet)
    sheet.Name = name
    _rename_highlights(source, sheet)
    copy = document.Sheets.getByIndex(document.Sheets.importSheet(source, name, document.Sheets.Count))
    for rule in _rules(copy):
        rule.Formula1 = rule.Formula1  # Until it is compiled again, its text equals no text in this document.
    _copy_print_setup(source, sheet, document, copy)
    _anchor_afresh(sheet, copy)
    view.setActiveSheet(copy)
    if not shows_grid:
        # The view's ShowGrid would hide the lines on the user's own sheets too.
        press(context, view.Frame, "ToggleSheetGrid")


def _styles(document: Any, family: str) -> Any:
    return document.StyleFamilies.getByName(family)


def _rules(sheet: Any) -> list[Any]:
    highlights = sheet.ConditionalFormats.ConditionalFormats
    return [highlight.getByIndex(place) for highlight in highlights for place in range(highlight.Count)]


def _rename_highlights(source: Any, sheet: Any) -> None:
    """Calc names the styles of every .xlsx file's conditional formats alike, and of two namesakes keeps the user's."""
    styles = _styles(source, "CellStyles")
    rules, renamed = _rules(sheet), {}
    for old in {rule.StyleName for rule in rules}:
        style = styles.getByName(old)
        for setting in _FONT_SETTINGS:  # What it merely inherits would come from the user's default style.
            style.setPropertyValue(setting, style.getPropertyValue(setting))
        number_format = source.NumberFormats.getByKey(style.NumberFormat).FormatString
        renamed[old] = _name_for([*map(style.getPropertyValue, _HIGHLIGHT_SETTINGS), number_format])
        if not styles.hasByName(renamed[old]):
            style.Name = renamed[old]
    for rule in rules:
        rule.StyleName = renamed.get(rule.StyleName, rule.StyleName)


def _copy_print_setup(source: Any, sheet: Any, document: Any, copy: Any) -> None:
    page = _styles(source, "PageStyles").getByName(sheet.PageStyle)
    # Setting either kind of scale turns the other off.
    scale = ("ScaleToPagesX", "ScaleToPagesY") if page.ScaleToPagesX or page.ScaleToPagesY else ("PageScale",)
    settings = {setting: page.getPropertyValue(setting) for setting in (*_PAGE_SETTINGS, *scale)}
    name, styles = _name_for([*settings.items()]), _styles(document, "PageStyles")
    if not styles.hasByName(name):
        styles.insertByName(name, document.createInstance("com.sun.star.style.PageStyle"))
        style = styles.getByName(name)
        for setting, value in settings.items():
            style.setPropertyValue(setting, value)
        # The paper stays the user's own, and does not turn by itself.
        style.Width, style.Height = sorted((style.Width, style.Height), reverse=style.IsLandscape)
    copy.PageStyle = name
    copy.setPrintAreas(sheet.getPrintAreas())
    if sheet.getPrintTitleRows():
        copy.setTitleRows(sheet.getTitleRows())
    if sheet.getPrintTitleColumns():
        copy.setTitleColumns(sheet.getTitleColumns())


def _anchor_afresh(sheet: Any, copy: Any) -> None:
    """A copied anchor still has the number of the sheet that it came from, and is drawn by that sheet's columns."""
    for shape, copied_shape in zip(sheet.DrawPage, copy.DrawPage):
        cell = shape.Anchor.CellAddress
        copied_shape.Anchor = copy.getCellByPosition(cell.Column, cell.Row)
        copied_shape.Position = shape.Position


def _name_for(settings: list[Any]) -> str:
    """Equal settings share a style, so that a hundred reports do not leave a hundred styles."""
    return f"lsqsheet {zlib.crc32(repr(settings).encode()):08x}"


def _shows_grid(source: Any, sheet: Any) -> bool:
    view = {each.Name: each.Value for each in source.getViewData().getByIndex(0)}
    own = {each.Name: each.Value for each in view["Tables"].getByName(sheet.Name)}
    return bool(own.get("ShowGrid", view["ShowGrid"]))
