"""`lastro live` and its subcommands."""
