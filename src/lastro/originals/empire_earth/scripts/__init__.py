"""Reads and writes the `.tai` scripts, which define the units' state machines."""

from lastro.originals.empire_earth.scripts.pipeline import TaiPipeline
from lastro.pipelines import Pipeline, Product

STEPS: list[Pipeline | Product] = [TaiPipeline()]
