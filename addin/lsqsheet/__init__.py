"""Least-squares fitting for people who live in spreadsheets.

>>> from lsqsheet import fit
>>> fit([3, 10, 15, 19, 25], [6, 7, 13, 14, 22]).equation
'y = 0.7281073446*x + 1.915254237'
"""

from typing import TYPE_CHECKING, Any

from lsqsheet.errors import LsqError

if TYPE_CHECKING:
    from lsqsheet.fitting import PRESETS, Fit, Groups, fit, fit_groups

__all__ = ["PRESETS", "Fit", "Groups", "LsqError", "fit", "fit_groups"]


def __getattr__(name: str) -> Any:
    """numpy is loaded at first use, so that our own programs can set its threads before that."""
    if name not in __all__:
        raise AttributeError(f"module 'lsqsheet' has no attribute {name!r}")
    from lsqsheet import fitting

    return globals().setdefault(name, getattr(fitting, name))
