"""The link to a board: its port, its loader, and listening to a run."""
