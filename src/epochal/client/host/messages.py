"""The protocol between the window and the host: requests one way, and messages the other. All can be pickled."""

from dataclasses import dataclass, field
from enum import Enum, auto
from pathlib import Path
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from epochal.client.host.battle_settings import HugeBattle
from epochal.client.host.skirmish_settings import Skirmish
from epochal.client.world.scene import Land, Scene
from epochal.data.schema import GameRules
from epochal.sim.state import Columns

Ids = NDArray[np.int64]
Position = tuple[float, float]


def no_ids() -> Ids:
    return np.zeros(0, np.int64)


@dataclass(frozen=True)
class StartGame:
    """Request: start a new game."""

    game: Skirmish | HugeBattle | Literal["first game", "showcase"]


@dataclass(frozen=True)
class PreviewMap:
    """Request: draw a skirmish's map, with the players' colours from a palette."""

    skirmish: Skirmish
    palette: str


@dataclass(frozen=True)
class LoadGame:
    """Request: continue a save, or watch it from its start."""

    path: Path
    as_replay: bool = False


@dataclass(frozen=True)
class SaveGame:
    """Request: save the game to a file."""

    path: Path


@dataclass(frozen=True)
class LeaveGame:
    """Request: autosave the game and close it."""


@dataclass(frozen=True)
class Resign:
    """Request: end the game as a defeat."""

    pass


@dataclass(frozen=True)
class SetSpeed:
    """Request: change the game's speed."""

    speed: float
    """Game seconds per real second. 0 pauses the game."""


@dataclass(frozen=True)
class SubmitCommand:
    """Request: give a command, written as in a scenario, on behalf of the player."""

    command: dict[str, Any]


@dataclass(frozen=True)
class SetSelection:
    """Request: describe these entities in the following `HudState` messages."""

    ids: Ids


@dataclass(frozen=True)
class PreviewPlacement:
    """Request: preview a building at a position. A `type` of None ends the preview."""

    type: str | None = None
    at: Position = (0, 0)
    to: Position | None = None


@dataclass(frozen=True)
class SetControlGroup:
    """Request: remember a numbered control group, so that it is saved with the game."""

    number: int
    ids: Ids


@dataclass(frozen=True)
class View:
    """Request: remember the camera, the speed and the pause, so that they are saved with the game."""

    x: float
    y: float
    distance: float
    yaw: float
    speed: float
    is_paused: bool


@dataclass(frozen=True)
class SceneReceived:
    """Acknowledges a scene. The host sends the next only after this, so scenes never pile up."""


HostRequest = (
    StartGame
    | PreviewMap
    | LoadGame
    | SaveGame
    | LeaveGame
    | Resign
    | SetSpeed
    | SubmitCommand
    | SetSelection
    | PreviewPlacement
    | SetControlGroup
    | View
    | SceneReceived
)


@dataclass(frozen=True)
class LoadingProgress:
    """The progress of compiling the simulation, from 0 to 1."""

    what: str
    share: float


@dataclass(frozen=True)
class SimulationReady:
    """The simulation is compiled and loaded."""


@dataclass(frozen=True)
class MapPreview:
    """The answer to `PreviewMap`: RGBA pixels, or why there is no such map."""

    picture: Columns | None
    error: str | None = None
    cut_off: frozenset[str] = frozenset()
    """The players who cannot walk to the first player's town."""


@dataclass(frozen=True)
class GameOpened:
    """A game has been started or loaded. This has its first scene, and the data that does not change."""

    title: str
    rules: GameRules
    land: Land
    scene: Scene
    player_names: list[str]
    player: int | None
    """None for a spectator."""
    home: Position
    groups: dict[int, Ids]
    is_showcase: bool
    is_guided: bool = False
    view: View | None = None
    """That with which the game was saved."""
    own_civilisations: dict[int, str] = field(default_factory=dict)
    """By player number, the name of each civilisation that is not a ready-made one."""


@dataclass(frozen=True)
class ImprovementOffer:
    """The levels of one improvement, and the price of the next."""

    level: int
    queued: int
    price: tuple[int, ...]
    time_s: float
    reason: str | None
    """Why the next level cannot be bought, or None."""


@dataclass(frozen=True)
class Stat:
    """One figure of a type, in hit points, tiles or seconds."""

    attribute: str
    """Such as `hp`, `range` or `armor_gun`."""
    value: float
    offer: ImprovementOffer | None = None


@dataclass(frozen=True)
class Matchup:
    """Another type, and the damage of one hit each way on level ground. 0 means that the target is immune."""

    name: str
    dealt_hp: float
    taken_hp: float


@dataclass(frozen=True)
class TypeProfile:
    """How a type fights for its owner, and its best and worst matchups."""

    name: str
    player: int
    stats: tuple[Stat, ...]
    strong: tuple[Matchup, ...]
    weak: tuple[Matchup, ...]
    points_left: int | None = None
    """None unless the player can improve it."""


@dataclass(frozen=True)
class ProductionOption:
    """A building, unit, research or epoch that the selection can produce, now or in the next epoch."""

    verb: Literal["build", "train", "research", "advance"]
    name: str
    price: tuple[int, ...]
    time_s: float
    hotkey: str | None
    reason: str | None
    """Why it is unavailable, or None."""
    profile: TypeProfile | None = None


@dataclass(frozen=True)
class QueueEntry:
    """All the items of one name in some buildings' production queues."""

    name: str
    count: int
    share_done: float
    left_s: int | None
    """Until the first is ready. None while all wait behind others."""
    buildings: tuple[int, ...]
    attribute: str | None = None
    """For an improvement. `name` is then the type."""


@dataclass(frozen=True)
class Storm:
    """One of the player's storms, which can be steered."""

    id: int
    name: str
    share_left: float


@dataclass(frozen=True)
class Condition:
    """A status of the selected entity."""

    name: str
    """A `StatusKind` in lower case, or the ability that has infected it."""
    strength: float = 0


@dataclass(frozen=True)
class PlayerStanding:
    """What the player knows of one player of the game."""

    number: int
    epoch: int
    is_defeated: bool
    score: int | None
    """None if the two do not share their sight."""
    civilisation: str | None
    calls_player_ally: bool
    wonder_left_s: int | None
    """Until its side wins by its wonders."""


@dataclass(frozen=True)
class CargoEntry:
    """All the units of one type that are inside the selected carriers."""

    name: str
    ids: tuple[int, ...]


@dataclass(frozen=True)
class PlacementPreview:
    """Where a building or each piece of a wall would stand, and the reason if it cannot be built."""

    centres: list[Position]
    reason: str | None
    gate_links: int = 0
    """The `GateShape` of a wide gate."""


@dataclass(frozen=True)
class HudState:
    """The player's economy, and details of the selection."""

    epoch: int = 0
    stock: tuple[int, ...] = ()
    population: int = 0
    population_limit: int | None = None
    idle_citizens: Ids = field(default_factory=no_ids)
    idle_soldiers: Ids = field(default_factory=no_ids)
    finds_work: bool = False
    """Whether idle citizens go and gather by themselves."""
    gatherers: tuple[Ids, ...] = ()
    """By resource."""
    production: tuple[QueueEntry, ...] = ()
    """All that the player has queued, selected or not."""
    standings: tuple[PlayerStanding, ...] = ()
    enemies: int = 0
    """Those whom the player calls enemies, as a bit mask by player number."""
    tribute_fee: int = 0
    """On the least tribute."""
    storms: tuple[Storm, ...] = ()
    powers: dict[str, int] = field(default_factory=dict)
    """For each ability of the selection, the most power that one of its casters has."""
    profile: TypeProfile | None = None
    """That of the commonest selected type that fights."""
    farm_plots: tuple[Position, ...] = ()
    """The free plots of the selected granaries."""
    details: tuple[str, ...] = ()
    """Lines of text about the selected entity, if there is exactly one. So it is with the next two."""
    power_share: float | None = None
    conditions: tuple[Condition, ...] = ()
    options: tuple[ProductionOption, ...] = ()
    queue: tuple[QueueEntry, ...] = ()
    repeated: tuple[str, ...] = ()
    """The units that the selected buildings train again and again."""
    cargo: tuple[CargoEntry, ...] = ()
    stance: int | None = None
    formation: int | None = None
    """Each of these two is None unless all the selected units agree."""
    flags: tuple[Position, ...] = ()
    placement: PlacementPreview | None = None


class NotificationKind(Enum):
    """What a notification is about, which chooses its colour and sound."""

    REFUSED = auto()
    ATTACKED = auto()
    BUILT = auto()
    TRAINED = auto()
    RESEARCHED = auto()
    EPOCH = auto()
    CONVERTED = auto()
    TRIBUTE = auto()
    DIPLOMACY = auto()
    WONDER = auto()
    OTHER = auto()


@dataclass(frozen=True)
class Notification:
    """A line of text for the player. With empty text, only its sound is played."""

    text: str
    kind: NotificationKind = NotificationKind.OTHER
    position: Position | None = None


@dataclass(frozen=True)
class GameEnded:
    """The result of a game."""

    headline: str
    is_won: bool | None
    """None for a spectator."""
    history: Columns
    """As `score_history.SAMPLE`."""
    totals: Columns
    """As `totals.TOTALS`."""
    reason: str = ""
    """A sentence that says how the game was decided."""


@dataclass(frozen=True)
class HostError:
    """A request failed or, if `is_fatal`, the host has stopped."""

    message: str
    is_fatal: bool = False


HostMessage = (
    LoadingProgress
    | SimulationReady
    | MapPreview
    | GameOpened
    | Scene
    | HudState
    | Notification
    | GameEnded
    | HostError
)
