"""The trace of a run: its file, events, declarations and clock."""
