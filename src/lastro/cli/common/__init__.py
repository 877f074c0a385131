"""The options, output helpers and overwrite guard that the commands share."""
