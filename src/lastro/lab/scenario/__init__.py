"""The scenario file, with its tunings, seeds and UI steps."""
