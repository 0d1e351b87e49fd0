"""Where the table is: its region, its headers and its totals."""
