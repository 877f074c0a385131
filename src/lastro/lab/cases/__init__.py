"""Generated cases for plain programs: a scenario's whole input as records, and changes to it."""
