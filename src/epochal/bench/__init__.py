"""The speed and memory targets, and how each is measured. docs/epochal/reference/performance.md holds the figures."""
