"""Runs one scenario on one engine, computes its measures and gives the verdict."""
