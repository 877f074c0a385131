"""The `.tai` scripts, which are the units' state machines."""

from lastro.originals.empire_earth.scripts.pipeline import Tai
from lastro.pipelines import Pipeline, Product

STEPS: list[Pipeline | Product] = [Tai()]
