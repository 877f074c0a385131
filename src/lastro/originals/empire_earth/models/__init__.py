"""CEM models."""

from lastro.pipelines import Pipeline, Product

STEPS: list[Pipeline | Product] = []
