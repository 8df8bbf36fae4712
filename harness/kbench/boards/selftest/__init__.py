"""The host's side of the self-test that `kbench doctor` runs on a board."""
