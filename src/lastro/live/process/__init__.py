"""Low-level access to a running program: launching it, reading its memory and calling its functions."""
