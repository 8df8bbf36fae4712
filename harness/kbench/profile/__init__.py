"""A simulator's trace becomes stacks, lines and instruction counts."""
