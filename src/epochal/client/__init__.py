"""The game as a person meets it: a window, a 3D view and a HUD. docs/architecture.md has the map."""

import os

WINDOW_MIN = (800, 600)
"""The least size that the HUD fits."""

# Or pygame greets on stdout, where it would spoil `--json`.
os.environ.setdefault("PYGAME_HIDE_SUPPORT_PROMPT", "1")
