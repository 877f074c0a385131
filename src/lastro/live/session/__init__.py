"""Sessions: launching a program or attaching to one, and using it while it is paused between ticks."""
