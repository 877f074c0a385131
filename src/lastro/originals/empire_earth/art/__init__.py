"""Which model each of the remake's types wears."""

from lastro.originals.empire_earth.art.product import Art
from lastro.pipelines import Pipeline, Product

STEPS: list[Pipeline | Product] = [Art()]
