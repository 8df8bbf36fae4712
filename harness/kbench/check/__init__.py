"""The check stage: what the image computed is compared with Google's own interpreter."""
