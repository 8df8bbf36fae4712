"""Results over commits: their order, their lines, and the steps in each."""
