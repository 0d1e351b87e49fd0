"""From the cells that people paste to the points that are fitted."""
