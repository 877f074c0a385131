"""Tunes Python's garbage collector, which by default costs a short-lived process a third of its time."""

import atexit
import gc

THRESHOLD = 100_000
"""Imports and traces make a great many objects and few cycles, and Python looks for cycles after every 700."""


def collect_rarely() -> None:
    """Raise the collection threshold, and skip the collection at exit. Only for Lastro's own processes."""
    gc.set_threshold(THRESHOLD)
    atexit.register(gc.freeze)
