"""Epochal's invariants. They are checked only in a run that asks for `violated` events, and change nothing."""
