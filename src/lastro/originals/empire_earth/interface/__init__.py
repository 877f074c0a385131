"""Exports Empire Earth's user interface tables as a tree of forms and controls, and as a wireframe."""

from lastro.originals.empire_earth.interface.product import InterfaceProduct
from lastro.pipelines import Pipeline, Product

STEPS: list[Pipeline | Product] = [InterfaceProduct()]
