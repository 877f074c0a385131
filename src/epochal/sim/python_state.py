"""The part of the state that lives in Python, because it changes a few times a second and not once a unit."""

from typing import Literal

from pydantic import BaseModel, ConfigDict


class Page(BaseModel):
    model_config = ConfigDict(extra="forbid", defer_build=True)


class Item(Page):
    """Something in a building's queue."""

    kind: Literal["unit", "research", "epoch"]
    name: str
    paid: list[int]
    """What a refund gives back, whatever the price has become."""
    time_us: int
    tag: int = 0


class Rally(Page):
    x: int
    y: int
    target: int = 0


class Workshop(Page):
    """A building's queue and rally point."""

    player: int
    items: list[Item] = []
    due_us: int = 0
    """The game time at which the first item is ready."""
    rally: Rally | None = None


class Campaign(Page):
    """A command against several targets, kept so that whoever has finished with one is sent to the next."""

    task: int
    group: int
    units: list[int]
    targets: list[int]


class PlayerBooks(Page):
    name: str | None
    team: str | None = None
    researched: list[str] = []
    advances: int = 0


class Books(Page):
    players: list[PlayerBooks]
    """Nature comes first."""
    unit_limit: int | None
    tags: list[str | None] = [None]
    workshops: dict[int, Workshop] = {}
    """By building id, in the order in which they were first used."""
    foundations_paid: dict[int, list[int]] = {}
    campaigns: list[Campaign] = []
