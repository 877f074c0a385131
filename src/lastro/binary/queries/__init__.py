"""The queries behind the `lastro binary` commands. Each returns its result both as JSON and as lines of text."""
