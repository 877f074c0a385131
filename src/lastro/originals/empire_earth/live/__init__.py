"""The profile of the running game.

No real copy has proved it: docs/case-studies/empire-earth-live.md says how an owner does.
"""

from pathlib import Path

PROFILE = Path(__file__).with_name("empire-earth.toml")
