"""What was measured, as source files for the user's own firmware."""
