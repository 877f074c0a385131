"""Reads, exports and edits SST and TGA textures."""

from lastro.originals.empire_earth.textures.pipeline import Sst, Tga
from lastro.pipelines import Pipeline, Product

STEPS: list[Pipeline | Product] = [Sst(), Tga()]
