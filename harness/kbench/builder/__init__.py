"""The build stage: a benchmark is rendered, compiled and linked into an image."""
