"""What `lsqsheet doctor` reports."""

from dataclasses import dataclass

TRIAL_POINTS = (3.0, 6.0), (10.0, 7.0), (15.0, 13.0), (19.0, 14.0), (25.0, 22.0)  # Fitted in the real program.


@dataclass(frozen=True)
class Check:
    """One thing looked at. It has passed when there is nothing to mend."""

    finding: str
    remedy: str | None = None
