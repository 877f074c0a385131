"""Drawing primitives for widgets: boxes, pictures, lines and text."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise

import pygame

from epochal.client.art.portraits import Subject, portrait
from epochal.client.hud import theme
from epochal.client.hud.theme import TEXT_STYLES, BoxStyle
from epochal.client.world.scene import Color

Box = tuple[float, float, float, float]
SHADOW_PIXELS = 1
SHRINK_POINTS_MAX = 4
"""Text that is too long is shrunk by at most this many points, and then clipped."""


class Painter:
    """Paints one control, in points from its top left corner.

    It records the caption and whether any text was clipped.
    """

    def __init__(self, surface: pygame.Surface, pixel_ratio: float) -> None:
        self.pixel_ratio = pixel_ratio
        self.width, self.height = surface.get_width() / pixel_ratio, surface.get_height() / pixel_ratio
        self.is_clipped = False
        self.caption: str | None = None
        self._surface = surface

    def inset(self, across: float = 0, down: float = 0) -> Box:
        return across, down, self.width - 2 * across, self.height - 2 * down

    def draw_box(self, style: BoxStyle, box: Box | None = None) -> None:
        area = self._pixels(box or self.inset())
        if area.width > 0 and area.height > 0:
            self._surface.blit(theme.box_surface(style, area.size, self.pixel_ratio), area)

    def fill(self, color: Color, box: Box) -> None:
        self._surface.fill(color, self._pixels(box))

    def picture(self, picture: pygame.Surface, box: Box) -> None:
        area = self._pixels(box)
        fitted = picture if picture.get_size() == area.size else pygame.transform.smoothscale(picture, area.size)
        self._surface.blit(fitted, area)

    def portrait(self, model: Subject, color: Color, box: Box) -> None:
        area = self._pixels(box)
        picture = _portrait(model, color, min(area.size))
        self._surface.blit(picture, picture.get_rect(center=area.center))

    def line(self, color: Color, points: Sequence[tuple[float, float]], width: int = 1) -> None:
        pixels = [(x * self.pixel_ratio, y * self.pixel_ratio) for x, y in points]
        for start, end in pairwise(pixels):
            pygame.draw.aaline(self._surface, color, start, end, round(width * self.pixel_ratio))

    def ring(self, color: Color, centre: tuple[float, float], radius: float) -> None:
        x, y, size = (each * self.pixel_ratio for each in (*centre, radius))
        pygame.draw.aacircle(self._surface, color, (x, y), size, round(2 * self.pixel_ratio))

    def measure(self, text: str, font_name: str) -> float:
        return self._font(font_name).size(_printable(text))[0] / self.pixel_ratio

    def line_height(self, font_name: str) -> float:
        return self._font(font_name).get_linesize() / self.pixel_ratio

    def text(self, text: str, font_name: str, box: Box, align: str = "left", color: Color | None = None) -> None:
        area, text = self._pixels(box), _printable(text)
        fonts = (self._font(font_name, less) for less in range(SHRINK_POINTS_MAX + 1))
        font = next(
            (each for each in fonts if each.size(text)[0] < area.width), self._font(font_name, SHRINK_POINTS_MAX)
        )
        rendered = _render_text(font, text, color or TEXT_STYLES[font_name].color)
        slack = area.width - rendered.get_width()
        x = area.x + max({"left": 0, "centre": slack // 2, "right": slack}[align], 0)
        placed = rendered.get_rect(x=x, centery=area.centery)
        visible = self._surface.get_rect().clip(area.x, 0, area.width + SHADOW_PIXELS, self._surface.get_height())
        self.is_clipped |= bool(text.strip()) and not visible.contains(
            rendered.get_bounding_rect().move(placed.topleft)
        )
        self._surface.blit(rendered, placed, (0, 0, area.width + SHADOW_PIXELS, rendered.get_height()))

    def shortened(self, text: str, font_name: str, width: float) -> str:
        """Truncates text with an ellipsis to fit. It is for text from the user, which may be of any length."""
        ends = range(len(text), 0, -1)
        tries = (text if end == len(text) else text[:end] + "…" for end in ends)
        return next((each for each in tries if self.measure(each, font_name) <= width), "")

    def wrapped(self, text: str, font_name: str, width: float) -> list[str]:
        lines, width = [""], width - SHADOW_PIXELS / self.pixel_ratio
        for word in text.split():
            if self.measure(joined := f"{lines[-1]} {word}".strip(), font_name) <= width:
                lines[-1] = joined
            else:
                lines.append(self.shortened(word, font_name, width))
        return [line for line in lines if line] or [""]

    def _font(self, font_name: str, less_points: int = 0) -> pygame.font.Font:
        return theme.font(
            TEXT_STYLES[font_name].file, round((TEXT_STYLES[font_name].points - less_points) * self.pixel_ratio)
        )

    def _pixels(self, box: Box) -> pygame.Rect:
        return pygame.Rect(*(round(each * self.pixel_ratio) for each in box))


def _printable(text: str) -> str:
    """Replaces what cannot be drawn. A file name may contain line breaks, or bytes that are not text."""
    return text if text.isprintable() else "".join(each if each.isprintable() else "?" for each in text)


@lru_cache(maxsize=1024)
def _render_text(font: pygame.font.Font, text: str, color: Color) -> pygame.Surface:
    """Renders text with a drop shadow, so that it can be read over the 3D view too."""
    letters = font.render(text, True, color)
    rendered = pygame.Surface([side + SHADOW_PIXELS for side in letters.get_size()], pygame.SRCALPHA)
    rendered.blit(font.render(text, True, theme.SHADOW), (SHADOW_PIXELS, SHADOW_PIXELS))
    rendered.blit(letters, (0, 0))
    return rendered


@lru_cache(maxsize=1024)
def _portrait(model: Subject, color: Color, side_pixels: int) -> pygame.Surface:
    return theme.surface_of(portrait(model, color, side_pixels))
