"""One module for each command, which it names. Heavy imports wait until a command runs."""
