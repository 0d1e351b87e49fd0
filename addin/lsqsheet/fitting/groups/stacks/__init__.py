"""The nonlinear solver, for many small data sets side by side."""
