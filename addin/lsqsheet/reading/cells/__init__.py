"""What one cell holds: a number, a date, a unit, a gap or text."""
