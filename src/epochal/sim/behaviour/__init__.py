"""The per-tick update of each unit, which dispatches on its current order."""
