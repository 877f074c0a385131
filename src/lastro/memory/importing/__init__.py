"""Turns a long report, or a folder of decision records, into findings."""
