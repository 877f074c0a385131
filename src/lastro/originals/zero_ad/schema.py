"""The schema of the part of an RTS scenario that 0 A.D. can play. Positions are in tiles."""

from collections.abc import Mapping
from typing import Annotated, Any, ClassVar, Literal, Self, get_args

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from lastro.core.documents import StrictModel, WholeNumber

MAP_TILES_MAX = 512
PLAYERS_MAX = 8
ENTITIES_MAX = 10_000
AMOUNT_MAX = 10**9
UNMAPPED_VERBS = "build repair populate train research advance cancel rally formation lock unlock"

Name = Annotated[str, Field(min_length=1, max_length=100)]
Point = Annotated[list[float], Field(min_length=2, max_length=2, description="[x, y]")]
Rectangle = Field(min_length=4, max_length=4, description="[x, y, width, height]")
Side = Annotated[WholeNumber, Field(ge=1, le=MAP_TILES_MAX)]
Amount = Annotated[WholeNumber, Field(ge=0, le=AMOUNT_MAX)]


class ZeroAdModel(StrictModel):
    """A base model that reports a key which only other engines accept as unsupported, rather than as misspelt."""

    unmapped: ClassVar[Mapping[str, str]] = {}
    """For each unsupported key, what to do instead."""

    @model_validator(mode="before")
    @classmethod
    def _refuse_unmapped(cls, given: Any) -> Any:
        for key, remedy in cls.unmapped.items():
            if isinstance(given, dict) and key in given:
                raise ValueError(f"`{key}` is not mapped to 0 A.D.; {remedy}")
        return given


class MapSetup(ZeroAdModel):
    """The map: flat, with rectangles of blocked ground."""

    unmapped = {"generate": "give a `size`, and place entities with `units`", "hills": "keep the map flat"}

    size: list[Side] = Field([64, 64], min_length=2, max_length=2, description="[width, height]")
    blocked: list[Annotated[list[WholeNumber], Rectangle]] = Field([], description="Ground that nobody can walk on")


class PlayerSetup(ZeroAdModel):
    """A player's starting stock and team."""

    unmapped = {"ai": "give this player `commands`", "researched": "remove it"}

    epoch: Amount = Field(0, description="Has no effect, as nothing can be built, trained or researched")
    stock: dict[str, Amount] = Field({}, description="food, wood, stone and gold; 0 if left out")
    team: Name | WholeNumber | None = Field(None, description="Players with the same team are friends")


class EntityGroup(ZeroAdModel):
    """Units, buildings or resource sites of one type."""

    type: Name
    player: Name | None = None
    tag: Name | None = None
    count: WholeNumber = Field(1, ge=1, le=ENTITIES_MAX)
    at: Point | None = None
    area: Annotated[list[float], Rectangle] | None = None
    hp: float | None = Field(None, ge=0.01)
    amount: Amount | None = Field(None, ge=1)

    @model_validator(mode="after")
    def _has_one_position(self) -> Self:
        if bool(self.at) == bool(self.area):
            raise ValueError("give either `at` or `area`")
        return self


class ZeroAdSetup(ZeroAdModel):
    """The map, players and entities with which a scenario starts."""

    unmapped = {"unit_limit": "remove it, as nothing can be trained"}

    map: MapSetup = Field(default_factory=lambda: MapSetup.model_validate({}))
    players: dict[Name, PlayerSetup] = Field({}, max_length=PLAYERS_MAX)
    units: list[EntityGroup] = []


class EntityFilter(ZeroAdModel):
    """Selects the entities of a player, of a type, or both."""

    player: Name | None = None
    type: Name | None = None

    @model_validator(mode="after")
    def _has_a_condition(self) -> Self:
        if not (self.player or self.type):
            raise ValueError("give a `player`, a `type` or both")
        return self


def _refuse_queue(queue: bool) -> bool:
    if queue:
        raise ValueError("this command acts at once and cannot be queued; give it a later `t`")
    return queue


NeverQueued = Annotated[bool, AfterValidator(_refuse_queue)]
Id = Annotated[WholeNumber, Field(ge=1)]
Selector = Name | Id | list[Name] | list[Id] | EntityFilter


class MoveCommand(ZeroAdModel):
    """A command to go to a position."""

    do: Literal["move", "attack_move", "patrol"]
    units: Selector
    to: Point
    queue: bool = False


class TargetCommand(ZeroAdModel):
    """A command to act on a target."""

    do: Literal["attack", "gather"]
    units: Selector
    target: Selector
    queue: bool = False


class InstantCommand(ZeroAdModel):
    """A command that has no argument and acts at once."""

    do: Literal["stop", "delete"]
    units: Selector
    queue: NeverQueued = False


class StanceCommand(ZeroAdModel):
    """A command that sets the stance of units."""

    do: Literal["stance"]
    units: Selector
    type: Name
    queue: NeverQueued = False


AnyCommand = MoveCommand | TargetCommand | InstantCommand | StanceCommand
VERBS = [verb for form in get_args(AnyCommand) for verb in get_args(form.model_fields["do"].annotation)]


def _normalise_verb(given: Any) -> Any:
    if not (isinstance(given, dict) and isinstance(given.get("do"), str)):
        return given
    verb = given["do"].strip().lower()
    if verb in UNMAPPED_VERBS.split():
        raise ValueError(f"`{verb}` is not mapped to 0 A.D.; its commands are {', '.join(VERBS)}")
    return given | {"do": verb}


Command = Annotated[AnyCommand, Field(discriminator="do"), BeforeValidator(_normalise_verb)]
