"""The colours that players can have, and the palettes that give each its shade."""

from collections.abc import Mapping, Sequence

from epochal.client.world.scene import Color
from epochal.sim.kernel.constants import OWNERS

PlayerColors = tuple[Color, ...]
"""By player number. Nature is 0."""

NATURE_COLOR: Color = (190, 180, 160)
PALETTES: dict[str, dict[str, Color]] = {
    "standard": {
        "blue": (45, 105, 235),
        "red": (220, 45, 40),
        "yellow": (245, 205, 45),
        "cyan": (40, 200, 205),
        "purple": (160, 70, 215),
        "orange": (250, 135, 30),
        "pink": (245, 130, 190),
        "white": (235, 235, 235),
        "green": (50, 215, 70),
    },
    # These differ in lightness and in blue against yellow, which are what the red-green colour-blind see.
    "colour-blind": {
        "blue": (20, 95, 255),
        "red": (180, 35, 10),
        "yellow": (255, 230, 115),
        "cyan": (100, 195, 255),
        "purple": (70, 20, 125),
        "orange": (225, 130, 5),
        "pink": (200, 140, 155),
        "white": (225, 255, 255),
        "green": (0, 70, 60),
    },
}
COLOR_NAMES = tuple(PALETTES["standard"])


def choose_colors(player_names: Sequence[str], chosen: Mapping[str, str] | None = None) -> list[str]:
    """Returns a colour's name for each player: the one chosen, or the one that it is named after, or a free one."""
    colors = dict(chosen or {})
    for name in player_names:
        if name.lower() in COLOR_NAMES and name.lower() not in colors.values():
            colors.setdefault(name, name.lower())
    free = (color for color in COLOR_NAMES if color not in colors.values())
    return [colors.get(name) or next(free) for name in player_names]


def player_colors(color_names: Sequence[str] = COLOR_NAMES, palette: str = "standard") -> PlayerColors:
    """Returns the shades of the players' colours, with nature's first and for every number that has no player."""
    shades = (NATURE_COLOR, *(PALETTES[palette][name] for name in color_names))
    return (shades + (NATURE_COLOR,) * OWNERS)[:OWNERS]
