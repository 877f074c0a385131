"""The operations behind `lastro pipeline`: validate, run, inspect, import, extract and pack."""
