"""Reads and writes the string tables of `Language.dll`, which contain the game's text."""

from lastro.originals.empire_earth.language.pipeline import LanguagePipeline, related_strings
from lastro.pipelines import Pipeline, Product

__all__ = ["STEPS", "related_strings"]

STEPS: list[Pipeline | Product] = [LanguagePipeline()]
