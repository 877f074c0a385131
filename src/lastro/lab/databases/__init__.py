"""The private copy of a database that each run gets, and the reading of its tables afterwards."""
