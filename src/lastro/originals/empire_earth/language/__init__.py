"""The strings of `Language.dll`."""

from lastro.originals.empire_earth.language.pipeline import Language, related_strings
from lastro.pipelines import Pipeline, Product

__all__ = ["STEPS", "related_strings"]

STEPS: list[Pipeline | Product] = [Language()]
