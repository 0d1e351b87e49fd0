"""What a fit lets us say: limits, predictions, comparisons and notes."""
