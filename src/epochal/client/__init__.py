"""The game as a person meets it: a window, a 3D view and a HUD. docs/architecture.md has the map."""
