"""The cycle simulator in sim/: building it for this host, and running programs on it."""
