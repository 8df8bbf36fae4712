"""The options, as one table, and the project file that sets their defaults."""
