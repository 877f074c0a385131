"""The interface tables as a tree of forms and controls."""

from lastro.originals.empire_earth.interface.product import Interface
from lastro.pipelines import Pipeline, Product

STEPS: list[Pipeline | Product] = [Interface()]
