"""The run stage: an image is executed, and what it prints is captured."""
