"""One self-contained HTML page with the reference, the actual picture and their difference. It has no script."""

import base64
import io
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image, ImageDraw

from lastro.core.html_pages import write_html
from lastro.ui.rectangles import sides
from lastro.ui.screenshots.diff import DiffResult, ScreenDiff
from lastro.ui.screenshots.regions import BACKGROUND, Region, flattened

CAPTIONS = ("reference", "actual", "difference")
DIFFERING, MASKED, OUTLINE = (230, 30, 60), (120, 170, 235), (255, 170, 0)
FADE = 0.3
"""How much of the actual picture shows behind the marks."""
MARGIN_PIXELS = 8
CLOSE_UPS_MAX = 40


def write_page(diff: DiffResult, path: Path) -> None:
    screens = sorted(diff.screens, key=lambda each: not each.problems)
    values: dict[str, Any] = {"diff": diff, "screens": screens, "CAPTIONS": CAPTIONS, "CLOSE_UPS_MAX": CLOSE_UPS_MAX}
    write_html(path, __package__ or "", **values, triptych=_three_pictures, address=_data_url, close_up=_close_up)


def _three_pictures(screen: ScreenDiff) -> tuple[Image.Image, ...]:
    actual = flattened(screen.actual.image)
    marks = np.array(Image.blend(Image.new("RGB", actual.size, "white"), actual.convert("L").convert("RGB"), FADE))
    marks[screen.pixel_diff.masked] = MASKED
    marks[screen.pixel_diff.differs] = DIFFERING
    difference = Image.fromarray(marks)
    for region in screen.problems:
        if region.control != BACKGROUND:
            ImageDraw.Draw(difference).rectangle(_box(region, 2, actual), outline=OUTLINE, width=2)
    return flattened(screen.reference.image), actual, difference


def _close_up(image: Image.Image, region: Region) -> Image.Image:
    return image.crop(_box(region, MARGIN_PIXELS, image))


def _box(region: Region, margin: int, image: Image.Image) -> tuple[float, float, float, float]:
    left, top, right, bottom = sides(region.rectangle)
    return (
        max(left - margin, 0),
        max(top - margin, 0),
        min(right + margin, image.width),
        min(bottom + margin, image.height),
    )


def _data_url(image: Image.Image) -> str:
    image.save(buffer := io.BytesIO(), "png", compress_level=3)
    return f"data:image/png;base64,{base64.b64encode(buffer.getvalue()).decode()}"
