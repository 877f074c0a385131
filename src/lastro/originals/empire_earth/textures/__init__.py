"""SST textures, and plain TGA pictures."""

from lastro.pipelines import Pipeline, Product

STEPS: list[Pipeline | Product] = []
