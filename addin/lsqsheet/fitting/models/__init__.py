"""What is fitted: presets and formulas, their origin, and their linear and nonlinear parts."""
