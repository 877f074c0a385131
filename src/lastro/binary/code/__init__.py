"""Reads x86 and x86-64 machine code: functions, references, strings and listings."""
