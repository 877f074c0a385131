"""The window's side of a running game: its state, picking under the pointer, and ambient sounds."""
