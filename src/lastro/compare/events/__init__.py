"""Compares the events of two traces one by one, for each kind that is not a record.

`rules` says which fields of a kind are compared, and how closely. `table` collects the events as columns, with ids
replaced by subjects' keys. `matching` pairs the two sides' events. With several seeds, `noise` says whether the
differences are only the original's own variation. `comparer` drives them, and makes a `gap.EventsGap` for each kind.
"""
