"""The client's own data in a save, stored beside the simulation's."""

import sys
from collections.abc import Mapping
from dataclasses import astuple, dataclass, field, fields

import numpy as np

from epochal.client.host.hud_data.totals import TOTALS
from epochal.client.host.messages import Ids, View
from epochal.client.host.score_history import SAMPLE, SERIES
from epochal.client.world.gates import LINKS_END, WIDE_GATE, with_gates_as_tiles
from epochal.client.world.scene import SCENE_ENTITY
from epochal.data.errors import GameError
from epochal.match.match import Match
from epochal.match.saves import CLIENT_PREFIX
from epochal.sim.kernel.constants import INT32_MAX, NATURE, TILE
from epochal.sim.kernel.enums import EntityKind, EntityRole
from epochal.sim.snapshot.arrays import copy_fields
from epochal.sim.state import Columns, GameState

GROUP = "group_"


@dataclass
class ClientSaveState:
    """Whose game it is, its statistics, its control groups, its view, and what the player remembers under fog."""

    player: int | None
    is_revealed: bool = False
    """Whether the fog has been lifted. A spectator sees everything regardless."""
    history: Columns = field(default_factory=lambda: np.zeros(0, SAMPLE))
    remembered_buildings: Columns = field(default_factory=lambda: np.zeros(0, SCENE_ENTITY))
    remembered_sites: Columns = field(default_factory=lambda: np.zeros(0, SCENE_ENTITY))
    groups: dict[int, Ids] = field(default_factory=dict)
    totals: Columns = field(default_factory=lambda: np.zeros(1, TOTALS))
    view: View | None = None
    civilisations: list[str] = field(default_factory=list)
    """Each seat's civilisation as the set-up named it. Of a player's own, the simulation has only the bonuses."""

    @classmethod
    def from_match(cls, match: Match) -> "ClientSaveState":
        """Reads it from a save. A match that was never played in a window goes to its first human player.

        Raises `GameError` if the arrays are damaged.
        """
        if not match.client_arrays:
            people = [name for name, each in match.definition.layout.setup.players.items() if not each.ai]
            return cls(match.state.player_numbers[people[0]] if people else None)
        try:
            return cls._from_arrays(match.client_arrays, match.state)
        except KeyError as error:
            raise GameError(f"is damaged (it lacks the array {CLIENT_PREFIX}{error.args[0]})") from None
        except ValueError as error:
            raise GameError(f"is damaged ({error!s:.200})") from None

    @classmethod
    def _from_arrays(cls, arrays: Mapping[str, Columns], state: GameState) -> "ClientSaveState":
        seat = _integers(arrays["seat"], "the player's number").tolist()
        if len(seat) != 2 or not 0 <= seat[0] < len(state.python_state.players):
            raise ValueError("it belongs to a player who is not in the game")
        groups = {
            int(name.removeprefix(GROUP)): _integers(ids, "a control group")
            for name, ids in arrays.items()
            if name.startswith(GROUP)
        }
        buildings = _remembered(arrays["remembered"], EntityKind.BUILDING, state)
        sites = _remembered(arrays.get("remembered_sites", buildings[:0]), EntityKind.SITE, state)  # Not in old saves.
        saved = cls(seat[0] or None, bool(seat[1]), _history(arrays["history"], state), buildings, sites, groups)
        # Old saves lack the rest.
        if "totals" in arrays:
            saved.totals = _totals(arrays["totals"])
        if "view" in arrays:
            saved.view = _view(arrays["view"])
        if "civilisations" in arrays:
            saved.civilisations = _names(arrays["civilisations"])
        return saved

    def to_arrays(self) -> dict[str, Columns]:
        return {
            "seat": np.array([self.player or 0, self.is_revealed], np.int64),
            "history": self.history,
            "remembered": self.remembered_buildings,
            "remembered_sites": self.remembered_sites,
            "totals": self.totals,
            "civilisations": np.array(self.civilisations, str),
            **({} if self.view is None else {"view": np.array(astuple(self.view), float)}),
            **{f"{GROUP}{number}": ids for number, ids in self.groups.items()},
        }


def _integers(saved: Columns, what: str) -> Ids:
    if saved.ndim != 1 or saved.dtype.kind not in "iu":
        raise ValueError(f"{what} is not a list of whole numbers")
    return saved.astype(np.int64)


def _converted(shape: np.dtype[np.void], saved: Columns) -> Columns:
    records = np.zeros(saved.size, shape)
    with np.errstate(over="ignore"):
        copy_fields(records, saved)
    return records


def _history(saved: Columns, state: GameState) -> Columns:
    history = _converted(SAMPLE, saved)
    if not all(_are_between(history[name], 0, 2**60) for name in SERIES):
        raise ValueError("its score history has an impossible total")
    if not _are_between(history["tick"], 0, state.counters.tick):
        raise ValueError("its score history has a time outside the game")
    return history


def _totals(saved: Columns) -> Columns:
    totals = _converted(TOTALS, saved)
    if len(totals) != 1 or not all(_are_between(totals[name], 0, 2**60) for name in TOTALS.names or ()):
        raise ValueError("it has impossible totals")
    return totals


def _view(saved: Columns) -> View:
    if saved.shape != (len(fields(View)),) or saved.dtype.kind != "f" or not np.isfinite(saved).all():
        raise ValueError("it has an impossible camera")
    x, y, distance, yaw, speed, is_paused = saved.tolist()
    return View(x, y, distance, yaw, speed, bool(is_paused))


def _names(saved: Columns) -> list[str]:
    if saved.ndim != 1 or saved.dtype.kind != "U" or not _are_between(saved.view(np.uint32), 0, sys.maxunicode):
        raise ValueError("its civilisations are not a list of names")
    return ["".join(filter(str.isprintable, name)) for name in saved.tolist()]


def _remembered(saved: Columns, kind: EntityKind, state: GameState) -> Columns:
    """Checks every field that is used as an index or a size, and sets those that follow from them."""
    given, what = _converted(SCENE_ENTITY, saved), f"a remembered {kind.name.lower()}"
    stats = state.type_stats[NATURE, : len(state.type_names)]
    if not np.isin(given["type"], np.flatnonzero(stats["kind"] == kind)).all():
        raise ValueError(f"{what} has an unknown type")
    stats = stats[given["type"]]
    links_max = {EntityRole.WALL: WIDE_GATE - 1, EntityRole.GATE: LINKS_END - 1}
    bounds = {
        "id": (1, INT32_MAX),
        "player": (0, len(state.python_state.players) - 1),
        "epoch": (0, len(state.rules.epochs) - 1),
        "health": (0, 1),
        "progress": (0, 1),
        "links": (0, np.array([links_max.get(role, 0) for role in stats["role"].tolist()])),
    }
    records = np.zeros(len(given), SCENE_ENTITY)
    for name, (least, most) in bounds.items():
        if not _are_between(given[name], least, most):
            raise ValueError(f"{what} has an impossible {name}")
        records[name] = given[name]
    tiles = with_gates_as_tiles(given)
    for axis, side in zip("xy", state.size, strict=True):
        if not _are_between(np.floor(tiles[axis]), 0, side - 1):
            raise ValueError(f"{what} is off the map")
        records[axis] = records[f"from_{axis}"] = given[axis]
    records["type"], records["kind"], records["radius"] = given["type"], kind, stats["radius"] / TILE
    records["is_planned"] = given["is_planned"]
    return records


def _are_between(values: Columns, least: object, most: object) -> bool:
    return bool(((values >= least) & (values <= most)).all())
