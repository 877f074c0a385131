"""The structure of a stripped x86 executable: its classes, references and wire layouts. The file is never run."""
