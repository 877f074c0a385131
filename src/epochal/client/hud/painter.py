"""Paints one control, in points from its top left corner, and notes the text that really went onto it."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise

import pygame

from epochal.client.art.model import Model
from epochal.client.art.portraits import portrait
from epochal.client.hud import theme
from epochal.client.hud.theme import FACES, Plate
from epochal.client.world.scene import Color

Box = tuple[float, float, float, float]
SHADOW_PIXELS = 1
SHRINK_POINTS_MAX = 4
"""A text that is too long is set this much smaller at most, and then cut off."""


class Pen:
    def __init__(self, surface: pygame.Surface, density: float) -> None:
        self.density = density
        self.width, self.height = surface.get_width() / density, surface.get_height() / density
        self.is_clipped = False
        self.caption: str | None = None
        self._surface = surface

    def inset(self, across: float = 0, down: float = 0) -> Box:
        return across, down, self.width - 2 * across, self.height - 2 * down

    def plate(self, plate: Plate, box: Box | None = None) -> None:
        area = self._pixels(box or self.inset())
        if area.width > 0 and area.height > 0:
            self._surface.blit(theme.plate_surface(plate, area.size, self.density), area)

    def fill(self, color: Color, box: Box) -> None:
        self._surface.fill(color, self._pixels(box))

    def picture(self, picture: pygame.Surface, box: Box) -> None:
        area = self._pixels(box)
        fitted = picture if picture.get_size() == area.size else pygame.transform.smoothscale(picture, area.size)
        self._surface.blit(fitted, area)

    def portrait(self, model: Model, color: Color, box: Box) -> None:
        area = self._pixels(box)
        picture = _portrait(model, color, min(area.size))
        self._surface.blit(picture, picture.get_rect(center=area.center))

    def line(self, color: Color, points: Sequence[tuple[float, float]], width: int = 1) -> None:
        pixels = [(x * self.density, y * self.density) for x, y in points]
        for start, end in pairwise(pixels):
            pygame.draw.aaline(self._surface, color, start, end, round(width * self.density))

    def ring(self, color: Color, centre: tuple[float, float], radius: float) -> None:
        x, y, size = (each * self.density for each in (*centre, radius))
        pygame.draw.aacircle(self._surface, color, (x, y), size, round(2 * self.density))

    def measure(self, text: str, face: str) -> float:
        return self._font(face).size(_legible(text))[0] / self.density

    def line_height(self, face: str) -> float:
        return self._font(face).get_linesize() / self.density

    def text(self, text: str, face: str, box: Box, align: str = "left", color: Color | None = None) -> None:
        area, text = self._pixels(box), _legible(text)
        fonts = (self._font(face, less) for less in range(SHRINK_POINTS_MAX + 1))
        font = next((each for each in fonts if each.size(text)[0] <= area.width), self._font(face, SHRINK_POINTS_MAX))
        ink = _ink(font, text, color or FACES[face].color)
        slack = area.width - ink.get_width()
        x = area.x + max({"left": 0, "centre": slack // 2, "right": slack}[align], 0)
        placed = ink.get_rect(x=x, centery=area.centery)
        visible = self._surface.get_rect().clip(area.x, 0, area.width + SHADOW_PIXELS, self._surface.get_height())
        self.is_clipped |= bool(text.strip()) and not visible.contains(ink.get_bounding_rect().move(placed.topleft))
        self._surface.blit(ink, placed, (0, 0, area.width + SHADOW_PIXELS, ink.get_height()))

    def shortened(self, text: str, face: str, width: float) -> str:
        """For users' own texts, which may be of any length."""
        ends = range(len(text), 0, -1)
        tries = (text if end == len(text) else text[:end] + "…" for end in ends)
        return next((each for each in tries if self.measure(each, face) <= width), "")

    def wrapped(self, text: str, face: str, width: float) -> list[str]:
        lines, width = [""], width - SHADOW_PIXELS / self.density
        for word in text.split():
            if self.measure(joined := f"{lines[-1]} {word}".strip(), face) <= width:
                lines[-1] = joined
            else:
                lines.append(self.shortened(word, face, width))
        return [line for line in lines if line] or [""]

    def _font(self, face: str, less_points: int = 0) -> pygame.font.Font:
        return theme.font(FACES[face].file, round((FACES[face].points - less_points) * self.density))

    def _pixels(self, box: Box) -> pygame.Rect:
        return pygame.Rect(*(round(each * self.density) for each in box))


def _legible(text: str) -> str:
    """A file's name may hold line breaks, or bytes that are no text at all."""
    return text if text.isprintable() else "".join(each if each.isprintable() else "?" for each in text)


@lru_cache(maxsize=1024)
def _ink(font: pygame.font.Font, text: str, color: Color) -> pygame.Surface:
    """With a shadow, so that it reads over the world too."""
    letters = font.render(text, True, color)
    ink = pygame.Surface([side + SHADOW_PIXELS for side in letters.get_size()], pygame.SRCALPHA)
    ink.blit(font.render(text, True, theme.SHADOW), (SHADOW_PIXELS, SHADOW_PIXELS))
    ink.blit(letters, (0, 0))
    return ink


@lru_cache(maxsize=1024)
def _portrait(model: Model, color: Color, side_pixels: int) -> pygame.Surface:
    return theme.surface_of(portrait(model, color, side_pixels))
