"""`lastro lab` and its subcommands."""
