"""A grid of cells becomes observations."""
