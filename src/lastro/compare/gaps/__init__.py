"""Finds the gaps in measures, timelines and records, and applies the accepted differences."""
