"""Seven Kingdoms: Ancient Adversaries, a 1997 RTS, as a profile for the live lab."""

from pathlib import Path

__all__ = ["PROFILE"]

PROFILE = Path(__file__).with_name("seven-kingdoms.toml")
