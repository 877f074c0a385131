"""Makes a recording from the files that a system left behind."""
