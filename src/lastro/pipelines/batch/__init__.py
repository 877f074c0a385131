"""Checks many files in parallel, and reports the results as totals, a manifest and a page."""
