"""Scenarios and saves, and the civilizations and campaigns that go with them."""

from lastro.originals.empire_earth.scenarios.campaign import Campaign
from lastro.originals.empire_earth.scenarios.civilization import Civilization
from lastro.originals.empire_earth.scenarios.pipeline import Scenario
from lastro.pipelines import Pipeline, Product

STEPS: list[Pipeline | Product] = [Scenario(), Civilization(), Campaign()]
