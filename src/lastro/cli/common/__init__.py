"""Options, output and guards that all commands share."""
