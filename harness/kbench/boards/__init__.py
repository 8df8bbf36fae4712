"""Bring-up: the board doctor, its self-test, and the virtual board."""
