"""Least squares by formulas alone: the arithmetic of each template."""
