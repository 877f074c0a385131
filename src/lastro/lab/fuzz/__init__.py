"""The fuzzer: generates random command streams, finds those that fail, and shrinks them to small scenarios."""
