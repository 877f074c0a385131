"""Recovers wire formats: which bytes each message class sends, and which of its members they come from.

`recovery` is the entry point. `layouts` defines the resulting file, from which `encoding` makes a message's bytes and
`objects` its form in memory.
"""
