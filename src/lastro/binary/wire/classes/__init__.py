"""Finds the message classes, with their ids, sizes and constructors."""
