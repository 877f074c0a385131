"""Sends keys and mouse buttons to a program's window."""
