"""SSA archives, and the PK01 compression of their members."""

from lastro.originals.empire_earth.archives.pk01 import Pk01
from lastro.originals.empire_earth.archives.ssa import Ssa
from lastro.pipelines import Pipeline, Product

STEPS: list[Pipeline | Product] = [Ssa(), Pk01()]
