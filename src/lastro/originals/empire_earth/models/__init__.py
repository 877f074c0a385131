"""CEM models."""

from lastro.originals.empire_earth.models.pipeline import Cem
from lastro.pipelines import Pipeline, Product

STEPS: list[Pipeline | Product] = [Cem()]
