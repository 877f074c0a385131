"""The conformance test of `lastro engine check`."""
