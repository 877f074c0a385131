"""Exports `art.json`, which says which of the game's models to draw for each of the remake's types."""

from lastro.originals.empire_earth.art.art_list import ArtList
from lastro.pipelines import Pipeline, Product

STEPS: list[Pipeline | Product] = [ArtList()]
