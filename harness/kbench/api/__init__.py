"""One thin module for each public verb."""
