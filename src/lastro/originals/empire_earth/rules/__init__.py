"""The tables as a tuning for the remake."""

from lastro.pipelines import Pipeline, Product

STEPS: list[Pipeline | Product] = []
