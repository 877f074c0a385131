"""Child processes: starting, supervising and ending them, and a pool of workers."""
