"""Profile-likelihood limits."""

from lsqsheet.fitting.inference.profile.limits import Interval, limits_of_each, profile_limits
from lsqsheet.fitting.inference.profile.pulling import Fitted

__all__ = ["Fitted", "Interval", "limits_of_each", "profile_limits"]
