"""How much each point counts: weights, known errors in y and in x, and robust fits."""
