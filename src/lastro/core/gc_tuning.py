"""Python's search for cycles, which costs a short-lived process a third of its time."""

import atexit
import gc

THRESHOLD = 100_000
"""Imports and traces make a great many objects and few cycles, and Python looks for cycles after every 700."""


def collect_rarely() -> None:
    """For Lastro's own processes. Nor is the heap searched at the exit, when the system is about to take all of it."""
    gc.set_threshold(THRESHOLD)
    atexit.register(gc.freeze)
