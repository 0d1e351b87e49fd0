"""Groups fitted together, with some parameters in common."""
