"""Code coverage of the original: how much of its code the compared scenarios reach, and what they miss.

`measure` runs each scenario under an instrumenter: `valgrind` for an x86 executable, and `source_lines` for Python or
for any command that writes LCOV. `store` keeps the result, so that the gate and the report need not measure it
again.
"""
