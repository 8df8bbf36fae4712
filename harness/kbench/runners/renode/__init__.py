"""Renode as a runner."""
