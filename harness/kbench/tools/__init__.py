"""Programs that kbench runs but does not carry: finding them, and installing them."""
