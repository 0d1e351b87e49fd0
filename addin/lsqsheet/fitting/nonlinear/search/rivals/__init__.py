"""Where a valley other than the first one found can lie."""
