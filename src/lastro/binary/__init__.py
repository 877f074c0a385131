"""Static analysis of a stripped x86 executable: its classes, cross-references and message layouts.

The file is never run. `loading` reads it into an `Image`, and `rtti`, `code` and `wire` analyse that. `analysis` caches
the results, and `queries` answers the `lastro binary` commands from them.
"""
