"""The interface tables as a tree."""

from lastro.pipelines import Pipeline, Product

STEPS: list[Pipeline | Product] = []
