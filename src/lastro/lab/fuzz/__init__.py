"""Fuzzing: seeded streams of commands, what they break, and the smallest scenario that still breaks it."""
