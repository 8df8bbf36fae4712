"""What every stage shares: errors, files, processes, progress, units and stored formats."""
