"""Runs a plain program as an engine. A plain program knows nothing of Lastro: it reads its input, prints, and exits."""
