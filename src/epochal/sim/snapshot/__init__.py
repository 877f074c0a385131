"""The state as named arrays: hashing them, and checking and restoring those of a save."""
