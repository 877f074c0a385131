"""Compares a remake with its original, one scenario at a time, and explains the differences.

Each of the two sides is an engine, which runs now, or a recording. A comparison has these stages:

1. Choose the scenarios. `declared` takes those that lastro.toml declares, and `suite` those that the user names.
   `suite.compare_file` then drives stages 2 to 6, and is the place to start reading.
2. Get both traces. `pairing` runs or loads each side. It refuses a recording that is of another scenario, seed or
   tuning (`inputs.validity`), or whose original has changed since (`inputs.staleness`).
3. Read each trace once. `inputs.trace_reader` converts its events to common units and names, and keeps only the
   measures' values, each subject's values over time, an index of the records, and other events as arrays.
4. Find the gaps. `gaps` compares measures, timelines and records, and `events` the other events, each within its
   tolerance. `plain_programs` compares the exit status, output and files of a program that is not an engine. Each
   result is an `Aspect`.
5. Explain them. `diagnosis` looks for a simple cause of a timeline's gap, such as another rate or a delay.
6. Give the verdict. `gaps.acceptance` excuses the differences that lastro.toml accepts, and `comparison` turns the
   aspects into pass, fail or inconclusive. Two sides that agree only in that nothing happened are inconclusive.
7. Show it. `report` makes the tables and the HTML page.

Three tools build on these stages. `record_original` makes the recordings, `fit` searches for the tuning values that
close the gaps, and `differential_fuzzing` looks for gaps in generated scenarios.
"""
