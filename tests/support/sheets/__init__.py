"""Reports and templates as tests use them, and their pictures."""
