"""The original's three game variants. Each is a TOML file of layers in this folder."""

TUNINGS = ("scenario", "tournament", "standard")
