"""Profile-likelihood limits."""

from lsqsheet.fitting.inference.profile.limits import Interval, profile_limits, walk_to_limits

__all__ = ["Interval", "profile_limits", "walk_to_limits"]
