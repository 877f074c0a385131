"""The original's three variants. Each is a file of layers beside this one."""

TUNINGS = ("scenario", "tournament", "standard")
