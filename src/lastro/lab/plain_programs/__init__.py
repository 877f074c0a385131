"""A plain program as an engine: it reads its input, prints records, and ends."""
