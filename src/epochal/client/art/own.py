"""Epochal's own art, made by code."""

from functools import cache

from epochal.client.art.baking import bake
from epochal.client.art.model import Missile, Model
from epochal.client.art.motion import BOUNCE, CLIPS, SWING, toppled
from epochal.client.art.shapes import ball, box, drum
from epochal.data.objects import Building, Site
from epochal.data.schema import Rules

PLAYER, TAN, GREEN = (255, 255, 255, 255), (220, 180, 130, 0), (70, 130, 60, 0)


class OwnArt:
    def __init__(self, rules: Rules) -> None:
        self._rules = rules

    def model(self, type_name: str, epoch: int, variant: int = 0) -> Model:
        kind = self._rules.types[type_name]
        return _plain(kind.footprint_tiles if isinstance(kind, Building) else -isinstance(kind, Site))

    def variants(self, type_name: str) -> int:
        return 1

    def missile(self, type_name: str) -> Missile:
        return Missile.ARROW


@cache
def _plain(side: int) -> Model:
    if side > 0:
        shape = box(0.8, 0.8, 0.8, TAN).at(z=-0.4) + box(0.9, 0.9, 0.3, PLAYER, (1, 0)).at(z=0.4)
        return Model((bake(shape.sized(side)),) * 3, 0.7 * side)
    if side < 0:
        return Model((bake(drum(0.45, 1.4, GREEN, top=0)),) * 3, 1.4)
    shape = (drum(0.12, 0.45, PLAYER) + ball(0.09, TAN).at(z=0.53)).pitched(20 * SWING).at(z=0.04 * BOUNCE)
    return Model(tuple(bake(toppled(shape, 0.1), CLIPS, most) for most in (None, 90, 12)), 0.62)
