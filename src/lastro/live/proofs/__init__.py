"""Proves that a profile's commands work, and stores the proofs with what they depend on."""
