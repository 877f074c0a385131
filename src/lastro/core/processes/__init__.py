"""Child processes: starting, supervising and ending them, calling functions in them, and a pool of workers."""
