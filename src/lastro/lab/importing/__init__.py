"""`lastro lab import`: makes a recording from a system's exported CSV or JSON lines."""
