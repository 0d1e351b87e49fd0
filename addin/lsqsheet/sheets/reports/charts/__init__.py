"""The charts of a report, and the hidden cells that they are drawn from."""
