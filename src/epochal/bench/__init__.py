"""The speed and memory targets, and how each is measured. docs/performance.md holds the figures."""
