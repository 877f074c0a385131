"""Flat symbols for the HUD: the icons of abilities, and the emblems that tell buildings and researches apart.

A symbol is drawn on a square from (0, 0) at the top left to (100, 100). It must be legible at 20 pixels.
"""

from dataclasses import dataclass
from math import cos, radians, sin

from epochal.client.world.scene import Color

Point = tuple[float, float]

SIDE = 100
WHITE, STEEL, GREY, DARK = (250, 248, 240), (205, 216, 228), (140, 148, 160), (30, 28, 36)
GOLD, FIRE, RED, WOOD = (255, 212, 70), (255, 140, 36), (228, 56, 44), (196, 134, 76)
GREEN, SICKLY, CYAN, BLUE, VIOLET = (70, 214, 104), (184, 222, 70), (112, 236, 255), (84, 150, 255), (200, 120, 255)


@dataclass(frozen=True)
class Stroke:
    """A filled polygon, or with a `width` a line with round ends."""

    color: Color
    points: tuple[Point, ...]
    width: float = 0


Symbol = tuple[Stroke, ...]
"""Strokes in the order in which they are painted."""


def _fill(color: Color, *xys: float) -> Symbol:
    return _line(color, 0, *xys)


def _line(color: Color, width: float, *xys: float) -> Symbol:
    return (Stroke(color, tuple(zip(xys[::2], xys[1::2], strict=True)), width),)


def _block(color: Color, left: float, top: float, right: float, bottom: float) -> Symbol:
    return _fill(color, left, top, right, top, right, bottom, left, bottom)


def _dot(color: Color, x: float, y: float, radius: float) -> Symbol:
    return _line(color, 2 * radius, x, y, x, y)


def _arc(color: Color, width: float, x: float, y: float, radius: float, first: int = 0, last: int = 360) -> Symbol:
    """Its angles are in degrees, clockwise from the right."""
    return (Stroke(color, tuple(_polar(x, y, radius, angle) for angle in range(first, last + 1, 10)), width),)


def _star(color: Color, x: float, y: float, inner: float, outer: float, tips: int) -> Symbol:
    corners = (_polar(x, y, inner if step % 2 else outer, 180 * step / tips - 90) for step in range(2 * tips))
    return (Stroke(color, tuple(corners)),)


def _spiral(color: Color) -> Symbol:
    arms = (
        tuple(_polar(50, 50, 12 + 2.2 * step, start + 13 * step) for step in range(15)) for start in range(0, 360, 120)
    )
    return (*(Stroke(color, arm, 13) for arm in arms), *_dot(DARK, 50, 50, 8))


def _polar(x: float, y: float, radius: float, degrees: float) -> Point:
    return x + radius * cos(radians(degrees)), y + radius * sin(radians(degrees))


def _paired(symbol: Symbol) -> Symbol:
    """Returns the symbol together with its left-right mirror image."""
    return symbol + tuple(Stroke(s.color, tuple((SIDE - x, y) for x, y in s.points), s.width) for s in symbol)


def _flame(color: Color, x: float, base: float, size: float) -> Symbol:
    outline = -3, 0, -5, -2.6, -4.4, -6.4, -2.4, -5, -1.4, -8.2, 1, -11, 1.6, -7.4, 3.6, -8.4, 5, -3.6, 3.4, 0
    return _fill(color, *((base if index % 2 else x) + size * each for index, each in enumerate(outline)))


def _skull(color: Color) -> Symbol:
    head = _dot(color, 50, 42, 37) + _block(color, 29, 60, 71, 94)
    return head + _paired(_dot(DARK, 34, 46, 11) + _line(DARK, 5, 43, 80, 43, 94)) + _fill(DARK, 50, 56, 56, 70, 44, 70)


def _robot(color: Color, eyes: Color) -> Symbol:
    head = _line(color, 7, 50, 12, 50, 30) + _dot(eyes, 50, 10, 8) + _block(color, 14, 28, 86, 92)
    return head + _paired(_dot(DARK, 33, 52, 13) + _dot(eyes, 33, 52, 8)) + _block(DARK, 30, 73, 70, 82)


def _shield(color: Color) -> Symbol:
    return _fill(color, 50, 4, 90, 18, 86, 60, 50, 97, 14, 60, 10, 18)


_EYE = _fill(WHITE, 3, 50, 26, 26, 50, 19, 74, 26, 97, 50, 74, 74, 50, 81, 26, 74)
_SWORD = (
    _fill(STEEL, 4, 4, 22, 8, 76, 62, 62, 76, 8, 22) + _line(GOLD, 11, 56, 84, 84, 56) + _line(WOOD, 12, 76, 76, 90, 90)
)
_GRAINS = tuple(stroke for y in (36, 56, 76) for stroke in _line(GOLD, 15, 27, y - 13, 42, y))
_WAVE = _line(BLUE, 10, 5, 88, 20, 80, 35, 88, 50, 80, 65, 88, 80, 80, 95, 88)

BUILDING_EMBLEMS: dict[str, Symbol] = {
    "House": _fill(RED, 50, 6, 98, 52, 2, 52) + _block(WHITE, 18, 52, 82, 94) + _block(DARK, 41, 64, 59, 94),
    "Settlement": _line(WOOD, 11, 20, 8, 20, 94) + _fill(WHITE, 26, 6, 96, 32, 26, 60),
    "Town Center": _dot(GOLD, 50, 84, 12) + _dot(GOLD, 50, 34, 27) + _fill(GOLD, 23, 34, 77, 34, 92, 78, 8, 78),
    "Capitol": _fill(GOLD, 12, 88, 2, 22, 30, 50, 50, 8, 70, 50, 98, 22, 88, 88) + _dot(RED, 50, 66, 10),
    "Barracks": _paired(_SWORD),
    "Archery Range": _dot(WHITE, 50, 50, 46) + _dot(RED, 50, 50, 33) + _dot(WHITE, 50, 50, 21) + _dot(RED, 50, 50, 10),
    "Stable": _fill(WOOD, 34, 96, 48, 54, 20, 68, 4, 52, 38, 18, 44, 2, 56, 16, 78, 30, 92, 96)
    + _line(WHITE, 9, 60, 16, 81, 32, 93, 88)
    + _dot(DARK, 40, 34, 5),
    "Temple": _star(GOLD, 50, 50, 27, 50, 8) + _dot(WHITE, 50, 50, 18),
    "Granary": _line(GOLD, 7, 50, 20, 50, 96) + _line(GOLD, 15, 50, 9, 50, 22) + _paired(_GRAINS),
    "Hospital": _dot(WHITE, 50, 50, 48) + _block(GREEN, 38, 16, 62, 84) + _block(GREEN, 16, 38, 84, 62),
    "University": _block(BLUE, 2, 26, 98, 88) + _paired(_fill(WHITE, 9, 14, 32, 14, 47, 24, 47, 82, 32, 74, 9, 74)),
    "Siege Factory": _line(WOOD, 12, 8, 72, 92, 72)
    + _line(WOOD, 11, 76, 70, 24, 26)
    + _line(WOOD, 10, 52, 70, 66, 34)
    + _dot(STEEL, 22, 19, 16)
    + _paired(_dot(GREY, 24, 82, 15)),
    "Tank Factory": _line(SICKLY, 9, 50, 34, 96, 30)
    + _fill(SICKLY, 26, 22, 56, 22, 66, 48, 90, 52, 90, 62, 8, 62, 8, 50, 20, 48)
    + _line(GREY, 24, 17, 74, 83, 74),
    "Cyber Factory": _robot(STEEL, RED),
    "Cyber Laboratory": _fill(WHITE, 34, 4, 66, 4, 62, 38, 94, 94, 6, 94, 38, 38)
    + _fill(VIOLET, 31, 56, 69, 56, 87, 90, 13, 90),
    "Dock": _arc(WHITE, 12, 50, 52, 38, 10, 170)
    + _line(WHITE, 12, 50, 22, 50, 88)
    + _line(WHITE, 11, 29, 36, 71, 36)
    + _dot(WHITE, 50, 14, 12),
    "Naval Yard": _line(STEEL, 30, 18, 58, 82, 58)
    + _block(STEEL, 38, 26, 62, 50)
    + _line(STEEL, 7, 48, 26, 48, 10, 60, 10)
    + _WAVE,
    "Airport": _paired(_fill(WHITE, 50, 2, 59, 14, 59, 34, 98, 58, 98, 68, 58, 58, 57, 78, 72, 90, 72, 98, 50, 92)),
    "Fortress": _shield(STEEL) + _fill(RED, 50, 16, 78, 26, 75, 56, 50, 82),
}
ANTI_AIR_EMBLEM = _fill(CYAN, 50, 2, 92, 48, 65, 48, 65, 96, 35, 96, 35, 48, 8, 48)

ABILITY_SYMBOLS: dict[str, Symbol] = {
    "Earthquake": _fill(WOOD, 3, 44, 40, 34, 30, 54, 48, 64, 38, 94, 3, 94)
    + _fill(WOOD, 97, 50, 60, 40, 50, 53, 66, 63, 52, 94, 97, 94)
    + _fill(STEEL, 10, 38, 5, 18, 17, 5, 30, 12, 34, 31)
    + _fill(STEEL, 66, 36, 72, 16, 85, 10, 96, 24, 91, 43),
    "Volcano": _fill(GREY, 2, 94, 36, 42, 64, 42, 98, 94)
    + _fill(RED, 36, 42, 64, 42, 72, 56, 60, 54, 56, 76, 46, 56, 30, 60)
    + _fill(FIRE, 40, 42, 18, 12, 40, 24, 50, 2, 60, 24, 82, 12, 60, 42),
    "Firestorm": _flame(RED, 50, 96, 8.6) + _flame(FIRE, 50, 96, 6.2) + _flame(GOLD, 50, 96, 3.6),
    "Plague": _skull(SICKLY),
    "Malaria": _line(WHITE, 17, 52, 42, 62, 14)
    + _line(WHITE, 17, 58, 44, 84, 26)
    + _line(GOLD, 5, 40, 56, 30, 74, 32, 92)
    + _line(GOLD, 5, 52, 56, 58, 76, 72, 92)
    + _line(GOLD, 5, 26, 48, 5, 76)
    + _line(RED, 18, 58, 54, 86, 66)
    + _line(GOLD, 19, 28, 44, 50, 51),
    "Hurricane": _spiral(WHITE),
    "Convert": _arc(GOLD, 9, 50, 32, 27) + _dot(WHITE, 50, 34, 15) + _fill(WHITE, 36, 54, 64, 54, 84, 96, 16, 96),
    "Battle Cry": _fill(GOLD, 4, 42, 28, 40, 56, 18, 56, 82, 28, 60, 4, 58)
    + _arc(RED, 8, 50, 50, 23, -40, 40)
    + _arc(RED, 8, 50, 50, 42, -50, 50),
    "Diffraction Shield": _shield(CYAN) + _fill(BLUE, 50, 18, 76, 28, 73, 56, 50, 80, 27, 56, 24, 28),
    "Ion Pulse": _arc(BLUE, 8, 50, 50, 40) + _fill(WHITE, 64, 2, 24, 56, 46, 56, 36, 98, 78, 40, 54, 40),
    "Repair": _line(STEEL, 18, 14, 86, 56, 44) + _arc(STEEL, 16, 68, 32, 20, 0, 270),
    "Self-Destruct": _star(RED, 50, 50, 28, 50, 9) + _star(GOLD, 50, 50, 14, 30, 7),
    "Resonator": _arc(FIRE, 8, 50, 50, 42) + _arc(GOLD, 8, 50, 50, 25) + _dot(WHITE, 50, 50, 10),
    "Anti-Matter Storm": _spiral(VIOLET),
    "Time Warp": _fill(VIOLET, 22, 12, 78, 12, 55, 50, 78, 88, 22, 88, 45, 50)
    + _line(GOLD, 10, 18, 9, 82, 9)
    + _line(GOLD, 10, 18, 91, 82, 91),
    "Teleport": _dot(BLUE, 18, 80, 15) + _arc(CYAN, 10, 50, 56, 33, 180, 350) + _fill(CYAN, 64, 54, 99, 50, 84, 90),
    "Nano Virus": _star(GREEN, 50, 50, 22, 50, 10) + _dot(GREEN, 50, 50, 30) + _paired(_dot(DARK, 38, 48, 8)),
    "Assimilate": _robot(GOLD, CYAN),
    "Refractive Cloak": _EYE + _dot(BLUE, 50, 50, 21) + _dot(DARK, 50, 50, 10) + _line(RED, 10, 14, 88, 86, 12),
}
STAT_EMBLEMS: dict[str, Symbol] = {
    "hp": _paired(_dot(RED, 29, 34, 25)) + _fill(RED, 8, 48, 50, 34, 92, 48, 50, 94),
    "speed": _line(GOLD, 16, 12, 16, 42, 50, 12, 84) + _line(GOLD, 16, 56, 16, 86, 50, 56, 84),
    "range": _line(CYAN, 15, 24, 56, 76, 56) + _paired(_fill(CYAN, 0, 56, 34, 22, 34, 90)),
    "sight": _EYE + _dot(BLUE, 50, 50, 23) + _dot(DARK, 50, 50, 11),
    "aura_radius": _arc(CYAN, 10, 50, 50, 42) + _arc(CYAN, 10, 50, 50, 22) + _dot(WHITE, 50, 50, 8),
    "aura_amount": _block(GREEN, 34, 4, 66, 96) + _block(GREEN, 4, 34, 96, 66),
    "power_recovery": _fill(VIOLET, 68, 0, 14, 58, 44, 58, 32, 100, 88, 38, 56, 38),
    "converts_priests": ABILITY_SYMBOLS["Convert"],
    "converts_buildings": BUILDING_EMBLEMS["House"],
    "unit_limit": _paired(_dot(WHITE, 26, 28, 17) + _fill(WHITE, 14, 50, 38, 50, 47, 94, 3, 94)),
    "tribute_fee": _dot(GOLD, 50, 50, 46) + _arc(WOOD, 8, 50, 50, 28),
}
"""By the stat that a research improves."""
STATUS_SYMBOLS: dict[str, Symbol] = {
    "vulnerable": _fill(FIRE, 50, 2, 100, 94, 0, 94) + _line(DARK, 13, 50, 36, 50, 60) + _dot(DARK, 50, 80, 8),
    "shielded": ABILITY_SYMBOLS["Diffraction Shield"],
    "morale": _line(WOOD, 11, 20, 8, 20, 94) + _fill(GOLD, 26, 6, 96, 32, 26, 60),
    "healing": STAT_EMBLEMS["aura_amount"],
    "cloak": ABILITY_SYMBOLS["Refractive Cloak"],
    "no_calamities": BUILDING_EMBLEMS["Temple"],
    "no_conversion": BUILDING_EMBLEMS["University"],
}
_UNKNOWN_ABILITY = _star(GOLD, 50, 54, 21, 50, 5)


def ability_symbol(name: str) -> Symbol:
    """Returns the icon of an ability. One that a mod has added gets a star."""
    return ABILITY_SYMBOLS.get(name, _UNKNOWN_ABILITY)
