"""The compare stage: what changed between two results, and whether that is allowed."""
