"""The report stage: results for people to read."""
