"""What each column is for, and its values."""
