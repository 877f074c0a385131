"""A computer player's economy: gathering, expansion and research."""
