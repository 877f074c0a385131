"""The variants of the rules. Each is a TOML file of layers in this folder."""

REAL_TUNINGS = ("scenario", "tournament", "standard")
"""The original's three game variants."""
TUNINGS = (*REAL_TUNINGS, "epic")
