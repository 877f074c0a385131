"""Probes run a program so that it reveals its path. `choice` picks the quickest that works for a program."""
