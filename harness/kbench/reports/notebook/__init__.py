"""Reports for the cell of a notebook."""
