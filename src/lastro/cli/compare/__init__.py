"""`lastro compare` and `lastro fit`."""
