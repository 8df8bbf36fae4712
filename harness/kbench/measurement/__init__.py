"""Build, run, parse and check, joined."""
