"""The state that is kept in Python objects, because it changes a few times a second and not for every unit.

It is saved and hashed as JSON.
"""

from typing import Literal

from pydantic import BaseModel, ConfigDict

STORED_KEYS = {
    "production_queues": "workshops",
    "multi_target_orders": "campaigns",
    "ignored_until_tick": "shunned",
    "position": "place",
}
"""The key in saves and hashes of each field whose Python name differs from it."""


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
    """A unit, research or epoch advance in a building's production queue."""

    kind: Literal["unit", "research", "epoch"]
    name: str
    paid: list[int]
    """The price that was paid, which a refund returns even if the price has changed since."""
    time_us: int
    tag: int = 0


class RallyPoint(StoredModel):
    """Where a building sends the units that it trains: a position, and perhaps the id of a target there."""

    x: int
    y: int
    target: int = 0


class ProductionQueue(StoredModel):
    """A building's production queue and rally point."""

    player: int
    items: list[ProductionItem] = []
    due_us: int = 0
    """The game time at which the first item is ready."""
    rally: RallyPoint | None = None


class MultiTargetOrder(StoredModel):
    """A command with several targets. It is kept so that a unit that has finished with one is sent to the next."""

    task: int
    group: int
    units: list[int]
    targets: list[int]


class PlayerInfo(StoredModel):
    """A player's name, team, researches and number of epoch advances."""

    name: str | None
    team: str | None = None
    researched: list[str] = []
    advances: int = 0


class PythonState(StoredModel):
    """All simulation state that is not in the world record."""

    players: list[PlayerInfo]
    """Nature comes first."""
    unit_limit: int | None
    tags: list[str | None] = [None]
    production_queues: dict[int, ProductionQueue] = {}
    """By building id, in the order in which they were first used."""
    foundations_paid: dict[int, list[int]] = {}
    """By foundation id, the price that was paid for it."""
    multi_target_orders: list[MultiTargetOrder] = []
