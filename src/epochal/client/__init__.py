"""The game's graphical client: the window, the 3D view and the HUD. docs/architecture.md describes its parts."""

import os

WINDOW_MIN = (800, 600)
"""The smallest window that the HUD fits in."""

# Otherwise pygame prints a banner on stdout, which would corrupt `--json` output.
os.environ.setdefault("PYGAME_HIDE_SUPPORT_PROMPT", "1")
