"""One module for each kernel set."""
