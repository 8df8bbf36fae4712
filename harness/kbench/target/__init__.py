"""Targets: what an image is built for, as data from one TOML file."""
