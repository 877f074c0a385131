"""What the list of saves shows of each: its epoch, game time, players and picture. No compiled code is needed."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from epochal.client.world.map_picture import PICTURE_SIZE, ground_colors, map_picture, site_colors
from epochal.client.world.player_colors import choose_colors, player_colors
from epochal.client.world.scene import Land, Scene
from epochal.data.schema import GameRules
from epochal.match.save_format_1 import TERRAIN_SHIFT
from epochal.match.saves import CLIENT_PREFIX, UNPACKED_BYTES_MAX
from epochal.sim.kernel.constants import TICKS_PER_S
from epochal.sim.kernel.enums import EntityKind
from epochal.sim.state import Columns

DOTS_MAX = 3000


@dataclass(frozen=True, eq=False)
class SaveSummary:
    """A save at a glance."""

    epoch: str
    time_s: float
    player_names: list[str]
    picture: Columns
    """RGBA pixels, of `PICTURE_SIZE`."""


def scene_picture(land: Land, scene: Scene, rules: GameRules, player_names: list[str]) -> Columns:
    """Draws the map as the player knows it, to be kept in a save."""
    tiles, sites = ground_colors(land), scene.sites
    tiles[sites["y"].astype(int), sites["x"].astype(int)] = site_colors(rules, land.type_names)[sites["type"]]
    owned, colors = scene.entities[scene.entities["player"] != 0], player_colors(choose_colors(player_names))
    dots = [
        (x, y, colors[player], 3 if kind == EntityKind.BUILDING else 1.2)
        for x, y, player, kind in owned[:: len(owned) // DOTS_MAX + 1][["x", "y", "player", "kind"]].tolist()
    ]
    return map_picture(tiles, dots, scene.fog > 0)


def read_summary(path: Path) -> SaveSummary | None:
    """Returns None if the file is damaged. It reads only a few arrays, so a save with a summary may still not load."""
    try:
        with path.open("rb") as file, np.load(file, allow_pickle=False) as archive:
            is_sound = sum(member.file_size for member in archive.zip.infolist()) <= UNPACKED_BYTES_MAX
            return _summary(archive) if is_sound else None
    except Exception:  # The readers of zip and NumPy files raise a dozen kinds for damaged bytes.
        return None


def _summary(arrays: Mapping[str, Columns]) -> SaveSummary:
    header, epochs = json.loads(arrays["header"].tobytes()), arrays["players"]["epoch"]
    player = int(arrays.get(f"{CLIENT_PREFIX}seat", [0])[0])
    picture = arrays.get(f"{CLIENT_PREFIX}picture")
    if picture is None or picture.shape != (*PICTURE_SIZE[::-1], 4) or picture.dtype != np.uint8:
        picture = _terrain_picture(arrays, player)
    return SaveSummary(
        epoch=str(list(header["rules"]["epochs"])[epochs[player] if player else epochs.max()]),
        time_s=int(arrays["counters"]["tick"][0]) / TICKS_PER_S,
        player_names=[str(name) for name in header["setup"]["players"]],
        picture=picture,
    )


def _terrain_picture(arrays: Mapping[str, Columns], player: int) -> Columns:
    """Draws the explored ground of a save that has no picture: an old one, or one from `epochal save`."""
    terrain = arrays["terrain"] if "terrain" in arrays else arrays["open_to"] >> TERRAIN_SHIFT
    sight = arrays.get(f"sight_{player}")
    land = Land(terrain.astype(np.uint8), np.zeros(terrain.shape, np.float32), [])
    return map_picture(ground_colors(land), is_explored=None if sight is None else sight > 0)
