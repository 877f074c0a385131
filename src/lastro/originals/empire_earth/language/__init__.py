"""The strings of `Language.dll`."""

from lastro.pipelines import Pipeline, Product

STEPS: list[Pipeline | Product] = []
