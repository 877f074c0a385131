"""Checks an interface's controls: against reference tables, for layout faults, and for dead buttons."""
