"""Scenarios, saves, campaigns and civilisations."""

from lastro.pipelines import Pipeline, Product

STEPS: list[Pipeline | Product] = []
