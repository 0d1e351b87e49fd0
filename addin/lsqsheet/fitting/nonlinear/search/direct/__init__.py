"""Estimates of θ that need no search, for the kinds of model that allow one."""
