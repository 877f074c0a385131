"""The state that is kept in Python objects, because it changes a few times a second and not for every unit.

It is saved and hashed as JSON.
"""

from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field

from epochal.data.customisation import Attribute
from epochal.data.fields import RESOURCES
from epochal.sim.kernel.constants import INT32_MAX

STORED_KEYS = {
    "production_queues": "workshops",
    "multi_target_orders": "campaigns",
    "ignored_until_tick": "shunned",
    "position": "place",
}
"""The key in saves and hashes of each field whose Python name differs from it."""

Number = Annotated[int, Field(ge=0, le=INT32_MAX)]
"""The bounds are for what a save may contain."""
Duration = Annotated[int, Field(ge=0, le=2**60)]
Price = Annotated[
    list[Annotated[int, Field(ge=0, le=2**50)]], Field(min_length=len(RESOURCES), max_length=len(RESOURCES))
]


class StoredModel(BaseModel):
    """The base of the models that are saved and hashed as JSON. To rename a field, add it to `STORED_KEYS`."""

    model_config = ConfigDict(
        extra="forbid",
        defer_build=True,
        alias_generator=lambda name: STORED_KEYS.get(name, name),
        validate_by_name=True,
        serialize_by_alias=True,
    )


class ProductionItem(StoredModel):
    """A unit, research, epoch advance or improvement in a production queue."""

    kind: Literal["unit", "research", "epoch", "improvement"]
    name: str
    paid: Price
    """The price that was paid, which a refund returns even if the price has changed since."""
    time_us: Duration
    tag: Number = 0


class RallyPoint(StoredModel):
    """Where a building sends the units that it trains: a position, and perhaps the id of a target there."""

    x: Number
    y: Number
    target: Number = 0


class ProductionQueue(StoredModel):
    """A building's production queue and rally point."""

    player: Number
    items: list[ProductionItem] = []
    due_us: Duration = 0
    """The game time at which the first item is ready."""
    rally: RallyPoint | None = None
    plane_rallies: dict[str, RallyPoint] = {}
    """At an air base, by the family of the plane. They take the place of `rally`."""
    repeated: list[str] = []
    """The units that it trains in turn whenever it is empty. The first is next."""


class MultiTargetOrder(StoredModel):
    """A command with several targets. It is kept so that a unit that has finished with one is sent to the next."""

    task: int
    group: Number
    units: list[Number]
    targets: list[Number]


class PlayerInfo(StoredModel):
    """A player's name and team, and all that it has chosen or achieved."""

    name: str | None
    team: str | None = None
    researched: list[str] = []
    advances: Number = 0
    home: tuple[Number, Number] | None = None
    """The tile of its town on a generated map. It knows the ground round that from the start."""
    civilisation: str | None = None
    bonuses: list[str] = []
    improved: dict[str, dict[Attribute, Number]] = {}
    """The level of each attribute, by `GameRules.line_of`."""
    improving: dict[str, ProductionQueue] = {}
    """The improvements that are paid for and not finished, by the same key."""
    wonders: list[str] = []
    """The types of its finished wonders."""
    wonder_due_tick: Number | None = None
    """When its side wins by its wonders, if it keeps them."""
    has_resigned: bool = False
    shared_rallies: dict[str, RallyPoint] = {}
    """By type of building, the rally point with which a new one starts."""
    finds_work: bool = False
    """Whether its idle citizens go and gather by themselves."""


class Shell(StoredModel):
    """A rock that a volcano has thrown, and where it lands."""

    x: Number
    y: Number
    fired_tick: Number
    lands_tick: Number


class ActiveAbility(StoredModel):
    """An ability that has been cast, and has not ended. It outlives its caster, so it has what events need."""

    id: Number
    name: str
    start_tick: Number
    player: Number
    caster: Number
    caster_type: Number
    caster_tag: Number
    from_x: Number
    from_y: Number
    """Where the caster stood."""
    target: Number
    x: Number
    y: Number
    goal_x: Number
    goal_y: Number
    """Where a storm is steered to."""
    shells: list[Shell] = []


class PythonState(StoredModel):
    """All simulation state that is not in the world record."""

    players: list[PlayerInfo]
    """Nature comes first."""
    unit_limit: Number | None
    tags: list[str | None] = [None]
    production_queues: dict[Number, ProductionQueue] = {}
    """By building id, in the order in which they were first used."""
    foundations_paid: dict[Number, Price] = {}
    """By foundation id, the price that was paid for it."""
    multi_target_orders: list[MultiTargetOrder] = []
    active_abilities: list[ActiveAbility] = []
    casts: Number = 0
    """How many there have been. Each takes the next id."""
    wonders_to_win: Number = 0
