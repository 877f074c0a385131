"""The game as a person meets it: a window, a 3D view and a HUD. docs/architecture.md has the map."""

import os

# Or pygame greets on stdout, where it would spoil `--json`.
os.environ.setdefault("PYGAME_HIDE_SUPPORT_PROMPT", "1")
