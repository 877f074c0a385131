"""The HUD's colours, text styles and box styles."""

from dataclasses import dataclass
from functools import cache, lru_cache
from importlib.metadata import distribution

import pygame
from PIL import Image, ImageDraw

from epochal.client.world.scene import Color

Tint = tuple[int, int, int, int]

PARCHMENT: Color = (236, 226, 204)
GOLD: Color = (240, 200, 110)
MUTED: Color = (168, 164, 156)
DISABLED: Color = (122, 120, 118)
WARNING: Color = (255, 140, 115)
HEALTHY: Color = (110, 200, 95)
GRID: Color = (52, 58, 70)
SHADOW: Color = (8, 8, 10)
OVERSAMPLING = 3


@dataclass(frozen=True)
class TextStyle:
    """A font file, size and colour."""

    file: str
    points: int
    color: Color = PARCHMENT


SANS, SANS_BOLD, SERIF_BOLD = "DejaVuSans.ttf", "DejaVuSans-Bold.ttf", "DejaVuSerif-Bold.ttf"
TEXT_STYLES = {
    "banner": TextStyle(SERIF_BOLD, 48, GOLD),
    "title": TextStyle(SERIF_BOLD, 26, GOLD),
    "leading": TextStyle(SERIF_BOLD, 18, (255, 240, 200)),
    "heading": TextStyle(SERIF_BOLD, 15, GOLD),
    "text": TextStyle(SANS, 15),
    "note": TextStyle(SANS, 13, MUTED),
    "small": TextStyle(SANS, 13),
    "tiny": TextStyle(SANS, 12),
    "corner": TextStyle(SANS_BOLD, 10),
    "glyph": TextStyle(SANS, 23),
    "badge": TextStyle(SANS_BOLD, 14, GOLD),
}


@dataclass(frozen=True)
class BoxStyle:
    """A rounded box with a vertical gradient and a border."""

    top: Tint
    bottom: Tint
    border: Tint
    radius_points: float = 4
    border_points: float = 1


PANEL = BoxStyle((38, 42, 52, 244), (20, 22, 29, 244), (140, 112, 62, 255), 6, 1.5)
INSET = BoxStyle((10, 12, 16, 255), (20, 23, 30, 255), (62, 62, 66, 255), 3)
PORTRAIT = BoxStyle((112, 140, 168, 255), (70, 92, 78, 255), (124, 104, 66, 255), 3)
BUTTON = BoxStyle((74, 80, 96, 255), (46, 50, 63, 255), (112, 102, 80, 255))
PRIMARY_BUTTON = BoxStyle((166, 116, 42, 255), (112, 70, 24, 255), (232, 190, 104, 255))
DISABLED_BUTTON = BoxStyle((42, 44, 50, 255), (34, 36, 42, 255), (60, 60, 64, 255))
HOVER = BoxStyle((255, 236, 190, 46), (255, 236, 190, 20), (*GOLD, 255))
TEXT_BACKGROUND = BoxStyle((14, 15, 20, 215), (14, 15, 20, 215), (14, 15, 20, 215))
DISABLED_OVERLAY = BoxStyle((14, 15, 20, 150), (14, 15, 20, 150), (50, 50, 54, 255), 3)


@cache
def font(file: str, pixels: int) -> pygame.font.Font:
    """The DejaVu faces come with Matplotlib, so they are the same on every machine."""
    pygame.font.init()
    return pygame.font.Font(
        str(distribution("matplotlib").locate_file(f"matplotlib/mpl-data/fonts/ttf/{file}")), pixels
    )


def surface_of(image: Image.Image) -> pygame.Surface:
    """Converts an image to a surface in pygame's own channel order, which blits fastest."""
    return pygame.image.frombuffer(bytearray(image.tobytes("raw", "BGRA")), image.size, "BGRA")


@lru_cache(maxsize=256)
def box_surface(style: BoxStyle, size: tuple[int, int], pixel_ratio: float) -> pygame.Surface:
    fade = Image.linear_gradient("L").resize(size)
    face = Image.composite(Image.new("RGBA", size, style.bottom), Image.new("RGBA", size, style.top), fade)
    radius, border = style.radius_points * pixel_ratio, style.border_points * pixel_ratio
    bordered = Image.composite(face, Image.new("RGBA", size, style.border), _rounded(size, radius, border))
    return surface_of(
        Image.composite(bordered, Image.new("RGBA", size, (*style.border[:3], 0)), _rounded(size, radius, 0))
    )


def _rounded(size: tuple[int, int], radius: float, inset: float) -> Image.Image:
    width, height = (side * OVERSAMPLING for side in size)
    mask, margin = Image.new("L", (width, height)), min(round(inset * OVERSAMPLING), (min(width, height) - 1) // 2)
    box = (margin, margin, width - 1 - margin, height - 1 - margin)
    ImageDraw.Draw(mask).rounded_rectangle(box, max(radius - inset, 0) * OVERSAMPLING, 255)
    return mask.reduce(OVERSAMPLING)
