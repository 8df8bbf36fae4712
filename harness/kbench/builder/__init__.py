"""The build stage: rendered sources become an image."""
