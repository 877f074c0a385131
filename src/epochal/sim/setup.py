"""The schema of a scenario's `setup`: the map, the players and the entities that a game starts with.

Positions are in tiles.
"""

from typing import Annotated, Any, Self

from pydantic import Field, field_validator, model_validator

from epochal.data.effects import VALUE_MAX
from epochal.data.fields import Amount, Epoch, StrictModel
from epochal.data.maps import CITIZENS_MAX
from epochal.sim.kernel.constants import ENTITIES_MAX, MAP_TILES_MAX, PLAYERS_MAX

Name = Annotated[str, Field(min_length=1, max_length=100)]
Point = Annotated[list[float], Field(min_length=2, max_length=2, description="[x, y]")]
Area = Annotated[list[float], Field(min_length=4, max_length=4, description="[x, y, width, height]")]
TileArea = Annotated[list[int], Field(min_length=4, max_length=4, description="[x, y, width, height] in whole tiles")]
MapSide = Annotated[int, Field(ge=1, le=MAP_TILES_MAX)]


class Hill(StrictModel):
    """Level ground at another height. It changes damage, and does not hinder walking."""

    area: TileArea
    height: float = Field(ge=-100, le=100)


class MapSetup(StrictModel):
    """The map: either described by rectangles, or generated from the seed."""

    size: list[MapSide] = Field([64, 64], min_length=2, max_length=2, description="[width, height]")
    blocked: list[TileArea] = Field([], description="Ground that nobody can walk or build on")
    water: list[TileArea] = Field([], description="Deep water, for ships")
    shallows: list[TileArea] = Field([], description="Water that ships sail and walkers wade. It lies over `water`")
    hills: list[Hill] = []
    generate: Name | None = Field(
        None, description="A map type, such as plains or large_islands, made from the seed, with a town for each player"
    )
    resources: Name | None = Field(None, description="On a generated map: low, normal (if left out) or rich")
    starting_stock: Name | None = Field(None, description="On a generated map: a level, such as tournament_low")
    citizens: int | None = Field(None, ge=0, le=CITIZENS_MAX, description="In each generated town; 5 if left out")

    @model_validator(mode="after")
    def _check_generation(self) -> Self:
        for key in ("blocked", "water", "shallows", "hills"):
            if self.generate and getattr(self, key):
                raise ValueError(f"a generated map shapes its own ground; leave out `{key}` or `generate`")
        for key in ("resources", "starting_stock", "citizens"):
            if not self.generate and getattr(self, key) is not None:
                raise ValueError(f"`{key}` is for a generated map; add `generate`, or leave it out")
        return self


class PlayerSetup(StrictModel):
    """What one player starts with."""

    epoch: Epoch = 0
    stock: dict[str, Amount] = Field({}, description="food, wood, stone, gold and iron; 0 if left out")
    team: Any = Field(None, description="Players with the same team, a name or a number, are friends")
    researched: list[Name] = Field([], description="Researches and line upgrades that it starts with")
    civilisation: Name | list[Name] | None = Field(None, description="A ready-made one, or a list of bonuses")
    ai: str | None = Field(
        None,
        min_length=1,
        max_length=1000,
        description="A computer player: easy, normal, hard, builder, an opponent of the league, or FILE.py:CLASS",
    )

    @field_validator("team")
    @classmethod
    def _check_team(cls, team: Any) -> Any:
        if team is not None and type(team) not in (str, int):
            raise ValueError("a team is a name or a whole number")
        return team


class EntityPlacement(StrictModel):
    """Units, buildings, animals or resource sites of one type."""

    type: Name
    player: Name | None = Field(None, description="Left out for nature")
    tag: Name | None = Field(None, description="What commands and measures call them")
    count: int = Field(1, ge=1, le=ENTITIES_MAX)
    at: Point | None = Field(None, description="The centre of the group")
    area: Area | None = Field(None, description="A rectangle to spread it over evenly")
    hp: float | None = Field(None, ge=0.01, description="Hit points of each, if not full")
    power: int | None = Field(None, ge=0, le=VALUE_MAX, description="Power of each caster, if not the usual")
    amount: Amount | None = Field(None, ge=1, description="Resource in each site or animal, if not the usual")

    @model_validator(mode="after")
    def _check_position(self) -> Self:
        if (self.at is None) == (self.area is None):
            raise ValueError("give either `at` or `area`")
        return self


class GameSetup(StrictModel):
    """The map, the players and the entities that a game starts with."""

    map: MapSetup = Field(default_factory=lambda: MapSetup.model_validate({}))
    unit_limit: int | None = Field(None, ge=1, le=1_000_000, description="Split evenly between the players")
    wonders_to_win: int = Field(0, ge=0, le=6, description="Wonders that a side must keep standing to win; 0 is off")
    players: dict[Name, PlayerSetup] = Field({}, max_length=PLAYERS_MAX)
    units: list[EntityPlacement] = []
