"""Recovers a command layer: which bytes each message class sends, and from which members.

`recovery` is the way in. `layouts` is the file that results, which `encoding` and `objects` put to use.
"""
