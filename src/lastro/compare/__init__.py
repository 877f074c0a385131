"""One scenario on two engines: the gap, its diagnosis, and a fit that closes it."""
