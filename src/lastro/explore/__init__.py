"""`lastro explore`: coverage-guided differential fuzzing of two plain programs, whose findings become scenarios.

`campaign` is the place to start reading. It has these stages:

1. `setup` reads the compared scenarios as cases, and chooses a probe for each program.
2. `search` hands tasks to workers, and keeps each case that has a feature not seen before. A task (`tasks`) either
   mutates a kept case or looks for an edge in one of its fields (`bisection`), and shrinks what it finds.
3. `observer` runs both programs on a case. Its `features` are the code that ran, the outcome of each comparison, the
   words that the original printed, and any difference.
4. `selection` chooses the fewest cases that have all the new features, and joins them into scenarios. `filing` writes,
   records and compares those.
"""
