"""`lastro pipeline` and its subcommands."""
