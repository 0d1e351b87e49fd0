"""Finding the deepest valley of the RSS with no starting values."""
