"""Displays to run a program on, and verified screenshots of its window."""
