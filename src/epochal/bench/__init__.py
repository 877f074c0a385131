"""The benchmarks behind `epochal bench`. docs/epochal/reference/performance.md has the results."""
