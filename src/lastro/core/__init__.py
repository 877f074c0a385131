"""The base layer of Lastro: errors, users' files, the workspace file, atomic writes and child processes."""
