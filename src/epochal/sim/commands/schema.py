"""The schema of every command. Positions are in tiles."""

from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Discriminator, Field, Tag, model_validator

from epochal.data.fields import Amount, StrictModel
from epochal.sim.kernel.constants import INT32_MAX
from epochal.sim.setup import Name, Point

COUNT_MAX = 1000


class EntityFilter(StrictModel):
    """Selects all entities of a player, of a type, or of both."""

    player: Name | None = None
    type: Name | None = None

    @model_validator(mode="after")
    def _check_not_empty(self) -> Self:
        if self.player is None and self.type is None:
            raise ValueError("give a `player`, a `type` or both")
        return self


def _selector_form(given: Any) -> str | None:
    if isinstance(given, list):
        return "tags" if given and isinstance(given[0], str) else "ids"
    return {str: "tag", int: "id", dict: "filter", EntityFilter: "filter"}.get(type(given))


Id = Annotated[int, Field(ge=1, le=INT32_MAX)]
Selector = Annotated[
    Annotated[Name, Tag("tag")]
    | Annotated[list[Name], Tag("tags")]
    | Annotated[Id, Tag("id")]
    | Annotated[list[Id], Tag("ids")]
    | Annotated[EntityFilter, Tag("filter")],
    Discriminator(
        _selector_form,
        custom_error_type="selector",
        custom_error_message="Input should be a tag, {player, type}, an id, or a list of tags or of ids",
    ),
]


def _check_facing(facing: list[float]) -> list[float]:
    if not any(facing):
        raise ValueError("a facing is a direction, so it cannot be [0, 0]")
    return facing


Facing = Annotated[Point, AfterValidator(_check_facing), Field(description="[dx, dy]: the way to face at the goal")]


class BaseCommand(StrictModel):
    """The fields that every command to units has."""

    units: Selector = Field(description="Who is commanded: a tag, {player, type}, or ids")
    queue: bool = Field(default=False, description="Whether an order follows those that a unit has, or replaces them")


class MoveCommand(BaseCommand):
    """Walk to a position: `move` ignores enemies, `attack_move` fights them, and `patrol` goes back and forth."""

    do: Literal["move", "attack_move", "patrol"]
    to: Point
    facing: Facing | None = None


class TargetCommand(BaseCommand):
    """Act on a target. If there are several, each unit takes the nearest."""

    do: Literal["attack", "gather", "repair", "populate", "board", "convert"]
    target: Selector


class CastCommand(BaseCommand):
    """Cast an ability at a position or a target. Of several units, the nearest that has the power does."""

    do: Literal["cast"]
    type: Name
    to: Point | None = None
    target: Selector | None = None

    @model_validator(mode="after")
    def _check_one_goal(self) -> Self:
        if self.to is not None and self.target is not None:
            raise ValueError("give either `to` or `target`")
        return self


class UnloadCommand(BaseCommand):
    """Take the passengers to a position, or to the nearest land, and put them down. An air base launches its planes."""

    do: Literal["unload"]
    to: Point | None = None


class SimpleCommand(BaseCommand):
    """A command with no further arguments."""

    do: Literal["stop", "explore", "delete", "advance", "lock", "unlock", "stop_repeating"]


class BuildCommand(BaseCommand):
    """Lay a foundation and build it. A wall runs from `at` to `to`; a gate replaces the wall at `at`."""

    do: Literal["build"]
    type: Name
    at: Point
    to: Point | None = None
    tag: Name | None = None


class TrainCommand(BaseCommand):
    """Queue units, shared between the buildings."""

    do: Literal["train"]
    type: Name
    count: int = Field(default=1, ge=1, le=COUNT_MAX)
    partial: bool = Field(default=False, description="Whether to queue fewer, if not all can be paid for")
    tag: Name | None = None


class RepeatCommand(BaseCommand):
    """Train a type again and again while the player can pay, or with no `type`, the units that are queued."""

    do: Literal["repeat"]
    type: Name | None = None


class CancelCommand(BaseCommand):
    """Remove the last items, of one type or any, from each building's queue; or cancel a foundation or improvement."""

    do: Literal["cancel"]
    type: Name | None = None
    count: int = Field(default=1, ge=1, le=COUNT_MAX)


class ChoiceCommand(BaseCommand):
    """Start a research, improve an attribute of the units' type, or set their stance."""

    do: Literal["research", "improve", "stance"]
    type: Name


class FormationCommand(BaseCommand):
    """Take a formation, and keep it for later moves. Idle units form up at once; with `to`, all march there."""

    do: Literal["formation"]
    type: Name
    to: Point | None = None
    facing: Facing | None = None


class RallyCommand(BaseCommand):
    """Set where a building sends the units that it trains. Citizens start work on a `target`."""

    do: Literal["rally"]
    to: Point | None = None
    target: Selector | None = None
    type: Name | None = Field(default=None, description="At an air base, a plane: the point is only for its family")
    shared: Literal["kind", "military"] | None = Field(
        default=None, description="For all the player's buildings of these kinds, or all military ones, now and later"
    )

    @model_validator(mode="after")
    def _check_one_goal(self) -> Self:
        if (self.to is None) == (self.target is None):
            raise ValueError("give either `to` or `target`")
        if self.type and self.shared:
            raise ValueError("a rally point for one family of planes cannot be shared; leave out `type` or `shared`")
        return self


class PlayerCommand(StrictModel):
    """The base of the commands that a player gives for itself, and not to units."""

    player: Name


class TributeCommand(PlayerCommand):
    """Give resources to another player, and pay a fee on top."""

    do: Literal["tribute"]
    to: Name
    resource: Name
    amount: Amount = Field(ge=1)


class DiplomacyCommand(PlayerCommand):
    """Call another player an ally or an enemy. That does not change what the other calls this one."""

    do: Literal["diplomacy"]
    to: Name
    type: Name = Field(description="ally or enemy")


class ResignCommand(PlayerCommand):
    """Give up, and lose all units and buildings."""

    do: Literal["resign"]


class FindWorkCommand(PlayerCommand):
    """Have the player's idle citizens gather the scarcest resource by themselves, or stop that."""

    do: Literal["find_work"]
    on: bool = True


class SteerCommand(PlayerCommand):
    """Send one of the player's storms towards a position."""

    do: Literal["steer"]
    to: Point
    id: Id | None = Field(default=None, description="Casts count from 1. By default, the storm nearest to `to`")


def _fold_verb(given: Any) -> Any:
    if isinstance(given, dict) and isinstance(given.get("do"), str):
        return given | {"do": given["do"].strip().lower()}
    return given


UnitCommand = (
    MoveCommand
    | CastCommand
    | TargetCommand
    | UnloadCommand
    | SimpleCommand
    | BuildCommand
    | TrainCommand
    | RepeatCommand
    | CancelCommand
    | ChoiceCommand
    | FormationCommand
    | RallyCommand
)
AnyPlayerCommand = TributeCommand | DiplomacyCommand | ResignCommand | FindWorkCommand | SteerCommand
AnyCommand = UnitCommand | AnyPlayerCommand
Command = Annotated[AnyCommand, Field(discriminator="do"), BeforeValidator(_fold_verb)]
