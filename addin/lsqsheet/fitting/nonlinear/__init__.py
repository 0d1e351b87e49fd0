"""Models that are not linear in their parameters: descent and convergence, from what the search finds."""
