"""Takes screenshots, and compares them with a baseline or the original, control by control."""
