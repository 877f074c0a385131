"""The tables as a tuning for the remake."""

from lastro.originals.empire_earth.rules.product import Rules
from lastro.pipelines import Pipeline, Product

STEPS: list[Pipeline | Product] = [Rules()]
