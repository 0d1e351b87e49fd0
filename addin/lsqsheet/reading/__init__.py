"""A grid of cells becomes observations."""

from lsqsheet.reading.reader import Preview, preview, read_observations, read_values

__all__ = ["Preview", "preview", "read_observations", "read_values"]
