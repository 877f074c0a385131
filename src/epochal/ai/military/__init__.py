"""A computer player's army and walls: recruiting, staging, attack and defence."""
