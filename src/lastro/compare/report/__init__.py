"""Presents a comparison as tables, charts and an HTML page."""
