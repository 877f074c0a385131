"""Compares the results of two plain programs or services: their endings, output, files, responses and tables.

Identical bytes always match. Bytes that differ are split into lines and records (`streams`), by the declared layout if
there is one, and the pieces are matched (`stream_matching`). Every byte belongs to some piece, so a layout can explain
a difference but never hide one. A difference is ignored only if lastro.toml says so, and the report lists each such
setting. `comparer` is the entry point.
"""
