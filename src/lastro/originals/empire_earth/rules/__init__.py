"""Converts the game's tables into a tuning for the remake."""

from lastro.originals.empire_earth.rules.tuning_export import RulesExport
from lastro.pipelines import Pipeline, Product

STEPS: list[Pipeline | Product] = [RulesExport()]
