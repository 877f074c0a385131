"""Support for particular legacy programs: their file formats, live profiles and engine adapters.

Each is found through an entry point, and nothing else in Lastro imports it.
"""
