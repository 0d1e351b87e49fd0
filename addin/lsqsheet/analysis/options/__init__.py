"""The one table of options.

From each record come the pair in a cell, the flag of each command, the box in the ribbon and in Calc's dialog, what a
report keeps for Refit, and the row in the manual.
"""

from lsqsheet.analysis.options.fitting import FITTING_OPTIONS
from lsqsheet.analysis.options.option import Concern, Option, Typed
from lsqsheet.analysis.options.reading import READING_OPTIONS

__all__ = ["OPTIONS", "Concern", "Option", "Typed", "options_for"]

OPTIONS = {option.name: option for option in (*READING_OPTIONS, *FITTING_OPTIONS)}


def options_for(*concerns: Concern) -> list[Option]:
    return [option for option in OPTIONS.values() if option.concern in concerns]
