"""The project's memory, kept as plain files in `knowledge/`: findings, canon, open questions, fixes and rules.

`notes` defines the files, `index` caches them for `query`, `findings` and `rules` write them, and the modules that end
in `_checks` verify them.
"""
