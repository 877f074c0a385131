"""The notes in `knowledge/` (findings, questions and fixes): their ids, file format, claims and links."""
