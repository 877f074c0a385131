"""Reads CEM 3D models, and exports them as glTF."""

from lastro.originals.empire_earth.models.pipeline import Cem
from lastro.pipelines import Pipeline, Product

STEPS: list[Pipeline | Product] = [Cem()]
