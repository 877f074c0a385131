"""What the window asks of the host, and what it hears back. All of it can be pickled."""

from dataclasses import dataclass, field
from enum import Enum, auto
from pathlib import Path
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from epochal.client.host.skirmish import Skirmish
from epochal.client.world.scene import Land, Scene
from epochal.data.schema import Rules
from epochal.sim.state import Columns

Ids = NDArray[np.int64]
Place = tuple[float, float]


def no_ids() -> Ids:
    return np.zeros(0, np.int64)


@dataclass(frozen=True)
class Start:
    game: Skirmish | Literal["huge battle", "showcase"]


@dataclass(frozen=True)
class Load:
    path: Path
    as_replay: bool = False


@dataclass(frozen=True)
class Save:
    path: Path


@dataclass(frozen=True)
class Leave:
    """Put the game away, with an autosave."""


@dataclass(frozen=True)
class Resign:
    pass


@dataclass(frozen=True)
class Pace:
    speed: float
    """Game seconds to a second. 0 is a pause."""


@dataclass(frozen=True)
class Order:
    command: dict[str, Any]


@dataclass(frozen=True)
class Focus:
    """The selection, which the desk is about."""

    ids: Ids


@dataclass(frozen=True)
class Survey:
    """Where a building would go. With no type, nothing is being placed."""

    type: str | None = None
    at: Place = (0, 0)
    to: Place | None = None


@dataclass(frozen=True)
class KeepGroup:
    number: int
    ids: Ids


@dataclass(frozen=True)
class Ready:
    """The window has taken the last scene. The host sends no more until then, so none piles up."""


Request = Start | Load | Save | Leave | Resign | Pace | Order | Focus | Survey | KeepGroup | Ready


@dataclass(frozen=True)
class Progress:
    what: str
    share: float


@dataclass(frozen=True)
class Prepared:
    """The simulation is compiled and loaded."""


@dataclass(frozen=True)
class Opened:
    """A game has begun."""

    title: str
    rules: Rules
    land: Land
    scene: Scene
    player_names: list[str]
    player: int | None
    """None for one who only watches."""
    enemies: int
    """A bit for each."""
    home: Place
    groups: dict[int, Ids]
    is_showcase: bool


@dataclass(frozen=True)
class Offer:
    """Something that the selection can make, now or soon."""

    verb: Literal["build", "train", "research", "advance"]
    name: str
    price: tuple[int, ...]
    time_s: float
    hotkey: str | None
    reason: str | None
    """Why it cannot be had now."""


@dataclass(frozen=True)
class Queued:
    """Items of one name in the selected buildings' queues."""

    name: str
    count: int
    share_done: float


@dataclass(frozen=True)
class Plot:
    centres: list[Place]
    reason: str | None


@dataclass(frozen=True)
class Desk:
    """The player's books, and what is known of the selection."""

    epoch: int = 0
    stock: tuple[int, ...] = ()
    population: int = 0
    population_limit: int | None = None
    idle_citizens: Ids = field(default_factory=no_ids)
    facts: tuple[str, ...] = ()
    """About the one selected thing."""
    offers: tuple[Offer, ...] = ()
    queue: tuple[Queued, ...] = ()
    stance: int | None = None
    formation: int | None = None
    """Each if all the selected units have the same."""
    flags: tuple[Place, ...] = ()
    plot: Plot | None = None


class Topic(Enum):
    REFUSED = auto()
    ATTACKED = auto()
    BUILT = auto()
    TRAINED = auto()
    RESEARCHED = auto()
    EPOCH = auto()
    OTHER = auto()


@dataclass(frozen=True)
class Notice:
    text: str
    topic: Topic = Topic.OTHER
    place: Place | None = None


@dataclass(frozen=True)
class Ended:
    headline: str
    is_won: bool | None
    """None for one who only watched."""
    history: Columns
    """As `chronicle.SAMPLE`."""


@dataclass(frozen=True)
class Failed:
    message: str
    is_fatal: bool = False


News = Progress | Prepared | Opened | Scene | Desk | Notice | Ended | Failed
