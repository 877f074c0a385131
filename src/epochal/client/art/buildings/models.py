"""Models of buildings: a plan, built in an era's style, on a foundation."""

from collections.abc import Callable
from dataclasses import replace
from functools import cache

from epochal.client.art.buildings import bases, factories, plans
from epochal.client.art.buildings.era_styles import Era
from epochal.client.art.buildings.parts import footed, foundation
from epochal.client.art.model import Mesh, Model
from epochal.client.art.modelling import palette as p
from epochal.client.art.modelling.meshing import TriangleBudget, bake, build_model
from epochal.client.art.modelling.shapes import NOTHING, Shape, box, join
from epochal.client.art.symbols import BUILDING_EMBLEMS

BuildingPlan = Callable[[Era], list[Shape]]

BUDGET = TriangleBudget(near=900, middle=250, far=30)
PLOT_SHARE = 0.97
HEIGHT_SCALE = 1.25
"""Plots are small beside people, so buildings are stretched upwards to stand over them."""

PLANS: dict[str, BuildingPlan] = {
    "House": plans.house,
    "Settlement": plans.settlement,
    "Town Center": plans.town_center,
    "Capitol": plans.capitol,
    "Barracks": plans.barracks,
    "Archery Range": plans.archery_range,
    "Stable": plans.stable,
    "Temple": plans.temple,
    "Granary": plans.granary,
    "Hospital": plans.hospital,
    "University": plans.university,
    "Farm": plans.farm,
    "Siege Factory": factories.siege_factory,
    "Tank Factory": factories.tank_factory,
    "Cyber Factory": factories.cyber_factory,
    "Cyber Laboratory": factories.cyber_laboratory,
    "Dock": bases.dock,
    "Naval Yard": bases.naval_yard,
    "Airport": bases.airport,
    "Fortress": bases.fortress,
}
PLANS_BY_ROLE: dict[str, BuildingPlan] = {
    "house": plans.house,
    "town": plans.town_center,
    "granary": plans.granary,
    "dock": bases.dock,
    "farm": plans.farm,
    "other": plans.barracks,
}
EMBLEMS = {PLANS[name]: emblem for name, emblem in BUILDING_EMBLEMS.items()}
OWN_FOUNDATIONS = bases.dock, bases.naval_yard


@cache
def building_model(plan: BuildingPlan, era: Era, side_tiles: int) -> Model:
    is_field = plan is plans.farm
    built = join(plan(era)).scaled(side_tiles / 2).scaled(1, 1, HEIGHT_SCALE).still()
    ground = (
        NOTHING if plan in OWN_FOUNDATIONS else foundation(side_tiles * PLOT_SHARE, p.SOIL if is_field else era.ground)
    )
    model = build_model(ground + built, BUDGET, _far_field(side_tiles) if is_field else _far_building(era, side_tiles))
    return replace(model, emblem=EMBLEMS.get(plan, ()))


@cache
def _far_building(era: Era, side_tiles: int) -> Mesh:
    side, height = 0.72 * side_tiles, 0.2 * side_tiles + 0.25
    roof = box(side * 1.1, side * 1.1, side * 0.35, p.PLAYER_ROOF, (0.6, 0)).at(z=height)
    return bake(footed(side, side, height, era.wall) + roof, BUDGET.far)


@cache
def _far_field(side_tiles: int) -> Mesh:
    return bake(foundation(side_tiles * PLOT_SHARE, p.THATCH, 0.06), BUDGET.far, plain=True)
