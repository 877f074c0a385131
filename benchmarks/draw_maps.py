"""Draws generated maps side by side, one for each seed, from the state that a game would start in."""

from pathlib import Path

import click
import numpy as np
from matplotlib import colormaps, colors, image

from epochal.data.load import load_rules
from epochal.match.definition import define_game
from epochal.match.match import Match, load_compiled_systems
from epochal.sim.kernel.constants import HP, TILE
from epochal.sim.kernel.enums import TerrainKind
from epochal.sim.setup import GameSetup
from epochal.sim.state import GameState

SHEET_PIXELS = 1600
HIGHEST = 10 * HP
LAND = colors.LinearSegmentedColormap.from_list("land", ["#7fae5a", "#b4c47a", "#cdbb8c", "#e6dcc4"])
TERRAIN = {TerrainKind.WATER: "#3f7fbf", TerrainKind.SHALLOWS: "#7fbfd8", TerrainKind.CLIFF: "#5c4a3d"}
SITES = {
    "Tree": "#1f5229",
    "Gold Mine": "gold",
    "Iron Ore": "black",
    "Stone Mine": "white",
    "Forage Patch": "magenta",
    "Fish": "navy",
}
ANIMALS = "chocolate"


def skirmish(players: int, side: int, **options: str) -> GameSetup:
    player_setups = {f"p{number}": {} for number in range(players)}
    return GameSetup.model_validate({"map": {"size": [side, side], **options}, "players": player_setups})


def begin(players: int, side: int, seed: int, **options: str) -> GameState:
    return Match.begin(define_game(skirmish(players, side, **options), load_rules(), "scenario", seed)).state


def picture(state: GameState) -> np.ndarray:
    """A pixel for each tile, lit from the top left."""
    heights = state.grid(state.world.height)
    pixels = LAND(heights / HIGHEST)[..., :3] * (1 + sum(np.gradient(heights)) / (6 * HP))[..., None]
    for terrain, colour in TERRAIN.items():
        pixels[state.grid(state.world.terrain) == terrain] = colors.to_rgb(colour)
    entities = state.used[1:]
    by_type = np.array([colors.to_rgb(SITES.get(name, ANIMALS)) for name in state.type_names])
    pixels[entities["y"] // TILE, entities["x"] // TILE] = by_type[entities["type"]]
    for entity in entities[entities["player"] != 0]:
        rows, columns = (
            slice((entity[axis] - entity["radius"]) // TILE, (entity[axis] + entity["radius"] - 1) // TILE + 1)
            for axis in "yx"
        )
        pixels[rows, columns] = colormaps["Set1"](entity["player"] - 1)[:3]
    return pixels.clip(0, 1)


@click.command(help=__doc__)
@click.argument("kind")
@click.argument("out", type=click.Path(path_type=Path))
@click.option("--side", default=128, show_default=True)
@click.option("--players", default=4, show_default=True)
@click.option("--resources", default="normal", show_default=True)
@click.option("--across", default=2, show_default=True, help="Maps in each row and column. Seeds count from 1.")
def draw(kind: str, out: Path, side: int, players: int, resources: str, across: int) -> None:
    load_compiled_systems()
    states = (begin(players, side, seed, generate=kind, resources=resources) for seed in range(1, across**2 + 1))
    framed = [np.pad(picture(state), ((1, 1), (1, 1), (0, 0))) for state in states]
    sheet = np.vstack([np.hstack(framed[first : first + across]) for first in range(0, len(framed), across)])
    zoom = max(SHEET_PIXELS // len(sheet), 1)
    image.imsave(out, sheet.repeat(zoom, axis=0).repeat(zoom, axis=1))


if __name__ == "__main__":
    draw()
