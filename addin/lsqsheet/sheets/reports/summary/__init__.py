"""The blocks above the table, beside the charts: the answer, the terms, the statistics and what is read off."""
