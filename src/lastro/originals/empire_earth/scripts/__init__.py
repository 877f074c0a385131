"""The units' state machines."""

from lastro.pipelines import Pipeline, Product

STEPS: list[Pipeline | Product] = []
