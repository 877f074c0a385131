"""A session with a program that is paused between ticks."""
