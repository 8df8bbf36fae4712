"""Results: what a run or a log comes to, as it is stored."""
