"""Epochal's own art, made by code."""

from epochal.client.art.buildings.defences import gate_model, masonry_of, tower_model, wall_model
from epochal.client.art.buildings.era_styles import era_of
from epochal.client.art.buildings.models import PLANS, PLANS_BY_ROLE, building_model
from epochal.client.art.looks import look_of
from epochal.client.art.model import Missile, Model
from epochal.client.art.nature import growths, site_model
from epochal.client.art.units.models import missile_of, unit_model
from epochal.data.objects import Building, Site, Unit
from epochal.data.schema import Rules

TOWER_MISSILES = {0: Missile.ARROW, 7: Missile.SHELL, 9: Missile.BULLET, 12: Missile.BEAM}
ANTI_AIR_MISSILES = {0: Missile.SHELL, 12: Missile.ROCKET}
"""Both are by the epoch from which they are used."""


class OwnArt:
    def __init__(self, rules: Rules) -> None:
        self._rules = rules
        self._models: dict[tuple[str, int, int], Model] = {}

    def model(self, type_name: str, epoch: int, variant: int = 0) -> Model:
        key = type_name, int(epoch), int(variant)
        if key not in self._models:
            self._models[key] = self._made(*key)
        return self._models[key]

    def variants(self, type_name: str) -> int:
        kind = self._rules.types[type_name]
        return len(growths(kind.job)) if isinstance(kind, Site) else 1

    def missile(self, type_name: str) -> Missile:
        kind = self._rules.types[type_name]
        if isinstance(kind, Site):
            return Missile.STONE
        if isinstance(kind, Building):
            missiles = ANTI_AIR_MISSILES if _shoots_at_aircraft(kind) else TOWER_MISSILES
            return missiles[max(epoch for epoch in missiles if epoch <= kind.first_epoch)]
        return missile_of(look_of(self._rules, type_name, 0))

    def _made(self, type_name: str, epoch: int, variant: int) -> Model:
        kind = self._rules.types[type_name]
        if isinstance(kind, Site):
            return site_model(kind.job, variant)
        if isinstance(kind, Building):
            return _building(type_name, kind, epoch, variant)
        return unit_model(look_of(self._rules, type_name, epoch), isinstance(kind, Unit) and kind.role == "citizen")


def _building(name: str, kind: Building, epoch: int, links: int) -> Model:
    match kind.role:
        case "wall":
            return wall_model(masonry_of(kind.first_epoch), links)
        case "gate":
            return gate_model(masonry_of(kind.first_epoch), links)
        case "tower":
            return tower_model(masonry_of(kind.first_epoch), kind.footprint_tiles, _shoots_at_aircraft(kind))
    era = era_of(min(max(epoch, kind.first_epoch), kind.last_epoch))
    return building_model(PLANS.get(name) or PLANS_BY_ROLE[kind.role], era, kind.footprint_tiles)


def _shoots_at_aircraft(kind: Building) -> bool:
    return kind.attack_type == "anti_air"
