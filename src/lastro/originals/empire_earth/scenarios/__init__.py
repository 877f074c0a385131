"""Reads and writes Empire Earth's scenarios, saved games, civilizations and campaigns."""

from lastro.originals.empire_earth.scenarios.campaign import CampaignPipeline
from lastro.originals.empire_earth.scenarios.civilization import CivilizationPipeline
from lastro.originals.empire_earth.scenarios.pipeline import ScenarioPipeline
from lastro.pipelines import Pipeline, Product

STEPS: list[Pipeline | Product] = [ScenarioPipeline(), CivilizationPipeline(), CampaignPipeline()]
