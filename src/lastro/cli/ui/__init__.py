"""`lastro ui` and its subcommands."""
