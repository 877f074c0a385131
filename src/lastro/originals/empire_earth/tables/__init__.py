"""Reads, exports and edits the game's database tables, the `db*.dat` files."""

from lastro.originals.empire_earth.tables.pipeline import Tables
from lastro.pipelines import Pipeline, Product

STEPS: list[Pipeline | Product] = [Tables()]
