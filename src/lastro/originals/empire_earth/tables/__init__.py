"""The `db*.dat` tables."""

from lastro.originals.empire_earth.tables.pipeline import Tables
from lastro.pipelines import Pipeline, Product

STEPS: list[Pipeline | Product] = [Tables()]
