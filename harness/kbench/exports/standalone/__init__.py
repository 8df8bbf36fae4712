"""A model on the builtin runtime, as a library that needs no interpreter."""
