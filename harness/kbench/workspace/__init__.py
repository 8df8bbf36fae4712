"""Bazel: its repository, a generated workspace, and what the actions do."""
